// Y[16:] = X[:4], by TMA. The loop runs once, so folding later hides that the
// view ends where Y does.

!rows = memref<?x32xf32>
!view = memref<?x32xf32, strided<[32, 1], offset: ?>>

tile.kernel @folded_view(%X: !rows, %Y: memref<20x32xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c17 = arith.constant 17 : index
  %whole = memref.cast %Y : memref<20x32xf32> to !rows
  %x_tiles = tile.partition %X : !tile.partition<16x32, !rows>
  %height = memref.dim %whole, %c0 : !rows
  scf.for %start = %c16 to %c17 step %c1 {
    %left = arith.subi %height, %start : index
    %rest = memref.subview %whole[%start, 0] [%left, 32] [1, 1] : !rows to !view
    %y_tiles = tile.partition %rest : !tile.partition<16x32, !view>
    %x = tile.load %x_tiles[%c0, %c0] : !tile.partition<16x32, !rows>
    tile.store %x, %y_tiles[%c0, %c0] via tma : !tile.partition<16x32, !view>
  }
}
