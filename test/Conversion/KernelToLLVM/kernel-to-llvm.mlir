// RUN: tile-opt %s --tma-allocate --tile-bind-launch --convert-kernel-to-llvm \
// RUN:   --split-input-file | FileCheck %s

// CHECK-LABEL: gpu.module @kernels
// CHECK-SAME: #nvvm.target<chip = "sm_90a", features = "+ptx80">

// An array is the fields of its descriptor, and a tensor map a grid constant.
// CHECK-LABEL: llvm.func @tile_parameters(
// CHECK-SAME: %{{[^:]+}}: !llvm.ptr, %{{[^:]+}}: !llvm.ptr, %{{[^:]+}}: i64, %{{[^:]+}}: i64, %{{[^:]+}}: i64,
// CHECK-SAME: %{{[^:]+}}: f32,
// CHECK-SAME: %{{[^:]+}}: !llvm.ptr {llvm.align = 64 : i64, llvm.byval = !llvm.array<128 x i8>, nvvm.grid_constant})
// CHECK-SAME: nvvm.kernel, nvvm.minctasm = 1 : i32, nvvm.reqntid = array<i32: 384, 1, 1>
// CHECK-SAME: passthrough = ["noimplicitfloat"], tile.manifest =
tile.kernel @parameters(%X: memref<?xf32>, %factor: f32)
    attributes {target = "sm_90a", warps = 12} {
  %map = tma.tensor_map %X : memref<?xf32> -> !tma.map<64xf32 order [0]>
}

// CHECK-LABEL: llvm.func @tile_grid_indices(
tile.kernel @grid_indices() attributes {target = "sm_90a", warps = 4} {
  // CHECK-NEXT: %[[ID:.+]] = nvvm.read.ptx.sreg.ctaid.y
  // CHECK-NEXT: llvm.sext %[[ID]] : i32 to i64
  // CHECK-NEXT: nvvm.read.ptx.sreg.nctaid.z
  %id = gpu.block_id y
  %size = gpu.grid_dim z
}

// CHECK-LABEL: llvm.func @tile_occupancy(
// CHECK-SAME: nvvm.minctasm = 3 : i32
tile.kernel @occupancy()
    attributes {occupancy = 3, target = "sm_90a", warps = 4} {
}

// The arguments' buffer is allocated once, outside the loop.
// CHECK-LABEL: llvm.func @tile_print(
tile.kernel @print(%n: index, %x: f64) attributes {target = "sm_90a", warps = 4} {
  // CHECK: %[[BUFFER:.+]] = llvm.alloca %{{.+}} x !llvm.struct<(i64, f64)>
  // CHECK: llvm.br
  %c1 = arith.constant 1 : index
  scf.for %i = %c1 to %n step %c1 {
    // CHECK: llvm.call @vprintf(%{{.+}}, %[[BUFFER]])
    gpu.printf "%lld: %g\n", %i, %x : index, f64
  }
}

// CHECK-LABEL: llvm.func @tile_views(
tile.kernel @views(%X: memref<8xf32>) attributes {target = "sm_90a", warps = 4} {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %X
      : memref<8xf32> -> memref<f32>, index, index, index
  %view = memref.reinterpret_cast %base to offset: [0], sizes: [4], strides: [2]
      : memref<f32> to memref<4xf32, strided<[2]>>
  %any = memref.cast %view
      : memref<4xf32, strided<[2]>> to memref<?xf32, strided<[?]>>
  // CHECK: llvm.ptrtoint
  %address = memref.extract_aligned_pointer_as_index %any
      : memref<?xf32, strided<[?]>> -> index
  // CHECK: %[[FACT:.+]] = llvm.icmp
  // CHECK-NEXT: llvm.intr.assume %[[FACT]]
  %fact = arith.cmpi ne, %address, %size : index
  llvm.intr.assume %fact : i1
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

// -----

// An assertion in a helper names the helper's line.
// CHECK-DAG: llvm.func @__assertfail({{.+}}passthrough = ["noreturn"]
// CHECK-DAG: llvm.mlir.global {{.+}}("too large\00")
// CHECK-DAG: llvm.mlir.global {{.+}}("helper.py\00")
// CHECK-DAG: llvm.mlir.global {{.+}}("checked\00")
// CHECK: llvm.func @tile_checked(
tile.kernel @checked(%n: i32) attributes {target = "sm_90a", warps = 4} {
  // CHECK: llvm.cond_br %{{.+}}, ^{{.+}}, ^[[FAILS:.+]]
  // CHECK-NEXT: ^[[FAILS]]:
  // CHECK: %[[LINE:.+]] = llvm.mlir.constant(17 : i32)
  // CHECK: llvm.call @__assertfail(%{{.+}}, %{{.+}}, %[[LINE]],
  %holds = arith.trunci %n : i32 to i1
  cf.assert %holds, "too large"
      loc(callsite(fused["check", "helper.py":17:3] at "kernel.py":5:1))
}
