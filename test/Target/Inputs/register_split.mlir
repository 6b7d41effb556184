// 384 threads with a 40/232 split. The test keeps one of the marked lines.

!array = memref<?x?xf32, strided<[?, 1]>>
!tiles = !tile.partition<128x128, !array>
!tile = !tma.view<128x128xf32>
!map = !tma.map<128x128xf32>

func.func private @load(%map: !map, %at: i32, %tile: !tile, %full: !tma.mbarrier)
    attributes {no_inline} {
  tma.load %map[%at, %at] to %tile signal %full : !map
  return
}

tile.kernel @split(%X: !array, %Y: !array) {
  %tile = tma.alloc : !tile
  %full = tma.alloc : !tma.mbarrier
  tma.elect group {
    tma.init %full arrivals 1
  }
  ring.specialize {
    ring.role "load" warps 4 registers 40 captures(
        %X = %X : !array, %tile = %tile : !tile, %full = %full : !tma.mbarrier) {
      %at = arith.constant 0 : i32
      %map = tma.tensor_map %X : !array -> !map
      %any_tile = tma.to_cluster %tile : !tma.cluster<!tile>
      %any_full = tma.to_cluster %full : !tma.cluster<!tma.mbarrier>
      tma.elect group {
        tma.arrive %full expect 65536
        // DIRECT tma.load %map[%at, %at] to %tile signal %full : !map
        // HELPER func.call @load(%map, %at, %tile, %full) : (!map, i32, !tile, !tma.mbarrier) -> ()
        // REMOTE tma.load %map[%at, %at] to %any_tile signal %any_full : !map -> cluster
      }
    }
    ring.role "math" warps 8 registers 232 captures(
        %Y = %Y : !array, %tile = %tile : !tile, %full = %full : !tma.mbarrier) {
      %c0 = arith.constant 0 : index
      %first_phase = arith.constant 0 : i32
      tma.wait %full parity %first_phase
      %x = tile.read %tile : !tile
      %tiles = tile.partition %Y : !tiles
      tile.store %x, %tiles[%c0, %c0] via threads : !tiles
    }
  }
}
