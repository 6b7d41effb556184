// RUN: tile-opt %s --split-input-file --verify-diagnostics

tile.kernel @broadcast_dimension() {
  %x = ub.poison : tensor<8xf32>
  // expected-error @below {{must add one or more dimensions of the result}}
  tile.broadcast %x along [2] : tensor<8xf32> -> tensor<4x8xf32>
}

// -----

tile.kernel @broadcast_order() {
  %x = ub.poison : tensor<8xf32>
  // expected-error @below {{attribute 'dims' failed to satisfy constraint}}
  tile.broadcast %x along [1, 0] : tensor<8xf32> -> tensor<2x4x8xf32>
}

// -----

tile.kernel @broadcast_shape() {
  %x = ub.poison : tensor<8xf32>
  // expected-error @below {{needs a source of shape [4] for this result, but has 'tensor<8xf32>'}}
  tile.broadcast %x along [1] : tensor<8xf32> -> tensor<4x8xf32>
}

// -----

tile.kernel @permute_repeats() {
  %x = ub.poison : tensor<8x8xf32>
  // expected-error @below {{permutation must list each dimension once}}
  tile.permute %x [0, 0] : tensor<8x8xf32> -> tensor<8x8xf32>
}

// -----

tile.kernel @permute_negative() {
  %x = ub.poison : tensor<8x8xf32>
  // expected-error @below {{permutation must list each dimension once}}
  tile.permute %x [0, -1] : tensor<8x8xf32> -> tensor<8x8xf32>
}

// -----

tile.kernel @permute_shape() {
  %x = ub.poison : tensor<4x8xf32>
  // expected-error @below {{needs a source of shape [8, 4] for this result, but has 'tensor<4x8xf32>'}}
  tile.permute %x [1, 0] : tensor<4x8xf32> -> tensor<4x8xf32>
}

// -----

tile.kernel @convert_shape() {
  %x = ub.poison : tensor<4xf32>
  // expected-error @below {{needs a source of shape [8] for this result, but has 'tensor<4xf32>'}}
  tile.convert %x : tensor<4xf32> -> tensor<8xf32>
}

// -----

tile.kernel @convert_elements() {
  %x = ub.poison : tensor<4xf32>
  // expected-error @below {{failed to verify that all of {source, result} have same element type}}
  tile.convert %x : tensor<4xf32> -> tensor<4xf16>
}

// -----

tile.kernel @iota_dimension() {
  // expected-error @below {{dimension must be below 1, but is 1}}
  tile.iota along 1 : tensor<8xi32>
}

// -----

tile.kernel @iota_of_floats() {
  // expected-error @below {{result #0 must be statically shaped tensor of signless integer or index values}}
  tile.iota along 0 : tensor<8xf32>
}

// -----

tile.kernel @reshape_size() {
  %x = ub.poison : tensor<4x8xf32>
  // expected-error @below {{result must have the source's 32 elements, but has 16}}
  tile.reshape %x : tensor<4x8xf32> -> tensor<16xf32>
}

// -----

tile.kernel @extract_offsets(%i: index) {
  %x = ub.poison : tensor<4x8xf32>
  // expected-error @below {{needs an offset for each of 2 dimensions, but has 1}}
  tile.extract %x[%i] : tensor<4x8xf32> -> f32
}

// -----

tile.kernel @extract_rank(%i: index) {
  %x = ub.poison : tensor<4x8xf32>
  // expected-error @below {{result must be an element of 'tensor<4x8xf32>' or a part of its rank, but is 'tensor<4xf32>'}}
  tile.extract %x[%i, %i] : tensor<4x8xf32> -> tensor<4xf32>
}

// -----

tile.kernel @extract_too_much(%i: index) {
  %x = ub.poison : tensor<4x8xf32>
  // expected-error @below {{or a part of its rank, but is 'tensor<5x8xf32>'}}
  tile.extract %x[%i, %i] : tensor<4x8xf32> -> tensor<5x8xf32>
}

// -----

tile.kernel @extract_vector(%i: index) {
  %x = ub.poison : tensor<4x8xf32>
  // expected-error @below {{or a part of its rank, but is 'vector<4x8xf32>'}}
  tile.extract %x[%i, %i] : tensor<4x8xf32> -> vector<4x8xf32>
}

// -----

tile.kernel @extract_elements(%i: index) {
  %x = ub.poison : tensor<4x8xf32>
  // expected-error @below {{failed to verify that all of {source, result} have same element type}}
  tile.extract %x[%i, %i] : tensor<4x8xf32> -> f16
}

// -----

tile.kernel @concat_dimension() {
  %x = ub.poison : tensor<4x8xf32>
  // expected-error @below {{dimension must be below 2, but is 2}}
  tile.concat %x along 2 : tensor<4x8xf32> -> tensor<4x8xf32>
}

// -----

tile.kernel @concat_other_extent() {
  %x = ub.poison : tensor<4x8xf32>
  // expected-error @below {{source 'tensor<4x8xf32>' differs from the result other than along 0}}
  tile.concat %x along 0 : tensor<4x8xf32> -> tensor<4x16xf32>
}

// -----

tile.kernel @concat_rank() {
  %x = ub.poison : tensor<4x8xf32>
  // expected-error @below {{source 'tensor<4x8xf32>' differs from the result other than along 2}}
  tile.concat %x along 2 : tensor<4x8xf32> -> tensor<4x8x1xf32>
}

// -----

tile.kernel @concat_elements() {
  %x = ub.poison : tensor<4x8xf32>
  // expected-error @below {{source 'tensor<4x8xf32>' differs from the result other than along 0}}
  tile.concat %x along 0 : tensor<4x8xf32> -> tensor<4x8xi32>
}

// -----

tile.kernel @concat_total() {
  %x = ub.poison : tensor<4x8xf32>
  // expected-error @below {{sources have 16 elements along 1, but the result has 24}}
  tile.concat %x, %x along 1 : tensor<4x8xf32>, tensor<4x8xf32> -> tensor<4x24xf32>
}
