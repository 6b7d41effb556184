// RUN: tile-opt %s --split-input-file --verify-roundtrip | FileCheck %s

// CHECK-LABEL: tile.kernel @no_arguments() {
// CHECK-NEXT:  }
tile.kernel @no_arguments() {
  tile.return
}

// Arguments keep their names, and numbered ones are named by position.
// CHECK-LABEL: tile.kernel @arguments(
// CHECK-SAME:    %X: memref<?x8xbf16, strided<[?, 1]>> {test.note},
// CHECK-SAME:    %factor: f32, %arg2: index, %map: !tma.map<64xf32>) {
tile.kernel @arguments(%X: memref<?x8xbf16, strided<[?, 1]>> {test.note},
                       %factor: f32, %0: index, %map: !tma.map<64xf32>) {
}

// CHECK-LABEL: tile.kernel @attributes() attributes {
// CHECK-SAME:    manifest = "{}", shared_bytes = 128 : i64, specialize = false,
// CHECK-SAME:    stages = 3 : i64, target = "sm_120a", warps = 8 : i64} {
tile.kernel @attributes() attributes {
    warps = 8, stages = 3, specialize = false, target = "sm_120a",
    shared_bytes = 128, manifest = "{}"} {
}

// CHECK-LABEL: @launch
tile.kernel @launch(%A: memref<?x?xf16>, %B: memref<?xf32>, %n: index) {
  // CHECK: tile.grid %n, %n, %n
  tile.grid %n, %n, %n
  // CHECK: tile.same_size %A[1], %B[0] : memref<?x?xf16>, memref<?xf32>
  tile.same_size %A[1], %B[0] : memref<?x?xf16>, memref<?xf32>
  // CHECK: %[[HOLDS:.+]] = arith.cmpi
  %holds = arith.cmpi eq, %n, %n : index
  // CHECK: tile.assume %[[HOLDS]], "a reason"
  tile.assume %holds, "a reason"
}

// -----

!tiles = !tile.partition<8x64, memref<?x?xf16>>

// CHECK-LABEL: @global_memory
tile.kernel @global_memory(%A: memref<?x?xf16>, %m: index, %n: index) {
  // CHECK: %[[TILES:.+]] = tile.partition %A : [[TYPE:!tile.partition<8x64, memref<\?x\?xf16>>]]
  %tiles = tile.partition %A : !tiles
  // CHECK: tile.count %[[TILES]] along 1 : [[TYPE]]
  %count = tile.count %tiles along 1 : !tiles
  // CHECK: %[[TILE:.+]] = tile.load %[[TILES]][%m, %n] : [[TYPE]]{{$}}
  %tile = tile.load %tiles[%m, %n] : !tiles
  // CHECK: tile.load %[[TILES]][%m, %n] via tma : [[TYPE]]
  %copied = tile.load %tiles[%m, %n] via tma : !tiles
  // CHECK: tile.store %[[TILE]], %[[TILES]][%n, %m] : [[TYPE]]{{$}}
  tile.store %tile, %tiles[%n, %m] : !tiles
  // CHECK: tile.store %[[TILE]], %[[TILES]][%n, %m] via threads : [[TYPE]]
  tile.store %tile, %tiles[%n, %m] via threads : !tiles
  // CHECK: %[[VIEW:.+]] = tma.alloc
  %view = tma.alloc : !tma.view<8x64xf16>
  // CHECK: tile.store async %[[VIEW]], %[[TILES]][%m, %n] via tma : [[TYPE]], !tma.view<8x64xf16>
  tile.store async %view, %tiles[%m, %n] via tma : !tiles, !tma.view<8x64xf16>
}

// CHECK-LABEL: @shared_memory
tile.kernel @shared_memory(%i: index) {
  // CHECK: %[[VIEW:.+]] = tma.alloc
  %view = tma.alloc : !tma.view<64xi32>
  // CHECK: %[[TILE:.+]] = tile.read %[[VIEW]] : !tma.view<64xi32>{{$}}
  %tile = tile.read %view : !tma.view<64xi32>
  // CHECK: tile.write %[[TILE]], %[[VIEW]] : !tma.view<64xi32>{{$}}
  tile.write %tile, %view : !tma.view<64xi32>
  // CHECK: tile.read_element %[[VIEW]][%i] : !tma.view<64xi32>
  %element = tile.read_element %view[%i] : !tma.view<64xi32>
}

