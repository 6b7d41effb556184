// RUN: tile-opt %s --convert-tma-to-nvvm=only-kernels | FileCheck %s

// CHECK-LABEL: func.func @function(%arg0: !tma.view<8xf32>)
func.func @function(%view: !tma.view<8xf32>) {
  // CHECK-NEXT: tma.cluster_arrive
  tma.cluster_arrive
  return
}

// CHECK-LABEL: tile.kernel @kernel
tile.kernel @kernel() attributes {target = "sm_90a", warps = 4} {
  // CHECK-NEXT: nvvm.cluster.arrive
  tma.cluster_arrive
}
