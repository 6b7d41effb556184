// RUN: tile-opt %s --tile-plan-copies=remarks=true --verify-diagnostics -o %t

!array = memref<?xf32>
!view = memref<?xf32, strided<[1], offset: ?>>
!tiles = !tile.partition<64, !view>
!tile = tensor<64xf32>

tile.kernel @middle(%X: !array, %Y: !array, %n: index) {
  %c4 = arith.constant 4 : index
  %x_view = memref.subview %X[%c4] [%n] [1] : !array to !view
  %y_view = memref.subview %Y[%c4] [%n] [1] : !array to !view
  %from = tile.partition %x_view : !tiles
  %to = tile.partition %y_view : !tiles
  scf.for %i = %n to %n step %n {
    // expected-remark @below {{copied by TMA, or by cp.async where a tile is at an edge or misaligned}}
    %x = tile.load %from[%i] : !tiles
    // expected-remark @below {{copied by threads: along dimension 0, its view is not known to end with its array or at a multiple of 64}}
    tile.store %x, %to[%i] : !tiles
  }
}

tile.kernel @anywhere(%X: !array, %n: index) {
  %x = arith.constant dense<1.0> : !tile
  %view = memref.subview %X[%n] [%n] [1] : !array to !view
  %tiles = tile.partition %view : !tiles
  // expected-remark @below {{copied by threads: its view is not known to start at a multiple of 16 bytes}}
  tile.store %x, %tiles[%n] : !tiles
}

tile.kernel @tails(%X: !array, %Y: !array, %Z: !array, %i: index) {
  tile.same_size %X[0], %Y[0] : !array, !array
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %size = memref.dim %X, %c0 : !array
  %rest = arith.subi %size, %c4 : index
  %x = arith.constant dense<1.0> : !tile

  %own = memref.subview %X[%c4] [%rest] [1] : !array to !view
  %own_tiles = tile.partition %own : !tiles
  // expected-remark-re @below {{copied by TMA{{$}}}}
  tile.store %x, %own_tiles[%i] : !tiles

  %equal = memref.subview %Y[%c4] [%rest] [1] : !array to !view
  %equal_tiles = tile.partition %equal : !tiles
  // expected-remark-re @below {{copied by TMA{{$}}}}
  tile.store %x, %equal_tiles[%i] : !tiles

  %other = memref.subview %Z[%c4] [%rest] [1] : !array to !view
  %other_tiles = tile.partition %other : !tiles
  // expected-remark @below {{its view is not known to end with its array}}
  tile.store %x, %other_tiles[%i] : !tiles
}

!late = memref<96xf32, strided<[1], offset: 32>>
!early = memref<96xf32, strided<[1], offset: 28>>

tile.kernel @constant_views(%X: memref<128xf32>, %Y: memref<128xf32>, %i: index) {
  %x = arith.constant dense<1.0> : !tile
  %late = memref.subview %X[32] [96] [1] : memref<128xf32> to !late
  %late_tiles = tile.partition %late : !tile.partition<64, !late>
  // expected-remark-re @below {{copied by TMA{{$}}}}
  tile.store %x, %late_tiles[%i] : !tile.partition<64, !late>
  %early = memref.subview %Y[28] [96] [1] : memref<128xf32> to !early
  %early_tiles = tile.partition %early : !tile.partition<64, !early>
  // expected-remark @below {{its view is not known to end with its array}}
  tile.store %x, %early_tiles[%i] : !tile.partition<64, !early>
}

!head = memref<?xf32, strided<[1]>>

tile.kernel @whole_tiles(%X: !array, %Y: !array, %n: index) {
  %x = arith.constant dense<1.0> : !tile
  %c32 = arith.constant 32 : index
  %c128 = arith.constant 128 : index
  %whole = arith.muli %n, %c128 : index
  %whole_view = memref.subview %X[0] [%whole] [1] : !array to !head
  %whole_tiles = tile.partition %whole_view : !tile.partition<64, !head>
  // expected-remark-re @below {{copied by TMA{{$}}}}
  tile.store %x, %whole_tiles[%n] : !tile.partition<64, !head>
  %halves = arith.muli %n, %c32 : index
  %half_view = memref.subview %Y[0] [%halves] [1] : !array to !head
  %half_tiles = tile.partition %half_view : !tile.partition<64, !head>
  // expected-remark @below {{or at a multiple of 64}}
  tile.store %x, %half_tiles[%n] : !tile.partition<64, !head>
}

// A product that wraps need not be a multiple of its factors.
tile.kernel @size_that_may_wrap(%X: !array, %n: i16, %i: index) {
  %x = arith.constant dense<1.0> : tensor<96xf32>
  %c96 = arith.constant 96 : i16
  %product = arith.muli %n, %c96 : i16
  %size = arith.index_castui %product : i16 to index
  %view = memref.subview %X[0] [%size] [1] : !array to !head
  %tiles = tile.partition %view : !tile.partition<96, !head>
  // expected-remark @below {{or at a multiple of 96}}
  tile.store %x, %tiles[%i] : !tile.partition<96, !head>
}

!row = memref<64xf32, strided<[1], offset: ?>>
!deep = memref<?x?x?x?x?x64xf32>

tile.kernel @dropped_dimensions(%A: memref<?x64xf32>, %B: !deep, %i: index) {
  %x = arith.constant dense<1.0> : !tile
  %row = memref.subview %A[%i, 0] [1, 64] [1, 1] : memref<?x64xf32> to !row
  %row_tiles = tile.partition %row : !tile.partition<64, !row>
  // expected-remark-re @below {{copied by TMA{{$}}}}
  tile.store %x, %row_tiles[%i] : !tile.partition<64, !row>
  %deep = memref.subview %B[%i, %i, %i, %i, %i, 0] [1, 1, 1, 1, 1, 64] [1, 1, 1, 1, 1, 1]
      : !deep to !row
  %deep_tiles = tile.partition %deep : !tile.partition<64, !row>
  // expected-remark @below {{copied by threads: the array has more than 5 dimensions}}
  tile.store %x, %deep_tiles[%i] : !tile.partition<64, !row>
}

!even = memref<?x64xf32, strided<[128, 1]>>

tile.kernel @steps(%A: memref<?x64xf32>, %n: index) {
  %view = memref.subview %A[0, 0] [%n, 64] [2, 1] : memref<?x64xf32> to !even
  %tiles = tile.partition %view : !tile.partition<8x64, !even>
  scf.for %i = %n to %n step %n {
    // expected-remark @below {{copied by cp.async: its view skips elements}}
    %x = tile.load %tiles[%i, %i] : !tile.partition<8x64, !even>
    tile.print "x", %x : tensor<8x64xf32>
  }
}