// CHECK-LABEL: @products
tile.kernel @products() {
  // CHECK: %[[A:.+]] = arith.constant
  // CHECK: %[[B:.+]] = tma.alloc
  // CHECK: %[[ZERO:.+]] = arith.constant
  %a = arith.constant dense<1.0> : tensor<64x16xbf16>
  %b = tma.alloc : !tma.view<16x8xbf16>
  %zero = arith.constant dense<0.0> : tensor<64x8xf32>
  // CHECK: tile.mma %[[A]], %[[B]], %[[ZERO]] : tensor<64x16xbf16>, !tma.view<16x8xbf16> -> tensor<64x8xf32>
  %plain = tile.mma %a, %b, %zero
      : tensor<64x16xbf16>, !tma.view<16x8xbf16> -> tensor<64x8xf32>
  // CHECK: tile.mma %[[A]], %[[B]], %[[ZERO]] by warp :
  %by_warp = tile.mma %a, %b, %zero by warp
      : tensor<64x16xbf16>, !tma.view<16x8xbf16> -> tensor<64x8xf32>
  // CHECK: %[[SHARED:.+]] = tma.alloc
  %shared = tma.alloc : !tma.view<64x16xbf16>
  // CHECK: %[[STARTED:.+]] = tile.mma async %[[SHARED]], %[[B]], %[[ZERO]] by warpgroup :
  %started = tile.mma async %shared, %b, %zero by warpgroup
      : !tma.view<64x16xbf16>, !tma.view<16x8xbf16> -> tensor<64x8xf32>
  // CHECK: tile.mma_wait %[[STARTED]] pending 7 : tensor<64x8xf32>
  %done = tile.mma_wait %started pending 7 : tensor<64x8xf32>
}

// CHECK-LABEL: @rearrangements
tile.kernel @rearrangements() {
  // CHECK: %[[ROW:.+]] = arith.constant
  %row = arith.constant dense<true> : tensor<3xi1>
  // CHECK: %[[CUBE:.+]] = tile.broadcast %[[ROW]] along [0, 2] : tensor<3xi1> -> tensor<2x3x4xi1>
  %cube = tile.broadcast %row along [0, 2] : tensor<3xi1> -> tensor<2x3x4xi1>
  // CHECK: tile.permute %[[CUBE]] [2, 0, 1] : tensor<2x3x4xi1> -> tensor<4x2x3xi1>
  %turned = tile.permute %cube [2, 0, 1] : tensor<2x3x4xi1> -> tensor<4x2x3xi1>
}

// -----

// Layouts print as aliases, with even digits folded into the atom.
// CHECK-DAG: #[[$DIGITS:.+]] = #tile.layout<atom [32] lanes {{\[}}[1], [2], [4], [8], [16]] digits [3 registers along 0, 2 warps along 0, 3 warps]>
// CHECK-DAG: #[[$BITS:.+]] = #tile.layout<atom [64] registers {{\[}}[32]] lanes {{\[}}[1], [2], [4], [8], [16]] warps {{\[}}[0]] digits [3 warps along 0]>
#digits = #tile.layout<atom [32] lanes [[1], [2], [4], [8], [16]]
                       digits [3 registers along 0, 2 warps along 0, 3 warps]>
#bits = #tile.layout<atom [32] lanes [[1], [2], [4], [8], [16]] warps [[0]]
                     digits [2 registers along 0, 3 warps along 0]>
!tiles = !tile.partition<192, memref<?xf32>>

// CHECK-LABEL: @layouts
tile.kernel @layouts(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tiles
  %view = tma.alloc : !tma.view<192xf32>
  // CHECK: %[[LOADED:.+]] = tile.load {{.+}}, tensor<192xf32, #[[$DIGITS]]>
  %x = tile.load %tiles[%i] : !tiles, tensor<192xf32, #digits>
  // CHECK: tile.convert %[[LOADED]] : tensor<192xf32, #[[$DIGITS]]> -> tensor<192xf32, #[[$BITS]]>
  %y = tile.convert %x : tensor<192xf32, #digits> -> tensor<192xf32, #bits>
  // CHECK: tile.write {{.+}} : !tma.view<192xf32>, tensor<192xf32, #[[$BITS]]>
  tile.write %y, %view : !tma.view<192xf32>, tensor<192xf32, #bits>
  // CHECK: tile.read {{.+}} : !tma.view<192xf32>, tensor<192xf32, #[[$BITS]]>
  %z = tile.read %view : !tma.view<192xf32>, tensor<192xf32, #bits>
  // CHECK: tile.store {{.+}}, tensor<192xf32, #[[$BITS]]>
  tile.store %z, %tiles[%i] : !tiles, tensor<192xf32, #bits>
}
