// Picked = X[rows, columns] where wanted, or else the padding; Row = X[1, columns];
// and Y[rows, columns] = Row where wanted.

!array = memref<?x?x${type}>
!result = memref<12x20x${type}>
!row_tiles = !tile.partition<12x20, memref<12x20xi32>>
!column_tiles = !tile.partition<12x20, memref<12x20xi64>>
!flag_tiles = !tile.partition<12x20, memref<12x20xi8>>
!result_tiles = !tile.partition<12x20, !result>
!rows = tensor<12x20xi32>
!columns = tensor<12x20xi64>
!tile = tensor<12x20x${type}>

tile.kernel @gather(%X: !array, %rows: memref<12x20xi32>, %columns: memref<12x20xi64>,
                    %wanted: memref<12x20xi8>, %padding: ${type}, %Picked: !result,
                    %Row: !result, %Y: !array) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %row_tiles = tile.partition %rows : !row_tiles
  %column_tiles = tile.partition %columns : !column_tiles
  %flag_tiles = tile.partition %wanted : !flag_tiles
  %picked_tiles = tile.partition %Picked : !result_tiles
  %line_tiles = tile.partition %Row : !result_tiles
  tile.grid %c1

  %i = tile.load %row_tiles[%c0, %c0] : !row_tiles
  %j = tile.load %column_tiles[%c0, %c0] : !column_tiles
  %flags = tile.load %flag_tiles[%c0, %c0] : !flag_tiles
  %mask = arith.trunci %flags : tensor<12x20xi8> to tensor<12x20xi1>
  %picked = tile.gather %X[%i : !rows, %j : !columns] mask %mask pad %padding
      : !array -> !tile
  %line = tile.gather %X[%c1, %j : !columns] : !array -> !tile
  tile.store %picked, %picked_tiles[%c0, %c0] : !result_tiles
  tile.store %line, %line_tiles[%c0, %c0] : !result_tiles
  tile.scatter %line, %Y[%i : !rows, %j : !columns] mask %mask : !tile, !array
}
