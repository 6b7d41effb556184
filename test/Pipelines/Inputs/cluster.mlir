// Pointers, an aggregate argument, a helper that stays a call, and a peer.

!table = !tma.ptr<f32>
!params = tuple<memref<?xf32>, index>
!their_mbarrier = !tma.cluster<!tma.mbarrier>

func.func @fetch(%X: memref<?xf32>, %n: index, %table: !table, %full: !tma.mbarrier)
    attributes {no_inline} {
  tma.elect group {
    tma.bulk_load %X[%n] to %table count %n signal %full
        : memref<?xf32> to !table, !tma.mbarrier
  }
  return
}

tile.kernel @cluster(%params: !params, %Y: memref<?xf32>, %phase: i32)
    attributes {cluster = 2} {
  %X, %n = tma.unpack %params : !params
  tile.reserve_shared %n
  %table = tma.dynamic_shared : !table
  %full = tma.alloc : !tma.mbarrier
  tma.elect group {
    tma.init %full arrivals 1
  }
  func.call @fetch(%X, %n, %table, %full) : (memref<?xf32>, index, !table, !tma.mbarrier) -> ()
  %rank = gpu.cluster_block_id x
  %theirs = tma.peer %full[%rank] : !their_mbarrier
  tma.elect group {
    tma.arrive %theirs expect 64 : !their_mbarrier
  }
  tma.wait %full parity %phase
  %first = tma.read %table : !table
  memref.store %first, %Y[%rank] : memref<?xf32>
}
