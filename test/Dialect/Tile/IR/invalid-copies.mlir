// RUN: tile-opt %s --split-input-file --verify-diagnostics

tile.kernel @count_dimension(%X: memref<?xf32>) {
  %tiles = tile.partition %X : !tile.partition<64, memref<?xf32>>
  // expected-error @below {{dimension must be below 1, but is 1}}
  tile.count %tiles along 1 : !tile.partition<64, memref<?xf32>>
}

// -----

tile.kernel @load_indices(%A: memref<?x?xf32>, %i: index) {
  %tiles = tile.partition %A : !tile.partition<8x8, memref<?x?xf32>>
  // expected-error @below {{needs 2 indices, but has 1}}
  tile.load %tiles[%i] : !tile.partition<8x8, memref<?x?xf32>>
}

// -----

tile.kernel @load_shape(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tile.partition<64, memref<?xf32>>
  // expected-error @below {{needs a tile like 'tensor<64xf32>', but has 'tensor<32xf32>'}}
  tile.load %tiles[%i] : !tile.partition<64, memref<?xf32>>, tensor<32xf32>
}

// -----

tile.kernel @store_elements(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tile.partition<64, memref<?xf32>>
  %x = ub.poison : tensor<64xf16>
  // expected-error @below {{needs a tile like 'tensor<64xf32>', but has 'tensor<64xf16>'}}
  tile.store %x, %tiles[%i] : !tile.partition<64, memref<?xf32>>, tensor<64xf16>
}

// -----

tile.kernel @async_store_of_tensor(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tile.partition<64, memref<?xf32>>
  %x = ub.poison : tensor<64xf32>
  // expected-error @below {{can be 'async' only for a view, and 'via tma'}}
  tile.store async %x, %tiles[%i] via tma : !tile.partition<64, memref<?xf32>>
}

// -----

tile.kernel @async_store_by_threads(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tile.partition<64, memref<?xf32>>
  %view = tma.alloc : !tma.view<64xf32>
  // expected-error @below {{can be 'async' only for a view, and 'via tma'}}
  tile.store async %view, %tiles[%i] via threads
      : !tile.partition<64, memref<?xf32>>, !tma.view<64xf32>
}

// -----

tile.kernel @read_shape() {
  %view = tma.alloc : !tma.view<64xf32>
  // expected-error @below {{needs a tile like 'tensor<64xf32>', but has 'tensor<8x8xf32>'}}
  tile.read %view : !tma.view<64xf32>, tensor<8x8xf32>
}

// -----

tile.kernel @write_shape() {
  %view = tma.alloc : !tma.view<64xf32>
  %x = ub.poison : tensor<32xf32>
  // expected-error @below {{needs a tile like 'tensor<64xf32>', but has 'tensor<32xf32>'}}
  tile.write %x, %view : !tma.view<64xf32>, tensor<32xf32>
}

// -----

tile.kernel @read_element_indices(%i: index) {
  %view = tma.alloc : !tma.view<8x8xf32>
  // expected-error @below {{needs 2 indices, but has 1}}
  tile.read_element %view[%i] : !tma.view<8x8xf32>
}

// -----

tile.kernel @load_from_array(%X: memref<?xf32>, %i: index) {
  // expected-error @below {{expected a type with tiles}}
  tile.load %X[%i] : memref<?xf32>
}

// -----

tile.kernel @load_drops_a_longer_dimension(%A: memref<?x?xf32>, %i: index) {
  %tiles = tile.partition %A : !tile.partition<8x8, memref<?x?xf32>>
  // expected-error @below {{needs a tile like 'tensor<8x8xf32>', but has 'tensor<8xf32>'}}
  tile.load %tiles[%i, %i] : !tile.partition<8x8, memref<?x?xf32>>, tensor<8xf32>
}

// -----

