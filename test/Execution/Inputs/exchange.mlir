// Two blocks add their halves of X into each other's copy. The send comes right after
// the init, and the kernel has no fence and no barrier of its own.

!view = !tma.view<64xi32 order [0]>
!tiles = !tile.partition<64, memref<128xi32>>
!any_mbarrier = !tma.cluster<!tma.mbarrier>

tile.kernel @exchange(%X: memref<128xi32>, %Y: memref<128xi32>) attributes {cluster = 2} {
  $constants
  tile.grid %c2
  %rank = gpu.cluster_block_id x
  %other = arith.xori %rank, %c1 : index
  %x_tiles = tile.partition %X : !tiles
  %y_tiles = tile.partition %Y : !tiles
  %addend = tma.alloc : !view
  %sum = tma.alloc : !view
  %full = tma.alloc : !tma.mbarrier
  %their_sum = tma.peer %sum[%other] : !tma.cluster<!view>
  %their_full = tma.peer %full[%other] : !any_mbarrier
  %x = tile.load %x_tiles[%rank] via threads : !tiles
  tile.write %x, %addend : !view
  tile.write %x, %sum : !view
  tma.elect group {
    tma.init %full arrivals 1
    tma.arrive %full expect 256
  }
  tma.elect group {
    tma.send %addend to %their_sum signal %their_full reduce add
        : !tma.cluster<!view>, !any_mbarrier
  }
  tma.wait %full parity %i0
  %y = tile.read %sum : !view
  tile.store %y, %y_tiles[%rank] via threads : !tiles
}
