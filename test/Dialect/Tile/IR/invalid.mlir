// RUN: tile-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{cannot have results; outputs are arguments}}
"tile.kernel"() <{sym_name = "results", function_type = () -> f32}> ({
  tile.return
}) : () -> ()

// -----

// expected-error @below {{has an unknown target 'sm_80'; the targets are sm_90a, sm_120a}}
tile.kernel @target() attributes {target = "sm_80"} {}

// -----

// expected-error @below {{argument 'tile' must be an index, or a scalar or a strided memref of i8, i16, i32, i64, f16, bf16, f32 or f64, but is 'tensor<4xf32>'}}
tile.kernel @tensor_argument(%tile: tensor<4xf32>) {}

// -----

// expected-error @below {{argument 'X' must be an index, or a scalar or a strided memref}}
tile.kernel @memory_space(%X: memref<4xf32, 3>) {}

// -----

// expected-error @below {{argument 'X' must be an index, or a scalar or a strided memref}}
tile.kernel @boolean_array(%X: memref<4xi1>) {}

// -----

// expected-error @below {{attribute 'warps' failed to satisfy constraint}}
tile.kernel @warps() attributes {warps = 33} {}

// -----

// expected-error @below {{attribute 'stages' failed to satisfy constraint}}
tile.kernel @stages() attributes {stages = 0} {}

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

tile.kernel @count_dimension(%X: memref<?xf32>) {
  %tiles = tile.partition %X : !tile.partition<64, memref<?xf32>>
  // expected-error @below {{dimension must be below 1, but is 1}}
  tile.count %tiles along 1 : !tile.partition<64, memref<?xf32>>
}

// -----

tile.kernel @load_indices(%A: memref<?x?xf32>, %i: index) {
  %tiles = tile.partition %A : !tile.partition<8x8, memref<?x?xf32>>
  // expected-error @below {{needs 2 indices, but has 1}}
  tile.load %tiles[%i] : !tile.partition<8x8, memref<?x?xf32>>
}

// -----

tile.kernel @load_shape(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tile.partition<64, memref<?xf32>>
  // expected-error @below {{needs a tile like 'tensor<64xf32>', but has 'tensor<32xf32>'}}
  tile.load %tiles[%i] : !tile.partition<64, memref<?xf32>>, tensor<32xf32>
}

// -----

tile.kernel @store_elements(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tile.partition<64, memref<?xf32>>
  %x = ub.poison : tensor<64xf16>
  // expected-error @below {{needs a tile like 'tensor<64xf32>', but has 'tensor<64xf16>'}}
  tile.store %x, %tiles[%i] : !tile.partition<64, memref<?xf32>>, tensor<64xf16>
}

// -----

tile.kernel @async_store_of_tensor(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tile.partition<64, memref<?xf32>>
  %x = ub.poison : tensor<64xf32>
  // expected-error @below {{can be 'async' only for a view, and 'via tma'}}
  tile.store async %x, %tiles[%i] via tma : !tile.partition<64, memref<?xf32>>
}

// -----

tile.kernel @async_store_by_threads(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tile.partition<64, memref<?xf32>>
  %view = tma.alloc : !tma.view<64xf32>
  // expected-error @below {{can be 'async' only for a view, and 'via tma'}}
  tile.store async %view, %tiles[%i] via threads
      : !tile.partition<64, memref<?xf32>>, !tma.view<64xf32>
}

// -----

tile.kernel @read_shape() {
  %view = tma.alloc : !tma.view<64xf32>
  // expected-error @below {{needs a tile like 'tensor<64xf32>', but has 'tensor<8x8xf32>'}}
  tile.read %view : !tma.view<64xf32>, tensor<8x8xf32>
}

// -----

tile.kernel @write_shape() {
  %view = tma.alloc : !tma.view<64xf32>
  %x = ub.poison : tensor<32xf32>
  // expected-error @below {{needs a tile like 'tensor<64xf32>', but has 'tensor<32xf32>'}}
  tile.write %x, %view : !tma.view<64xf32>, tensor<32xf32>
}

// -----

