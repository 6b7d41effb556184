// C[r] = A[r] @ B[g]^T for the rows r from offsets[g] up to offsets[g + 1], summed
// in f32. B is GxNxK. Groups may have any length, zero included. Each block walks
// down one column of tiles of one group.

!matrix = memref<?x?xf16, strided<[?, 1]>>
!weights = memref<?x?x?xf16, strided<[?, ?, 1]>>
!group = memref<?x?xf16, strided<[?, 1], offset: ?>>
!a_tiles = !tile.partition<128x64, !group>
!b_tiles = !tile.partition<1x128x64, !weights>
!c_tiles = !tile.partition<128x128, !group>
!operand = tensor<128x64xf16>
!sum = tensor<128x128xf32>

tile.kernel @gemm_grouped(%A: !matrix, %B: !weights, %offsets: memref<?xi32>,
                          %C: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !sum
  %b_tiles = tile.partition %B : !b_tiles

  %groups = memref.dim %B, %c0 : !weights
  %columns = tile.count %b_tiles along 1 : !b_tiles
  tile.grid %columns, %groups
  tile.same_size %A[0], %C[0] : !matrix, !matrix
  tile.same_size %B[1], %C[1] : !weights, !matrix
  tile.same_size %A[1], %B[2] : !matrix, !weights
  %bounds = memref.dim %offsets, %c0 : memref<?xi32>
  %enough = arith.cmpi sgt, %bounds, %groups : index
  tile.assume %enough, "offsets needs an entry for each group, and one more"

  %n = gpu.block_id x
  %g = gpu.block_id y
  %M = memref.dim %C, %c0 : !matrix
  %N = memref.dim %C, %c1 : !matrix
  %K = memref.dim %A, %c1 : !matrix
  %begin, %length = func.call @range_of(%offsets, %g, %M)
      : (memref<?xi32>, index, index) -> (index, index)

  // A view's edge masks like an array's, so no tile reaches into the next group.
  %a_group = memref.subview %A[%begin, 0] [%length, %K] [1, 1] : !matrix to !group
  %c_group = memref.subview %C[%begin, 0] [%length, %N] [1, 1] : !matrix to !group
  %a_tiles = tile.partition %a_group : !a_tiles
  %c_tiles = tile.partition %c_group : !c_tiles

  %rows = tile.count %a_tiles along 0 : !a_tiles
  %steps = tile.count %a_tiles along 1 : !a_tiles
  scf.for %m = %c0 to %rows step %c1 {
    %product = scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
      %a = tile.load %a_tiles[%m, %k] : !a_tiles
      %b = tile.load %b_tiles[%g, %n, %k] : !b_tiles, !operand
      %bt = tile.permute %b [1, 0] : !operand -> tensor<64x128xf16>
      %next = tile.mma %a, %bt, %sum : !operand, tensor<64x128xf16> -> !sum
      scf.yield %next : !sum
    }
    %c = arith.truncf %product : !sum to tensor<128x128xf16>
    tile.store %c, %c_tiles[%m, %n] : !c_tiles
  }
}

// Returns where group i begins, and its length. It must end by the limit.
func.func private @range_of(%offsets: memref<?xi32>, %i: index, %limit: index)
    -> (index, index) {
  %c1 = arith.constant 1 : index
  %next = arith.addi %i, %c1 : index
  %this_offset = memref.load %offsets[%i] : memref<?xi32>
  %next_offset = memref.load %offsets[%next] : memref<?xi32>
  %begin = arith.index_castui %this_offset : i32 to index
  %end = arith.index_castui %next_offset : i32 to index
  %ordered = arith.cmpi ule, %begin, %end : index
  %inside = arith.cmpi ule, %end, %limit : index
  tile.assume %ordered, "offsets must not decrease"
  tile.assume %inside, "offsets must lie within A"
  %length = arith.subi %end, %begin : index
  return %begin, %length : index, index
}
