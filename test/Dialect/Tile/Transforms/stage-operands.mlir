// RUN: tile-opt %s --tile-prepare=target=sm_90a --tile-stage \
// RUN:   | FileCheck %s --check-prefixes=CHECK,WARPGROUP
// RUN: tile-opt %s --tile-prepare=target=sm_120a --tile-stage \
// RUN:   | FileCheck %s --check-prefixes=CHECK,WARP

!view = !tma.view<64x64xf16>
!operand = tensor<64x64xf16>
!sum = tensor<64x64xf32>

// `wgmma` takes only the left operand from registers.
// CHECK-LABEL: @results_of_a_product
tile.kernel @results_of_a_product() {
  %view = tma.alloc : !view
  %zero = arith.constant dense<0.0> : !sum
  %first = tile.mma %view, %view, %zero : !view, !view -> !sum
  %narrow = arith.truncf %first : !sum to !operand
  // CHECK: arith.truncf
  // WARPGROUP: tile.mma {{.+}} : tensor<64x64xf16>, !tma.view<64x64xf16> ->
  // WARP-NEXT: tile.mma {{.+}} : tensor<64x64xf16>, tensor<64x64xf16> ->
  %second = tile.mma %narrow, %narrow, %zero : !operand, !operand -> !sum
}

// CHECK-LABEL: @results_of_a_loop
tile.kernel @results_of_a_loop(%n: index) {
  %view = tma.alloc : !view
  %zero = arith.constant dense<0.0> : !sum
  %total = scf.for %i = %n to %n step %n iter_args(%sum = %zero) -> !sum {
    %next = tile.mma %view, %view, %sum : !view, !view -> !sum
    scf.yield %next : !sum
  }
  // CHECK: %[[NARROW:.+]] = arith.truncf
  // CHECK-NEXT: tile.mma %[[NARROW]]
  %narrow = arith.truncf %total : !sum to !operand
  %second = tile.mma %narrow, %view, %zero : !operand, !view -> !sum
}

// An operand from outside the loop would hold its registers for all of it.
// CHECK-LABEL: @only_in_the_same_step
tile.kernel @only_in_the_same_step(%n: index) {
  %view = tma.alloc : !view
  %zero = arith.constant dense<0.0> : !sum
  // CHECK: %[[OUTSIDE:.+]] = tile.read
  // CHECK-NEXT: %[[BUFFER:.+]] = tma.alloc
  // CHECK-NEXT: tile.write %[[OUTSIDE]], %[[BUFFER]]
  %outside = tile.read %view : !view
  scf.for %i = %n to %n step %n {
    // CHECK: tile.mma %[[BUFFER]]
    %first = tile.mma %outside, %view, %zero : !operand, !view -> !sum
    // CHECK-NEXT: %[[INSIDE:.+]] = tile.read
    // CHECK-NEXT: tile.mma %[[INSIDE]]
    %inside = tile.read %view : !view
    %second = tile.mma %inside, %view, %zero : !operand, !view -> !sum
  }
}

// CHECK-LABEL: @too_large_for_each_warp
tile.kernel @too_large_for_each_warp() {
  %view = tma.alloc : !tma.view<128x128xf16>
  %zero = arith.constant dense<0.0> : tensor<128x128xf32>
  %x = tile.read %view : !tma.view<128x128xf16>
  // CHECK: tile.mma {{.+}} : tensor<128x128xf16>, !tma.view<128x128xf16> ->
  %sum = tile.mma %x, %x, %zero
      : tensor<128x128xf16>, tensor<128x128xf16> -> tensor<128x128xf32>
}

// CHECK-LABEL: @threads_take_only_views
tile.kernel @threads_take_only_views() {
  %view = tma.alloc : !tma.view<64x64xf32>
  %x = tile.read %view : !tma.view<64x64xf32>
  // CHECK: tile.mma {{.+}} : !tma.view<64x64xf32>, !tma.view<64x64xf32> ->
  %sum = tile.mma %x, %x, %x : !sum, !sum -> !sum
  // CHECK: tile.mma {{.+}} by thread : !tma.view<64x64xf32{{.*}}>, !tma.view
  %named = tile.mma %x, %x, %x tf32 by thread : !sum, !sum -> !sum
}

// CHECK-LABEL: @other_widths_are_k_major
tile.kernel @other_widths_are_k_major() {
  %a = arith.constant dense<1> : tensor<64x64xi8>
  %zero = arith.constant dense<0> : tensor<64x64xi32>
  // CHECK: tile.mma {{.+}} : !tma.view<64x64xi8 order [1, 0] swizzle 64>, !tma.view<64x64xi8 order [0, 1] swizzle 64>
  %sum = tile.mma %a, %a, %zero : tensor<64x64xi8>, tensor<64x64xi8> -> tensor<64x64xi32>
}
