// C = A[plane, 2:52, first:first + depth] @ B[first:first + depth, 8:48]. A's view
// is a view of a view that drops a dimension.

!planes = memref<?x?x?xf16>
!plane = memref<50x?xf16, strided<[?, 1], offset: ?>>
!b = memref<?x40xf16, strided<[?, 1], offset: ?>>
!a_tiles = !tile.partition<64x32, !plane>
!b_tiles = !tile.partition<32x64, !b>
!c_tiles = !tile.partition<64x64, memref<64x64xf32>>
!sum = tensor<64x64xf32>

tile.kernel @view_product(%A: !planes, %B: memref<?x?xf16>, %plane: index,
                          %first: index, %depth: index, %C: memref<64x64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant dense<0.0> : !sum
  tile.grid %c1

  %width = memref.dim %A, %c2 : !planes
  %rows = memref.subview %A[%plane, 2, 0] [1, 50, %width] [1, 1, 1] : !planes to !plane
  %a_view = memref.subview %rows[0, %first] [50, %depth] [1, 1] : !plane to !plane
  %b_view = memref.subview %B[%first, 8] [%depth, 40] [1, 1] : memref<?x?xf16> to !b
  %a_tiles = tile.partition %a_view : !a_tiles
  %b_tiles = tile.partition %b_view : !b_tiles
  %c_tiles = tile.partition %C : !c_tiles

  %steps = tile.count %a_tiles along 1 : !a_tiles
  %c = scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
    %a = tile.load %a_tiles[%c0, %k] : !a_tiles
    %b = tile.load %b_tiles[%k, %c0] : !b_tiles
    %next = tile.mma %a, %b, %sum : tensor<64x32xf16>, tensor<32x64xf16> -> !sum
    scf.yield %next : !sum
  }
  tile.store %c, %c_tiles[%c0, %c0] : !c_tiles
}
