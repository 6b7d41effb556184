// gemm_bias_relu.mlir with its schedule written by hand: four warps load, eight
// compute, and a ring of four stages lies between them.

!matrix = memref<?x?xf16, strided<[?, 1]>>
!a_tiles = !tile.partition<128x32, !matrix>
!b_tiles = !tile.partition<32x256, !matrix>
!c_tiles = !tile.partition<128x256, !matrix>
!bias_tiles = !tile.partition<256, memref<?xf32>>
!sum = tensor<128x256xf32>
!queue = !ring.ring<4 x [128x32xf16, 32x256xf16]>
!cursor = !ring.cursor<4>

tile.kernel @gemm_ring(%A: !matrix, %B: !matrix, %bias: memref<?xf32>,
                       %C: !matrix) {
  %a_tiles = tile.partition %A : !a_tiles
  %b_tiles = tile.partition %B : !b_tiles
  %c_tiles = tile.partition %C : !c_tiles
  %bias_tiles = tile.partition %bias : !bias_tiles

  %rows = tile.count %c_tiles along 0 : !c_tiles
  %columns = tile.count %c_tiles along 1 : !c_tiles
  tile.grid %rows, %columns
  tile.same_size %A[0], %C[0] : !matrix, !matrix
  tile.same_size %A[1], %B[0] : !matrix, !matrix
  tile.same_size %B[1], %C[1] : !matrix, !matrix
  tile.same_size %bias[0], %C[1] : memref<?xf32>, !matrix

  %steps = tile.count %a_tiles along 1 : !a_tiles
  %ring = ring.create : !queue
  ring.specialize {
    ring.role "load" warps 4 registers 40 captures(
        %ring = %ring : !queue, %steps = %steps : index,
        %a_tiles = %a_tiles : !a_tiles, %b_tiles = %b_tiles : !b_tiles) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %m = gpu.block_id x
      %n = gpu.block_id y
      %start = ring.start : !cursor
      scf.for %k = %c0 to %steps step %c1 iter_args(%at = %start) -> !cursor {
        %a, %b = ring.acquire %ring[%at] : !queue
        ring.fill %a from %a_tiles[%m, %k] : !a_tiles
        ring.fill %b from %b_tiles[%k, %n] : !b_tiles
        ring.commit %ring[%at] : !queue
        %next = ring.advance %at : !cursor
        scf.yield %next : !cursor
      }
    }

    ring.role "math" warps 8 registers 232 captures(
        %ring = %ring : !queue, %steps = %steps : index,
        %bias_tiles = %bias_tiles : !bias_tiles, %c_tiles = %c_tiles : !c_tiles) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %zero = arith.constant dense<0.0> : !sum
      %start = ring.start : !cursor
      %end, %product = scf.for %k = %c0 to %steps step %c1
          iter_args(%at = %start, %sum = %zero) -> (!cursor, !sum) {
        %a, %b = ring.wait %ring[%at] : !queue
        %added = tile.mma %a, %b, %sum
            : !tma.view<128x32xf16>, !tma.view<32x256xf16> -> !sum
        ring.release %ring[%at] : !queue
        %next = ring.advance %at : !cursor
        scf.yield %next, %added : !cursor, !sum
      }

      %m = gpu.block_id x
      %n = gpu.block_id y
      %row = tile.load %bias_tiles[%n] : !bias_tiles
      %offsets = tile.broadcast %row along [0] : tensor<256xf32> -> !sum
      %biased = arith.addf %product, %offsets : !sum
      %relu = arith.maximumf %biased, %zero : !sum
      %c = arith.truncf %relu : !sum to tensor<128x256xf16>
      tile.store %c, %c_tiles[%m, %n] : !c_tiles
    }
  }
}
