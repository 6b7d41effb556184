// Y = X, which must be below the limit, as must `scalar`.

!array = memref<?xi32>
!tiles = !tile.partition<300, !array>
!tile = tensor<300xi32>

tile.kernel @assert(%X: !array, %scalar: i32, %limit: i32, %Y: !array) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x_tiles = tile.partition %X : !tiles
  %y_tiles = tile.partition %Y : !tiles
  tile.grid %c1

  %small = arith.cmpi slt, %scalar, %limit : i32
  tile.assert %small, "the scalar is 100% too large" : i1
  %steps = tile.count %x_tiles along 0 : !tiles
  scf.for %i = %c0 to %steps step %c1 {
    %x = tile.load %x_tiles[%i] : !tiles
    func.call @check_below(%x, %limit) : (!tile, i32) -> ()
    tile.store %x, %y_tiles[%i] : !tiles
  }
}

func.func private @check_below(%x: !tile, %limit: i32) {
  %limits = tensor.splat %limit : !tile
  %below = arith.cmpi slt, %x, %limits : !tile
  tile.assert %below, "an element is too large" : tensor<300xi1>
  return
}
