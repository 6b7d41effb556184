// RUN: tile-opt %s --tma-allocate --tile-bind-launch --convert-kernel-to-llvm \
// RUN:   --split-input-file | FileCheck %s

// CHECK-LABEL: gpu.module @kernels
// CHECK-SAME: #nvvm.target<O = 3, chip = "sm_90a", features = "+ptx86">

// An array is the fields of its descriptor, and a tensor map a grid constant.
// CHECK-LABEL: llvm.func @tile_parameters(
// CHECK-SAME: %{{[^:]+}}: !llvm.ptr, %{{[^:]+}}: !llvm.ptr, %{{[^:]+}}: i64, %{{[^:]+}}: i64, %{{[^:]+}}: i64,
// CHECK-SAME: %{{[^:]+}}: f32,
// CHECK-SAME: %{{[^:]+}}: !llvm.ptr {llvm.align = 64 : i64, llvm.byval = !llvm.array<128 x i8>, nvvm.grid_constant})
// CHECK-SAME: nvvm.kernel, nvvm.minctasm = 1 : i32, nvvm.reqntid = array<i32: 384, 1, 1>, tile.manifest =
tile.kernel @parameters(%X: memref<?xf32>, %factor: f32)
    attributes {target = "sm_90a", warps = 12} {
  %map = tma.tensor_map %X : memref<?xf32> -> !tma.map<64xf32 order [0]>
}

// CHECK-LABEL: llvm.func @tile_grid_indices(
tile.kernel @grid_indices() attributes {target = "sm_90a", warps = 4} {
  // CHECK-NEXT: %[[ID:.+]] = nvvm.read.ptx.sreg.ctaid.y
  // CHECK-NEXT: llvm.zext %[[ID]] : i32 to i64
  // CHECK-NEXT: nvvm.read.ptx.sreg.nctaid.z
  %id = gpu.block_id y
  %size = gpu.grid_dim z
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

// Names become distinct identifiers of PTX, and each manifest has both.
// CHECK-LABEL: llvm.func @tile_a_b(
// CHECK-SAME: \22a.b\22{{.+}}\22tile_a_b\22
// CHECK: llvm.func @[[SECOND:tile_a_b_[0-9]+]](
// CHECK-SAME: \22a-b\22{{.+}}\22[[SECOND]]\22
tile.kernel @"a.b"() attributes {target = "sm_90a", warps = 4} {
}
tile.kernel @"a-b"() attributes {target = "sm_90a", warps = 4} {
}

// -----

// Each target gets its own module.
// CHECK-LABEL: chip = "sm_120a", features = "+ptx87"
// CHECK-NEXT: llvm.func @tile_blackwell(
// CHECK: chip = "sm_90a"
// CHECK-NEXT: llvm.func @tile_hopper(
tile.kernel @blackwell() attributes {target = "sm_120a", warps = 4} {
}
tile.kernel @hopper() attributes {target = "sm_90a", warps = 4} {
}
