// The planes of Y are X, padded with zero, NaN, -inf, -7 and an argument.

!x_tiles = !tile.partition<16x64, memref<?x?x${type}>>
!y_tiles = !tile.partition<1x16x64, memref<5x?x64x${type}>>
!tile = tensor<16x64x${type}>

tile.kernel @padding(%X: memref<?x?x${type}>, %given: ${type},
                     %Y: memref<5x?x64x${type}>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %nan = arith.constant ${nan} : ${type}
  %minus_infinity = arith.constant ${minus_infinity} : ${type}
  %minus_seven = arith.constant -7.0 : ${type}
  %x_tiles = tile.partition %X : !x_tiles
  %y_tiles = tile.partition %Y : !y_tiles
  tile.grid %c1

  %rows = tile.count %y_tiles along 1 : !y_tiles
  scf.for %m = %c0 to %rows step %c1 {
    %x0 = tile.load %x_tiles[%m, %c0] via ${via} : !x_tiles
    %x1 = tile.load %x_tiles[%m, %c0] pad %nan via ${via} : !x_tiles
    %x2 = tile.load %x_tiles[%m, %c0] pad %minus_infinity via ${via} : !x_tiles
    %x3 = tile.load %x_tiles[%m, %c0] pad %minus_seven via ${via} : !x_tiles
    %x4 = tile.load %x_tiles[%m, %c0] pad %given via ${via} : !x_tiles
    tile.store %x0, %y_tiles[%c0, %m, %c0] : !y_tiles, !tile
    tile.store %x1, %y_tiles[%c1, %m, %c0] : !y_tiles, !tile
    tile.store %x2, %y_tiles[%c2, %m, %c0] : !y_tiles, !tile
    tile.store %x3, %y_tiles[%c3, %m, %c0] : !y_tiles, !tile
    tile.store %x4, %y_tiles[%c4, %m, %c0] : !y_tiles, !tile
  }
}
