// RUN: tile-opt %s --tile-assign-layouts | FileCheck %s

// CHECK-LABEL: @row_major_with_the_widest_swizzle
tile.kernel @row_major_with_the_widest_swizzle()
    attributes {target = "sm_90a", warps = 4} {
  // CHECK-NEXT: !tma.view<8x192xf16 order [1, 0] swizzle 128>
  // CHECK-NEXT: !tma.view<8x96xf16 order [1, 0] swizzle 64>
  // CHECK-NEXT: !tma.view<8x80xf16 order [1, 0] swizzle 32>
  // CHECK-NEXT: !tma.view<12x64xf16 order [1, 0]>
  %0 = tma.alloc : !tma.view<8x192xf16>
  %1 = tma.alloc : !tma.view<8x96xf16>
  %2 = tma.alloc : !tma.view<8x80xf16>
  %3 = tma.alloc : !tma.view<12x64xf16>
}

// CHECK-LABEL: @given_layout_stays
tile.kernel @given_layout_stays() attributes {target = "sm_90a", warps = 4} {
  // CHECK-NEXT: !tma.view<64x64xf16 order [0, 1]>
  %view = tma.alloc : !tma.view<64x64xf16 order [0, 1]>
}

!columns = memref<?x?xf16, strided<[1, ?]>>
!tiles = !tile.partition<32x64, !columns>
!ring = !ring.ring<2 x [32x64xf16, 32x64xf16]>

// CHECK-LABEL: @fill_decides_its_field
tile.kernel @fill_decides_its_field(%A: !columns, %i: index)
    attributes {target = "sm_90a", warps = 4} {
  %tiles = tile.partition %A : !tiles
  // CHECK: ring.create : !ring.ring<2 x [32x64xf16 order [0, 1] swizzle 64, 32x64xf16 order [1, 0] swizzle 128]>
  %ring = ring.create : !ring
  %at = ring.start : !ring.cursor<2>
  %filled, %other = ring.acquire %ring[%at] : !ring
  ring.fill %filled from %tiles[%i, %i] : !tiles
}

// CHECK-LABEL: @order_spreads_back_from_a_store
tile.kernel @order_spreads_back_from_a_store(%A: !columns, %i: index)
    attributes {target = "sm_90a", warps = 4} {
  %tiles = tile.partition %A : !tiles
  // CHECK-COUNT-2: tma.alloc : !tma.view<64x32xf16 order [1, 0] swizzle 64>
  %first = tma.alloc : !tma.view<64x32xf16>
  %second = tma.alloc : !tma.view<64x32xf16>
  %is_first = arith.cmpi eq, %i, %i : index
  %view = arith.select %is_first, %first, %second : !tma.view<64x32xf16>
  %turned = tma.permute %view [1, 0] : !tma.view<64x32xf16>
  // CHECK: tile.store {{.+}}, !tma.view<32x64xf16 order [0, 1] swizzle 64>
  tile.store %turned, %tiles[%i, %i] via tma : !tiles, !tma.view<32x64xf16>
}

// CHECK-LABEL: @map_decides_its_views
tile.kernel @map_decides_its_views(%A: !columns, %i: i32)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK: tma.alloc : !tma.view<32x64xf16 order [0, 1] swizzle 64>
  // CHECK-NEXT: -> !tma.map<32x64xf16 order [0, 1] swizzle 64>
  %view = tma.alloc : !tma.view<32x64xf16>
  %map = tma.tensor_map %A : !columns -> !tma.map<32x64xf16>
  tma.elect group {
    tma.store %view to %map[%i, %i] : !tma.map<32x64xf16>
  }
}

// CHECK-LABEL: @store_against_the_order
tile.kernel @store_against_the_order(%A: !columns, %i: index)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK: %[[VIEW:.+]] = tma.alloc
  // CHECK-NEXT: %[[TILE:.+]] = tile.read %[[VIEW]]
  // CHECK-NEXT: tile.store %[[TILE]]
  %tiles = tile.partition %A : !tiles
  %view = tma.alloc : !tma.view<32x64xf16 order [1, 0]>
  tile.store %view, %tiles[%i, %i] via tma : !tiles, !tma.view<32x64xf16 order [1, 0]>
}

