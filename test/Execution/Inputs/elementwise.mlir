// Y = where(X > column, X * scale, X - row), and Sign = -(X > column).

!x_tiles = !tile.partition<20x96, memref<?x?xf32>>
!sign_tiles = !tile.partition<20x96, memref<?x?xbf16>>
!row_tiles = !tile.partition<96, memref<?xi16>>
!column_tiles = !tile.partition<20, memref<?xf64>>
!tile = tensor<20x96xf32>

tile.kernel @elementwise(%X: memref<?x?xf32>, %row: memref<?xi16>,
                         %column: memref<?xf64>, %scale: f32,
                         %Y: memref<?x?xf32>, %Sign: memref<?x?xbf16>) {
  %x_tiles = tile.partition %X : !x_tiles
  %y_tiles = tile.partition %Y : !x_tiles
  %sign_tiles = tile.partition %Sign : !sign_tiles
  %row_tiles = tile.partition %row : !row_tiles
  %column_tiles = tile.partition %column : !column_tiles
  %rows = tile.count %x_tiles along 0 : !x_tiles
  %columns = tile.count %x_tiles along 1 : !x_tiles
  tile.grid %rows, %columns

  %m = gpu.block_id x
  %n = gpu.block_id y
  %x = tile.load %x_tiles[%m, %n] : !x_tiles
  %r = tile.load %row_tiles[%n] : !row_tiles
  %c = tile.load %column_tiles[%m] : !column_tiles
  %r32 = arith.sitofp %r : tensor<96xi16> to tensor<96xf32>
  %c32 = arith.truncf %c : tensor<20xf64> to tensor<20xf32>
  %rs = tile.broadcast %r32 along [0] : tensor<96xf32> -> !tile
  %cs = tile.broadcast %c32 along [1] : tensor<20xf32> -> !tile
  %scales = tensor.splat %scale : !tile

  %above = arith.cmpf ogt, %x, %cs : !tile
  %scaled = arith.mulf %x, %scales : !tile
  %shifted = arith.subf %x, %rs : !tile
  %y = arith.select %above, %scaled, %shifted : tensor<20x96xi1>, !tile
  %sign = arith.sitofp %above : tensor<20x96xi1> to tensor<20x96xbf16>
  tile.store %y, %y_tiles[%m, %n] via threads : !x_tiles
  tile.store %sign, %sign_tiles[%m, %n] via threads : !sign_tiles
}
