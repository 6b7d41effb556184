// Each block prints scalars, a label in a pipelined loop, and tiles.

!tiles = !tile.partition<2x4, memref<?x4xf32>>
!tile = tensor<2x4xf32>

tile.kernel @print(%X: memref<?x4xf32>, %large: i64, %small: i8, %half: f16) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zeros = arith.constant dense<0.0> : !tile
  %tiles = tile.partition %X : !tiles
  tile.grid %c1, %c2

  %steps = tile.count %tiles along 0 : !tiles
  tile.print "steps", %steps : index
  tile.print "large", %large : i64
  tile.print "small", %small : i8
  tile.print "half", %half : f16
  %total = scf.for %i = %c0 to %steps step %c1 iter_args(%sum = %zeros) -> !tile {
    tile.print "100%d \22done\22"
    %x = tile.load %tiles[%i, %c0] : !tiles
    %next = arith.addf %sum, %x : !tile
    scf.yield %next : !tile
  }
  tile.print "total", %total : !tile
  %positions = tile.iota along 0 : tensor<200xi32>
  tile.print "positions", %positions : tensor<200xi32>
}
