// Each of n tiles of Y is the first tile of X. The list that picks its rows is
// in a buffer, and masks them all for the next load.

!tiles = !tile.partition<32x32, memref<?x?xf32>>
!list = !tma.view<32xi32>

tile.kernel @changing_list(%X: memref<?x?xf32>, %Y: memref<?x?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x_tiles = tile.partition %X : !tiles
  %y_tiles = tile.partition %Y : !tiles
  %all = tile.iota along 0 : tensor<32xi32>
  %none = arith.constant dense<-1> : tensor<32xi32>
  %list = tma.alloc : !list
  scf.for %i = %c0 to %n step %c1 {
    tile.write %all, %list : !list
    %x = tile.load %x_tiles[%list : !list, %c0] : !tiles
    tile.write %none, %list : !list
    %zeros = tile.load %x_tiles[%list : !list, %c0] : !tiles
    %y = arith.addf %x, %zeros : tensor<32x32xf32>
    tile.store %y, %y_tiles[%i, %c0] : !tiles
  }
}
