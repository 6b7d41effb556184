// Y = 1.5 * factor ** trips, saturating at each step.

!tiles = !tile.partition<4, memref<4xf32>>

tile.kernel @fp8_scalars(%factor: f8E4M3FN, %trips: index, %Y: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.grid %c1

  %start = arith.constant 1.5 : f8E4M3FN
  %power = scf.for %i = %c0 to %trips step %c1
      iter_args(%x = %start) -> f8E4M3FN {
    %next = arith.mulf %x, %factor : f8E4M3FN
    scf.yield %next : f8E4M3FN
  }
  %is_number = arith.cmpf ord, %power, %power : f8E4M3FN
  %result = arith.select %is_number, %power, %factor : f8E4M3FN

  %results = tensor.splat %result : tensor<4xf8E4M3FN>
  %y = arith.extf %results : tensor<4xf8E4M3FN> to tensor<4xf32>
  %tiles = tile.partition %Y : !tiles
  tile.store %y, %tiles[%c0] via threads : !tiles
}
