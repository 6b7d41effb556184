// Memory effects, as upstream's passes see them.

// RUN: tile-opt %s --loop-invariant-code-motion --cse --allow-unregistered-dialect \
// RUN:   | FileCheck %s

!ring = !ring.ring<2 x [64xf32]>

// CHECK-LABEL: @cursors_merge_but_rings_do_not
tile.kernel @cursors_merge_but_rings_do_not() {
  // CHECK-NEXT: %[[FIRST:.+]] = ring.create
  // CHECK-NEXT: %[[SECOND:.+]] = ring.create
  // CHECK-NEXT: %[[START:.+]] = ring.start
  // CHECK-NEXT: ring.commit %[[FIRST]][%[[START]]]
  // CHECK-NEXT: ring.commit %[[SECOND]][%[[START]]]
  %first = ring.create : !ring
  %second = ring.create : !ring
  %head = ring.start : !ring.cursor<2>
  %tail = ring.start : !ring.cursor<2>
  ring.commit %first[%head] : !ring
  ring.commit %second[%tail] : !ring
}

// The protocol stays even though nothing uses its views.
// CHECK-LABEL: @only_cursors_leave_a_loop
tile.kernel @only_cursors_leave_a_loop(%n: index) {
  %ring = ring.create : !ring
  // CHECK: ring.start
  // CHECK-NEXT: ring.advance
  // CHECK-NEXT: scf.for
  // CHECK-NEXT:   ring.acquire
  // CHECK-NEXT:   ring.commit
  // CHECK-NEXT:   ring.wait
  // CHECK-NEXT:   ring.release
  scf.for %i = %n to %n step %n {
    %start = ring.start : !ring.cursor<2>
    %at = ring.advance %start : !ring.cursor<2>
    %free = ring.acquire %ring[%at] : !ring
    ring.commit %ring[%at] : !ring
    %full = ring.wait %ring[%at] : !ring
    ring.release %ring[%at] : !ring
  }
}

// CHECK-LABEL: @tiles_stay_in_their_roles
tile.kernel @tiles_stay_in_their_roles() {
  %outer = arith.constant dense<0.0> : tensor<64xf32>
  "test.use"(%outer) : (tensor<64xf32>) -> ()
  ring.specialize {
    // CHECK: ring.role "math"
    // CHECK-NEXT: %[[INNER:.+]] = arith.constant
    // CHECK-NEXT: "test.use"(%[[INNER]])
    ring.role "math" warps 4 {
      %inner = arith.constant dense<0.0> : tensor<64xf32>
      "test.use"(%inner) : (tensor<64xf32>) -> ()
    }
  }
}
