// RUN: tile-opt %s --split-input-file --verify-diagnostics

tile.kernel @negative_offset() {
  // expected-error @below {{attribute 'offset' failed to satisfy constraint}}
  tma.alloc offset -8 : !tma.mbarrier
}

// -----

tile.kernel @permutation() {
  %view = tma.alloc : !tma.view<8x8xf32>
  // expected-error @below {{permutation must list each dimension once}}
  tma.permute %view [1, 2] : !tma.view<8x8xf32>
}

// -----

tile.kernel @map_elements(%X: memref<?xf32>) {
  // expected-error @below {{is not possible: the array and the tile differ in rank or element type}}
  tma.tensor_map %X : memref<?xf32> -> !tma.map<64xf16>
}

// -----

tile.kernel @map_order(%A: memref<?x?xf16>) {
  // expected-error @below {{is not possible: the innermost dimension is not known to have a stride of 1}}
  tma.tensor_map %A : memref<?x?xf16> -> !tma.map<8x8xf16 order [0, 1]>
}

// -----

tile.kernel @map_pitch(%A: memref<?x511xbf16>) {
  // expected-error @below {{is not possible: the stride of dimension 0 is not a multiple of 16 bytes}}
  tma.tensor_map %A : memref<?x511xbf16> -> !tma.map<8x8xbf16>
}

// -----

tile.kernel @map_length(%X: memref<4294967296xi8>) {
  // expected-error @below {{is not possible: the array is too long for 32-bit coordinates}}
  tma.tensor_map %X : memref<4294967296xi8> -> !tma.map<64xi8>
}

// -----

tile.kernel @map_box(%X: memref<?xf32>) {
  // expected-error @below {{is not possible: the tile does not divide into boxes}}
  tma.tensor_map %X : memref<?xf32> -> !tma.map<3xf32>
}

// -----

tile.kernel @coordinates(%map: !tma.map<8x8xf32>, %i: i32) {
  %view = tma.alloc : !tma.view<8x8xf32>
  tma.elect group {
    // expected-error @below {{needs 2 coordinates, but has 1}}
    tma.store %view to %map[%i] : !tma.map<8x8xf32>
  }
}

// -----

tile.kernel @map_without_its_batch(%A: memref<?x?xf16>) {
  // expected-error @below {{the array and the tile differ in rank or element type}}
  tma.tensor_map %A : memref<?x?xf16> -> !tma.map<8x8xf16, batch [0]>
}

// -----

tile.kernel @stride_of_a_batch(%A: memref<?x12xf16>) {
  // expected-error @below {{the stride of dimension 0 is not a multiple of 16 bytes}}
  tma.tensor_map %A : memref<?x12xf16> -> !tma.map<8xf16, batch [0]>
}

// -----

tile.kernel @coordinates_of_a_batch(%map: !tma.map<8xf32, batch [0]>, %i: i32) {
  %view = tma.alloc : !tma.view<8xf32>
  tma.elect group {
    // expected-error @below {{needs 2 coordinates, but has 1}}
    tma.store %view to %map[%i] : !tma.map<8xf32, batch [0]>
  }
}

// -----

tile.kernel @view_of_another_map(%map: !tma.map<8xf32>, %i: i32) {
  %view = tma.alloc : !tma.view<4xf32>
  tma.elect group {
    // expected-error @below {{failed to verify that view has the map's tile}}
    "tma.store"(%view, %map, %i) : (!tma.view<4xf32>, !tma.map<8xf32>, i32) -> ()
  }
}

// -----

tile.kernel @load_by_all_threads(%map: !tma.map<8xf32>, %i: i32) {
  %view = tma.alloc : !tma.view<8xf32>
  %full = tma.alloc : !tma.mbarrier
  // expected-error @below {{must be inside a 'tma.elect group'}}
  tma.load %map[%i] to %view signal %full : !tma.map<8xf32>
}

// -----

tile.kernel @store_by_each_warp(%map: !tma.map<8xf32>, %i: i32) {
  %view = tma.alloc : !tma.view<8xf32>
  tma.elect warp {
    // expected-error @below {{must be inside a 'tma.elect group'}}
    tma.store %view to %map[%i] : !tma.map<8xf32>
  }
}

// -----

tile.kernel @store_wait_by_all_threads() {
  // expected-error @below {{must be inside a 'tma.elect group'}}
  tma.store_wait
}

// -----

tile.kernel @init_by_all_threads() {
  %full = tma.alloc : !tma.mbarrier
  // expected-error @below {{must be inside a 'tma.elect group'}}
  tma.init %full arrivals 1
}

// -----

tile.kernel @no_arrivals() {
  %full = tma.alloc : !tma.mbarrier
  tma.elect group {
    // expected-error @below {{attribute 'arrivals' failed to satisfy constraint}}
    tma.init %full arrivals 0
  }
}

// -----

tile.kernel @bytes_past_20_bits() {
  %full = tma.alloc : !tma.mbarrier
  // expected-error @below {{attribute 'bytes' failed to satisfy constraint}}
  tma.expect %full bytes 1048576
}

// -----

tile.kernel @elect_in_block() {
  // expected-error @below {{scope must be 'warp' or 'group'}}
  tma.elect block {
  }
}

// -----

tile.kernel @elected_sync() {
  // expected-note @below {{elected here}}
  tma.elect group {
    // expected-error @below {{needs all threads, but is run by one}}
    tma.sync warp
  }
}

// -----

tile.kernel @nested_election() {
  // expected-note @below {{elected here}}
  tma.elect warp {
    // expected-error @below {{needs all threads, but is run by one}}
    tma.elect group {
    }
  }
}

// -----

tile.kernel @elected_tile() {
  %view = tma.alloc : !tma.view<8xf32>
  // expected-note @below {{elected here}}
  tma.elect group {
    // expected-error @below {{needs all threads, but is run by one}}
    %tile = tile.read %view : !tma.view<8xf32>
  }
}