tile.kernel @read_element_indices(%i: index) {
  %view = tma.alloc : !tma.view<8x8xf32>
  // expected-error @below {{needs 2 indices, but has 1}}
  tile.read_element %view[%i] : !tma.view<8x8xf32>
}

// -----

tile.kernel @mma_rank() {
  %a = ub.poison : tensor<16xf16>
  %sum = ub.poison : tensor<16x16xf32>
  // expected-error @below {{needs matrices of rank 2}}
  tile.mma %a, %a, %sum : tensor<16xf16>, tensor<16xf16> -> tensor<16x16xf32>
}

// -----

tile.kernel @mma_mixed_elements() {
  %a = ub.poison : tensor<16x16xf16>
  %b = ub.poison : tensor<16x8xbf16>
  %sum = ub.poison : tensor<16x8xf32>
  // expected-error @below {{operands must both be f16 or both bf16, but are 'f16' and 'bf16'}}
  tile.mma %a, %b, %sum : tensor<16x16xf16>, tensor<16x8xbf16> -> tensor<16x8xf32>
}

// -----

tile.kernel @mma_wide_views() {
  %a = tma.alloc : !tma.view<16x16xf32>
  %sum = ub.poison : tensor<16x16xf32>
  // expected-error @below {{operands must both be f16 or both bf16, but are 'f32' and 'f32'}}
  tile.mma %a, %a, %sum : !tma.view<16x16xf32>, !tma.view<16x16xf32> -> tensor<16x16xf32>
}

// -----

tile.kernel @mma_depth() {
  %a = ub.poison : tensor<16x32xf16>
  %sum = ub.poison : tensor<16x32xf32>
  // expected-error @below {{lhs has 32 columns, but rhs has 16 rows}}
  tile.mma %a, %a, %sum : tensor<16x32xf16>, tensor<16x32xf16> -> tensor<16x32xf32>
}

// -----

tile.kernel @mma_accumulator() {
  %a = ub.poison : tensor<16x16xf16>
  %sum = ub.poison : tensor<16x8xf32>
  // expected-error @below {{accumulator must be 16x16, but is 'tensor<16x8xf32>'}}
  tile.mma %a, %a, %sum : tensor<16x16xf16>, tensor<16x16xf16> -> tensor<16x8xf32>
}

// -----

tile.kernel @mma_remainder_of_k() {
  %a = ub.poison : tensor<16x24xf16>
  %b = ub.poison : tensor<24x8xf16>
  %sum = ub.poison : tensor<16x8xf32>
  // expected-error @below {{M, N and K must be multiples of 16, 8 and 16, but are 16, 8 and 24}}
  tile.mma %a, %b, %sum : tensor<16x24xf16>, tensor<24x8xf16> -> tensor<16x8xf32>
}

// -----

tile.kernel @mma_async_by_warp() {
  %a = tma.alloc : !tma.view<16x16xf16>
  %sum = ub.poison : tensor<16x16xf32>
  // expected-error @below {{can be 'async' only 'by warpgroup'}}
  tile.mma async %a, %a, %sum by warp
      : !tma.view<16x16xf16>, !tma.view<16x16xf16> -> tensor<16x16xf32>
}

// -----

tile.kernel @mma_async_of_tensors() {
  %a = ub.poison : tensor<16x16xf16>
  %sum = ub.poison : tensor<16x16xf32>
  // expected-error @below {{can be 'async' only with views as operands}}
  tile.mma async %a, %a, %sum by warpgroup
      : tensor<16x16xf16>, tensor<16x16xf16> -> tensor<16x16xf32>
}

// -----

tile.kernel @mma_wait_pending() {
  %sum = ub.poison : tensor<16x16xf32>
  // expected-error @below {{attribute 'pending' failed to satisfy constraint}}
  tile.mma_wait %sum pending 8 : tensor<16x16xf32>
}

// -----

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
  // expected-error @below {{requires the same element type for all operands and results}}
  tile.convert %x : tensor<4xf32> -> tensor<4xf16>
}

// -----

tile.kernel @load_from_array(%X: memref<?xf32>, %i: index) {
  // expected-error @below {{expected a type with tiles}}
  tile.load %X[%i] : memref<?xf32>
}
