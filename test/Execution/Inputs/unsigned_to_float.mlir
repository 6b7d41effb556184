// Y = (X & 127) - 64, widened to 64 bits and read as unsigned.

!words = tensor<512xi32>

tile.kernel @unsigned_to_float(%X: memref<?xi32>, %Y: memref<?xbf16>) {
  %c0 = arith.constant 0 : index
  %mask = arith.constant dense<127> : !words
  %middle = arith.constant dense<64> : !words
  %x_tiles = tile.partition %X : !tile.partition<512, memref<?xi32>>
  %y_tiles = tile.partition %Y : !tile.partition<512, memref<?xbf16>>
  %x = tile.load %x_tiles[%c0] : !tile.partition<512, memref<?xi32>>
  %low = arith.andi %x, %mask : !words
  %small = arith.subi %low, %middle : !words
  %wide = arith.extsi %small : !words to tensor<512xi64>
  %y = arith.uitofp %wide : tensor<512xi64> to tensor<512xbf16>
  tile.store %y, %y_tiles[%c0] : !tile.partition<512, memref<?xbf16>>
}
