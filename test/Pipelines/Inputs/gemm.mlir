// A product that is small, but that gives every pass something to do.

!matrix = memref<?x?xf16, strided<[?, 1]>>
!tiles = !tile.partition<64x64, !matrix>
!tile = tensor<64x64xf16>
!sum = tensor<64x64xf32>

tile.kernel @gemm(%A: !matrix, %B: !matrix, %C: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !sum
  %a_tiles = tile.partition %A : !tiles
  %b_tiles = tile.partition %B : !tiles
  %c_tiles = tile.partition %C : !tiles
  %rows = tile.count %c_tiles along 0 : !tiles
  tile.grid %rows
  %m = gpu.block_id x
  %steps = tile.count %a_tiles along 1 : !tiles
  %product = scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
    %a = tile.load %a_tiles[%m, %k] : !tiles
    %b = tile.load %b_tiles[%k, %c0] : !tiles
    %next = tile.mma %a, %b, %sum : !tile, !tile -> !sum
    scf.yield %next : !sum
  }
  %c = arith.truncf %product : !sum to !tile
  tile.store %c, %c_tiles[%m, %c0] : !tiles
}
