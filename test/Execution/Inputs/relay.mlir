// X goes to Y, then from Y to Z and to W, which is column-major. One thread waits
// for the load of X, and one signals the store to Y: each does so for its role.

!array = memref<32x32xf32>
!columns = memref<32x32xf32, strided<[1, 32]>>
!tiles = !tile.partition<32x32, !array>
!column_tiles = !tile.partition<32x32, !columns>
!view = !tma.view<32x32xf32>
!map = !tma.map<32x32xf32>

tile.kernel @relay(%X: !array, %Y: !array, %Z: !array, %W: !columns) {
  %stored = tma.alloc : !tma.mbarrier
  tma.elect group {
    tma.init %stored arrivals 1
  }
  ring.specialize {
    ring.role "second" warps 4 captures(
        %Y = %Y : !array, %Z = %Z : !array, %W = %W : !columns,
        %stored = %stored : !tma.mbarrier) {
      %c0 = arith.constant 0 : index
      %zero = arith.constant 0 : i32
      %y_tiles = tile.partition %Y : !tiles
      %z_tiles = tile.partition %Z : !tiles
      %w_tiles = tile.partition %W : !column_tiles
      tma.wait %stored parity %zero
      %y = tile.load %y_tiles[%c0, %c0] : !tiles
      %buffer = tma.alloc : !view
      tile.write %y, %buffer : !view
      tile.store %buffer, %z_tiles[%c0, %c0] : !tiles, !view
      tile.store %buffer, %w_tiles[%c0, %c0] : !column_tiles, !view
    }
    ring.role "first" warps 4 captures(
        %X = %X : !array, %Y = %Y : !array, %stored = %stored : !tma.mbarrier) {
      %c0 = arith.constant 0 : index
      %zero = arith.constant 0 : i32
      %map = tma.tensor_map %X : !array -> !map
      %buffer = tma.alloc : !view
      %loaded = tma.alloc : !tma.mbarrier
      tma.elect group {
        tma.init %loaded arrivals 1
        tma.arrive %loaded expect 4096
        tma.load %map[%zero, %zero] to %buffer signal %loaded : !map
        tma.wait %loaded parity %zero
      }
      %x = tile.read %buffer : !view
      %y_tiles = tile.partition %Y : !tiles
      tile.store %x, %y_tiles[%c0, %c0] : !tiles
      tma.elect group {
        tma.arrive %stored
      }
    }
    ring.role "idle" warps 1 {
    }
  }
}
