// Copies a view of X to a view of Y, and its whole tiles, padded with -7, to Tiles.
// `place` holds the corners of both views, and then their size.

!array = memref<?x?x${type}>
!view = memref<?x?x${type}, strided<[?, ${column_step}], offset: ?>>
!view_tiles = !tile.partition<16x32, !view>
!tiles = !tile.partition<16x32, !array>
!place = memref<6xi32>

tile.kernel @window(%X: !array, %place: !place, %Y: !array, %Tiles: !array) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %padding = arith.constant -7.0 : ${type}
  tile.grid %c1

  %from:2 = func.call @read_pair(%place, %c0) : (!place, index) -> (index, index)
  %to:2 = func.call @read_pair(%place, %c2) : (!place, index) -> (index, index)
  %size:2 = func.call @read_pair(%place, %c4) : (!place, index) -> (index, index)
  %source = memref.subview %X[%from#0, %from#1] [%size#0, %size#1]
      [${row_step}, ${column_step}] : !array to !view
  %target = memref.subview %Y[%to#0, %to#1] [%size#0, %size#1]
      [${row_step}, ${column_step}] : !array to !view
  %source_tiles = tile.partition %source : !view_tiles
  %target_tiles = tile.partition %target : !view_tiles
  %tiles = tile.partition %Tiles : !tiles

  // These loops also visit tiles that lie wholly outside the views.
  %rows = tile.count %tiles along 0 : !tiles
  %columns = tile.count %tiles along 1 : !tiles
  scf.for %m = %c0 to %rows step %c1 {
    scf.for %n = %c0 to %columns step %c1 {
      %x = tile.load %source_tiles[%m, %n] pad %padding ${via} : !view_tiles
      tile.store %x, %target_tiles[%m, %n] : !view_tiles
      tile.store %x, %tiles[%m, %n] : !tiles
    }
  }
}

func.func private @read_pair(%place: !place, %at: index) -> (index, index) {
  %c1 = arith.constant 1 : index
  %next = arith.addi %at, %c1 : index
  %first = memref.load %place[%at] : !place
  %second = memref.load %place[%next] : !place
  %row = arith.index_cast %first : i32 to index
  %column = arith.index_cast %second : i32 to index
  return %row, %column : index, index
}
