// RUN: tile-opt %s --tma-allocate --tile-bind-launch --convert-kernel-to-llvm \
// RUN:   | FileCheck %s

// CHECK-LABEL: llvm.func @tile_division(
// CHECK-SAME: %[[A:.+]]: i32, %[[B:.+]]: i32)
tile.kernel @division(%a: i32, %b: i32) attributes {target = "sm_90a", warps = 4} {
  // CHECK-DAG: llvm.mlir.constant(-2147483648 : i32)
  // CHECK-DAG: %[[ONE:.+]] = llvm.mlir.constant(1 : i32)
  // CHECK: %[[DIVISOR:.+]] = llvm.select %{{.+}}, %[[ONE]], %[[B]]
  // CHECK-NEXT: llvm.sdiv %[[A]], %[[DIVISOR]]
  %quotient = arith.divsi %a, %b : i32
}

// CHECK-LABEL: llvm.func @tile_shift(
// CHECK-SAME: %[[A:.+]]: i32, %[[B:.+]]: i32)
tile.kernel @shift(%a: i32, %b: i32) attributes {target = "sm_90a", warps = 4} {
  // CHECK-NEXT: %[[WIDTH:.+]] = llvm.mlir.constant(32 : i32)
  // CHECK-NEXT: %[[DISTANCE:.+]] = llvm.urem %[[B]], %[[WIDTH]]
  // CHECK-NEXT: llvm.shl %[[A]], %[[DISTANCE]]
  %shifted = arith.shli %a, %b : i32
}

// CHECK-LABEL: llvm.func @tile_constants_need_no_guard(
// CHECK-SAME: %[[A:.+]]: i32)
tile.kernel @constants_need_no_guard(%a: i32)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK-NEXT: %[[SEVEN:.+]] = llvm.mlir.constant(7 : i32)
  // CHECK-NEXT: llvm.srem %[[A]], %[[SEVEN]]
  // CHECK-NEXT: llvm.lshr %[[A]], %[[SEVEN]]
  %seven = arith.constant 7 : i32
  %remainder = arith.remsi %a, %seven : i32
  %shifted = arith.shrui %a, %seven : i32
}
