// RUN: tile-opt %s --convert-ring-to-tma | FileCheck %s

!array = memref<?xf32>
!tiles = !tile.partition<64, !array>
!view = !tma.view<64xf32 order [0]>
!ring = !ring.ring<2 x [64xf32 order [0]]>

// All threads wait for the stage, and each warp commits.
// CHECK-LABEL: @by_threads
tile.kernel @by_threads(%X: !array, %i: index, %pad: f32)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK: tma.init %{{.+}}#0 arrivals 4
  // CHECK: %[[PAIR:.+]]:2 = tma.stage
  // CHECK-NOT: tma.elect
  // CHECK: tma.wait %[[PAIR]]#1
  // CHECK-NEXT: tile.fetch %{{.+}}[%i] pad %pad to %{{.+}} signal %[[PAIR]]#0
  // CHECK: tma.elect warp {
  // CHECK-NEXT: tma.arrive %{{.+}}#0{{$}}
  %tiles = tile.partition %X : !tiles
  %ring = ring.create : !ring
  %at = ring.start : !ring.cursor<2>
  %free = ring.acquire %ring[%at] : !ring
  ring.fill %free from %tiles[%i] pad %pad via cp_async : !tiles, !view
  ring.commit %ring[%at] : !ring
}

// CHECK-LABEL: @padding_only_at_the_edge
tile.kernel @padding_only_at_the_edge(%X: !array, %i: index, %pad: f32)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK: tma.init %{{.+}}#0 arrivals 4
  // CHECK: %[[SIZE:.+]] = memref.dim %X
  // CHECK-NEXT: %[[WHOLE_TILES:.+]] = arith.divui %[[SIZE]], %c64
  // CHECK-NEXT: %[[IS_WHOLE:.+]] = arith.cmpi ult, %i, %[[WHOLE_TILES]]
  // CHECK-NEXT: scf.if %[[IS_WHOLE]] {
  // CHECK:        tma.expect %[[FULL:.+]] bytes 256
  // CHECK-NEXT:   tma.load {{.+}} signal %[[FULL]]
  // CHECK:      } else {
  // CHECK-NEXT:   tile.fetch {{.+}} pad %pad {{.+}} signal %[[FULL]]
  %tiles = tile.partition %X : !tiles
  %ring = ring.create : !ring
  %at = ring.start : !ring.cursor<2>
  %free = ring.acquire %ring[%at] : !ring
  ring.fill %free from %tiles[%i] pad %pad : !tiles, !view
  ring.commit %ring[%at] : !ring
}

!window = memref<?xf32, strided<[1], offset: ?>>

// CHECK-LABEL: @view_anywhere
tile.kernel @view_anywhere(%X: !array, %start: index, %n: index, %i: index)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK: %[[WHOLE_TILES:.+]] = arith.divui %n, %c64
  // CHECK-NEXT: %[[IS_WHOLE:.+]] = arith.cmpi ult, %i, %[[WHOLE_TILES]]
  // CHECK-NEXT: %[[REST:.+]] = arith.remui %start, %c4
  // CHECK-NEXT: %[[IS_ALIGNED:.+]] = arith.cmpi eq, %[[REST]], %c0
  // CHECK-NEXT: %[[SUITS:.+]] = arith.andi %[[IS_ALIGNED]], %[[IS_WHOLE]]
  // CHECK-NEXT: scf.if %[[SUITS]] {
  // CHECK-NEXT:   %[[MAP:.+]] = tma.tensor_map %X
  // CHECK:        %[[FIRST:.+]] = arith.addi %{{.+}}, %start
  // CHECK-NEXT:   %[[CLAMPED:.+]] = arith.minui %[[FIRST]]
  // CHECK-NEXT:   %[[NARROW:.+]] = arith.index_castui %[[CLAMPED]]
  // CHECK:        tma.load %[[MAP]][%[[NARROW]]]
  // CHECK:      } else {
  // CHECK-NEXT:   tile.fetch
  %window = memref.subview %X[%start] [%n] [1] : !array to !window
  %tiles = tile.partition %window : !tile.partition<64, !window>
  %ring = ring.create : !ring
  %at = ring.start : !ring.cursor<2>
  %free = ring.acquire %ring[%at] : !ring
  ring.fill %free from %tiles[%i] : !tile.partition<64, !window>, !view
  ring.commit %ring[%at] : !ring
}

!cube = memref<?x?x64xf32>
!plane = memref<?x64xf32, strided<[64, 1], offset: ?>>
!rows = !tile.partition<1x64, !plane>

// One dimension is dropped by the view, and another by the tile.
// CHECK-LABEL: @batches
tile.kernel @batches(%A: !cube) attributes {target = "sm_90a", warps = 4} {
  // CHECK: tma.prefetch_map
  // CHECK: %[[MAP:.+]] = tma.tensor_map %A {{.+}} -> !tma.map<64xf32 order [0], batch [0, 1]>
  // CHECK: tma.init %{{.+}}#0 arrivals 1
  // CHECK: tma.load %[[MAP]][%c7_i32, %c3_i32, %c0_i32]
  // CHECK-NOT: tile.fetch
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %size = memref.dim %A, %c1 : !cube
  %plane = memref.subview %A[7, 0, 0] [1, %size, 64] [1, 1, 1] : !cube to !plane
  %rows = tile.partition %plane : !rows
  %ring = ring.create : !ring
  %at = ring.start : !ring.cursor<2>
  %free = ring.acquire %ring[%at] : !ring
  ring.fill %free from %rows[%c3, %c0] : !rows, !view
  ring.commit %ring[%at] : !ring
}
