// RUN: tile-opt %s --tma-allocate --tile-bind-launch -o %t
// RUN: %python %S/Inputs/show_manifests.py < %t \
// RUN:   | FileCheck %s --implicit-check-not="cluster [1"

// A recipe lists dimensions innermost first, and its box spans the steps.
// CHECK-LABEL: @recipes
tile.kernel @recipes(%A: memref<?x?x?xf32>, %W: memref<?xi64>, %X: memref<?x?x?x?xf16>)
    attributes {cluster = 2, target = "sm_90a", warps = 4} {
  // CHECK: parameter tensor_map A order=[2, 1, 0] box=[4, 24, 1] swizzle_bytes=0 steps=[1, 3, 1] lower_corner=[] upper_corner=[] pads_with_nan=True unsigned=False promotion_bytes=128
  %stepped = tma.tensor_map %A
      : memref<?x?x?xf32> -> !tma.map<8x4xf32 order [1, 0], batch [0], steps [3, 1], pad nan>
  // CHECK-NEXT: parameter tensor_map W order=[0] box=[16] {{.+}} pads_with_nan=False unsigned=True promotion_bytes=0
  %words = tma.tensor_map %W : memref<?xi64> -> !tma.map<16xi64 order [0], unsigned, promote 0>
  // CHECK-NEXT: parameter tensor_map X order=[3, 2, 1, 0] box=[64, 512] swizzle_bytes=128 steps=[1, 3, 2, 1] lower_corner=[-2, -1] upper_corner=[-4, -3]
  %images = tma.tensor_map %X : memref<?x?x?x?xf16>
      -> !tma.map<512x128xf16 order [1, 0] swizzle 128, im2col [-1, -2] to [-3, -4], steps [2, 3]>
  // A kernel that deals with its peers has no variant without clusters.
  // CHECK: symbol recipes cluster [2, 1, 1]
  tma.sync cluster
}

// CHECK-LABEL: @pointers
tile.kernel @pointers(%from: !llvm.ptr<1>, %to: !llvm.ptr, %n: index)
    attributes {cluster = 4, target = "sm_90a", warps = 4} {
  // CHECK-NEXT: argument name=from {{.*}}written=False {{.*}}opaque=True
  // CHECK-NEXT: argument name=to {{.*}}written=True {{.*}}opaque=True
  // CHECK: parameter pointer from
  // CHECK-NEXT: parameter pointer to
  // CHECK-NEXT: parameter scalar n
  // CHECK: shared_bytes 1024
  // CHECK-NEXT: extra shared bytes mul(n, 4)
  // CHECK-NEXT: symbol pointers cluster [4, 1, 1]
  %c4 = arith.constant 4 : index
  %bytes = arith.muli %n, %c4 : index
  tile.reserve_shared %bytes
  %rank = gpu.cluster_block_id x
  %table = tma.dynamic_shared : !tma.ptr<f32>
  %full = tma.alloc : !tma.mbarrier
  tma.elect group {
    tma.bulk_load %from to %table count %n signal %full
        : !llvm.ptr<1> to !tma.ptr<f32>, !tma.mbarrier
    tma.bulk_store %table to %to count %n : !tma.ptr<f32> to !llvm.ptr
  }
}
