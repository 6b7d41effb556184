// Layouts that spread so that no element has to change warps.

// RUN: tile-opt %s --tile-assign-layouts --tile-stage --split-input-file \
// RUN:   | FileCheck %s --implicit-check-not=tile.convert --implicit-check-not=through

!view = !tma.view<64x64xf16>
!operand = tensor<64x64xf16>
!sum = tensor<64x64xf32>

// CHECK-DAG: #[[$SQUARES:.+]] = #tile.layout<atom [64, 64] {{.+}} warps {{\[}}[0, 32], [32, 0]]>
// CHECK-DAG: #[[$ROWS:.+]] = #tile.layout<atom [64, 64] {{.+}} warps {{\[}}[16, 0], [32, 0]]>
// CHECK-DAG: #[[$TOTALS:.+]] = #tile.layout<atom [64] registers {{\[}}[8]] lanes {{\[}}[0], [0], [1], [2], [4]] warps {{\[}}[16], [32]]>

// CHECK-LABEL: @lone_product
tile.kernel @lone_product() attributes {target = "sm_120a", warps = 4} {
  %view = tma.alloc : !view
  %zero = arith.constant dense<0.0> : !sum
  // CHECK: tile.mma {{.+}} -> tensor<64x64xf32, #[[$SQUARES]]>
  %sum = tile.mma %view, %view, %zero : !view, !view -> !sum
}

// CHECK-LABEL: @chained_products
tile.kernel @chained_products() attributes {target = "sm_120a", warps = 4} {
  %view = tma.alloc : !view
  %zero = arith.constant dense<0.0> : !sum
  // CHECK: tile.mma {{.+}} -> tensor<64x64xf32, #[[$ROWS]]>
  // CHECK-NEXT: %[[NARROW:.+]] = arith.truncf
  // CHECK-NEXT: tile.mma %[[NARROW]], {{.+}} -> tensor<64x64xf32, #[[$ROWS]]>
  %first = tile.mma %view, %view, %zero : !view, !view -> !sum
  %narrow = arith.truncf %first : !sum to !operand
  %second = tile.mma %narrow, %view, %zero : !operand, !view -> !sum
}

// CHECK-LABEL: @reduced_rows
tile.kernel @reduced_rows() attributes {target = "sm_120a", warps = 4} {
  %view = tma.alloc : !view
  %zero = arith.constant dense<0.0> : !sum
  %sum = tile.mma %view, %view, %zero : !view, !view -> !sum
  // CHECK: tile.reduce {{.+}} : tensor<64x64xf32, #[[$ROWS]]> -> tensor<64xf32, #[[$TOTALS]]>
  %totals = tile.reduce %sum along 1 : !sum -> tensor<64xf32> with (%a: f32, %b: f32) {
    tile.yield %a : f32
  }
  // CHECK: tile.broadcast {{.+}} -> tensor<64x64xf32, #[[$ROWS]]>
  %spread = tile.broadcast %totals along [1] : tensor<64xf32> -> !sum
  %shares = arith.divf %sum, %spread : !sum
}

// -----

!sum = tensor<64x64xf32>
!half = tensor<64x32xf32>

// CHECK-LABEL: @rearranged_sums
tile.kernel @rearranged_sums() attributes {target = "sm_90a", warps = 4} {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %view = tma.alloc : !tma.view<64x64xf16>
  %zero = arith.constant dense<0.0> : !sum
  %sum = tile.mma %view, %view, %zero : !tma.view<64x64xf16>, !tma.view<64x64xf16> -> !sum
  // CHECK: tile.reshape {{.+}} -> tensor<64x32x2xf32, #
  %pairs = tile.reshape %sum : !sum -> tensor<64x32x2xf32>
  // CHECK: tile.extract {{.+}} -> tensor<64x32xf32, #
  %half = tile.extract %sum[%c0, %c32] : !sum -> !half
  // CHECK: tile.concat {{.+}} -> tensor<64x96xf32, #
  %wider = tile.concat %sum, %half along 1 : !sum, !half -> tensor<64x96xf32>
}
