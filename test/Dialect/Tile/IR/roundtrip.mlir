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

// CHECK-LABEL: tile.kernel @hints(%X: memref<?xf8E4M3FN>, %x: f8E5M2) attributes {
// CHECK-SAME:    cluster = 2 : i64, occupancy = 3 : i64, tma = false, variant_of = "other"} {
tile.kernel @hints(%X: memref<?xf8E4M3FN>, %x: f8E5M2)
    attributes {cluster = 2, occupancy = 3, tma = false, variant_of = "other"} {
}

// CHECK-LABEL: @debugging
tile.kernel @debugging(%x: f32) {
  // CHECK: %[[FLAG:.+]] = arith.constant
  // CHECK: %[[FLAGS:.+]] = arith.constant
  %flag = arith.constant true
  %flags = arith.constant dense<true> : tensor<8xi1>
  // CHECK-NEXT: tile.print "here"{{$}}
  tile.print "here"
  // CHECK-NEXT: tile.print "x", %x : f32
  tile.print "x", %x : f32
  // CHECK-NEXT: tile.print "flags", %[[FLAGS]] : tensor<8xi1>
  tile.print "flags", %flags : tensor<8xi1>
  // CHECK-NEXT: tile.assert %[[FLAG]], "one" : i1
  tile.assert %flag, "one" : i1
  // CHECK-NEXT: tile.assert quiet %[[FLAGS]], "all" : tensor<8xi1>
  tile.assert quiet %flags, "all" : tensor<8xi1>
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

!rows = !tile.partition<1x64, memref<?x?xf16>>

// CHECK-LABEL: @clauses_of_copies
tile.kernel @clauses_of_copies(%A: memref<?x?xf16>, %i: index, %pad: f16) {
  // CHECK: %[[ROWS:.+]] = tile.partition %A : [[TYPE:.+]]
  // CHECK: %[[LIST:.+]] = tile.iota
  // CHECK: %[[STAGED:.+]] = tma.alloc
  // CHECK: %[[VIEW:.+]] = tma.alloc
  // CHECK: %[[FULL:.+]] = tma.alloc
  %rows = tile.partition %A : !rows
  %list = tile.iota along 0 : tensor<64xi32>
  %staged = tma.alloc : !tma.view<64xi64>
  %view = tma.alloc : !tma.view<64xf16>
  %full = tma.alloc : !tma.mbarrier
  // CHECK-NEXT: %[[ROW:.+]] = tile.load %[[ROWS]][%i, %i] pad %pad via cp_async {stages = 3 : i64} : [[TYPE]], tensor<64xf16>
  %row = tile.load %rows[%i, %i] pad %pad via cp_async {stages = 3} : !rows, tensor<64xf16>
  // CHECK-NEXT: tile.store %[[ROW]], %[[ROWS]][%i, %[[LIST]] : tensor<64xi32>] : [[TYPE]], tensor<64xf16>
  tile.store %row, %rows[%i, %list : tensor<64xi32>] : !rows, tensor<64xf16>
  // CHECK-NEXT: tile.fetch %[[ROWS]][%i, %i] to %[[VIEW]] signal %[[FULL]] : [[TYPE]], !tma.view<64xf16>
  tile.fetch %rows[%i, %i] to %view signal %full : !rows, !tma.view<64xf16>
  // CHECK-NEXT: tile.fetch %[[ROWS]][%i, %[[STAGED]] : !tma.view<64xi64>] pad %pad to %[[VIEW]]
  tile.fetch %rows[%i, %staged : !tma.view<64xi64>] pad %pad to %view signal %full
      : !rows, !tma.view<64xf16>
}

!array = memref<?x?xf32>

// CHECK-LABEL: @elements
tile.kernel @elements(%A: !array, %i: index, %pad: f32) {
  // CHECK: %[[AT:.+]] = tile.iota along 0 : tensor<8xindex>
  // CHECK: %[[MASK:.+]] = arith.constant
  %at = tile.iota along 0 : tensor<8xindex>
  %mask = arith.constant dense<true> : tensor<8xi1>
  // CHECK-NEXT: %[[X:.+]] = tile.gather %A[%i, %i] : memref<?x?xf32> -> tensor<8xf32>
  %x = tile.gather %A[%i, %i] : !array -> tensor<8xf32>
  // CHECK-NEXT: tile.gather %A[%[[AT]] : tensor<8xindex>, %i] mask %[[MASK]] pad %pad :
  %y = tile.gather %A[%at : tensor<8xindex>, %i] mask %mask pad %pad : !array -> tensor<8xf32>
  // CHECK-NEXT: tile.scatter %[[X]], %A[%i, %i] : tensor<8xf32>, memref<?x?xf32>
  tile.scatter %x, %A[%i, %i] : tensor<8xf32>, !array
  // CHECK-NEXT: tile.scatter %[[X]], %A[%i, %[[AT]] : tensor<8xindex>] mask %[[MASK]] :
  tile.scatter %x, %A[%i, %at : tensor<8xindex>] mask %mask : tensor<8xf32>, !array
  // CHECK-NEXT: tile.atomic add %[[X]], %A[%i, %[[AT]] : tensor<8xindex>] mask %[[MASK]] : tensor<8xf32>, memref<?x?xf32>
  %old = tile.atomic add %x, %A[%i, %at : tensor<8xindex>] mask %mask : tensor<8xf32>, !array
}

// CHECK-LABEL: @atomics
tile.kernel @atomics(%X: memref<?xi32>, %i: index, %x: i32, %y: i32) {
  // CHECK-NEXT: tile.atomic min %x, %X[%i] : i32, memref<?xi32>
  // CHECK-NEXT: tile.atomic max %x, %X[%i] order acquire :
  // CHECK-NEXT: tile.atomic umin %x, %X[%i] order release :
  // CHECK-NEXT: tile.atomic umax %x, %X[%i] order acq_rel :
  // CHECK-NEXT: tile.atomic and %x
  // CHECK-NEXT: tile.atomic or %x
  // CHECK-NEXT: tile.atomic xor %x
  // CHECK-NEXT: tile.atomic exchange %x, %X[%i] expect %y :
  tile.atomic min %x, %X[%i] order relaxed : i32, memref<?xi32>
  tile.atomic max %x, %X[%i] order acquire : i32, memref<?xi32>
  tile.atomic umin %x, %X[%i] order release : i32, memref<?xi32>
  tile.atomic umax %x, %X[%i] order acq_rel : i32, memref<?xi32>
  tile.atomic and %x, %X[%i] : i32, memref<?xi32>
  tile.atomic or %x, %X[%i] : i32, memref<?xi32>
  tile.atomic xor %x, %X[%i] : i32, memref<?xi32>
  tile.atomic exchange %x, %X[%i] expect %y : i32, memref<?xi32>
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

// CHECK-LABEL: @clauses_of_products
tile.kernel @clauses_of_products() {
  %x = arith.constant dense<1.0> : tensor<32x32xf32>
  %a = tma.alloc : !tma.view<32x32xf8E4M3FN>
  %b = tma.alloc : !tma.view<32x32xf8E5M2>
  // CHECK: tile.mma {{.+}} tf32 by thread : tensor<32x32xf32>,
  tile.mma %x, %x, %x tf32 by thread
      : tensor<32x32xf32>, tensor<32x32xf32> -> tensor<32x32xf32>
  // CHECK-NEXT: tile.mma {{.+}} fast : !tma.view<32x32xf8E4M3FN>, !tma.view<32x32xf8E5M2>
  tile.mma %a, %b, %x fast
      : !tma.view<32x32xf8E4M3FN>, !tma.view<32x32xf8E5M2> -> tensor<32x32xf32>
}

// CHECK-LABEL: @combinations
tile.kernel @combinations() {
  // CHECK: %[[X:.+]] = arith.constant
  // CHECK: %[[AT:.+]] = tile.iota along 1 : tensor<4x8xi32>
  %x = arith.constant dense<1.0> : tensor<4x8xf32>
  %at = tile.iota along 1 : tensor<4x8xi32>
  // CHECK-NEXT: %[[ROWS:.+]]:2 = tile.reduce %[[X]], %[[AT]] along 1 : tensor<4x8xf32>, tensor<4x8xi32> -> tensor<4xf32>, tensor<4xi32>
  // CHECK-SAME: with (%[[A:.+]]: f32, %{{.+}}: i32, %{{.+}}: f32, %[[J:.+]]: i32) {
  // CHECK-NEXT:   tile.yield %[[A]], %[[J]] : f32, i32
  %rows:2 = tile.reduce %x, %at along 1
      : tensor<4x8xf32>, tensor<4x8xi32> -> tensor<4xf32>, tensor<4xi32>
      with (%a: f32, %i: i32, %b: f32, %j: i32) {
    tile.yield %a, %j : f32, i32
  }
  // CHECK: tile.reduce %[[ROWS]]#0 along 0 : tensor<4xf32> -> f32 with (
  tile.reduce %rows#0 along 0 : tensor<4xf32> -> f32 with (%a: f32, %b: f32) {
    tile.yield %a : f32
  }
  // CHECK: tile.scan %[[X]] along 0 : tensor<4x8xf32> with (
  tile.scan %x along 0 : tensor<4x8xf32> with (%a: f32, %b: f32) {
    tile.yield %a : f32
  }
  // CHECK: tile.scan %[[X]] along 1 reverse : tensor<4x8xf32> with (
  tile.scan %x along 1 reverse : tensor<4x8xf32> with (%a: f32, %b: f32) {
    tile.yield %a : f32
  }
}

// CHECK-LABEL: @parts
tile.kernel @parts(%i: index) {
  // CHECK: %[[X:.+]] = tile.iota
  %x = tile.iota along 0 : tensor<32xi32>
  // CHECK-NEXT: %[[ROWS:.+]] = tile.reshape %[[X]] : tensor<32xi32> -> tensor<4x8xi32>
  %rows = tile.reshape %x : tensor<32xi32> -> tensor<4x8xi32>
  // CHECK-NEXT: tile.extract %[[ROWS]][%i, %i] : tensor<4x8xi32> -> i32
  %element = tile.extract %rows[%i, %i] : tensor<4x8xi32> -> i32
  // CHECK-NEXT: %[[PART:.+]] = tile.extract %[[X]][%i] : tensor<32xi32> -> tensor<5xi32>
  %part = tile.extract %x[%i] : tensor<32xi32> -> tensor<5xi32>
  // CHECK-NEXT: tile.concat %[[X]], %[[PART]] along 0 : tensor<32xi32>, tensor<5xi32> -> tensor<37xi32>
  %both = tile.concat %x, %part along 0 : tensor<32xi32>, tensor<5xi32> -> tensor<37xi32>
}

!scratch = !tma.view<16xi64>
!row = tensor<32xi32>

// CHECK-LABEL: @scratch
tile.kernel @scratch(%X: memref<?xi32>, %i: index) {
  // CHECK: %[[VIEW:.+]] = tma.alloc
  %view = tma.alloc : !scratch
  %x = tile.iota along 0 : !row
  // CHECK: tile.convert %{{.+}} through(%[[VIEW]] : !tma.view<16xi64>) :
  tile.convert %x through(%view : !scratch) : !row -> !row
  // CHECK: tile.reshape %{{.+}} through(%[[VIEW]] : !tma.view<16xi64>) :
  tile.reshape %x through(%view : !scratch) : !row -> !row
  // CHECK: tile.extract %{{.+}}[%i] through(%[[VIEW]] : !tma.view<16xi64>) :
  tile.extract %x[%i] through(%view : !scratch) : !row -> i32
  // CHECK: tile.concat %{{.+}} along 0 through(%[[VIEW]] : !tma.view<16xi64>) :
  tile.concat %x along 0 through(%view : !scratch) : !row -> !row
  // CHECK: tile.atomic add {{.+}} order acquire through(%[[VIEW]] : !tma.view<16xi64>) :
  tile.atomic add %x, %X[%i] order acquire through(%view : !scratch) : !row, memref<?xi32>
  // CHECK: tile.reduce %{{.+}} along 0 through(%[[VIEW]] : !tma.view<16xi64>) :
  tile.reduce %x along 0 through(%view : !scratch) : !row -> i32 with (%a: i32, %b: i32) {
    tile.yield %a : i32
  }
  // CHECK: tile.scan %{{.+}} along 0 reverse through(%[[VIEW]] : !tma.view<16xi64>) :
  tile.scan %x along 0 reverse through(%view : !scratch) : !row with (%a: i32, %b: i32) {
    tile.yield %a : i32
  }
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
