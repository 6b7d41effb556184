// Y = X^T. Each block turns one tile.

!matrix = memref<?x?xf32, strided<[?, 1]>>
!tiles = !tile.partition<64x64, !matrix>
!tile = tensor<64x64xf32>

tile.kernel @transpose(%X: !matrix, %Y: !matrix) {
  %x_tiles = tile.partition %X : !tiles
  %y_tiles = tile.partition %Y : !tiles

  %rows = tile.count %x_tiles along 0 : !tiles
  %columns = tile.count %x_tiles along 1 : !tiles
  tile.grid %rows, %columns
  tile.same_size %X[0], %Y[1] : !matrix, !matrix
  tile.same_size %X[1], %Y[0] : !matrix, !matrix

  %m = gpu.block_id x
  %n = gpu.block_id y
  %x = tile.load %x_tiles[%m, %n] : !tiles
  %y = tile.permute %x [1, 0] : !tile -> !tile
  tile.store %y, %y_tiles[%n, %m] : !tiles
}
