// Loads a tile part by part, with all but the first in reverse order, and stores it.

!array = memref<32x128xf16>
!tiles = !tile.partition<32x128, !array>
!whole = !tma.view<32x128xf16 $layout>
!part = !tma.view<$part $layout>
!map = !tma.map<$part $layout>

tile.kernel @slices(%X: !array, %Y: !array) {
  $constants
  tile.grid %c1
  %map = tma.tensor_map %X : !array -> !map
  %whole = tma.alloc : !whole
  %full = tma.alloc : !tma.mbarrier
  tma.elect group {
    tma.init %full arrivals 1
    tma.arrive %full expect 8192
    scf.for %k = %c1 to %c$parts step %c1 {
      %place = arith.subi %c$parts, %k : index
      %part = tma.slice %whole[%place] : !whole to !part
      %number = arith.index_cast %k : index to i32
      %row = arith.muli %number, %i$down : i32
      %column = arith.muli %number, %i$right : i32
      tma.load %map[%row, %column] to %part signal %full : !map
    }
    %first = tma.slice %whole[%c0] : !whole to !part
    tma.load %map[%i0, %i0] to %first signal %full : !map
  }
  tma.wait %full parity %i0
  %tiles = tile.partition %Y : !tiles
  %y = tile.read %whole : !whole
  tile.store %y, %tiles[%c0, %c0] via threads : !tiles
}
