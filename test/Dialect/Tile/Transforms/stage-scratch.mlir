// RUN: tile-opt %s --tile-stage -o %t
// RUN: FileCheck %s --implicit-check-not=through < %t
// RUN: tile-opt %t --tile-stage | diff - %t

#runs = #tile.layout<atom [128] registers [[1]] lanes [[2], [4], [8], [16], [32]] warps [[64]]>
#renamed = #tile.layout<atom [128] registers [[1], [0]] lanes [[2], [4], [8], [16], [32]]
                        warps [[64]]>
#strided = #tile.layout<atom [128] registers [[32]] lanes [[1], [2], [4], [8], [16]] warps [[64]]>
#dealt = #tile.layout<atom [128] registers [[64]] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
#half = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
#rows = #tile.layout<atom [2, 64] registers [[0, 32]]
                     lanes [[0, 1], [0, 2], [0, 4], [0, 8], [0, 16]] warps [[1, 0]]>
#totals = #tile.layout<atom [2] lanes [[0], [0], [0], [0], [0]] warps [[1]]>
!runs = tensor<128xi32, #runs>
!dealt = tensor<128xi32, #dealt>
!half = tensor<64xi32, #half>
!rows = tensor<2x64xi32, #rows>

// CHECK-LABEL: @conversions
tile.kernel @conversions() attributes {target = "sm_90a", warps = 2} {
  // CHECK: %[[X:.+]] = tile.iota
  %x = tile.iota along 0 : !runs
  // CHECK-NEXT: tile.convert %[[X]] :
  %in_threads = tile.convert %x : !runs -> tensor<128xi32, #renamed>
  // CHECK-NEXT: tile.convert %[[X]] :
  %in_warps = tile.convert %x : !runs -> tensor<128xi32, #strided>
  // CHECK-NEXT: %[[SCRATCH:.+]] = tma.alloc : !tma.view<64xi64 order [0]>
  // CHECK-NEXT: tile.convert %[[X]] through(%[[SCRATCH]] :
  %across_warps = tile.convert %x : !runs -> !dealt
}

// CHECK-LABEL: @booleans_take_a_byte_and_indices_eight
tile.kernel @booleans_take_a_byte_and_indices_eight()
    attributes {target = "sm_90a", warps = 2} {
  // CHECK: tile.convert {{.+}} through({{.+}} : !tma.view<16xi64
  %flags = tile.iota along 0 : tensor<128xi1, #runs>
  tile.convert %flags : tensor<128xi1, #runs> -> tensor<128xi1, #dealt>
  // CHECK: tile.convert {{.+}} through({{.+}} : !tma.view<128xi64
  %indices = tile.iota along 0 : tensor<128xindex, #runs>
  tile.convert %indices : tensor<128xindex, #runs> -> tensor<128xindex, #dealt>
}

// CHECK-LABEL: @reshapes
tile.kernel @reshapes() attributes {target = "sm_90a", warps = 2} {
  %x = tile.iota along 0 : !rows
  // CHECK: tile.reshape %{{[0-9]+}} :
  tile.reshape %x : !rows -> tensor<128xi32, #strided>
  // CHECK: tile.reshape {{.+}} through({{.+}} : !tma.view<64xi64
  tile.reshape %x : !rows -> !dealt
}

// A buffer holds the result.
// CHECK-LABEL: @parts
tile.kernel @parts(%i: index) attributes {target = "sm_90a", warps = 2} {
  %x = tile.iota along 0 : !dealt
  %past_the_end = arith.constant 100 : index
  // CHECK: tile.extract %{{.+}}[%c100] :
  %half = tile.extract %x[%past_the_end] : !dealt -> !half
  // CHECK: tile.extract %{{.+}}[%i] through({{.+}} : !tma.view<32xi64
  tile.extract %x[%i] : !dealt -> !half
  // CHECK: tile.extract %{{.+}}[%c100] through({{.+}} -> i32
  tile.extract %x[%past_the_end] : !dealt -> i32
  // CHECK: tile.concat {{.+}} along 0 :
  tile.concat %half, %half along 0 : !half, !half -> !dealt
  // CHECK: tile.concat {{.+}} through({{.+}} : !tma.view<64xi64
  tile.concat %half, %half along 0 : !half, !half -> !runs
}

// CHECK-LABEL: @combinations
tile.kernel @combinations() attributes {target = "sm_90a", warps = 2} {
  %rows = tile.iota along 0 : !rows
  // CHECK: tile.reduce %{{.+}} along 1 :
  tile.reduce %rows along 1 : !rows -> tensor<2xi32, #totals> with (%a: i32, %b: i32) {
    tile.yield %a : i32
  }
  %x = tile.iota along 0 : !dealt
  // Each warp has one total for a reduction, but two for a scan.
  // CHECK: tile.reduce {{.+}} through({{.+}} : !tma.view<1xi64
  tile.reduce %x along 0 : !dealt -> i32 with (%a: i32, %b: i32) {
    tile.yield %a : i32
  }
  // CHECK: tile.scan {{.+}} through({{.+}} : !tma.view<2xi64
  tile.scan %x along 0 : !dealt with (%a: i32, %b: i32) {
    tile.yield %a : i32
  }
}

!totals = tensor<2xi32, #totals>

// CHECK-LABEL: @only_old_values_that_threads_repeat
tile.kernel @only_old_values_that_threads_repeat(%X: memref<i32>)
    attributes {target = "sm_90a", warps = 2} {
  %repeated = tile.iota along 0 : !totals
  %x = tile.iota along 0 : !half
  // CHECK: tile.atomic add
  %unused = tile.atomic add %repeated, %X[] : !totals, memref<i32>
  // CHECK-NEXT: tile.atomic min
  %own = tile.atomic min %x, %X[] : !half, memref<i32>
  // CHECK: tile.atomic max {{.+}} through(
  %shared = tile.atomic max %repeated, %X[] : !totals, memref<i32>
  arith.addi %own, %own : !half
  arith.addi %shared, %shared : !totals
}

// CHECK-LABEL: @no_layouts_yet
tile.kernel @no_layouts_yet(%i: index) attributes {target = "sm_90a", warps = 2} {
  // CHECK-NEXT: tile.iota
  // CHECK-NEXT: tile.extract
  %x = tile.iota along 0 : tensor<128xi32>
  tile.extract %x[%i] : tensor<128xi32> -> i32
}
