// C = A @ B, over the steps whose mask is not zero. Each block walks over the
// tiles of C, so cursors and phases run on from one tile to the next.

!a_tiles = !tile.partition<128x32, memref<?x?xf16>>
!b_tiles = !tile.partition<32x64, memref<?x64xf16>>
!c_tiles = !tile.partition<128x64, memref<?x64xf32>>
!sum = tensor<128x64xf32>

tile.kernel @persistent(%A: memref<?x?xf16>, %B: memref<?x64xf16>,
                        %mask: memref<?xi8>, %C: memref<?x64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %off = arith.constant 0 : i8
  %zero = arith.constant dense<0.0> : !sum
  %a_tiles = tile.partition %A : !a_tiles
  %b_tiles = tile.partition %B : !b_tiles
  %c_tiles = tile.partition %C : !c_tiles
  %first = gpu.block_id x
  %blocks = gpu.grid_dim x
  %rows = tile.count %c_tiles along 0 : !c_tiles
  %steps = tile.count %a_tiles along 1 : !a_tiles

  scf.for %m = %first to %rows step %blocks {
    %c = scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
      %flag = memref.load %mask[%k] : memref<?xi8>
      %on = arith.cmpi ne, %flag, %off : i8
      %next = scf.if %on -> !sum {
        %a = tile.load %a_tiles[%m, %k] : !a_tiles
        %b = tile.load %b_tiles[%k, %c0] : !b_tiles
        %added = tile.mma %a, %b, %sum : tensor<128x32xf16>, tensor<32x64xf16> -> !sum
        scf.yield %added : !sum
      } else {
        scf.yield %sum : !sum
      }
      scf.yield %next : !sum
    }
    tile.store %c, %c_tiles[%m, %c0] : !c_tiles
  }
}
