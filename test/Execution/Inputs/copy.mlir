// Y = X, for one row of tiles along the first dimension.

!array = memref<${sizes}x${type}>
!tiles = !tile.partition<${tile}, !array>

tile.kernel @copy(%X: !array, %Y: !array) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x_tiles = tile.partition %X : !tiles
  %y_tiles = tile.partition %Y : !tiles
  tile.grid %c1
  %count = tile.count %x_tiles along 0 : !tiles
  scf.for %i = %c0 to %count step %c1 {
    %x = tile.load %x_tiles[${indices}] ${load} : !tiles
    tile.store %x, %y_tiles[${indices}] ${store} : !tiles
  }
}
