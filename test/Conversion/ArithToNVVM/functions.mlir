// RUN: tile-opt %s --tma-allocate --tile-bind-launch --convert-kernel-to-llvm \
// RUN:   | FileCheck %s

// CHECK-LABEL: llvm.func @tile_precise(
tile.kernel @precise(%x: f32, %y: f64) attributes {target = "sm_90a", warps = 4} {
  // CHECK-NEXT: llvm.call @__nv_expf
  %exp = math.exp %x : f32
  // CHECK-NEXT: llvm.call @__nv_fmod
  %remainder = arith.remf %y, %y : f64
  // CHECK-NEXT: llvm.intr.sqrt
  %root = math.sqrt %x : f32
  // CHECK-NEXT: llvm.intr.floor
  %floor = math.floor %x : f32
}

// CHECK-LABEL: llvm.func @tile_approximate(
// CHECK-SAME: %[[X:.+]]: f32)
tile.kernel @approximate(%x: f32) attributes {target = "sm_90a", warps = 4} {
  // CHECK-NEXT: llvm.call_intrinsic "llvm.nvvm.ex2.approx.ftz"(%[[X]])
  %exp2 = math.exp2 %x fastmath<afn> : f32
  // CHECK-NEXT: %[[LOG2E:.+]] = llvm.mlir.constant(1.44269{{.+}} : f32)
  // CHECK-NEXT: %[[SCALED:.+]] = llvm.fmul %[[X]], %[[LOG2E]]
  // CHECK-NEXT: llvm.call_intrinsic "llvm.nvvm.ex2.approx.ftz"(%[[SCALED]])
  %exp = math.exp %x fastmath<fast> : f32
  // CHECK-NEXT: %[[RECIPROCAL:.+]] = nvvm.rcp.approx.ftz.f %[[X]]
  // CHECK-NEXT: llvm.fmul %{{.+}}, %[[RECIPROCAL]]
  %quotient = arith.divf %exp, %x fastmath<arcp> : f32
}

// CHECK-LABEL: llvm.func @tile_stays_precise(
tile.kernel @stays_precise(%x: f32, %y: f64)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK-NEXT: llvm.call @__nv_logf
  %other_flags = math.log %x fastmath<arcp,contract> : f32
  // CHECK-NEXT: llvm.call @__nv_erff
  %no_instruction = math.erf %x fastmath<afn> : f32
  // CHECK-NEXT: llvm.intr.sqrt(%{{.+}}) : (f64)
  %double = math.sqrt %y fastmath<afn> : f64
}

// CHECK-LABEL: llvm.func @tile_narrow(
tile.kernel @narrow(%x: bf16, %y: f8E4M3FN)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK-NEXT: llvm.fadd %{{.+}} : bf16
  %native = arith.addf %x, %x : bf16
  // CHECK-NEXT: %[[WIDE:.+]] = llvm.fpext %{{.+}} : bf16 to f32
  // CHECK-NEXT: %[[TANH:.+]] = llvm.call @__nv_tanhf(%[[WIDE]])
  // CHECK-NEXT: llvm.fptrunc %[[TANH]] : f32 to bf16
  %promoted = math.tanh %x : bf16
  // CHECK: %[[SUM:.+]] = llvm.fadd %{{.+}} : f32
  // CHECK: nvvm.convert.f32x2.to.f8x2 %{{.+}}, %[[SUM]]
  %sum = arith.addf %y, %y : f8E4M3FN
}
