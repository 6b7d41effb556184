// RUN: tile-opt %s --tma-allocate --tile-bind-launch --convert-kernel-to-llvm | FileCheck %s

// CHECK-LABEL: llvm.func @tile_first(
tile.kernel @first(%x: f32) attributes {target = "sm_90a", warps = 4} {
  // CHECK-NEXT: %[[TWICE:.+]] = llvm.call @helper_a_b(%arg0)
  %twice = tile.helper "a.b"(%x) : (f32) -> f32 {
  ^bb0(%y: f32):
    %sum = arith.addf %y, %y : f32
    tile.helper_return %sum : f32
  }
  // The same name with another body is another function.
  // CHECK-NEXT: llvm.call @[[OTHER:helper_a_b_[0-9]+]](%[[TWICE]])
  %square = tile.helper "a.b"(%twice) : (f32) -> f32 {
  ^bb0(%y: f32):
    %product = arith.mulf %y, %y : f32
    tile.helper_return %product : f32
  }
}

// Kernels share equal helpers, and so do helpers.
// CHECK: llvm.func @tile_second(
tile.kernel @second(%x: f32) attributes {target = "sm_90a", warps = 4} {
  // CHECK-NEXT: llvm.call @helper_outer(%arg0)
  tile.helper "outer"(%x) : (f32) -> () {
  ^bb0(%y: f32):
    %twice = tile.helper "a.b"(%y) : (f32) -> f32 {
    ^bb0(%z: f32):
      %sum = arith.addf %z, %z : f32
      tile.helper_return %sum : f32
    }
    tile.helper_return
  }
}

// CHECK-NOT: llvm.func
// CHECK: llvm.func internal @helper_a_b(
// CHECK-SAME: convergent
// CHECK-SAME: no_inline
// CHECK-NEXT: llvm.fadd
// CHECK-NOT: llvm.func
// CHECK: llvm.func internal @[[OTHER]](
// CHECK-NEXT: llvm.fmul
// CHECK-NOT: llvm.func
// CHECK: llvm.func internal @helper_outer(
// CHECK-NEXT: llvm.call @helper_a_b(%arg0)
