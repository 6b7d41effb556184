// RUN: tile-opt %s --split-input-file --verify-diagnostics

tile.kernel @mma_rank() {
  %a = ub.poison : tensor<16xf16>
  %sum = ub.poison : tensor<16x16xf32>
  // expected-error @below {{needs matrices of rank 2}}
  tile.mma %a, %a, %sum : tensor<16xf16>, tensor<16xf16> -> tensor<16x16xf32>
}

// -----

tile.kernel @mma_mixed_elements() {
  %a = ub.poison : tensor<16x16xf16>
  %b = ub.poison : tensor<16x8xbf16>
  %sum = ub.poison : tensor<16x8xf32>
  // expected-error @below {{operands must be numbers of one type, or both fp8, but are 'f16' and 'bf16'}}
  tile.mma %a, %b, %sum : tensor<16x16xf16>, tensor<16x8xbf16> -> tensor<16x8xf32>
}

// -----

tile.kernel @mma_wide_views() {
  %a = tma.alloc : !tma.view<16x16xf32>
  %sum = ub.poison : tensor<16x16xf32>
  // expected-error @below {{has no matrix instruction for its types and shape}}
  tile.mma %a, %a, %sum by warp
      : !tma.view<16x16xf32>, !tma.view<16x16xf32> -> tensor<16x16xf32>
}

// -----

tile.kernel @mma_depth() {
  %a = ub.poison : tensor<16x32xf16>
  %sum = ub.poison : tensor<16x32xf32>
  // expected-error @below {{lhs has 32 columns, but rhs has 16 rows}}
  tile.mma %a, %a, %sum : tensor<16x32xf16>, tensor<16x32xf16> -> tensor<16x32xf32>
}

// -----

tile.kernel @mma_accumulator() {
  %a = ub.poison : tensor<16x16xf16>
  %sum = ub.poison : tensor<16x8xf32>
  // expected-error @below {{accumulator must be 16x16, but is 'tensor<16x8xf32>'}}
  tile.mma %a, %a, %sum : tensor<16x16xf16>, tensor<16x16xf16> -> tensor<16x8xf32>
}

// -----

tile.kernel @mma_remainder_of_k() {
  %a = ub.poison : tensor<16x24xf16>
  %b = ub.poison : tensor<24x8xf16>
  %sum = ub.poison : tensor<16x8xf32>
  // expected-error @below {{has no matrix instruction for its types and shape}}
  tile.mma %a, %b, %sum by warp : tensor<16x24xf16>, tensor<24x8xf16> -> tensor<16x8xf32>
}

// -----

tile.kernel @mma_async_by_warp() {
  %a = tma.alloc : !tma.view<16x16xf16>
  %sum = ub.poison : tensor<16x16xf32>
  // expected-error @below {{can be 'async' only 'by warpgroup'}}
  tile.mma async %a, %a, %sum by warp
      : !tma.view<16x16xf16>, !tma.view<16x16xf16> -> tensor<16x16xf32>
}

// -----

tile.kernel @mma_async_of_tensors() {
  %a = ub.poison : tensor<16x16xf16>
  %sum = ub.poison : tensor<16x16xf32>
  // expected-error @below {{can be 'async' only with a view as its right operand}}
  tile.mma async %a, %a, %sum by warpgroup
      : tensor<16x16xf16>, tensor<16x16xf16> -> tensor<16x16xf32>
}

// -----

tile.kernel @mma_wait_pending() {
  %sum = ub.poison : tensor<16x16xf32>
  // expected-error @below {{attribute 'pending' failed to satisfy constraint}}
  tile.mma_wait %sum pending 8 : tensor<16x16xf32>
}

// -----

tile.kernel @mma_of_booleans() {
  %a = ub.poison : tensor<32x32xi1>
  %sum = ub.poison : tensor<32x32xi32>
  // expected-error @below {{operands must be numbers of one type, or both fp8, but are 'i1' and 'i1'}}
  tile.mma %a, %a, %sum
      : tensor<32x32xi1>, tensor<32x32xi1> -> tensor<32x32xi32>
}

// -----

tile.kernel @mma_integers_in_floats() {
  %a = ub.poison : tensor<32x32xi8>
  %sum = ub.poison : tensor<32x32xf32>
  // expected-error @below {{cannot sum products of 'i8' in 'f32'}}
  tile.mma %a, %a, %sum
      : tensor<32x32xi8>, tensor<32x32xi8> -> tensor<32x32xf32>
}

// -----

tile.kernel @mma_sums_of_8_bits() {
  %a = ub.poison : tensor<32x32xi8>
  %sum = ub.poison : tensor<32x32xi8>
  // expected-error @below {{cannot sum products of 'i8' in 'i8'}}
  tile.mma %a, %a, %sum
      : tensor<32x32xi8>, tensor<32x32xi8> -> tensor<32x32xi8>
}

// -----

tile.kernel @mma_narrower_sums() {
  %a = ub.poison : tensor<32x32xf32>
  %sum = ub.poison : tensor<32x32xf16>
  // expected-error @below {{cannot sum products of 'f32' in 'f16'}}
  tile.mma %a, %a, %sum
      : tensor<32x32xf32>, tensor<32x32xf32> -> tensor<32x32xf16>
}

// -----

tile.kernel @mma_other_sums_of_one_width() {
  %a = ub.poison : tensor<32x32xbf16>
  %sum = ub.poison : tensor<32x32xf16>
  // expected-error @below {{cannot sum products of 'bf16' in 'f16'}}
  tile.mma %a, %a, %sum
      : tensor<32x32xbf16>, tensor<32x32xbf16> -> tensor<32x32xf16>
}

// -----

tile.kernel @mma_tf32_of_f16() {
  %a = ub.poison : tensor<32x32xf16>
  %sum = ub.poison : tensor<32x32xf32>
  // expected-error @below {{can be 'tf32' only for operands and sums of f32}}
  tile.mma %a, %a, %sum tf32
      : tensor<32x32xf16>, tensor<32x32xf16> -> tensor<32x32xf32>
}

// -----

tile.kernel @mma_tf32_in_f64() {
  %a = ub.poison : tensor<32x32xf32>
  %sum = ub.poison : tensor<32x32xf64>
  // expected-error @below {{can be 'tf32' only for operands and sums of f32}}
  tile.mma %a, %a, %sum tf32
      : tensor<32x32xf32>, tensor<32x32xf32> -> tensor<32x32xf64>
}

// -----

tile.kernel @mma_fast_f16() {
  %a = ub.poison : tensor<32x32xf16>
  %sum = ub.poison : tensor<32x32xf32>
  // expected-error @below {{can be 'fast' only for operands of fp8}}
  tile.mma %a, %a, %sum fast
      : tensor<32x32xf16>, tensor<32x32xf16> -> tensor<32x32xf32>
}

// -----

tile.kernel @mma_async_with_promotion() {
  %a = tma.alloc : !tma.view<64x64xf8E5M2>
  %sum = ub.poison : tensor<64x64xf32>
  // expected-error @below {{of fp8 can be 'async' only if it is 'fast'}}
  tile.mma async %a, %a, %sum by warpgroup
      : !tma.view<64x64xf8E5M2>, !tma.view<64x64xf8E5M2> -> tensor<64x64xf32>
}
