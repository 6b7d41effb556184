// RUN: tile-opt %s --split-input-file --verify-diagnostics

tile.kernel @gather_indices(%X: memref<?xf32>, %i: index) {
  // expected-error @below {{needs 1 index, but has 2}}
  tile.gather %X[%i, %i] : memref<?xf32> -> tensor<8xf32>
}

// -----

tile.kernel @gather_elements(%X: memref<?xf32>, %i: index) {
  // expected-error @below {{the value must be of the array's 'f32', but is of 'f16'}}
  tile.gather %X[%i] : memref<?xf32> -> tensor<8xf16>
}

// -----

tile.kernel @gather_index_shape(%X: memref<?xf32>) {
  %at = ub.poison : tensor<4xi32>
  // expected-error @below {{needs an index for each element of 'tensor<8xf32>', but has 'tensor<4xi32>'}}
  tile.gather %X[%at : tensor<4xi32>] : memref<?xf32> -> tensor<8xf32>
}

// -----

tile.kernel @gather_narrow_index(%X: memref<?xf32>) {
  %at = ub.poison : tensor<8xi16>
  // expected-error @below {{operand #1 must be variadic of index or}}
  tile.gather %X[%at : tensor<8xi16>] : memref<?xf32> -> tensor<8xf32>
}

// -----

tile.kernel @gather_view_as_index(%X: memref<?xf32>) {
  %at = tma.alloc : !tma.view<8xi32>
  // expected-error @below {{needs an index for each element of 'tensor<8xf32>', but has '!tma.view<8xi32>'}}
  tile.gather %X[%at : !tma.view<8xi32>] : memref<?xf32> -> tensor<8xf32>
}

// -----

tile.kernel @gather_mask(%X: memref<?xf32>, %i: index) {
  %mask = ub.poison : tensor<4xi1>
  // expected-error @below {{failed to verify that mask has an i1 for each element}}
  "tile.gather"(%X, %i, %mask) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}>
      : (memref<?xf32>, index, tensor<4xi1>) -> tensor<8xf32>
}

// -----

tile.kernel @gather_padding(%X: memref<?xf32>, %i: index) {
  // expected-error @below {{padding must be of the array's 'f32', but is of 'index'}}
  "tile.gather"(%X, %i, %i) <{operandSegmentSizes = array<i32: 1, 1, 0, 1>}>
      : (memref<?xf32>, index, index) -> tensor<8xf32>
}

// -----

tile.kernel @scatter_elements(%X: memref<?xf32>, %i: index) {
  %x = ub.poison : tensor<8xi32>
  // expected-error @below {{the value must be of the array's 'f32', but is of 'i32'}}
  tile.scatter %x, %X[%i] : tensor<8xi32>, memref<?xf32>
}

// -----

tile.kernel @scalar_atomic_at_many_places(%X: memref<?xf32>, %x: f32) {
  %at = ub.poison : tensor<8xi32>
  // expected-error @below {{needs an index for each element of 'f32', but has 'tensor<8xi32>'}}
  tile.atomic add %x, %X[%at : tensor<8xi32>] : f32, memref<?xf32>
}

// -----

tile.kernel @scalar_atomic_at_a_view(%X: memref<?xf32>, %x: f32) {
  %at = tma.alloc : !tma.view<8xi32>
  // expected-error @below {{cannot take a view as an index}}
  tile.atomic add %x, %X[%at : !tma.view<8xi32>] : f32, memref<?xf32>
}

// -----

tile.kernel @atomic_bits_of_floats(%X: memref<?xf32>, %i: index, %x: f32) {
  // expected-error @below {{has no 'xor' for elements of 'f32'}}
  tile.atomic xor %x, %X[%i] : f32, memref<?xf32>
}

// -----

tile.kernel @atomic_of_narrow_floats(%X: memref<?xf16>, %i: index, %x: f16) {
  // expected-error @below {{has no 'max' for elements of 'f16'}}
  tile.atomic max %x, %X[%i] : f16, memref<?xf16>
}

// -----

tile.kernel @atomic_of_narrow_integers(%X: memref<?xi16>, %i: index, %x: i16) {
  // expected-error @below {{has no 'add' for elements of 'i16'}}
  tile.atomic add %x, %X[%i] : i16, memref<?xi16>
}

// -----

tile.kernel @atomic_expects_in_a_sum(%X: memref<?xf32>, %i: index, %x: f32) {
  // expected-error @below {{can 'expect' a value only in an 'exchange'}}
  tile.atomic add %x, %X[%i] expect %x : f32, memref<?xf32>
}

// -----

tile.kernel @atomic_by_one_thread(%X: memref<f32>, %x: f32) {
  tma.elect group {
    // expected-error @below {{'tile.atomic' op needs all threads, but is run by one}}
    tile.atomic add %x, %X[] : f32, memref<f32>
  }
}
