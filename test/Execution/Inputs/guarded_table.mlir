// Tile i of Y is tile table[i] of X, for i from 0 to n by `step`.

!tiles = !tile.partition<256, memref<?xf32>>

tile.kernel @guarded_table(%X: memref<?xf32>, %table: memref<?xi32>,
                           %Y: memref<?xf32>, %n: i32, %step: i32) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %x_tiles = tile.partition %X : !tiles
  %y_tiles = tile.partition %Y : !tiles
  %size = memref.dim %table, %c0 : memref<?xi32>
  scf.for %counter = %zero to %n step %step : i32 {
    %i = arith.index_cast %counter : i32 to index
    %exists = arith.cmpi ult, %i, %size : index
    ${check}
    %entry = memref.load %table[%i] : memref<?xi32>
    %j = arith.index_cast %entry : i32 to index
    %x = tile.load %x_tiles[%j] : !tiles
    tile.store %x, %y_tiles[%i] : !tiles
  }
}
