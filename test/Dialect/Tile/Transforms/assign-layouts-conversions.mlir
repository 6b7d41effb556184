// Conversions around ops that need other layouts than they are given.

// RUN: tile-opt %s --tile-assign-layouts --split-input-file | FileCheck %s

#mixed = #tile.layout<atom [64] registers [[33]] lanes [[1], [2], [4], [8], [16]]>
!mixed = tensor<64xi32, #mixed>

// CHECK: #[[$BLOCKED:.+]] = #tile.layout<atom [64] registers {{\[}}[1]] lanes

// CHECK-LABEL: @scan_without_factors
tile.kernel @scan_without_factors() attributes {target = "sm_90a", warps = 1} {
  // CHECK: %[[X:.+]] = tile.read
  // CHECK-NEXT: %[[THERE:.+]] = tile.convert %[[X]] {{.+}} -> tensor<64xi32, #[[$BLOCKED]]>
  // CHECK-NEXT: %[[SCANNED:.+]] = tile.scan %[[THERE]]
  // CHECK: %[[BACK:.+]] = tile.convert %[[SCANNED]]
  // CHECK-NEXT: arith.addi %[[X]], %[[BACK]]
  %view = tma.alloc : !tma.view<64xi32>
  %x = tile.read %view : !tma.view<64xi32>, !mixed
  %scanned = tile.scan %x along 0 : !mixed with (%a: i32, %b: i32) {
    tile.yield %a : i32
  }
  %sum = arith.addi %x, %scanned : !mixed
}

// -----

#lanes = #tile.layout<atom [32] lanes [[1], [2], [4], [8], [16]]>

// CHECK-LABEL: @totals_in_other_threads
tile.kernel @totals_in_other_threads() attributes {target = "sm_90a", warps = 1} {
  // CHECK: %[[TOTALS:.+]] = tile.reduce
  // CHECK: %[[MOVED:.+]] = tile.convert %[[TOTALS]]
  // CHECK-NEXT: arith.addi %[[MOVED]], %[[MOVED]]
  %x = tile.iota along 0 : tensor<32x32xi32>
  %totals = tile.reduce %x along 1 : tensor<32x32xi32> -> tensor<32xi32, #lanes>
      with (%a: i32, %b: i32) {
    tile.yield %a : i32
  }
  %twice = arith.addi %totals, %totals : tensor<32xi32, #lanes>
}

#down = #tile.layout<atom [4, 8] lanes [[1, 0], [2, 0], [0, 1], [0, 2], [0, 4]]>

// Only a conversion knows how to shuffle, and how to avoid bank conflicts.
// CHECK-LABEL: @reshape_between_lanes
tile.kernel @reshape_between_lanes() attributes {target = "sm_90a", warps = 1} {
  // CHECK: %[[RENAMED:.+]] = tile.reshape
  // CHECK-NEXT: tile.convert %[[RENAMED]]
  %x = tile.iota along 0 : tensor<32xi32, #lanes>
  %rows = tile.reshape %x : tensor<32xi32, #lanes> -> tensor<4x8xi32, #down>
}

#columns = #tile.layout<atom [32, 1] lanes [[1, 0], [2, 0], [4, 0], [8, 0], [16, 0]]
                        digits [3 registers along 1]>
#rows = #tile.layout<atom [1, 32] lanes [[0, 1], [0, 2], [0, 4], [0, 8], [0, 16]]
                     digits [3 registers along 0]>

// CHECK-LABEL: @reshape_that_no_layout_follows
tile.kernel @reshape_that_no_layout_follows() attributes {target = "sm_90a", warps = 1} {
  // CHECK-NEXT: tile.iota
  // CHECK-NEXT: tile.reshape
  // CHECK-NEXT: }
  %x = tile.iota along 0 : tensor<3x32xi32, #rows>
  %y = tile.reshape %x : tensor<3x32xi32, #rows> -> tensor<32x3xi32, #columns>
}

!view = !tma.view<16x16xf32>
!sum = tensor<16x16xf32>

// The fragments of tf32 have single elements where the sums have pairs.
// CHECK-LABEL: @sums_as_an_operand
tile.kernel @sums_as_an_operand() attributes {target = "sm_120a", warps = 1} {
  // CHECK: %[[FIRST:.+]] = tile.mma
  // CHECK-NEXT: %[[OPERAND:.+]] = tile.convert %[[FIRST]]
  // CHECK-NEXT: tile.mma %[[OPERAND]], %{{.+}}, %[[FIRST]] tf32
  %view = tma.alloc : !view
  %zero = arith.constant dense<0.0> : !sum
  %first = tile.mma %view, %view, %zero tf32 : !view, !view -> !sum
  %second = tile.mma %first, %view, %first tf32 : !sum, !view -> !sum
}

// CHECK-LABEL: @operands_in_registers
tile.kernel @operands_in_registers() attributes {target = "sm_120a", warps = 1} {
  // CHECK: %[[A:.+]] = tile.read
  // CHECK-NEXT: %[[B:.+]] = tile.read
  // CHECK-NEXT: tile.mma %[[A]], %[[B]]
  %view = tma.alloc : !view
  %zero = arith.constant dense<0.0> : !sum
  %a = tile.read %view : !view
  %b = tile.read %view : !view
  %sum = tile.mma %a, %b, %zero tf32 : !sum, !sum -> !sum
}
