// RUN: tile-opt %s --tile-assign-layouts --split-input-file | FileCheck %s

!a = !tma.view<64x16xf16>
!b = !tma.view<16x16xf16>
!sum = tensor<64x16xf32>

// CHECK-DAG: #[[$SUM:.+]] = #tile.layout<atom [64, 16] registers {{\[}}[0, 1], [8, 0], [0, 8]] lanes {{\[}}[0, 2], [0, 4], [1, 0], [2, 0], [4, 0]] warps {{\[}}[16, 0], [32, 0]]>
// CHECK-DAG: #[[$ROW:.+]] = #tile.layout<atom [16] registers {{\[}}[1], [8]] lanes {{\[}}[2], [4], [0], [0], [0]] warps {{\[}}[0], [0]]>

// CHECK-LABEL: @accumulator_spreads
tile.kernel @accumulator_spreads(%n: index, %x: f32)
    attributes {target = "sm_90a", warps = 4} {
  %a = tma.alloc : !a
  %b = tma.alloc : !b
  %zero = arith.constant dense<0.0> : !sum
  // CHECK: scf.for {{.+}} -> (tensor<64x16xf32, #[[$SUM]]>)
  // CHECK-NEXT: tile.mma {{.+}} by warpgroup
  %product = scf.for %k = %n to %n step %n iter_args(%sum = %zero) -> !sum {
    %next = tile.mma %a, %b, %sum : !a, !b -> !sum
    scf.yield %next : !sum
  }
  // CHECK: %[[BIAS:.+]] = tensor.splat %x : tensor<16xf32, #[[$ROW]]>
  // CHECK-NEXT: tile.broadcast %[[BIAS]]
  // CHECK-NEXT: arith.addf
  // CHECK-NEXT: arith.truncf {{.+}} to tensor<64x16xf16, #[[$SUM]]>
  %bias = tensor.splat %x : tensor<16xf32>
  %rows = tile.broadcast %bias along [0] : tensor<16xf32> -> !sum
  %biased = arith.addf %product, %rows : !sum
  %narrow = arith.truncf %biased : !sum to tensor<64x16xf16>
}

// CHECK-LABEL: @no_wgmma
tile.kernel @no_wgmma() attributes {target = "sm_120a", warps = 4} {
  %a = tma.alloc : !a
  %b = tma.alloc : !b
  %zero = arith.constant dense<0.0> : !sum
  // CHECK: tile.mma {{.+}} by warp :
  %sum = tile.mma %a, %b, %zero : !a, !b -> !sum
}

// CHECK-LABEL: @no_warpgroup
tile.kernel @no_warpgroup() attributes {target = "sm_90a", warps = 2} {
  %a = tma.alloc : !a
  %b = tma.alloc : !b
  %zero = arith.constant dense<0.0> : !sum
  // CHECK: tile.mma {{.+}} by warp :
  %sum = tile.mma %a, %b, %zero : !a, !b -> !sum
}

// CHECK-LABEL: @no_instruction
tile.kernel @no_instruction() attributes {target = "sm_90a", warps = 4} {
  %a = tma.alloc : !tma.view<16x16xf32>
  %zero = arith.constant dense<0.0> : tensor<16x16xf32>
  // CHECK: tile.mma {{.+}} by thread :
  %sum = tile.mma %a, %a, %zero : !tma.view<16x16xf32>, !tma.view<16x16xf32> -> tensor<16x16xf32>
}

!tall = !tma.view<128x16xf16>

// CHECK-LABEL: @products_that_disagree
tile.kernel @products_that_disagree() attributes {target = "sm_90a", warps = 4} {
  %a = tma.alloc : !tall
  %b = tma.alloc : !b
  %zero = arith.constant dense<0.0> : tensor<128x16xf32>
  // CHECK: %[[FIRST:.+]] = tile.mma {{.+}} by warpgroup
  // CHECK-NEXT: %[[THERE:.+]] = tile.convert %[[FIRST]]
  // CHECK-NEXT: %[[SECOND:.+]] = tile.mma {{.+}}, %[[THERE]] by warp :
  // CHECK-NEXT: tile.convert %[[SECOND]] {{.+}} -> tensor<128x16xf32
  %first = tile.mma %a, %b, %zero : !tall, !b -> tensor<128x16xf32>
  %second = tile.mma %a, %b, %first by warp : !tall, !b -> tensor<128x16xf32>
}

// -----

!columns = memref<?x?xf32, strided<[1, ?]>>
!tiles = !tile.partition<32x32, !columns>
!tile = tensor<32x32xf32>

// CHECK-DAG: #[[$DOWN:.+]] = #tile.layout<atom [32, 32] registers {{\[}}[1, 0], [2, 0], [0, 16]] lanes {{\[}}[4, 0], [8, 0], [16, 0], [0, 1], [0, 2]]
// CHECK-DAG: #[[$ACROSS:.+]] = #tile.layout<atom [32, 32] registers {{\[}}[0, 1], [0, 2], [16, 0]] lanes {{\[}}[0, 4], [0, 8], [0, 16], [1, 0], [2, 0]]

// CHECK-LABEL: @loads_coalesce
tile.kernel @loads_coalesce(%A: !columns, %i: index)
    attributes {target = "sm_90a", warps = 4} {
  %tiles = tile.partition %A : !tiles
  // CHECK: %[[X:.+]] = tile.load {{.+}}, tensor<32x32xf32, #[[$DOWN]]>
  // CHECK-NEXT: tile.permute %[[X]] {{.+}} -> tensor<32x32xf32, #[[$ACROSS]]>
  %x = tile.load %tiles[%i, %i] : !tiles
  %turned = tile.permute %x [1, 0] : !tile -> !tile
}

