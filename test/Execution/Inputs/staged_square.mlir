// Threads write X to a swizzled buffer that follows one of 128 bytes. TMA stores
// it to Copy, and the tensor cores read it for Y = X @ X + bias.

!tiles = !tile.partition<64x64, memref<64x64xbf16>>
!y_tiles = !tile.partition<64x64, memref<64x64xf32>>
!bias_tiles = !tile.partition<64, memref<64xf16>>
!square = !tma.view<64x64xbf16>
!line = !tma.view<64xf16>
!sum = tensor<64x64xf32>

tile.kernel @staged_square(%X: memref<64x64xbf16>, %bias: memref<64xf16>,
                           %Copy: memref<64x64xbf16>, %Y: memref<64x64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !sum
  %x_tiles = tile.partition %X : !tiles
  %bias_tiles = tile.partition %bias : !bias_tiles
  %copy_tiles = tile.partition %Copy : !tiles
  %y_tiles = tile.partition %Y : !y_tiles
  tile.grid %c1

  %line = tma.alloc : !line
  %square = tma.alloc : !square
  %loaded_bias = tile.load %bias_tiles[%c0] : !bias_tiles
  %x = tile.load %x_tiles[%c0, %c0] via threads : !tiles
  tile.write %loaded_bias, %line : !line
  tile.write %x, %square : !square
  tile.store %square, %copy_tiles[%c0, %c0] via tma : !tiles, !square
  %product = tile.mma %square, %square, %zero : !square, !square -> !sum

  %row = tile.read %line : !line
  %wide = arith.extf %row : tensor<64xf16> to tensor<64xf32>
  %offsets = tile.broadcast %wide along [0] : tensor<64xf32> -> !sum
  %y = arith.addf %product, %offsets : !sum
  tile.store %y, %y_tiles[%c0, %c0] via threads : !y_tiles
}
