// Y[3:35, first:first + width] = X[:, :width] by a TMA store. The launch can check
// the assumption about `width`, but only the kernel that about `first`.

!array = memref<?x?xi32>
!view = memref<32x?xi32, strided<[?, 1], offset: ?>>
!x_tiles = !tile.partition<32x32, !array>
!y_tiles = !tile.partition<32x32, !view>

tile.kernel @aligned_view(%X: !array, %first: memref<i64>, %width: i64, %Y: !array) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c32 = arith.constant 32 : index
  tile.grid %c1

  %columns = arith.index_cast %width : i64 to index
  %excess = arith.remui %columns, %c32 : index
  %whole = arith.cmpi eq, %excess, %c0 : index
  tile.assume %whole, "the width must be whole tiles"
  %read = memref.load %first[] : memref<i64>
  %left = arith.index_cast %read : i64 to index
  %skew = arith.remui %left, %c4 : index
  %aligned = arith.cmpi eq, %skew, %c0 : index
  tile.assume %aligned, "the first column must be a multiple of 4"

  %view = memref.subview %Y[3, %left] [32, %columns] [1, 1] : !array to !view
  %x_tiles = tile.partition %X : !x_tiles
  %y_tiles = tile.partition %view : !y_tiles
  %steps = tile.count %y_tiles along 1 : !y_tiles
  scf.for %n = %c0 to %steps step %c1 {
    %x = tile.load %x_tiles[%c0, %n] : !x_tiles
    tile.store %x, %y_tiles[%c0, %n] via tma : !y_tiles
  }
}
