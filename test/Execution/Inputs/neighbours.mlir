// In each cluster of four, a block hands its row of X to the next in four ways, and
// stores what it gets from the previous one.

!rows = memref<?x4xi32>
!own = !tma.ptr<i32>
!any = !tma.cluster<!own>
!any_mbarrier = !tma.cluster<!tma.mbarrier>

tile.kernel @neighbours(%X: !rows, %Y: !rows, %bytes: i32)
    attributes {warps = 2, cluster = 4} {
  $constants
  %blocks = memref.dim %X, %c0 : !rows
  tile.grid %blocks
  %block = gpu.block_id x
  %rank = gpu.cluster_block_id x
  %up = arith.addi %rank, %c1 : index
  %down = arith.addi %rank, %c3 : index
  %next = arith.remui %up, %c4 : index
  %previous = arith.remui %down, %c4 : index
  %shown = tma.alloc : !own
  %signalled = tma.alloc : !own
  %fenced = tma.alloc : !own
  %copied = tma.alloc count 4 : !own
  %written = tma.alloc : !tma.mbarrier
  %full = tma.alloc : !tma.mbarrier
  %x0 = memref.load %X[%block, %c0] : !rows
  %x1 = memref.load %X[%block, %c1] : !rows
  %x2 = memref.load %X[%block, %c2] : !rows
  tma.elect group {
    tma.init %written arrivals 1
    tma.init %full arrivals 2
    tma.write %x0, %shown : !own
  }

  // A read in the peer.
  %their_shown = tma.peer %shown[%previous] : !any
  %y0 = tma.read %their_shown : !any

  // A write into the peer, and an arrival there.
  %their_signalled = tma.peer %signalled[%next] : !any
  %their_written = tma.peer %written[%next] : !any_mbarrier
  tma.elect group {
    tma.write %x1, %their_signalled : !any
    tma.arrive %their_written : !any_mbarrier
  }
  tma.wait %written parity %i0
  %y1 = tma.read %signalled : !own

  // A write into the peer, and a barrier in two halves.
  %their_fenced = tma.peer %fenced[%next] : !any
  tma.elect group {
    tma.write %x2, %their_fenced : !any
  }
  tma.cluster_arrive
  memref.store %y0, %Y[%block, %c0] : !rows
  tma.cluster_wait
  %y2 = tma.read %fenced : !own

  // A copy whose bytes the sender announces, in three parts.
  %their_copied = tma.peer %copied[%next] : !any
  %their_full = tma.peer %full[%next] : !any_mbarrier
  %rest = arith.index_cast %bytes : i32 to index
  tma.elect group {
    tma.expect %their_full bytes 4 : !any_mbarrier
    tma.expect %their_full bytes %rest : !any_mbarrier
    tma.arrive %their_full expect 4 : !any_mbarrier
    tma.bulk_load %X[%block, %c0] to %their_copied count %c4 signal %their_full
        : !rows to !any, !any_mbarrier
    tma.arrive %full
  }
  tma.wait %full parity %i0
  %last = tma.offset %copied[%c3] : !own
  %y3 = tma.read %last : !own

  memref.store %y1, %Y[%block, %c1] : !rows
  memref.store %y2, %Y[%block, %c2] : !rows
  memref.store %y3, %Y[%block, %c3] : !rows
}
