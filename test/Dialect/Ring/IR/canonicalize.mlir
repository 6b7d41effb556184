// RUN: tile-opt %s --canonicalize --allow-unregistered-dialect | FileCheck %s

// CHECK-LABEL: @advance
tile.kernel @advance(%n: index) {
  // CHECK: %[[START:.+]] = ring.start
  // CHECK-NEXT: %[[NEXT:.+]] = ring.advance %[[START]] :
  // CHECK-NEXT: %[[LATER:.+]] = ring.advance %[[START]] by %n :
  // CHECK-NEXT: "test.use"(%[[START]], %[[NEXT]], %[[LATER]])
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = ring.start : !ring.cursor<2>
  %same = ring.advance %start by %c0 : !ring.cursor<2>
  %next = ring.advance %start by %c1 : !ring.cursor<2>
  %later = ring.advance %start by %n : !ring.cursor<2>
  "test.use"(%same, %next, %later)
      : (!ring.cursor<2>, !ring.cursor<2>, !ring.cursor<2>) -> ()
}

// CHECK-LABEL: @instance
tile.kernel @instance() {
  ring.specialize {
    // CHECK: ring.role "one"
    // CHECK-NEXT: %[[ZERO:.+]] = arith.constant 0 : index
    // CHECK-NEXT: "test.use"(%[[ZERO]])
    ring.role "one" warps 4 {
      %instance = ring.instance
      "test.use"(%instance) : (index) -> ()
    }
    // CHECK: ring.role "two"
    // CHECK-NEXT: ring.instance
    ring.role "two" warps 4 instances 2 {
      %instance = ring.instance
      "test.use"(%instance) : (index) -> ()
    }
  }
}

// Unused captures go, and constants move in.
// CHECK-LABEL: @captures
tile.kernel @captures(%unused: f32, %n: index) {
  %c7 = arith.constant 7 : index
  ring.specialize {
    // CHECK: ring.role "math" warps 4 captures(%[[N:[a-z0-9]+]] = %n : index) {
    // CHECK-NEXT: %[[SEVEN:.+]] = arith.constant 7 : index
    // CHECK-NEXT: "test.use"(%[[SEVEN]], %[[N]])
    ring.role "math" warps 4
        captures(%unused = %unused : f32, %c7 = %c7 : index, %n = %n : index) {
      "test.use"(%c7, %n) : (index, index) -> ()
    }
  }
}

// The warps of a role decide where the later ones start, and its registers
// what they may take.
// CHECK-LABEL: @idle_role_stays
tile.kernel @idle_role_stays() {
  ring.specialize {
    // CHECK: ring.role "idle" warps 4 registers 24
    ring.role "idle" warps 4 registers 24 {
    }
    // CHECK: ring.role "math"
    ring.role "math" warps 4 registers 256 {
      tma.sync group
    }
  }
}
