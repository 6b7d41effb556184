// RUN: tile-opt %s --tile-prepare | FileCheck %s
// RUN: tile-opt %s --tile-prepare="target=sm_120 stages=3 warp-specialize=false" \
// RUN:   | FileCheck %s --check-prefix=OPTIONS
// RUN: %status 1 tile-opt %s --tile-prepare=target=sm_80 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TARGET
// RUN: %status 1 tile-opt %s --tile-prepare=stages=65537 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STAGES

// TARGET: error: unknown target 'sm_80'; the targets are sm_90a, sm_120a
// STAGES: error: the number of stages must be from 1 to 65536, but is 65537

// CHECK-LABEL: @small_tile()
// CHECK-SAME: attributes {target = "sm_90a", warps = 4 : i64}
tile.kernel @small_tile() {
  %tile = arith.constant dense<0.0> : tensor<128x64xf32>
}

// CHECK-LABEL: @large_tile()
// CHECK-SAME: warps = 8 :
tile.kernel @large_tile() {
  %tile = arith.constant dense<0.0> : tensor<128x65xf32>
}

// CHECK-LABEL: @three_warpgroups()
// CHECK-SAME: warps = 12 :
tile.kernel @three_warpgroups() {
  %a = arith.constant dense<0.0> : tensor<192x192xf32>
  tile.mma %a, %a, %a tf32 : tensor<192x192xf32>, tensor<192x192xf32> -> tensor<192x192xf32>
}

// CHECK-LABEL: @product_by_threads()
// CHECK-SAME: warps = 8 :
tile.kernel @product_by_threads() {
  %a = arith.constant dense<0.0> : tensor<192x192xf32>
  tile.mma %a, %a, %a : tensor<192x192xf32>, tensor<192x192xf32> -> tensor<192x192xf32>
}

// CHECK-LABEL: @roles()
// CHECK-SAME: warps = 9 :
tile.kernel @roles() {
  ring.specialize {
    ring.role "load" warps 1 {}
    ring.role "math" warps 4 instances 2 {}
  }
}

// Hints stay, unless an option overrides them.
// CHECK-LABEL: @hints()
// CHECK-SAME: specialize = true, stages = 5 : i64, target = "sm_90a", warps = 2 :
// OPTIONS-LABEL: @hints()
// OPTIONS-SAME: specialize = false, stages = 3 : i64, target = "sm_120a", warps = 2 :
tile.kernel @hints() attributes {specialize = true, stages = 5, warps = 2} {
}
