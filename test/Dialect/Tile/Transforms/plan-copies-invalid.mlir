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

// -----

!tiles = !tile.partition<64, memref<?xf32>>

tile.kernel @ring_after_acquiring(%X: memref<?xf32>, %flag: memref<i32>, %i: index, %x: i32) {
  %tiles = tile.partition %X : !tiles
  tile.atomic or %x, %flag[] order acquire : i32, memref<i32>
  // expected-error @below {{cannot go via cp_async: it may follow an atomic that acquires}}
  tile.load %tiles[%i] via cp_async : !tiles
}

// -----

!tiles = !tile.partition<64, memref<?xf32>>

tile.kernel @listed_rows(%X: memref<?xf32>) {
  %tiles = tile.partition %X : !tiles
  %rows = tile.iota along 0 : tensor<64xi32>
  // expected-error @below {{cannot go via tma: it lists its rows}}
  tile.load %tiles[%rows : tensor<64xi32>] via tma : !tiles
}

// -----

!head = memref<?xf32, strided<[1]>>

tile.kernel @store_past_its_view(%X: memref<?xf32>, %n: index) {
  %head = memref.subview %X[0] [%n] [1] : memref<?xf32> to !head
  %tiles = tile.partition %head : !tile.partition<64, !head>
  %x = arith.constant dense<0.0> : tensor<64xf32>
  // expected-error @below {{cannot go via tma: along dimension 0, its view is not known to end with its array or at a multiple of 64}}
  tile.store %x, %tiles[%n] via tma : !tile.partition<64, !head>
}
