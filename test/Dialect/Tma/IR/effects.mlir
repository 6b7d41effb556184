// Memory effects, as upstream's passes see them.

// RUN: tile-opt %s --loop-invariant-code-motion --cse --allow-unregistered-dialect \
// RUN:   | FileCheck %s

!view = !tma.view<64xf32>

// CHECK-LABEL: @buffers_do_not_merge
tile.kernel @buffers_do_not_merge() {
  // CHECK-NEXT: %[[FIRST:.+]] = tma.alloc
  // CHECK-NEXT: %[[SECOND:.+]] = tma.alloc
  // CHECK-NEXT: tma.dealloc %[[FIRST]]
  // CHECK-NEXT: tma.dealloc %[[SECOND]]
  %first = tma.alloc : !view
  %second = tma.alloc : !view
  tma.dealloc %first : !view
  tma.dealloc %second : !view
}

// Another thread or the copy engine may have written the view at each of these.
// CHECK-LABEL: @reads_do_not_merge_across_ordering
tile.kernel @reads_do_not_merge_across_ordering(%map: !tma.map<64xf32>, %i: index, %n: i32) {
  %view = tma.alloc : !view
  %full = tma.alloc : !tma.mbarrier
  %0 = tile.read_element %view[%i] : !view
  // CHECK: tma.sync group
  // CHECK-NEXT: tile.read_element
  tma.sync group
  %1 = tile.read_element %view[%i] : !view
  // CHECK-NEXT: tma.wait
  // CHECK-NEXT: tile.read_element
  tma.wait %full parity %n
  %2 = tile.read_element %view[%i] : !view
  // CHECK-NEXT: tma.arrive
  // CHECK-NEXT: tile.read_element
  tma.arrive %full
  %3 = tile.read_element %view[%i] : !view
  // CHECK-NEXT: tma.proxy_fence
  // CHECK-NEXT: tile.read_element
  tma.proxy_fence
  %4 = tile.read_element %view[%i] : !view
  // CHECK: tma.load
  // CHECK: tile.read_element
  tma.elect group {
    tma.load %map[%n] to %view signal %full : !tma.map<64xf32>
  }
  %5 = tile.read_element %view[%i] : !view
  "test.use"(%0, %1, %2, %3, %4, %5) : (f32, f32, f32, f32, f32, f32) -> ()
}

// CHECK-LABEL: @only_addresses_leave_a_loop
tile.kernel @only_addresses_leave_a_loop(%X: memref<?xf32>, %n: index, %at: i32) {
  %stages = tma.alloc : !tma.stages<2 x [64xf32]>
  // CHECK: tma.tensor_map
  // CHECK-NEXT: tma.stage
  // CHECK-NEXT: scf.for
  // CHECK-NEXT:   tma.elect group
  // CHECK-NEXT:     tma.store %
  // CHECK-NEXT:     tma.store_wait
  scf.for %i = %n to %n step %n {
    %map = tma.tensor_map %X : memref<?xf32> -> !tma.map<64xf32>
    %view = tma.stage %stages[%n] : !tma.stages<2 x [64xf32]>
    tma.elect group {
      tma.store %view to %map[%at] : !tma.map<64xf32>
      tma.store_wait
    }
  }
}
