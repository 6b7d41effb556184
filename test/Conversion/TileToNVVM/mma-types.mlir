// RUN: tile-opt %s --tile-prepare=target=sm_90a --tile-assign-layouts --convert-tile-to-nvvm \
// RUN:   | FileCheck %s --check-prefixes=CHECK,WARPGROUP --implicit-check-not=wgmma.mma_async
// RUN: tile-opt %s --tile-prepare=target=sm_120a --tile-assign-layouts --convert-tile-to-nvvm \
// RUN:   | FileCheck %s --check-prefixes=CHECK,WARP

!sum = tensor<64x8xf32>
!tf32_a = !tma.view<64x8xf32 order [1, 0] swizzle 32>
!tf32_b = !tma.view<8x8xf32 order [0, 1] swizzle 32>

// Sums that start at zero are not read.
// CHECK-LABEL: @tf32
tile.kernel @tf32() {
  %a = tma.alloc : !tf32_a
  %b = tma.alloc : !tf32_b
  %zero = arith.constant dense<0.0> : !sum
  // WARPGROUP: nvvm.wgmma.mma_async {{.+}}<m = 64, n = 8, k = 8>, D[<f32>, <zero>], A[<tf32>,
  // WARP: nvvm.ldmatrix {{.+}}<row>, num = 4
  // WARP: nvvm.mma.sync {{.+}}<tf32>{{.+}}<m = 16, n = 8, k = 8>
  %first = tile.mma %a, %b, %zero tf32 : !tf32_a, !tf32_b -> !sum
  // WARPGROUP: nvvm.wgmma.mma_async {{.+}} D[<f32>, <one>]
  %second = tile.mma %a, %b, %first tf32 : !tf32_a, !tf32_b -> !sum
}

!i8_a = !tma.view<64x32xi8 order [1, 0] swizzle 32>
!i8_b = !tma.view<32x56xi8 order [0, 1] swizzle 32>

// Above 32, the N of an integer `wgmma` must be a multiple of 16.
// CHECK-LABEL: @integers
tile.kernel @integers() {
  // WARPGROUP-COUNT-7: nvvm.wgmma.mma_async {{.+}}<m = 64, n = 8, k = 32>, D[<s32>, <zero>], A[<s8>,
  // WARP: nvvm.mma.sync {{.+}}<wrapped>{{.+}}<s8>{{.+}}<m = 16, n = 8, k = 32>
  %a = tma.alloc : !i8_a
  %b = tma.alloc : !i8_b
  %zero = arith.constant dense<0> : tensor<64x56xi32>
  %sum = tile.mma %a, %b, %zero : !i8_a, !i8_b -> tensor<64x56xi32>
}

!fp8_a = !tma.view<64x160xf8E4M3FN order [1, 0] swizzle 32>
!fp8_b = !tma.view<160x8xf8E5M2 order [0, 1] swizzle 32>

// CHECK-LABEL: @fp8_is_promoted_after_128_products
tile.kernel @fp8_is_promoted_after_128_products(%x: f32) {
  // WARPGROUP: nvvm.wgmma.mma_async {{.+}} D[<f32>, <zero>], A[<e4m3>, {{.+}} B[<e5m2>,
  // WARPGROUP-COUNT-3: nvvm.wgmma.mma_async {{.+}} D[<f32>, <one>]
  // WARPGROUP: nvvm.wgmma.wait.group.sync.aligned 0
  // WARPGROUP-COUNT-4: arith.addf %x,
  // WARPGROUP: nvvm.wgmma.mma_async {{.+}} D[<f32>, <zero>]
  // WARPGROUP: nvvm.wgmma.wait.group.sync.aligned 0
  // WARPGROUP-COUNT-4: arith.addf
  // WARP-COUNT-5: "llvm.nvvm.mma.m16n8k32.row.col.f32.e4m3.e5m2.f32"
  // WARP-NOT: arith.addf
  %a = tma.alloc : !fp8_a
  %b = tma.alloc : !fp8_b
  %start = tensor.splat %x : !sum
  %sum = tile.mma %a, %b, %start : !fp8_a, !fp8_b -> !sum
}

// CHECK-LABEL: @fast_fp8
tile.kernel @fast_fp8(%x: f32) {
  // WARPGROUP-COUNT-5: nvvm.wgmma.mma_async {{.+}} D[<f32>, <one>]
  // CHECK-NOT: arith.addf
  %a = tma.alloc : !fp8_a
  %b = tma.alloc : !fp8_b
  %start = tensor.splat %x : !sum
  %sum = tile.mma %a, %b, %start fast : !fp8_a, !fp8_b -> !sum
}

// CHECK-LABEL: @by_threads
tile.kernel @by_threads(%x: f32) {
  // CHECK: scf.for %{{.+}} = %c0_i32{{.*}} to %c3_i32{{.*}} step {{.+}} iter_args(%[[SUM:.+]] = %x)
  // CHECK:   %[[LHS:.+]] = arith.extf
  // CHECK:   %[[RHS:.+]] = arith.extf
  // CHECK-NEXT: %[[NEXT:.+]] = llvm.intr.fma(%[[LHS]], %[[RHS]], %[[SUM]])
  // CHECK-NEXT: scf.yield %[[NEXT]]
  %a = tma.alloc : !tma.view<16x3xf16>
  %b = tma.alloc : !tma.view<3x8xf16>
  %start = tensor.splat %x : tensor<16x8xf32>
  %sum = tile.mma %a, %b, %start : !tma.view<16x3xf16>, !tma.view<3x8xf16> -> tensor<16x8xf32>
}

!small = !tma.view<2x2xf32>

// A shape too small for the tensor cores loses the same bits.
// CHECK-LABEL: @tf32_by_threads
tile.kernel @tf32_by_threads(%x: f32) {
  // CHECK-COUNT-2: arith.andi %{{.+}}, %c-8192_i32
  // CHECK: llvm.intr.fma
  %a = tma.alloc : !small
  %start = tensor.splat %x : tensor<2x2xf32>
  %sum = tile.mma %a, %a, %start tf32 : !small, !small -> tensor<2x2xf32>
}
