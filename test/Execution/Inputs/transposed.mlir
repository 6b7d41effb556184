// C = (A^T @ B^T)^T, with the transposes written as permutations of tiles.

!in = memref<?x?xbf16>
!a_tiles = !tile.partition<64x128, !in>
!b_tiles = !tile.partition<32x64, !in>
!c_tiles = !tile.partition<32x128, memref<?x?xbf16>>
!sum = tensor<128x32xf32>

tile.kernel @transposed(%A: !in, %B: !in, %C: memref<?x?xbf16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !sum
  %a_tiles = tile.partition %A : !a_tiles
  %b_tiles = tile.partition %B : !b_tiles
  %c_tiles = tile.partition %C : !c_tiles

  %m = gpu.block_id x
  %n = gpu.block_id y
  %steps = tile.count %a_tiles along 0 : !a_tiles
  %product = scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
    %at = tile.load %a_tiles[%k, %m] : !a_tiles
    %a = tile.permute %at [1, 0] : tensor<64x128xbf16> -> tensor<128x64xbf16>
    %bt = tile.load %b_tiles[%n, %k] : !b_tiles
    %b = tile.permute %bt [1, 0] : tensor<32x64xbf16> -> tensor<64x32xbf16>
    %next = tile.mma %a, %b, %sum : tensor<128x64xbf16>, tensor<64x32xbf16> -> !sum
    scf.yield %next : !sum
  }
  %narrow = arith.truncf %product : !sum to tensor<128x32xbf16>
  %c = tile.permute %narrow [1, 0] : tensor<128x32xbf16> -> tensor<32x128xbf16>
  tile.store %c, %c_tiles[%n, %m] : !c_tiles
}
