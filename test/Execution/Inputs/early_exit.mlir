// One block of each pair multicasts a row of X and has nothing more to do; the other
// stores that row. The kernel has no barrier of the cluster.

!rows = memref<?x64xf32>
!tiles = !tile.partition<1x64, !rows>
!view = !tma.view<1x64xf32>
!map = !tma.map<1x64xf32>

tile.kernel @early_exit(%X: !rows, %Y: !rows, %sender: i32) attributes {cluster = 2} {
  $constants
  %pair = gpu.cluster_id x
  %rank = gpu.cluster_block_id x
  %row = arith.index_cast %pair : index to i32
  %me = arith.index_cast %rank : index to i32
  %sends = arith.cmpi eq, %me, %sender : i32
  %map = tma.tensor_map %X : !rows -> !map
  %tiles = tile.partition %Y : !tiles
  %view = tma.alloc : !view
  %full = tma.alloc : !tma.mbarrier
  tma.elect group {
    tma.init %full arrivals 1
    tma.arrive %full expect 256
  }
  scf.if %sends {
    tma.elect group {
      tma.load %map[%row, %i0] to %view signal %full multicast %h3 : !map
    }
    tma.wait %full parity %i0
  } else {
    tma.wait %full parity %i0
    %y = tile.read %view : !view
    tile.store %y, %tiles[%pair, %c0] via threads : !tiles
  }
}