tile.kernel @load_moves_a_unit_dimension(%A: memref<?x?xf32>, %i: index) {
  %tiles = tile.partition %A : !tile.partition<1x8, memref<?x?xf32>>
  // expected-error @below {{needs a tile like 'tensor<1x8xf32>', but has 'tensor<8x1xf32>'}}
  tile.load %tiles[%i, %i] : !tile.partition<1x8, memref<?x?xf32>>, tensor<8x1xf32>
}

// -----

tile.kernel @load_drops_all_dimensions(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tile.partition<1, memref<?xf32>>
  // expected-error @below {{needs a tile like 'tensor<1xf32>', but has 'tensor<f32>'}}
  tile.load %tiles[%i] : !tile.partition<1, memref<?xf32>>, tensor<f32>
}

// -----

tile.kernel @list_length(%A: memref<?x?xf32>, %i: index) {
  %tiles = tile.partition %A : !tile.partition<8x8, memref<?x?xf32>>
  %rows = ub.poison : tensor<4xi32>
  // expected-error @below {{needs a list of 8 positions, but has 'tensor<4xi32>'}}
  tile.load %tiles[%rows : tensor<4xi32>, %i] : !tile.partition<8x8, memref<?x?xf32>>
}

// -----

tile.kernel @list_of_floats(%A: memref<?x?xf32>, %i: index) {
  %tiles = tile.partition %A : !tile.partition<8x8, memref<?x?xf32>>
  %rows = tma.alloc : !tma.view<8xf32>
  // expected-error @below {{needs a list of 8 positions, but has '!tma.view<8xf32>'}}
  tile.load %tiles[%rows : !tma.view<8xf32>, %i] : !tile.partition<8x8, memref<?x?xf32>>
}

// -----

tile.kernel @load_padding(%A: memref<?x?xf32>, %i: index, %pad: f16) {
  %tiles = tile.partition %A : !tile.partition<8x8, memref<?x?xf32>>
  // expected-error @below {{padding must be of the array's 'f32', but is of 'f16'}}
  "tile.load"(%tiles, %i, %i, %pad) <{operandSegmentSizes = array<i32: 1, 2, 1>}>
      : (!tile.partition<8x8, memref<?x?xf32>>, index, index, f16) -> tensor<8x8xf32>
}

// -----

tile.kernel @load_stages(%A: memref<?x?xf32>, %i: index) {
  %tiles = tile.partition %A : !tile.partition<8x8, memref<?x?xf32>>
  // expected-error @below {{attribute 'stages' failed to satisfy constraint}}
  tile.load %tiles[%i, %i] {stages = 0} : !tile.partition<8x8, memref<?x?xf32>>
}

// -----

tile.kernel @store_engine(%A: memref<?x?xf32>, %i: index) {
  %tiles = tile.partition %A : !tile.partition<8x8, memref<?x?xf32>>
  %x = ub.poison : tensor<8x8xf32>
  // expected-error @below {{can go only 'via tma' or 'via threads'}}
  tile.store %x, %tiles[%i, %i] via cp_async : !tile.partition<8x8, memref<?x?xf32>>
}

// -----

tile.kernel @fetch_shape(%A: memref<?x?xf32>, %i: index) {
  %tiles = tile.partition %A : !tile.partition<8x8, memref<?x?xf32>>
  %view = tma.alloc : !tma.view<8x4xf32>
  %full = tma.alloc : !tma.mbarrier
  // expected-error @below {{needs a tile like 'tensor<8x8xf32>', but has '!tma.view<8x4xf32>'}}
  tile.fetch %tiles[%i, %i] to %view signal %full
      : !tile.partition<8x8, memref<?x?xf32>>, !tma.view<8x4xf32>
}

// -----

tile.kernel @fetch_by_one_thread(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tile.partition<64, memref<?xf32>>
  %view = tma.alloc : !tma.view<64xf32>
  %full = tma.alloc : !tma.mbarrier
  tma.elect group {
    // expected-error @below {{'tile.fetch' op needs all threads, but is run by one}}
    tile.fetch %tiles[%i] to %view signal %full
        : !tile.partition<64, memref<?xf32>>, !tma.view<64xf32>
  }
}
