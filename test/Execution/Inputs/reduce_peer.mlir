// Block b starts with the rows of Y[b]. Its peer sends its own row of X into each,
// in one way for each row, and b stores the results.

!sources = memref<2x64x$type>
!rows = memref<2x?x64x$type>
!elements = !tma.ptr<$type>
!view = !tma.view<64x$type order [0]>
!any_mbarrier = !tma.cluster<!tma.mbarrier>

tile.kernel @reduce_peer(%X: !sources, %Y: !rows) attributes {warps = 1, cluster = 2} {
  $constants
  tile.grid %c2
  %block = gpu.block_id x
  %other = arith.xori %block, %c1 : index
  %elements = tma.alloc count 64 align 128 : !elements
  %view = tma.cast %elements : !elements to !view
  %rows = tma.alloc count $count align 128 : !elements
  %loaded = tma.alloc : !tma.mbarrier
  %full = tma.alloc : !tma.mbarrier
  tma.elect group {
    tma.init %loaded arrivals 2
    tma.init %full arrivals 1
    tma.arrive %loaded expect $row_bytes
    tma.arrive %loaded expect $bytes
    tma.arrive %full expect $bytes
    tma.bulk_load %X[%block, %c0] to %elements count %c64 signal %loaded
        : !sources to !elements, !tma.mbarrier
    tma.bulk_load %Y[%block, %c0, %c0] to %rows count %c$count signal %loaded
        : !rows to !elements, !tma.mbarrier
  }
  tma.wait %loaded parity %i0
  tma.sync cluster
  %their_rows = tma.peer %rows[%other] : !tma.cluster<!elements>
  %their_full = tma.peer %full[%other] : !any_mbarrier
  tma.elect group {
    $sends
    tma.wait %full parity %i0
    tma.bulk_store %rows to %Y[%block, %c0, %c0] count %c$count : !elements to !rows
    tma.store_wait
  }
}
