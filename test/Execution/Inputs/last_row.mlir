// With x for the last row of X, that of Y becomes 3 * x + x[0]. Each term is read in
// another way, and an atomic adds the last.

!array = memref<?x4xbf16, strided<[${pitch}, 1]>>
!view = memref<1x4xbf16, strided<[${pitch}, 1], offset: ?>>
!tiles = !tile.partition<1x4, !array>
!view_tiles = !tile.partition<1x4, !view>
!row = tensor<4xbf16>
!places = tensor<4xi32>

tile.kernel @last_row(%X: !array, %Y: !array) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.grid %c1
  %rows = memref.dim %X, %c0 : !array
  %last = arith.subi %rows, %c1 : index
  %view = memref.subview %X[%last, 0] [1, 4] [1, 1] : !array to !view
  %x_tiles = tile.partition %X : !tiles
  %y_tiles = tile.partition %Y : !tiles
  %view_tiles = tile.partition %view : !view_tiles
  %narrow_last = arith.index_cast %last : index to i32
  %i = tensor.splat %narrow_last : !places
  %j = tile.iota along 0 : !places

  %loaded = tile.load %x_tiles[%last, %c0] : !tiles, !row
  %viewed = tile.load %view_tiles[%c0, %c0] : !view_tiles, !row
  %gathered = tile.gather %X[%i : !places, %j : !places] : !array -> !row
  %first = memref.load %X[%last, %c0] : !array
  %firsts = tensor.splat %first : !row
  %twice = arith.addf %loaded, %viewed : !row
  %sum = arith.addf %twice, %firsts : !row
  tile.store %sum, %y_tiles[%last, %c0] : !tiles, !row
  tile.atomic add %gathered, %Y[%i : !places, %j : !places] : !row, !array
}
