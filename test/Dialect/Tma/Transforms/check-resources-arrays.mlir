// RUN: tile-opt %s --tma-check-resources --split-input-file --verify-diagnostics

#layout = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
!tile = tensor<64xi32, #layout>
!array = memref<?xi32>
!tiles = !tile.partition<64, !array>

tile.kernel @ordered(%X: !array, %Y: !array, %Z: !array, %n: index)
    attributes {shared_bytes = 0, target = "sm_90a", warps = 2} {
  %x = tile.iota along 0 : !tile
  %tiles = tile.partition %Y : !tiles
  scf.for %i = %n to %n step %n {
    tma.sync group
    tile.scatter %x, %X[%i] : !tile, !array
    tile.store %x, %tiles[%i] via threads : !tiles, !tile
    tile.atomic add %x, %Z[%i] : !tile, !array
  }
}

// -----

#layout = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
!tile = tensor<64xi32, #layout>
!array = memref<?xi32>

tile.kernel @gather_after_a_scatter(%X: !array, %i: index)
    attributes {shared_bytes = 0, target = "sm_90a", warps = 2} {
  %x = tile.iota along 0 : !tile
  // expected-note @below {{that access is here}}
  tile.scatter %x, %X[%i] : !tile, !array
  // expected-error @below {{needs a barrier after an earlier access to its memory}}
  tile.gather %X[%i] : !array -> !tile
}

// -----

#layout = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
!tile = tensor<64xi32, #layout>
!array = memref<?xi32>

tile.kernel @scatter_after_a_scalar_load(%X: !array, %i: index)
    attributes {shared_bytes = 0, target = "sm_90a", warps = 2} {
  %x = tile.iota along 0 : !tile
  // expected-note @below {{that access is here}}
  memref.load %X[%i] : !array
  // expected-error @below {{needs a barrier after an earlier access to its memory}}
  tile.scatter %x, %X[%i] : !tile, !array
}

// -----

#layout = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
!tile = tensor<64xi32, #layout>
!array = memref<?xi32>

tile.kernel @scatter_in_a_loop(%X: !array, %n: index)
    attributes {shared_bytes = 0, target = "sm_90a", warps = 2} {
  %x = tile.iota along 0 : !tile
  scf.for %i = %n to %n step %n {
    // expected-error @below {{needs a barrier after an earlier access to its memory}}
    // expected-note @below {{that access is here}}
    tile.scatter %x, %X[%i] : !tile, !array
  }
}

// -----

#layout = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
!tile = tensor<64xi32, #layout>
!array = memref<?xi32>

tile.kernel @exchange_in_a_loop(%X: !array, %n: index)
    attributes {shared_bytes = 0, target = "sm_90a", warps = 2} {
  %x = tile.iota along 0 : !tile
  scf.for %i = %n to %n step %n {
    // expected-error @below {{needs a barrier after an earlier access to its memory}}
    // expected-note @below {{that access is here}}
    tile.atomic exchange %x, %X[%i] : !tile, !array
  }
}

// -----

#layout = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
!tile = tensor<64xi32, #layout>
!array = memref<?xi32>
!view = memref<64xi32, strided<[1], offset: ?>>

tile.kernel @store_to_a_moving_view(%X: !array, %n: index)
    attributes {shared_bytes = 0, target = "sm_90a", warps = 2} {
  %x = tile.iota along 0 : !tile
  scf.for %i = %n to %n step %n {
    %view = memref.subview %X[%i] [64] [1] : !array to !view
    %tiles = tile.partition %view : !tile.partition<64, !view>
    // expected-error @below {{needs a barrier after an earlier access to its memory}}
    // expected-note @below {{that access is here}}
    tile.store %x, %tiles[%n] via threads : !tile.partition<64, !view>, !tile
  }
}
