// RUN: tile-opt %s --tile-assign-layouts --tma-allocate --tma-insert-fences \
// RUN:   --tma-check-resources | FileCheck %s

!view = !tma.view<64x64xf16>
!sum = tensor<64x64xf32>

// CHECK-LABEL: @by_warpgroup
tile.kernel @by_warpgroup() attributes {target = "sm_90a", warps = 8} {
  %a = tma.alloc : !view
  %one = arith.constant dense<1.0> : tensor<64x64xf16>
  %zero = arith.constant dense<0.0> : !sum
  // CHECK: tile.write
  // CHECK-NEXT: tma.proxy_fence
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tile.mma
  tile.write %one, %a : !view
  %sum = tile.mma %a, %a, %zero by warpgroup : !view, !view -> !sum
}

// `ldmatrix` is an ordinary read, which needs no proxy fence.
// CHECK-LABEL: @by_warp
tile.kernel @by_warp() attributes {target = "sm_90a", warps = 8} {
  %a = tma.alloc : !view
  %one = arith.constant dense<1.0> : tensor<64x64xf16>
  %zero = arith.constant dense<0.0> : !sum
  // CHECK: tile.write
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tile.mma
  tile.write %one, %a : !view
  %sum = tile.mma %a, %a, %zero by warp : !view, !view -> !sum
}

// A barrier before the wait would order nothing.
// CHECK-LABEL: @write_after_the_wait
tile.kernel @write_after_the_wait() attributes {target = "sm_90a", warps = 8} {
  %a = tma.alloc : !view
  %one = arith.constant dense<1.0> : tensor<64x64xf16>
  %zero = arith.constant dense<0.0> : !sum
  // CHECK: tile.mma async
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tile.mma_wait
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tile.write
  %started = tile.mma async %a, %a, %zero by warpgroup : !view, !view -> !sum
  tma.sync group
  %done = tile.mma_wait %started pending 0 : !sum
  tile.write %one, %a : !view
}

// This warp has seen the first product finish, but the others may not have.
// CHECK-LABEL: @write_after_a_partial_wait
tile.kernel @write_after_a_partial_wait() attributes {target = "sm_90a", warps = 8} {
  %a = tma.alloc : !view
  %one = arith.constant dense<1.0> : tensor<64x64xf16>
  %zero = arith.constant dense<0.0> : !sum
  %b = tma.alloc : !view
  %first = tile.mma async %a, %a, %zero by warpgroup : !view, !view -> !sum
  %second = tile.mma async %b, %b, %first by warpgroup : !view, !view -> !sum
  // CHECK: tile.mma_wait %{{.+}} pending 1
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tile.write
  %pending = tile.mma_wait %second pending 1 : !sum
  tile.write %one, %a : !view
  %done = tile.mma_wait %pending pending 0 : !sum
}
