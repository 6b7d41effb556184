// Reduces the 64 elements of X into each row of Y, in one way for each row.

!vector = memref<64x$type>
!rows = memref<?x64x$type>
!view = !tma.view<64x$type order [0]>
!elements = !tma.ptr<$type>

tile.kernel @reduce_global(%X: !vector, %Y: !rows) attributes {warps = 1} {
  $constants
  tile.grid %c1
  %view = tma.alloc : !view
  %elements = tma.cast %view : !view to !elements
  %tiles = tile.partition %X : !tile.partition<64, !vector>
  %x = tile.load %tiles[%c0] via threads : !tile.partition<64, !vector>
  tile.write %x, %view : !view
  tma.elect group {
    $stores
    tma.store_wait
  }
}