// CHECK-LABEL: @sum_with_own_transpose
tile.kernel @sum_with_own_transpose(%A: !columns, %i: index)
    attributes {target = "sm_90a", warps = 4} {
  %tiles = tile.partition %A : !tiles
  // CHECK: %[[X:.+]] = tile.load
  // CHECK-NEXT: %[[MOVED:.+]] = tile.convert %[[X]] {{.+}} -> tensor<32x32xf32, #[[$ACROSS]]>
  // CHECK-NEXT: tile.permute %[[MOVED]] {{.+}} -> tensor<32x32xf32, #[[$DOWN]]>
  %x = tile.load %tiles[%i, %i] : !tiles
  %turned = tile.permute %x [1, 0] : !tile -> !tile
  %sum = arith.addf %x, %turned : !tile
}

// CHECK-LABEL: @positions_are_computed_again
tile.kernel @positions_are_computed_again() attributes {target = "sm_90a", warps = 4} {
  // CHECK: arith.muli {{.+}} : tensor<32x32xi32, #[[$ACROSS]]>
  // CHECK-NOT: tile.convert
  // CHECK: %[[SQUARES:.+]] = arith.muli {{.+}} : tensor<32x32xi32, #[[$DOWN]]>
  // CHECK-NEXT: tile.permute %[[SQUARES]]
  %rows = tile.iota along 0 : tensor<32x32xi32>
  %squares = arith.muli %rows, %rows : tensor<32x32xi32>
  %turned = tile.permute %squares [1, 0] : tensor<32x32xi32> -> tensor<32x32xi32>
  %sum = arith.addi %squares, %turned : tensor<32x32xi32>
}

// -----

!array = memref<?x?xf32>
!tiles = !tile.partition<128x128, !array>
!narrow = !tile.partition<64x128, !array>

#across_rows = #tile.layout<atom [64, 128]
                            registers [[0, 1], [0, 2], [0, 4], [0, 8], [0, 16], [32, 0]]
                            lanes [[1, 0], [2, 0], [4, 0], [8, 0], [16, 0]]
                            warps [[0, 32], [0, 64]]>
#large = #tile.layout<atom [128, 128]
                      registers [[0, 1], [0, 2], [0, 4], [0, 8], [0, 16], [32, 0], [64, 0]]
                      lanes [[1, 0], [2, 0], [4, 0], [8, 0], [16, 0]] warps [[0, 32], [0, 64]]>

// CHECK-DAG: #[[$VECTORS:.+]] = #tile.layout<atom [64, 128] {{.+}} lanes {{\[}}[0, 4], [0, 8], [0, 16], [0, 32], [0, 64]]
// CHECK-DAG: #[[$SINGLE:.+]] = #tile.layout<atom [512] {{.+}} lanes {{\[}}[1], [2], [4], [8], [16]]

// CHECK-LABEL: @stores_coalesce_up_to_32_kib
tile.kernel @stores_coalesce_up_to_32_kib(%A: !array, %i: index)
    attributes {target = "sm_90a", warps = 4} {
  %narrow = tile.partition %A : !narrow
  %tiles = tile.partition %A : !tiles
  // CHECK: %[[X:.+]] = tile.load
  // CHECK-NEXT: %[[TURNED:.+]] = tile.convert %[[X]] {{.+}} -> tensor<64x128xf32, #[[$VECTORS]]>
  // CHECK-NEXT: tile.store %[[TURNED]]
  %x = tile.load %narrow[%i, %i] : !narrow, tensor<64x128xf32, #across_rows>
  tile.store %x, %narrow[%i, %i] : !narrow, tensor<64x128xf32, #across_rows>
  // CHECK-NEXT: %[[LARGE:.+]] = tile.load
  // CHECK-NEXT: tile.store %[[LARGE]]
  %large = tile.load %tiles[%i, %i] : !tiles, tensor<128x128xf32, #large>
  tile.store %large, %tiles[%i, %i] : !tiles, tensor<128x128xf32, #large>
}

// CHECK-LABEL: @neighbouring_lanes_gather_neighbours
tile.kernel @neighbouring_lanes_gather_neighbours(%X: memref<?xf32>)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK-NEXT: tile.iota along 0 : tensor<512xi32, #[[$SINGLE]]>
  %at = tile.iota along 0 : tensor<512xi32>
  %x = tile.gather %X[%at : tensor<512xi32>] : memref<?xf32> -> tensor<512xf32>
}

// -----

// CHECK-DAG: #[[$ONE_WARP:.+]] = #tile.layout<{{.+}} digits [3 registers along 0]>
// CHECK-DAG: #[[$THREE_WARPS:.+]] = #tile.layout<{{.+}} digits [3 warps along 0]>

// CHECK-LABEL: @each_role_uses_its_own_warps
tile.kernel @each_role_uses_its_own_warps() attributes {target = "sm_90a", warps = 4} {
  ring.specialize {
    ring.role "load" warps 1 {
      // CHECK: arith.constant {{.+}} tensor<96xf32, #[[$ONE_WARP]]>
      %tile = arith.constant dense<0.0> : tensor<96xf32>
    }
    ring.role "math" warps 3 {
      // CHECK: arith.constant {{.+}} tensor<96xf32, #[[$THREE_WARPS]]>
      %tile = arith.constant dense<0.0> : tensor<96xf32>
    }
  }
}
