// C = A @ B. Step k writes the stage that the product of step k - 2 read, which
// the other warpgroup may be slower to finish.

!a_tiles = !tile.partition<128x64, memref<128x?xf16>>
!b_tiles = !tile.partition<64x64, memref<?x64xf16>>
!c_tiles = !tile.partition<128x64, memref<128x64xf32>>
!stages = !tma.stages<2 x [128x64xf16, 64x64xf16]>
!sum = tensor<128x64xf32>

tile.kernel @double_buffer(%A: memref<128x?xf16>, %B: memref<?x64xf16>,
                           %C: memref<128x64xf32>) attributes {warps = 8} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant dense<0.0> : !sum
  %a_tiles = tile.partition %A : !a_tiles
  %b_tiles = tile.partition %B : !b_tiles
  %c_tiles = tile.partition %C : !c_tiles
  tile.grid %c1

  %stages = tma.alloc : !stages
  %steps = tile.count %a_tiles along 1 : !a_tiles
  %last = scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
    %stage = arith.remui %k, %c2 : index
    %a, %b = tma.stage %stages[%stage] : !stages
    %a_tile = tile.load %a_tiles[%c0, %k] : !a_tiles
    %b_tile = tile.load %b_tiles[%k, %c0] : !b_tiles
    tile.write %a_tile, %a : !tma.view<128x64xf16>
    tile.write %b_tile, %b : !tma.view<64x64xf16>
    %started = tile.mma async %a, %b, %sum by warpgroup
        : !tma.view<128x64xf16>, !tma.view<64x64xf16> -> !sum
    %next = tile.mma_wait %started pending 1 : !sum
    scf.yield %next : !sum
  }
  %c = tile.mma_wait %last pending 0 : !sum
  tile.store %c, %c_tiles[%c0, %c0] : !c_tiles
}
