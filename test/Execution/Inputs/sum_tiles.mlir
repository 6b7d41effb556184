// Y is the sum of the tiles of X, which threads read from a ring.

!array = memref<?x64xf32>
!tiles = !tile.partition<64x64, !array>
!tile = tensor<64x64xf32>

tile.kernel @sum_tiles(%X: !array, %Y: !array) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !tile
  %x_tiles = tile.partition %X : !tiles
  %y_tiles = tile.partition %Y : !tiles
  tile.grid %c1

  %steps = tile.count %x_tiles along 0 : !tiles
  %y = scf.for %i = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !tile {
    %x = tile.load %x_tiles[%i, %c0] via tma : !tiles
    %next = arith.addf %sum, %x : !tile
    scf.yield %next : !tile
  }
  tile.store %y, %y_tiles[%c0, %c0] via threads : !tiles
}
