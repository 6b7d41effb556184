// RUN: tile-opt %s --split-input-file --verify-diagnostics

tile.kernel @no_sources() {
  // expected-error @below {{needs one or more sources}}
  "tile.reduce"() <{dim = 0, operandSegmentSizes = array<i32: 0, 0>}> ({
    "tile.yield"() : () -> ()
  }) : () -> ()
}

// -----

tile.kernel @dimension() {
  %x = ub.poison : tensor<4x8xf32>
  // expected-error @below {{dimension must be below 2, but is 2}}
  tile.scan %x along 2 : tensor<4x8xf32> with (%a: f32, %b: f32) {
    tile.yield %a : f32
  }
}

// -----

tile.kernel @negative_dimension() {
  %x = ub.poison : tensor<4x8xf32>
  // expected-error @below {{dimension must be below 2, but is -1}}
  tile.reduce %x along -1 : tensor<4x8xf32> -> tensor<4xf32> with (%a: f32, %b: f32) {
    tile.yield %a : f32
  }
}

// -----

tile.kernel @two_shapes() {
  %x = ub.poison : tensor<4x8xf32>
  %y = ub.poison : tensor<8x4xf32>
  // expected-error @below {{sources must have one shape and layout, but are 'tensor<4x8xf32>' and 'tensor<8x4xf32>'}}
  tile.scan %x, %y along 0 : tensor<4x8xf32>, tensor<8x4xf32>
      with (%a: f32, %b: f32, %c: f32, %d: f32) {
    tile.yield %a, %b : f32, f32
  }
}

// -----

tile.kernel @arguments() {
  %x = ub.poison : tensor<4x8xf32>
  // expected-error @below {{combiner must take ('f32') twice}}
  tile.scan %x along 0 : tensor<4x8xf32> with (%a: f32) {
    tile.yield %a : f32
  }
}

// -----

tile.kernel @yielded_type(%i: index) {
  %x = ub.poison : tensor<4x8xf32>
  // expected-error @below {{combiner must end in a 'tile.yield' of ('f32')}}
  tile.scan %x along 0 : tensor<4x8xf32> with (%a: f32, %b: f32) {
    tile.yield %i : index
  }
}

// -----

tile.kernel @effect() {
  %x = ub.poison : tensor<4x8xf32>
  tile.scan %x along 1 : tensor<4x8xf32> with (%a: f32, %b: f32) {
    // expected-error @below {{cannot be in a combiner, which holds only ops on scalars that have no effects or regions}}
    tile.print "a", %a : f32
    tile.yield %a : f32
  }
}

// -----

tile.kernel @region() {
  %x = ub.poison : tensor<4x8xf32>
  tile.scan %x along 1 : tensor<4x8xf32> with (%a: f32, %b: f32) {
    // expected-error @below {{cannot be in a combiner, which holds only ops on scalars that have no effects or regions}}
    scf.execute_region { scf.yield }
    tile.yield %a : f32
  }
}

// -----

tile.kernel @tile_result() {
  %x = ub.poison : tensor<4x8xf32>
  tile.scan %x along 1 : tensor<4x8xf32> with (%a: f32, %b: f32) {
    // expected-error @below {{cannot be in a combiner, which holds only ops on scalars that have no effects or regions}}
    %tile = tensor.splat %a : tensor<4xf32>
    tile.yield %a : f32
  }
}

// -----

tile.kernel @array_operand(%X: memref<?xf32>) {
  %x = ub.poison : tensor<4x8xf32>
  tile.scan %x along 1 : tensor<4x8xf32> with (%a: f32, %b: f32) {
    // expected-error @below {{cannot be in a combiner, which holds only ops on scalars that have no effects or regions}}
    %rank = memref.rank %X : memref<?xf32>
    tile.yield %a : f32
  }
}

// -----

tile.kernel @number_of_results() {
  %x = ub.poison : tensor<4x8xf32>
  // expected-error @below {{needs a result for each source}}
  tile.reduce %x, %x along 0 : tensor<4x8xf32>, tensor<4x8xf32> -> tensor<8xf32>
      with (%a: f32, %b: f32, %c: f32, %d: f32) {
    tile.yield %a, %b : f32, f32
  }
}

// -----

tile.kernel @result_shape() {
  %x = ub.poison : tensor<4x8xf32>
  // expected-error @below {{result must be 'tensor<4xf32>', but is 'tensor<8xf32>'}}
  tile.reduce %x along 1 : tensor<4x8xf32> -> tensor<8xf32> with (%a: f32, %b: f32) {
    tile.yield %a : f32
  }
}

// -----

tile.kernel @result_is_no_scalar() {
  %x = ub.poison : tensor<8xf32>
  // expected-error @below {{result must be 'f32', but is 'tensor<f32>'}}
  tile.reduce %x along 0 : tensor<8xf32> -> tensor<f32> with (%a: f32, %b: f32) {
    tile.yield %a : f32
  }
}

// -----

tile.kernel @scan_result() {
  %x = ub.poison : tensor<4x8xf32>
  // expected-error @below {{results must have the types of the sources}}
  "tile.scan"(%x) <{dim = 0, operandSegmentSizes = array<i32: 1, 0>}> ({
  ^bb0(%a: f32, %b: f32):
    tile.yield %a : f32
  }) : (tensor<4x8xf32>) -> tensor<8xf32>
}

// -----

tile.kernel @yield_from_a_branch(%x: f32) {
  scf.execute_region {
    // expected-error @below {{expects parent op to be one of 'tile.fusion, tile.ordered, tile.reduce, tile.scan, tile.scope'}}
    tile.yield %x : f32
  }
}
