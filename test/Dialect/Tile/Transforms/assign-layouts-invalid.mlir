// RUN: tile-opt %s --tile-assign-layouts --split-input-file --verify-diagnostics

tile.kernel @not_staged() attributes {target = "sm_90a", warps = 4} {
  %a = arith.constant dense<1.0> : tensor<16x16xf16>
  %zero = arith.constant dense<0.0> : tensor<16x16xf32>
  // expected-error @below {{needs views as operands; run --tile-stage first}}
  tile.mma %a, %a, %zero by thread
      : tensor<16x16xf16>, tensor<16x16xf16> -> tensor<16x16xf32>
}

// -----

tile.kernel @right_operand_of_wgmma() attributes {target = "sm_90a", warps = 4} {
  %a = arith.constant dense<1.0> : tensor<64x64xf16>
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  // expected-error @below {{needs views as operands; run --tile-stage first}}
  tile.mma %a, %a, %zero : tensor<64x64xf16>, tensor<64x64xf16> -> tensor<64x64xf32>
}

// -----

!view = !tma.view<64x64xi8>
!sum = tensor<64x64xi32>

tile.kernel @transposed_bytes() attributes {target = "sm_90a", warps = 4} {
  %a = tma.alloc : !view
  %zero = arith.constant dense<0> : !sum
  // expected-error @below {{cannot be issued by warpgroups: an operand is not K-major, and not of 16 bits}}
  tile.mma %a, %a, %zero by warpgroup : !view, !view -> !sum
}

// -----

!view = !tma.view<64x64xf16>
!sum = tensor<64x64xf32>

tile.kernel @target() attributes {target = "sm_120a", warps = 4} {
  %a = tma.alloc : !view
  %zero = arith.constant dense<0.0> : !sum
  // expected-error @below {{cannot be issued by warpgroups: the target has no wgmma}}
  tile.mma %a, %a, %zero by warpgroup : !view, !view -> !sum
}

// -----

!view = !tma.view<64x64xf16>
!sum = tensor<64x64xf32>

tile.kernel @role_astride_warpgroups() attributes {target = "sm_90a", warps = 5} {
  ring.specialize {
    ring.role "load" warps 1 {}
    ring.role "math" warps 4 {
      %a = tma.alloc : !view
      %zero = arith.constant dense<0.0> : !sum
      // expected-error @below {{cannot be issued by warpgroups: its warps are not whole warpgroups}}
      tile.mma %a, %a, %zero by warpgroup : !view, !view -> !sum
    }
  }
}

// -----

!view = !tma.view<32x32xf16>
!sum = tensor<32x32xf32>

tile.kernel @few_rows() attributes {target = "sm_90a", warps = 4} {
  %a = tma.alloc : !view
  %zero = arith.constant dense<0.0> : !sum
  // expected-error @below {{cannot be issued by warpgroups: M is not a multiple of 64}}
  tile.mma %a, %a, %zero by warpgroup : !view, !view -> !sum
}

// -----

!view = !tma.view<64x64xf16 order [1, 0]>
!sum = tensor<64x64xf32>

tile.kernel @dense_operand() attributes {target = "sm_90a", warps = 4} {
  %a = tma.alloc : !view
  %zero = arith.constant dense<0.0> : !sum
  // expected-error @below {{cannot be issued by warpgroups: an operand is not swizzled}}
  tile.mma %a, %a, %zero by warpgroup : !view, !view -> !sum
}

// -----

!view = !tma.view<64x64xf16>
!sum = tensor<64x64xf32>

tile.kernel @conversion_in_flight() attributes {target = "sm_90a", warps = 4} {
  %a = tma.alloc : !view
  %zero = arith.constant dense<0.0> : !sum
  %first = tile.mma %a, %a, %zero by warp : !view, !view -> !sum
  // expected-error @below {{is 'async', so its accumulator cannot be converted to the layout that it needs}}
  tile.mma async %a, %a, %first by warpgroup : !view, !view -> !sum
}

// -----

#one_warp = #tile.layout<atom [32] lanes [[1], [2], [4], [8], [16]]>

tile.kernel @layout_for_other_warps() attributes {target = "sm_90a", warps = 4} {
  // expected-error @below {{layout is for 1 warp}}
  %tile = arith.constant dense<0.0> : tensor<32xf32, #one_warp>
}

// -----

tile.kernel @too_many_registers() attributes {target = "sm_90a", warps = 1} {
  // expected-error @below {{each thread would hold 2048 elements of this tile, but the limit is 1024; use a smaller tile or more warps}}
  %tile = arith.constant dense<0.0> : tensor<256x256xf32>
}

// -----

tile.kernel @odd_extents() attributes {target = "sm_90a", warps = 4} {
  // expected-error @below {{each thread would hold 1089 elements of this tile, but the limit is 1024; its extents need more factors of two to divide among the threads}}
  %tile = arith.constant dense<0.0> : tensor<33x33xf32>
}

// -----

!columns = memref<?x?xf16, strided<[1, ?]>>
!view = !tma.view<8x8xf16>

tile.kernel @two_orders(%A: memref<?x?xf16>, %B: !columns, %i: index)
    attributes {target = "sm_90a", warps = 4} {
  %rows = tile.partition %A : !tile.partition<8x8, memref<?x?xf16>>
  %columns = tile.partition %B : !tile.partition<8x8, !columns>
  %view = tma.alloc : !view
  tile.store %view, %rows[%i, %i] via tma : !tile.partition<8x8, memref<?x?xf16>>, !view
  // expected-error @below {{cannot copy a '!tma.view<8x8xf16 order [1, 0]>' by TMA: the innermost dimension is not known to have a stride of 1}}
  tile.store async %view, %columns[%i, %i] via tma
      : !tile.partition<8x8, !columns>, !view
}

// -----

!view = !tma.view<8x8xf16>

tile.kernel @view_or_its_transpose(%i: index)
    attributes {target = "sm_90a", warps = 4} {
  %is_plain = arith.cmpi eq, %i, %i : index
  %view = tma.alloc : !view
  // expected-error @below {{one buffer is used both as '!tma.view<8x8xf16 order [0, 1]>' and as '!tma.view<8x8xf16 order [1, 0]>'}}
  %turned = tma.permute %view [1, 0] : !view
  %either = arith.select %is_plain, %view, %turned : !view
}
