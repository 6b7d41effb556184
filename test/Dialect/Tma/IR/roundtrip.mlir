// RUN: tile-opt %s --verify-roundtrip | FileCheck %s

// CHECK-LABEL: @buffers
tile.kernel @buffers() {
  // CHECK: tma.alloc : !tma.view<2x3x4x5x6xi8>
  %bare = tma.alloc : !tma.view<2x3x4x5x6xi8>
  // CHECK: tma.alloc offset 0 : !tma.view<3x5xf64 order [0, 1]>
  %dense = tma.alloc offset 0 : !tma.view<3x5xf64 order [0, 1]>
  // CHECK: tma.alloc offset 1024 : !tma.view<8x80xbf16 order [1, 0] swizzle 32>
  %swizzled = tma.alloc offset 1024 : !tma.view<8x80xbf16 order [1, 0] swizzle 32>
  // CHECK: %[[MBARRIER:.+]] = tma.alloc : !tma.mbarrier
  %mbarrier = tma.alloc : !tma.mbarrier
  // CHECK: tma.dealloc %[[MBARRIER]] : !tma.mbarrier
  tma.dealloc %mbarrier : !tma.mbarrier
}

!view = !tma.view<2x8x64xf16 order [2, 1, 0] swizzle 128>
!stages = !tma.stages<3 x [2x8x64xf16 order [2, 1, 0] swizzle 128, mbarrier]>

// CHECK-LABEL: @views
tile.kernel @views(%i: index) {
  // CHECK: %[[STAGES:.+]] = tma.alloc : [[TYPE:!tma.stages<3 x \[2x8x64xf16 order \[2, 1, 0\] swizzle 128, mbarrier\]>]]
  %stages = tma.alloc : !stages
  // CHECK: %[[FIELDS:.+]]:2 = tma.stage %[[STAGES]][%i] : [[TYPE]]
  %view, %mbarrier = tma.stage %stages[%i] : !stages
  // CHECK: %[[TURNED:.+]] = tma.permute %[[FIELDS]]#0 [2, 0, 1] : !tma.view<2x8x64xf16
  %turned = tma.permute %view [2, 0, 1] : !view
  // The dimension of 64 elements is still the innermost.
  // CHECK: tile.read %[[TURNED]] : !tma.view<64x2x8xf16 order [0, 2, 1] swizzle 128>
  %tile = tile.read %turned : !tma.view<64x2x8xf16 order [0, 2, 1] swizzle 128>
}

// CHECK-LABEL: @copies
tile.kernel @copies(%A: memref<?x?xf16>, %row: i32, %column: i32) {
  // CHECK: %[[VIEW:.+]] = tma.alloc
  // CHECK: %[[FULL:.+]] = tma.alloc
  %view = tma.alloc : !tma.view<8x64xf16>
  %full = tma.alloc : !tma.mbarrier
  // CHECK: %[[MAP:.+]] = tma.tensor_map %A : memref<?x?xf16> -> !tma.map<8x64xf16>
  %map = tma.tensor_map %A : memref<?x?xf16> -> !tma.map<8x64xf16>
  // CHECK: tma.elect group {
  tma.elect group {
    // CHECK-NEXT: tma.load %[[MAP]][%row, %column] to %[[VIEW]] signal %[[FULL]] : !tma.map<8x64xf16>
    tma.load %map[%row, %column] to %view signal %full : !tma.map<8x64xf16>
    // CHECK-NEXT: tma.store %[[VIEW]] to %[[MAP]][%row, %column] : !tma.map<8x64xf16>
    tma.store %view to %map[%row, %column] : !tma.map<8x64xf16>
    // CHECK-NEXT: tma.store_wait
    tma.store_wait
  }
}

// CHECK-LABEL: @mbarriers
tile.kernel @mbarriers(%phase: i32) {
  // CHECK: %[[FULL:.+]] = tma.alloc
  %full = tma.alloc : !tma.mbarrier
  tma.elect group {
    // CHECK: tma.init %[[FULL]] arrivals 4
    tma.init %full arrivals 4
  }
  // CHECK: tma.expect %[[FULL]] bytes 1048575
  tma.expect %full bytes 1048575
  // CHECK: tma.arrive %[[FULL]] expect 256
  tma.arrive %full expect 256
  // CHECK: tma.elect warp {
  tma.elect warp {
    // CHECK-NEXT: tma.arrive %[[FULL]]{{$}}
    tma.arrive %full
  }
  // CHECK: tma.wait %[[FULL]] parity %phase
  tma.wait %full parity %phase
}

// CHECK-LABEL: @ordering
tile.kernel @ordering() {
  // CHECK-NEXT: tma.proxy_fence
  // CHECK-NEXT: tma.sync warp
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tma.sync block
  tma.proxy_fence
  tma.sync warp
  tma.sync group
  tma.sync block
}

// CHECK-LABEL: @batches
tile.kernel @batches(%A: memref<?x?x?xf8E4M3FN>, %i: i32) {
  // CHECK: tma.tensor_map %A : memref<?x?x?xf8E4M3FN> -> !tma.map<64xf8E4M3FN order [0], batch [0, 1]>
  %map = tma.tensor_map %A
      : memref<?x?x?xf8E4M3FN> -> !tma.map<64xf8E4M3FN order [0], batch [0, 1]>
  %view = tma.alloc : !tma.view<64xf8E4M3FN order [0]>
  tma.elect group {
    // CHECK: tma.store %{{.+}} to %{{.+}}[%i, %i, %i] : !tma.map<64xf8E4M3FN order [0], batch [0, 1]>
    tma.store %view to %map[%i, %i, %i] : !tma.map<64xf8E4M3FN order [0], batch [0, 1]>
  }
}
