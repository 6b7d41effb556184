// Which writes to global memory must be ordered against their own last step.

// RUN: tile-opt %s --tma-insert-fences -o %t
// RUN: FileCheck %s --implicit-check-not=tma.sync < %t
// RUN: tile-opt %t --tma-insert-fences | diff - %t

#layout = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
!tile = tensor<64xi32, #layout>
!array = memref<?xi32>
!tiles = !tile.partition<64, !array>

// Each thread writes the same places again, or places that none did before.
// CHECK-LABEL: @tiles_of_an_array
tile.kernel @tiles_of_an_array(%X: !array, %n: index) {
  %tiles = tile.partition %X : !tiles
  %x = tile.iota along 0 : !tile
  scf.for %i = %n to %n step %n {
    // CHECK: tile.store
    tile.store %x, %tiles[%i] via threads : !tiles, !tile
  }
}

!view = memref<64xi32, strided<[1], offset: ?>>

// CHECK-LABEL: @tiles_of_a_moving_view
tile.kernel @tiles_of_a_moving_view(%X: !array, %n: index) {
  %x = tile.iota along 0 : !tile
  // CHECK: scf.for
  scf.for %i = %n to %n step %n {
    %view = memref.subview %X[%i] [64] [1] : !array to !view
    %tiles = tile.partition %view : !tile.partition<64, !view>
    // CHECK: tma.sync group
    // CHECK-NEXT: tile.store
    tile.store %x, %tiles[%n] via threads : !tile.partition<64, !view>, !tile
  }
}

!list = !tma.view<64xi32 order [0]>

// CHECK-LABEL: @listed_rows
tile.kernel @listed_rows(%X: !array, %n: index) {
  %tiles = tile.partition %X : !tiles
  %x = tile.iota along 0 : !tile
  %list = tma.alloc offset 0 : !list
  // CHECK: scf.for
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tile.store
  scf.for %i = %n to %n step %n {
    tile.store %x, %tiles[%list : !list] via threads : !tiles, !tile
  }
}

// CHECK-LABEL: @scatter
tile.kernel @scatter(%X: !array, %n: index) {
  %x = tile.iota along 0 : !tile
  // CHECK: scf.for
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tile.scatter
  scf.for %i = %n to %n step %n {
    tile.scatter %x, %X[%i] : !tile, !array
  }
}

// CHECK-LABEL: @updates_that_commute
tile.kernel @updates_that_commute(%X: !array, %n: index) {
  %x = tile.iota along 0 : !tile
  scf.for %i = %n to %n step %n {
    // CHECK: tile.atomic add
    %unused = tile.atomic add %x, %X[%i] : !tile, !array
  }
}

// CHECK-LABEL: @exchange
tile.kernel @exchange(%X: !array, %n: index) {
  %x = tile.iota along 0 : !tile
  // CHECK: scf.for
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tile.atomic exchange
  scf.for %i = %n to %n step %n {
    %unused = tile.atomic exchange %x, %X[%i] : !tile, !array
  }
}

// CHECK-LABEL: @old_values_show_the_order
tile.kernel @old_values_show_the_order(%X: !array, %n: index) {
  %x = tile.iota along 0 : !tile
  // CHECK: scf.for
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tile.atomic add
  scf.for %i = %n to %n step %n iter_args(%last = %x) -> !tile {
    %old = tile.atomic add %last, %X[%i] : !tile, !array
    scf.yield %old : !tile
  }
}

// CHECK-LABEL: @gathers_wait_only_for_their_own_array
tile.kernel @gathers_wait_only_for_their_own_array(%X: !array, %Y: !array, %i: index) {
  %x = tile.iota along 0 : !tile
  // CHECK: tile.scatter
  // CHECK-NEXT: tile.gather %Y
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tile.gather %X
  tile.scatter %x, %X[%i] : !tile, !array
  %other = tile.gather %Y[%i] : !array -> !tile
  %same = tile.gather %X[%i] : !array -> !tile
}
