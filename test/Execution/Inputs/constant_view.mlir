// Y[:, ${first}:][:, :${width}] = X, a tile of 32x32 for each block.

!source = memref<32x${width}xi32>
!view = memref<32x${width}xi32, strided<[512, 1], offset: ${first}>>
!x_tiles = !tile.partition<32x32, !source>
!y_tiles = !tile.partition<32x32, !view>

tile.kernel @constant_view(%X: !source, %Y: memref<32x512xi32>) {
  %c0 = arith.constant 0 : index
  %view = memref.subview %Y[0, ${first}] [32, ${width}] [1, 1]
      : memref<32x512xi32> to !view
  %x_tiles = tile.partition %X : !x_tiles
  %y_tiles = tile.partition %view : !y_tiles
  %blocks = tile.count %x_tiles along 1 : !x_tiles
  tile.grid %blocks

  %n = gpu.block_id x
  %x = tile.load %x_tiles[%c0, %n] : !x_tiles
  tile.store %x, %y_tiles[%c0, %n] : !y_tiles
}
