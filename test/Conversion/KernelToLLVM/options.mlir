// DEFINE: %{bind} = tile-opt %s --tma-allocate --tile-bind-launch

// RUN: %{bind} --convert-kernel-to-llvm="opt-level=0 ptx-version=8.8" | FileCheck %s
// CHECK: #nvvm.target<O = 0, chip = "sm_90a", features = "+ptx88">

// RUN: %status 1 %{bind} --convert-kernel-to-llvm=opt-level=4 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LEVEL
// LEVEL: options.mlir:{{.+}} error: the level of optimization must be from 0 to 3, but is 4

// RUN: %status 1 %{bind} --convert-kernel-to-llvm=ptx-version=86 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SYNTAX
// SYNTAX: options.mlir:{{.+}} error: the PTX version must be such as 8.6, but is '86'

// RUN: %status 1 %{bind} --convert-kernel-to-llvm=ptx-version=7.8 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OLD
// OLD: options.mlir:{{.+}} error: sm_90a needs PTX 8.0, but 7.8 is asked for

// Only a kernel that cannot do without its cluster names it.
// CHECK-LABEL: llvm.func @tile_needs_peers(
// CHECK-SAME: nvvm.cluster_dim = array<i32: 2, 1, 1>
tile.kernel @needs_peers() attributes {cluster = 2, target = "sm_90a", warps = 4} {
  // CHECK-NEXT: nvvm.read.ptx.sreg.cluster.ctaid.x
  // CHECK: nvvm.read.ptx.sreg.clusterid.x
  %rank = gpu.cluster_block_id x
  %cluster = gpu.cluster_id x
}

// CHECK-LABEL: llvm.func @tile_hint(
// CHECK-NOT: cluster_dim
// CHECK: llvm.return
tile.kernel @hint() attributes {cluster = 2, target = "sm_90a", warps = 4} {
}
