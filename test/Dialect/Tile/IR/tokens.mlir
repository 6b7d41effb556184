// RUN: tile-opt %s --split-input-file --verify-diagnostics --cse | tile-opt --emit-bytecode \
// RUN:   | tile-opt | FileCheck %s

!tiles = !tile.partition<8, memref<?xf32>>

// New tokens stay apart, and an access that nothing uses goes.
// CHECK-LABEL: @tokens
// CHECK:      %[[ONE:.*]] = tile.token{{$}}
// CHECK-NEXT: %[[TWO:.*]] = tile.token{{$}}
// CHECK-NEXT: %[[X:.*]], %[[LOADED:.*]] = tile.ordered after %[[ONE]] { tile.load
// CHECK-NEXT: %[[BOTH:.*]] = tile.token after %[[TWO]], %[[LOADED]]
// CHECK-NEXT: tile.ordered after %[[BOTH]] { tile.store %[[X]],
// CHECK-NEXT: tile.ordered { tile.print "done" }
tile.kernel @tokens(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tiles
  %one = tile.token
  %two = tile.token
  %x, %loaded = tile.ordered after %one { tile.load %tiles[%i] : !tiles }
  %y, %unused = tile.ordered after %two { tile.load %tiles[%i] : !tiles }
  %both = tile.token after %two, %loaded
  %stored = tile.ordered after %both { tile.store %x, %tiles[%i] : !tiles }
  %printed = tile.ordered { tile.print "done" }
}

// -----

tile.kernel @no_access(%x: f32) {
  // expected-error @below {{must hold one load, store, gather, scatter, atomic or print}}
  %y, %token = tile.ordered { arith.negf %x : f32 }
}

// -----

tile.kernel @two_accesses() {
  // expected-error @below {{expected one access}}
  %token = tile.ordered { tile.print "one" tile.print "two" }
}

// -----

tile.kernel @other_results(%X: memref<f32>, %x: f32) {
  // expected-error @below {{must return the results of its access}}
  %y, %token = "tile.ordered"() ({
    %loaded = memref.load %X[] : memref<f32>
    tile.yield %x : f32
  }) : () -> (f32, !tile.token)
}
