// RUN: tile-opt %s --tile-plan-copies --split-input-file --verify-diagnostics

!tiles = !tile.partition<64, memref<?xf32>>

tile.kernel @load_of_output(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tiles
  // expected-error @below {{cannot go via tma: the kernel also writes its array}}
  %x = tile.load %tiles[%i] via tma : !tiles
  tile.store %x, %tiles[%i] : !tiles
}

// -----

!tiles = !tile.partition<3, memref<?xf32>>

tile.kernel @store_without_box(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tiles
  %x = arith.constant dense<0.0> : tensor<3xf32>
  // expected-error @below {{cannot go via tma: the tile does not divide into boxes}}
  tile.store %x, %tiles[%i] via tma : !tiles
}

// -----

!tiles = !tile.partition<64, memref<?xf32>>

tile.kernel @fill_from_output(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tiles
  %x = arith.constant dense<0.0> : tensor<64xf32>
  // expected-note @below {{threads access it here}}
  tile.store %x, %tiles[%i] : !tiles
  %ring = ring.create : !ring.ring<2 x [64xf32]>
  %at = ring.start : !ring.cursor<2>
  %free = ring.acquire %ring[%at] : !ring.ring<2 x [64xf32]>
  // expected-error @below {{cannot be ordered against threads that access the same array, which the kernel writes}}
  ring.fill %free from %tiles[%i] : !tiles
}
