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