!cube = memref<?x?x?xf16, strided<[?, 1, ?]>>
!slices = !tile.partition<1x32x64, !cube>

// CHECK-LABEL: @fetch_decides_its_view
tile.kernel @fetch_decides_its_view(%A: !cube, %i: index)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK: tma.alloc : !tma.view<32x64xf16 order [0, 1] swizzle 64>
  // Threads can also copy against the order.
  // CHECK-NEXT: tma.alloc : !tma.view<32x64xf16 order [1, 0]>
  %slices = tile.partition %A : !slices
  %free = tma.alloc : !tma.view<32x64xf16>
  %given = tma.alloc : !tma.view<32x64xf16 order [1, 0]>
  %full = tma.alloc : !tma.mbarrier
  tile.fetch %slices[%i, %i, %i] to %free signal %full : !slices, !tma.view<32x64xf16>
  tile.fetch %slices[%i, %i, %i] to %given signal %full
      : !slices, !tma.view<32x64xf16 order [1, 0]>
}

// CHECK-LABEL: @map_keeps_its_batch
tile.kernel @map_keeps_its_batch(%A: !cube) attributes {target = "sm_90a", warps = 4} {
  // CHECK-NEXT: -> !tma.map<32x64xf16 order [0, 1] swizzle 64, batch [0]>
  %map = tma.tensor_map %A : !cube -> !tma.map<32x64xf16, batch [0]>
}

// Two warpgroups take 96 columns each, which are three panels of 64 bytes.
// CHECK-LABEL: @panels_let_warpgroups_share_columns
tile.kernel @panels_let_warpgroups_share_columns()
    attributes {target = "sm_90a", warps = 8} {
  // CHECK: tma.alloc : !tma.view<16x192xf16 order [1, 0] swizzle 64>
  %a = tma.alloc : !tma.view<64x16xf16>
  %b = tma.alloc : !tma.view<16x192xf16>
  %zero = arith.constant dense<0.0> : tensor<64x192xf32>
  tile.mma %a, %b, %zero : !tma.view<64x16xf16>, !tma.view<16x192xf16> -> tensor<64x192xf32>
}

!bytes = !tma.view<64x64xi8>

// CHECK-LABEL: @bytes_are_turned_for_wgmma
tile.kernel @bytes_are_turned_for_wgmma() attributes {target = "sm_90a", warps = 4} {
  // CHECK: %[[ROWS:.+]] = tma.alloc
  // CHECK: %[[TILE:.+]] = tile.read %[[ROWS]]
  // CHECK-NEXT: %[[COLUMNS:.+]] = tma.alloc : !tma.view<64x64xi8 order [0, 1] swizzle 64>
  // CHECK-NEXT: tile.write %[[TILE]], %[[COLUMNS]]
  // CHECK-NEXT: tile.mma %[[ROWS]], %[[COLUMNS]], {{.+}} by warpgroup
  %rows = tma.alloc : !bytes
  %zero = arith.constant dense<0> : tensor<64x64xi32>
  tile.mma %rows, %rows, %zero : !bytes, !bytes -> tensor<64x64xi32>
}

// CHECK-LABEL: @warps_take_bytes_either_way
tile.kernel @warps_take_bytes_either_way() attributes {target = "sm_120a", warps = 4} {
  // CHECK: %[[ROWS:.+]] = tma.alloc
  // CHECK: tile.mma %[[ROWS]], %[[ROWS]], {{.+}} by warp :
  %rows = tma.alloc : !bytes
  %zero = arith.constant dense<0> : tensor<64x64xi32>
  tile.mma %rows, %rows, %zero : !bytes, !bytes -> tensor<64x64xi32>
}
