// RUN: tile-opt %s --tma-allocate --tile-bind-launch --convert-kernel-to-llvm \
// RUN:   | FileCheck %s

// CHECK-LABEL: llvm.func @tile_from_fp8(
// CHECK-SAME: %[[CODE:.+]]: i8)
tile.kernel @from_fp8(%x: f8E4M3FN) attributes {target = "sm_90a", warps = 4} {
  // CHECK: llvm.zext %[[CODE]] : i8 to i16
  // CHECK: nvvm.convert.f8x2.to.f16x2 {{.+}}(f8E4M3FN)
  // CHECK: llvm.fpext %{{.+}} : f16 to f32
  %y = arith.extf %x : f8E4M3FN to f32
}

// CHECK-LABEL: llvm.func @tile_to_fp8(
tile.kernel @to_fp8(%x: f64) attributes {target = "sm_90a", warps = 4} {
  // The first step rounds to odd.
  // CHECK: llvm.call_intrinsic "llvm.nvvm.d2f.rz"
  // CHECK: llvm.or
  // CHECK: nvvm.convert.f32x2.to.f8x2 {{.+}}<rn>{{.+}}<satfinite>{{.+}}(f8E5M2)
  // CHECK: llvm.intr.is.fpclass
  %y = arith.truncf %x : f64 to f8E5M2
}

// CHECK-LABEL: llvm.func @tile_rounding_modes(
tile.kernel @rounding_modes(%x: f32, %y: f64)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK-NEXT: llvm.fptrunc
  %nearest = arith.truncf %x to_nearest_even : f32 to f16
  // CHECK-NEXT: llvm.call_intrinsic "llvm.nvvm.f2bf16.rz"
  %toward_zero = arith.truncf %x toward_zero : f32 to bf16
  // CHECK-NEXT: llvm.call_intrinsic "llvm.nvvm.d2f.rp"
  %upward = arith.truncf %y upward : f64 to f32
}

// CHECK-LABEL: llvm.func @tile_to_integers(
tile.kernel @to_integers(%x: f32) attributes {target = "sm_90a", warps = 4} {
  // CHECK-NEXT: llvm.call_intrinsic "llvm.nvvm.f2i.rz"
  %word = arith.fptosi %x : f32 to i32
  // CHECK-NEXT: llvm.call_intrinsic "llvm.fptoui.sat"
  %byte = arith.fptoui %x : f32 to i8
  // CHECK: llvm.fcmp "oge"
  %bit = arith.fptoui %x : f32 to i1
}

// LLVM's own conversion would give +1.
// CHECK-LABEL: llvm.func @tile_signed_boolean(
tile.kernel @signed_boolean(%n: i32) attributes {target = "sm_90a", warps = 4} {
  // CHECK: %[[BIT:.+]] = llvm.trunc
  // CHECK-DAG: %[[MINUS_ONE:.+]] = llvm.mlir.constant(-1.0{{.+}} : bf16)
  // CHECK-DAG: %[[ZERO:.+]] = llvm.mlir.constant(0.0{{.+}} : bf16)
  // CHECK: llvm.select %[[BIT]], %[[MINUS_ONE]], %[[ZERO]]
  %bit = arith.trunci %n : i32 to i1
  %x = arith.sitofp %bit : i1 to bf16
}
