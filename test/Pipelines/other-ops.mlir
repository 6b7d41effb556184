// The pipeline leaves alone what is not a kernel, even under names that it
// would like for itself.

// RUN: tile-opt %s --tile-to-nvvm --split-input-file | FileCheck %s

// CHECK-LABEL: llvm.mlir.global internal @shared_memory(7 : i32)
llvm.mlir.global internal @shared_memory(7 : i32) : i32

// CHECK-NEXT: gpu.module @kernels {
// CHECK-NEXT: }
gpu.module @kernels {
}

// CHECK-NEXT: llvm.func @host(%[[X:.+]]: f32) {
// CHECK-NEXT:   arith.remf %[[X]], %[[X]]
// CHECK-NEXT:   arith.remf %[[X]], %[[X]]
llvm.func @host(%x: f32) {
  %unused = arith.remf %x, %x : f32
  %repeated = arith.remf %x, %x : f32
  llvm.return
}

// CHECK: gpu.module @kernels_{{[0-9]+}}
// CHECK-DAG: llvm.mlir.global external @[[SHARED:shared_memory_[0-9]+]]()
// CHECK-DAG: llvm.func @tile_device(
// CHECK-DAG: llvm.mlir.addressof @[[SHARED]]
tile.kernel @device() {
  %full = tma.alloc : !tma.mbarrier
  tma.elect group {
    tma.init %full arrivals 1
  }
}

// -----

// CHECK-LABEL: module @no_kernels {
// CHECK-NEXT: }
module @no_kernels {
}
