// RUN: tile-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{cannot have results; outputs are arguments}}
"tile.kernel"() <{sym_name = "results", function_type = () -> f32}> ({
  tile.return
}) : () -> ()

// -----

// expected-error @below {{has an unknown target 'sm_80'; the targets are sm_90a, sm_120a}}
tile.kernel @target() attributes {target = "sm_80"} {}

// -----

// expected-error @below {{argument 'tile' must be an index, a generic or global pointer, or a scalar or a strided memref of i8, i16, i32, i64, f8E4M3FN, f8E5M2, f16, bf16, f32 or f64, but is 'tensor<4xf32>'}}
tile.kernel @tensor_argument(%tile: tensor<4xf32>) {}

// -----

// expected-error @below {{argument 'X' must be an index, a generic or global pointer, or a scalar or a strided memref}}
tile.kernel @memory_space(%X: memref<4xf32, 1>) {}

// -----

// expected-error @below {{argument 'X' must be an index, a generic or global pointer, or a scalar or a strided memref}}
tile.kernel @boolean_array(%X: memref<4xi1>) {}

// -----

// expected-error @below {{attribute 'warps' failed to satisfy constraint}}
tile.kernel @warps() attributes {warps = 33} {}

// -----

// expected-error @below {{attribute 'stages' failed to satisfy constraint}}
tile.kernel @stages() attributes {stages = 0} {}

// -----

// expected-error @below {{attribute 'occupancy' failed to satisfy constraint}}
tile.kernel @occupancy() attributes {occupancy = 0} {}

// -----

// expected-error @below {{attribute 'cluster' failed to satisfy constraint}}
tile.kernel @cluster() attributes {cluster = 9} {}

// -----

tile.kernel @grid_rank(%n: index) {
  // expected-error @below {{needs 1 to 3 extents, but has 4}}
  tile.grid %n, %n, %n, %n
}

// -----

tile.kernel @nested_grid(%n: index) {
  scf.for %i = %n to %n step %n {
    // expected-error @below {{expects parent op 'tile.kernel'}}
    tile.grid %i
  }
}

// -----

tile.kernel @same_size_dimension(%X: memref<?xf32>) {
  // expected-error @below {{needs a dimension of each array}}
  tile.same_size %X[0], %X[-1] : memref<?xf32>, memref<?xf32>
}

// -----

tile.kernel @print_array(%X: memref<?xf32>) {
  // expected-error @below {{operand #0 must be signless integer or index or floating-point or statically shaped tensor}}
  tile.print "X", %X : memref<?xf32>
}

// -----

tile.kernel @assert_number(%n: i32) {
  // expected-error @below {{operand #0 must be 1-bit signless integer or}}
  tile.assert %n, "a reason" : i32
}

// -----

tile.kernel @helper_without_its_argument(%x: f32) {
  // expected-error @below {{region branch point has 1 operands, but region successor needs 0 inputs}}
  // expected-note @below {{region branch point}}
  tile.helper "drop"(%x) : (f32) -> () {
    tile.helper_return
  }
}

// -----

tile.kernel @reserve_in_a_loop(%n: index) {
  scf.for %i = %n to %n step %n {
    // expected-error @below {{expects parent op 'tile.kernel'}}
    tile.reserve_shared %i
  }
}
