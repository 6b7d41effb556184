// Sums become the next product's operand without passing through memory.

// DEFINE: %{lower} = --tile-stage --tile-assign-layouts --tile-stage --convert-tile-to-nvvm \
// DEFINE:   | FileCheck %s --implicit-check-not=llvm.store --implicit-check-not=stmatrix \
// DEFINE:     --implicit-check-not=tma.sync
// RUN: tile-opt %s --tile-prepare=target=sm_90a %{lower} --check-prefixes=CHECK,WARPGROUP
// RUN: tile-opt %s --tile-prepare=target=sm_120a %{lower} --check-prefixes=CHECK,WARP

!a = !tma.view<64x16xf16>
!b = !tma.view<16x16xf16>
!sum = tensor<64x16xf32>

// The fence of `wgmma` must also cover the registers of the operand.
// CHECK-LABEL: @halves_stay_in_their_threads
tile.kernel @halves_stay_in_their_threads() {
  // CHECK-COUNT-8: arith.truncf
  // CHECK-NOT: nvvm.shfl
  // WARPGROUP: llvm.inline_asm has_side_effects "", "=f,=f,=f,=f,=f,=f,=f,=f,=r,=r,=r,=r,
  // WARPGROUP: nvvm.wgmma.fence.aligned
  // WARPGROUP: "wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 {$0, $1, $2, $3, $4, $5, $6, $7}, {$8, $9, $10, $11}, $12, 1, 1, 1, 1;"
  // WARP-COUNT-2: nvvm.mma.sync
  %a = tma.alloc : !a
  %b = tma.alloc : !b
  %zero = arith.constant dense<0.0> : !sum
  %first = tile.mma %a, %b, %zero : !a, !b -> !sum
  %narrow = arith.truncf %first : !sum to tensor<64x16xf16>
  %second = tile.mma %narrow, %b, %first : tensor<64x16xf16>, !b -> !sum
}

!words = !tma.view<16x8xf32 order [0, 1] swizzle 64>

// CHECK-LABEL: @words_change_lanes
tile.kernel @words_change_lanes() {
  // WARPGROUP: nvvm.wgmma.wait.group
  // WARP-COUNT-2: nvvm.mma.sync
  // CHECK-COUNT-16: nvvm.shfl.sync idx
  // WARPGROUP: "wgmma.mma_async.sync.aligned.m64n8k8.f32.tf32.tf32 {$0, $1, $2, $3}, {$4, $5, $6, $7}, $8, 0, 1, 1;"
  // WARP: nvvm.mma.sync {{.+}}<tf32>
  %a = tma.alloc : !a
  %b = tma.alloc : !b
  %words = tma.alloc : !words
  %zero = arith.constant dense<0.0> : !sum
  %narrow_zero = arith.constant dense<0.0> : tensor<64x8xf32>
  %first = tile.mma %a, %b, %zero : !a, !b -> !sum
  %second = tile.mma %first, %words, %narrow_zero tf32 : !sum, !words -> tensor<64x8xf32>
}

!wide = !tma.view<16x32xf16>
!bytes = !tma.view<32x8xi8 order [0, 1] swizzle 32>

// CHECK-LABEL: @bytes_change_lanes
tile.kernel @bytes_change_lanes() {
  // CHECK-COUNT-16: arith.fptosi
  // CHECK: nvvm.shfl.sync idx
  // WARPGROUP: "wgmma.mma_async.sync.aligned.m64n8k32.s32.s8.s8 {$0, $1, $2, $3}, {$4, $5, $6, $7}, $8, 0;"
  // WARP: nvvm.mma.sync {{.+}}<s8>
  %a = tma.alloc : !a
  %b = tma.alloc : !wide
  %bytes = tma.alloc : !bytes
  %zero = arith.constant dense<0.0> : tensor<64x32xf32>
  %integer_zero = arith.constant dense<0> : tensor<64x8xi32>
  %first = tile.mma %a, %b, %zero : !a, !wide -> tensor<64x32xf32>
  %narrow = arith.fptosi %first : tensor<64x32xf32> to tensor<64x32xi8>
  %second = tile.mma %narrow, %bytes, %integer_zero : tensor<64x32xi8>, !bytes -> tensor<64x8xi32>
}
