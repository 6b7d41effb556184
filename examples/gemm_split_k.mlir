// C += A @ B, for a deep product whose few tiles would leave the GPU idle. Each
// tile of C has `splits` blocks, which share the steps and add their sums
// atomically, in an order that may change from run to run.

!operand = memref<?x?xf16, strided<[?, 1]>>
!matrix = memref<?x?xf32, strided<[?, 1]>>
!a_tiles = !tile.partition<128x64, !operand>
!b_tiles = !tile.partition<64x128, !operand>
!sum = tensor<128x128xf32>
!line = tensor<128xindex>
!places = tensor<128x128xindex>

tile.kernel @gemm_split_k(%A: !operand, %B: !operand, %C: !matrix, %splits: i32) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant dense<0.0> : !sum
  %a_tiles = tile.partition %A : !a_tiles
  %b_tiles = tile.partition %B : !b_tiles

  %rows = tile.count %a_tiles along 0 : !a_tiles
  %columns = tile.count %b_tiles along 1 : !b_tiles
  %parts = arith.index_cast %splits : i32 to index
  %some = arith.cmpi sgt, %parts, %c0 : index
  tile.assume %some, "splits must be positive"
  tile.grid %rows, %columns, %parts
  tile.same_size %A[0], %C[0] : !operand, !matrix
  tile.same_size %B[1], %C[1] : !operand, !matrix
  tile.same_size %A[1], %B[0] : !operand, !operand

  %m = gpu.block_id x
  %n = gpu.block_id y
  %part = gpu.block_id z
  %steps = tile.count %a_tiles along 1 : !a_tiles
  %partial = scf.for %k = %part to %steps step %parts
      iter_args(%sum = %zero) -> !sum {
    %a = tile.load %a_tiles[%m, %k] : !a_tiles
    %b = tile.load %b_tiles[%k, %n] : !b_tiles
    %next = tile.mma %a, %b, %sum : tensor<128x64xf16>, tensor<64x128xf16> -> !sum
    scf.yield %next : !sum
  }

  %row_line = func.call @positions_of_tile(%m) : (index) -> !line
  %column_line = func.call @positions_of_tile(%n) : (index) -> !line
  %i = tile.broadcast %row_line along [1] : !line -> !places
  %j = tile.broadcast %column_line along [0] : !line -> !places
  tile.atomic add %partial, %C[%i : !places, %j : !places] : !sum, !matrix
}

// Returns 128 * tile + [0, 1, ..., 127].
func.func private @positions_of_tile(%tile: index) -> !line {
  %c128 = arith.constant 128 : index
  %first = arith.muli %tile, %c128 : index
  %firsts = tensor.splat %first : !line
  %offsets = tile.iota along 0 : !line
  %positions = arith.addi %firsts, %offsets : !line
  return %positions : !line
}
