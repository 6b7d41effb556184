// Threads and the copy engine take turns at one buffer, which the engine knows by
// another name. The kernel has no fence and no barrier of its own.

!array = memref<2x256xi32>
!tiles = !tile.partition<1x256, !array>
!view = !tma.view<1x256xi32 order [1, 0]>
!words = !tma.ptr<i32>
!box = tuple<i8, !words>

func.func private @same(%words: !words) -> !words attributes {no_inline} {
  return %words : !words
}

func.func private @put(%words: !words, %Y: !array) attributes {no_inline} {
  $constants
  tma.elect group {
    tma.bulk_store %words to %Y[%c0, %c0] count %c256 : !words to !array
    tma.store_wait
  }
  return
}

tile.kernel @hidden_alias(%X: !array, %Y: !array, %Z: !array) {
  $constants
  tile.grid %c1
  %x_tiles = tile.partition %X : !tiles
  %z_tiles = tile.partition %Z : !tiles
  %view = tma.alloc : !view
  %full = tma.alloc : !tma.mbarrier
  %words = tma.cast %view : !view to !words
  $define
  tma.elect group {
    tma.init %full arrivals 1
    tma.arrive %full expect 1024
  }
  tma.wait %full parity %i1

  // Threads write, and the engine reads.
  %first = tile.load %x_tiles[%c0, %c0] via threads : !tiles
  tile.write %first, %view : !view
  func.call @put(%alias, %Y) : (!words, !array) -> ()

  // Threads read, and the engine writes.
  %old = tile.read %view : !view
  tma.elect group {
    tma.bulk_load %X[%c1, %c0] to %alias count %c256 signal %full
        : !array to !words, !tma.mbarrier
  }
  tma.wait %full parity %i0
  %new = tile.read %view : !view
  %difference = arith.subi %new, %old : tensor<1x256xi32>
  tile.store %difference, %z_tiles[%c1, %c0] via threads : !tiles
}
