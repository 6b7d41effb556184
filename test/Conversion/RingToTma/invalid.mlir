// RUN: tile-opt %s --convert-ring-to-tma --split-input-file --verify-diagnostics

tile.kernel @no_layout() attributes {target = "sm_90a", warps = 4} {
  // expected-error @below {{has no layout; run --tile-assign-layouts first}}
  %ring = ring.create : !ring.ring<2 x [64xf32]>
}

// -----

#layout = #tile.layout<atom [32] lanes [[1], [2], [4], [8], [16]]>
!tiles = !tile.partition<32, memref<?xf32>>

tile.kernel @not_staged(%X: memref<?xf32>, %i: index)
    attributes {target = "sm_90a", warps = 1} {
  %tiles = tile.partition %X : !tiles
  %tile = arith.constant dense<0.0> : tensor<32xf32, #layout>
  // expected-error @below {{needs a view to store; run --tile-stage first}}
  tile.store %tile, %tiles[%i] via tma : !tiles, tensor<32xf32, #layout>
}

// -----

!tiles = !tile.partition<32, memref<?xf32>>
!view = !tma.view<32xf32 order [0]>

tile.kernel @elected_store(%X: memref<?xf32>, %i: index)
    attributes {target = "sm_90a", warps = 4} {
  %tiles = tile.partition %X : !tiles
  %view = tma.alloc : !view
  tma.elect group {
    // expected-error @below {{needs all threads, but is run by one}}
    tile.store %view, %tiles[%i] via tma : !tiles, !view
  }
}

// -----

!tiles = !tile.partition<32, memref<?xf32>>
!view = !tma.view<32xf32 order [0]>

tile.kernel @chosen_array(%X: memref<?xf32>, %Y: memref<?xf32>, %i: index)
    attributes {target = "sm_90a", warps = 4} {
  %is_first = arith.cmpi eq, %i, %i : index
  %array = arith.select %is_first, %X, %Y : memref<?xf32>
  %tiles = tile.partition %array : !tiles
  %view = tma.alloc : !view
  // expected-error @below {{cannot use TMA on an array chosen at run time}}
  tile.store %view, %tiles[%i] via tma : !tiles, !view
}

// -----

!tiles = !tile.partition<262144, memref<?xf32>>

tile.kernel @more_than_an_mbarrier_counts(%X: memref<?xf32>, %i: index)
    attributes {target = "sm_90a", warps = 4} {
  %tiles = tile.partition %X : !tiles
  %ring = ring.create : !ring.ring<1 x [262144xf32 order [0]]>
  %at = ring.start : !ring.cursor<1>
  %free = ring.acquire %ring[%at] : !ring.ring<1 x [262144xf32 order [0]]>
  // expected-error @below {{needs 1048576 bytes, more than any shared memory}}
  ring.fill %free from %tiles[%i] : !tiles, !tma.view<262144xf32 order [0]>
}

// -----

!even = memref<?x32xf32, strided<[64, 1]>>
!tiles = !tile.partition<8x32, !even>
!view = !tma.view<8x32xf32 order [1, 0]>

tile.kernel @view_with_steps(%A: memref<?x32xf32>, %i: index)
    attributes {target = "sm_90a", warps = 4} {
  %even = memref.subview %A[0, 0] [%i, 32] [2, 1] : memref<?x32xf32> to !even
  %tiles = tile.partition %even : !tiles
  %view = tma.alloc : !view
  // expected-error @below {{cannot go via tma: its view skips elements}}
  tile.store %view, %tiles[%i, %i] via tma : !tiles, !view
}

// -----

!tiles = !tile.partition<64, memref<?xf32>>
!ring = !ring.ring<2 x [64xf32 order [0]]>

tile.kernel @elected_fill_by_threads(%X: memref<?xf32>, %i: index)
    attributes {target = "sm_90a", warps = 4} {
  %tiles = tile.partition %X : !tiles
  %ring = ring.create : !ring
  %at = ring.start : !ring.cursor<2>
  %free = ring.acquire %ring[%at] : !ring
  tma.elect group {
    // expected-error @below {{'ring.fill' op needs all threads, but is run by one}}
    ring.fill %free from %tiles[%i] via cp_async : !tiles, !tma.view<64xf32 order [0]>
  }
}
