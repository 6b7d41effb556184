// C = A @ B^T, summed in f32. A is MxK and B is NxK. Each block computes one tile
// of C.

!matrix = memref<?x?xbf16, strided<[?, 1]>>
!a_tiles = !tile.partition<128x32, !matrix>
!b_tiles = !tile.partition<256x32, !matrix>
!c_tiles = !tile.partition<128x256, !matrix>
!sum = tensor<128x256xf32>

tile.kernel @gemm(%A: !matrix, %B: !matrix, %C: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !sum
  %a_tiles = tile.partition %A : !a_tiles
  %b_tiles = tile.partition %B : !b_tiles
  %c_tiles = tile.partition %C : !c_tiles

  %rows = tile.count %c_tiles along 0 : !c_tiles
  %columns = tile.count %c_tiles along 1 : !c_tiles
  tile.grid %rows, %columns
  tile.same_size %A[0], %C[0] : !matrix, !matrix
  tile.same_size %B[0], %C[1] : !matrix, !matrix
  tile.same_size %A[1], %B[1] : !matrix, !matrix

  %m = gpu.block_id x
  %n = gpu.block_id y
  %steps = tile.count %a_tiles along 1 : !a_tiles
  %product = scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
    %a = tile.load %a_tiles[%m, %k] : !a_tiles
    %b = tile.load %b_tiles[%n, %k] : !b_tiles
    %bt = tile.permute %b [1, 0] : tensor<256x32xbf16> -> tensor<32x256xbf16>
    %next = tile.mma %a, %bt, %sum : tensor<128x32xbf16>, tensor<32x256xbf16> -> !sum
    scf.yield %next : !sum
  }
  %c = arith.truncf %product : !sum to tensor<128x256xbf16>
  tile.store %c, %c_tiles[%m, %n] : !c_tiles
}
