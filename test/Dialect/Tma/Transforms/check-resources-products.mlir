// RUN: tile-opt %s --tile-assign-layouts --tma-allocate --tma-check-resources \
// RUN:   --split-input-file --verify-diagnostics

!view = !tma.view<64x64xf16>
!sum = tensor<64x64xf32>

tile.kernel @chain_then_wait() attributes {target = "sm_90a", warps = 4} {
  %a = tma.alloc : !view
  %zero = arith.constant dense<0.0> : !sum
  %first = tile.mma async %a, %a, %zero by warpgroup : !view, !view -> !sum
  %second = tile.mma async %a, %a, %first by warpgroup : !view, !view -> !sum
  %done = tile.mma_wait %second pending 0 : !sum
  %negated = arith.negf %done : !sum
}

// -----

!view = !tma.view<64x64xf16>
!sum = tensor<64x64xf32>

tile.kernel @sum_leaves_its_loop_unfinished(%n: index)
    attributes {target = "sm_90a", warps = 4} {
  %a = tma.alloc : !view
  %zero = arith.constant dense<0.0> : !sum
  %total = scf.for %k = %n to %n step %n iter_args(%sum = %zero) -> !sum {
    // expected-note @below {{its product starts here}}
    %next = tile.mma async %a, %a, %sum by warpgroup : !view, !view -> !sum
    scf.yield %next : !sum
  }
  // expected-error @below {{uses a sum that no 'tile.mma_wait' has awaited}}
  %negated = arith.negf %total : !sum
}

// -----

!view = !tma.view<64x64xf16>
!sum = tensor<64x64xf32>

tile.kernel @product_misses_a_write() attributes {target = "sm_90a", warps = 4} {
  %a = tma.alloc : !view
  %zero = arith.constant dense<0.0> : !sum
  %one = arith.constant dense<1.0> : tensor<64x64xf16>
  // expected-note @below {{that access is here}}
  tile.write %one, %a : !view
  tma.sync group
  // expected-error @below {{needs a proxy fence and a barrier after an earlier access to its memory}}
  %sum = tile.mma %a, %a, %zero by warpgroup : !view, !view -> !sum
}

// -----

!view = !tma.view<64x64xf16>
!sum = tensor<64x64xf32>

tile.kernel @write_under_the_product_of_other_warps()
    attributes {target = "sm_90a", warps = 8} {
  %a = tma.alloc : !view
  %zero = arith.constant dense<0.0> : !sum
  %one = arith.constant dense<1.0> : tensor<64x64xf16>
  // expected-note @below {{that access is here}}
  %sum = tile.mma %a, %a, %zero by warpgroup : !view, !view -> !sum
  // expected-error @below {{needs a barrier after an earlier access to its memory}}
  tile.write %one, %a : !view
}
