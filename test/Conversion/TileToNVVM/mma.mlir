// RUN: tile-opt %s --tile-assign-layouts --convert-tile-to-nvvm | FileCheck %s

!a = !tma.view<64x32xf16 order [1, 0] swizzle 64>
!b = !tma.view<32x128xf16 order [1, 0] swizzle 128>
!sum = tensor<64x128xf32>

// The high word of a descriptor is `mode << 30 | stride / 16`, and the leading
// offset is at bit 16 of the low word.
// CHECK-LABEL: @warpgroup
tile.kernel @warpgroup() attributes {target = "sm_90a", warps = 4} {
  // B is N-major: 4096 bytes to the next panel, mode 1, and a stride of 1024.
  // CHECK: arith.constant 16777216 : i32
  // CHECK: arith.constant 1073741888 : i32
  // A is K-major: mode 2, with a stride of 512 bytes.
  // CHECK: arith.constant -2147483616 : i32
  // The sums pass through empty statements, so that no use crosses the fence or the wait.
  // CHECK: llvm.inline_asm has_side_effects "", "=f,
  // CHECK: nvvm.wgmma.fence.aligned
  // CHECK: %[[FIRST:.+]] = nvvm.wgmma.mma_async {{.+}}<m = 64, n = 128, k = 16>
  // CHECK-SAME: A[<f16>, <one>, <row>], B[<f16>, <one>, <row>]
  // The next 16 values of K are 32 bytes on in A, and 2048 in B.
  // CHECK: arith.addi %{{.+}}, %c2_i32
  // CHECK: arith.addi %{{.+}}, %c128_i32
  // CHECK: nvvm.wgmma.mma_async %{{.+}}, %{{.+}}, %[[FIRST]]
  // CHECK-NEXT: nvvm.wgmma.commit.group.sync.aligned
  // CHECK: nvvm.wgmma.wait.group.sync.aligned 0
  // CHECK-NEXT: llvm.inline_asm has_side_effects "", "=f,
  %a = tma.alloc : !a
  %b = tma.alloc : !b
  %zero = arith.constant dense<0.0> : !sum
  %sum = tile.mma %a, %b, %zero : !a, !b -> !sum
}

!m_major = !tma.view<64x16xbf16 order [0, 1] swizzle 128>
!k_major = !tma.view<16x8xbf16 order [0, 1] swizzle 32>

// CHECK-LABEL: @async
tile.kernel @async() attributes {target = "sm_90a", warps = 4} {
  // CHECK: nvvm.wgmma.mma_async {{.+}}<m = 64, n = 8, k = 16>
  // CHECK-SAME: A[<bf16>, <one>, <col>], B[<bf16>, <one>, <col>]
  // CHECK-NOT: nvvm.wgmma.wait
  // CHECK: nvvm.wgmma.wait.group.sync.aligned 1
  %a = tma.alloc : !m_major
  %b = tma.alloc : !k_major
  %zero = arith.constant dense<0.0> : tensor<64x8xf32>
  %started = tile.mma async %a, %b, %zero by warpgroup
      : !m_major, !k_major -> tensor<64x8xf32>
  %pending = tile.mma_wait %started pending 1 : tensor<64x8xf32>
}

// CHECK-LABEL: @warp_f16
tile.kernel @warp_f16() attributes {target = "sm_120a", warps = 4} {
  // CHECK: nvvm.ldmatrix {{.+}}<row>
  // CHECK: nvvm.ldmatrix {{.+}}<col>
  // Each warp has a quarter of 4 x 16 x 2 instructions.
  // CHECK-COUNT-32: nvvm.mma.sync {{.+}}<m = 16, n = 8, k = 16>} : (vector<2xf16>, vector<2xf16>, f32)
  // CHECK-NOT: nvvm.mma.sync
  %a = tma.alloc : !a
  %b = tma.alloc : !b
  %zero = arith.constant dense<0.0> : !sum
  %sum = tile.mma %a, %b, %zero : !a, !b -> !sum
}

// CHECK-LABEL: @warp_bf16
tile.kernel @warp_bf16() attributes {target = "sm_120a", warps = 4} {
  // CHECK: nvvm.ldmatrix {{.+}}<col>, num = 4
  // CHECK: nvvm.ldmatrix {{.+}}<row>, num = 2
  // CHECK: nvvm.mma.sync {{.+}}<bf16>{{.+}} : (i32, i32, f32)
  // CHECK-NOT: nvvm.mma.sync
  %a = tma.alloc : !m_major
  %b = tma.alloc : !k_major
  %zero = arith.constant dense<0.0> : tensor<64x8xf32>
  %sum = tile.mma %a, %b, %zero : !m_major, !k_major -> tensor<64x8xf32>
}
