// RUN: tile-opt %s --tile-prepare --split-input-file --verify-diagnostics

// expected-error @below {{argument 'map' is a tensor map; pass its array, and use 'tma.tensor_map'}}
tile.kernel @map_argument(%map: !tma.map<64xf32>) {}

// -----

// expected-error @below {{argument 'X' has a constant offset, but a launch passes the address of the first element}}
tile.kernel @offset(%X: memref<?xf32, strided<[1], offset: 4>>) {
  %tiles = tile.partition %X : !tile.partition<64, memref<?xf32, strided<[1], offset: 4>>>
}

// -----

// expected-error @below {{argument 'X' has a negative stride}}
tile.kernel @negative_stride(%X: memref<?xf32, strided<[-1]>>) {}

// -----

// expected-error @below {{kernel needs 36 warps, but a block has at most 32}}
tile.kernel @warps() {
  ring.specialize {
    ring.role "math" warps 12 instances 3 {}
  }
}

// -----

// expected-error @below {{9 blocks of 8 warps exceed the 64 warps of a multiprocessor; lower the 'occupancy'}}
tile.kernel @occupancy() attributes {occupancy = 9, warps = 8} {}

// -----

// expected-error @below {{only --tile-add-variants may set 'variant_of'}}
tile.kernel @own_variant() attributes {variant_of = "other"} {}

// -----

func.func private @helper()

tile.kernel @not_inlined() {
  // expected-error @below {{'func.call' op cannot be lowered inside a kernel}}
  func.call @helper() : () -> ()
}

// -----

tile.kernel @unknown_op() {
  // expected-error @below {{'gpu.thread_id' op cannot be lowered inside a kernel}}
  %thread = gpu.thread_id x
}

// -----

tile.kernel @nested_op(%X: memref<?xf32>, %n: index) {
  scf.for %i = %n to %n step %n {
    // expected-error @below {{'memref.copy' op cannot be lowered inside a kernel}}
    memref.copy %X, %X : memref<?xf32> to memref<?xf32>
  }
}

// -----

tile.kernel @table_of_constants() {
  // expected-error @below {{cannot be lowered unless all its elements are equal}}
  %table = arith.constant dense<[1, 2]> : tensor<2xi32>
}

// -----

tile.kernel @cast_of_array(%X: memref<4xf32>) {
  // expected-error @below {{cannot be lowered on arrays}}
  %bits = arith.bitcast %X : memref<4xf32> to memref<4xi32>
}

// -----

tile.kernel @run_time_dimension(%X: memref<?x?xf32>, %i: index) {
  // expected-error @below {{needs a constant dimension of its array}}
  %size = memref.dim %X, %i : memref<?x?xf32>
}

// -----

tile.kernel @scalar_type() {
  // expected-error @below {{a value of type 'i128' cannot be lowered}}
  %wide = arith.constant 0 : i128
}

// -----

tile.kernel @foreign_encoding(%x: f32) {
  // expected-error @below {{a value of type 'tensor<4xf32, "other">' cannot be lowered}}
  %tile = tensor.splat %x : tensor<4xf32, "other">
}

// -----

tile.kernel @dynamic_tile(%x: f32, %n: index) {
  // expected-error @below {{a tile must have static, positive extents}}
  %tile = tensor.splat %x[%n] : tensor<?xf32>
}
