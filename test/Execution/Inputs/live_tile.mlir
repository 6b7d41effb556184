// C = 2 * A @ B + D @ D + D^T. The doubled A is in registers, which each step
// rewrites. D is loaded before the loop and used only after it.

!tiles = !tile.partition<64x64, memref<?x?xf16>>
!c_tiles = !tile.partition<64x64, memref<64x64xf32>>
!in = tensor<64x64xf16>
!sum = tensor<64x64xf32>

tile.kernel @live_tile(%A: memref<?x?xf16>, %B: memref<?x?xf16>, %D: memref<?x?xf16>,
                       %C: memref<64x64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !sum
  %a_tiles = tile.partition %A : !tiles
  %b_tiles = tile.partition %B : !tiles
  %d_tiles = tile.partition %D : !tiles
  %c_tiles = tile.partition %C : !c_tiles
  tile.grid %c1

  %d = tile.load %d_tiles[%c0, %c0] : !tiles
  %steps = tile.count %a_tiles along 1 : !tiles
  %product = scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
    %a = tile.load %a_tiles[%c0, %k] : !tiles
    %b = tile.load %b_tiles[%k, %c0] : !tiles
    %doubled = arith.addf %a, %a : !in
    %next = tile.mma %doubled, %b, %sum : !in, !in -> !sum
    scf.yield %next : !sum
  }
  %with_square = tile.mma %d, %d, %product : !in, !in -> !sum
  %turned = tile.permute %d [1, 0] : !in -> !in
  %wide = arith.extf %turned : !in to !sum
  %c = arith.addf %with_square, %wide : !sum
  tile.store %c, %c_tiles[%c0, %c0] : !c_tiles
}
