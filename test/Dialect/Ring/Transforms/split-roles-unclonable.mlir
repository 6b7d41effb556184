// RUN: tile-opt %s --convert-tile-to-ring --ring-split-roles=remarks=true --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=ring.specialize

!array = memref<?x?xf16>
!tiles = !tile.partition<64x64, !array>
#eight_warps = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32], [0], [0]]>

// CHECK-LABEL: @layout_for_all_warps
tile.kernel @layout_for_all_warps(%X: !array, %i: index)
    attributes {target = "sm_90a", warps = 8} {
  %tiles = tile.partition %X : !tiles
  // expected-remark @below {{not specialized: both the loads and the rest depend on this op}}
  %rows = tile.iota along 0 : tensor<64xi32, #eight_warps>
  tile.load %tiles[%rows : tensor<64xi32, #eight_warps>, %i] via cp_async : !tiles
}

// CHECK-LABEL: @fast_math_decides_a_branch
tile.kernel @fast_math_decides_a_branch(%X: !array, %i: index, %x: f32)
    attributes {target = "sm_90a", warps = 4} {
  %tiles = tile.partition %X : !tiles
  // expected-remark @below {{not specialized: both the loads and the rest depend on this op}}
  %square = arith.mulf %x, %x fastmath<contract> : f32
  %grows = arith.cmpf ogt, %square, %x : f32
  scf.if %grows {
    tile.load %tiles[%i, %i] via tma : !tiles
  }
}

// CHECK-LABEL: @sums_need_all_registers
tile.kernel @sums_need_all_registers(%X: !array, %i: index)
    attributes {target = "sm_90a", warps = 12} {
  %tiles = tile.partition %X : !tile.partition<192x16, !array>
  %a = tile.load %tiles[%i, %i] via tma : !tile.partition<192x16, !array>
  %b = arith.constant dense<1.0> : tensor<16x256xf16>
  %zero = arith.constant dense<0.0> : tensor<192x256xf32>
  // expected-remark @below {{not specialized: this product needs the registers of the other warps}}
  %sum = tile.mma %a, %b, %zero : tensor<192x16xf16>, tensor<16x256xf16> -> tensor<192x256xf32>
  tile.print "sum", %sum : tensor<192x256xf32>
}

// CHECK-LABEL: @buffer_of_a_helper
tile.kernel @buffer_of_a_helper(%X: !array) attributes {target = "sm_90a", warps = 4} {
  %tiles = tile.partition %X : !tiles
  %table = tile.helper "make"() : () -> !tma.view<64xi32> {
    // expected-remark @below {{not specialized: both the loads and the rest depend on this op}}
    %buffer = tma.alloc : !tma.view<64xi32>
    tile.helper_return %buffer : !tma.view<64xi32>
  }
  %c0 = arith.constant 0 : index
  %numbers = tile.iota along 0 : tensor<64xi32>
  tile.write %numbers, %table : !tma.view<64xi32>
  %word = tile.read_element %table[%c0] : !tma.view<64xi32>
  %i = arith.index_cast %word : i32 to index
  %tile = tile.load %tiles[%i, %i] via tma : !tiles
  tile.print "index", %word : i32
}
