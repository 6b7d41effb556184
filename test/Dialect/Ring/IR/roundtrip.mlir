// RUN: tile-opt %s --verify-roundtrip | FileCheck %s

// CHECK-LABEL: @ring_types
tile.kernel @ring_types() {
  // CHECK: ring.create : !ring.ring<4 x [128x64xf16, 64xf32 order [0]]>
  %plain = ring.create : !ring.ring<4 x [128x64xf16, 64xf32 order [0]]>
  // CHECK: ring.create : !ring.ring<1 x [64xf32]>
  %defaults = ring.create : !ring.ring<1 x [64xf32], consumers = all, scope = block>
  // CHECK: ring.create : !ring.ring<2 x [64xf32], consumers = turns>
  %turns = ring.create : !ring.ring<2 x [64xf32], consumers = turns>
  // CHECK: ring.create : !ring.ring<2 x [64xf32], scope = cluster>
  %cluster = ring.create : !ring.ring<2 x [64xf32], scope = cluster>
  // CHECK: ring.create : !ring.ring<2 x [64xf32], consumers = turns, scope = cluster>
  %both = ring.create : !ring.ring<2 x [64xf32], scope = cluster, consumers = turns>
}

// CHECK-LABEL: @cursors
tile.kernel @cursors(%count: index) {
  // CHECK: %[[START:.+]] = ring.start : !ring.cursor<4>
  %start = ring.start : !ring.cursor<4>
  // CHECK: %[[NEXT:.+]] = ring.advance %[[START]] : !ring.cursor<4>
  %next = ring.advance %start : !ring.cursor<4>
  // CHECK: ring.advance %[[NEXT]] by %count : !ring.cursor<4>
  %later = ring.advance %next by %count : !ring.cursor<4>
}

!ring = !ring.ring<2 x [64xf32, 64xf32 order [0]]>
!tiles = !tile.partition<64, memref<?xf32>>

// CHECK-LABEL: @protocol
tile.kernel @protocol(%X: memref<?xf32>, %i: index) {
  // CHECK: %[[TILES:.+]] = tile.partition %X : [[TILES_TYPE:.+]]
  // CHECK: %[[RING:.+]] = ring.create : [[RING_TYPE:.+]]
  // CHECK: %[[AT:.+]] = ring.start
  %tiles = tile.partition %X : !tiles
  %ring = ring.create : !ring
  %at = ring.start : !ring.cursor<2>
  // CHECK: %[[FREE:.+]]:2 = ring.acquire %[[RING]][%[[AT]]] : [[RING_TYPE]]
  %bare, %laid_out = ring.acquire %ring[%at] : !ring
  // CHECK: ring.fill %[[FREE]]#0 from %[[TILES]][%i] : [[TILES_TYPE]]{{$}}
  ring.fill %bare from %tiles[%i] : !tiles
  // CHECK: ring.fill %[[FREE]]#1 from %[[TILES]][%i] : [[TILES_TYPE]], !tma.view<64xf32 order [0]>
  ring.fill %laid_out from %tiles[%i] : !tiles, !tma.view<64xf32 order [0]>
  // CHECK: ring.commit %[[RING]][%[[AT]]] : [[RING_TYPE]]
  ring.commit %ring[%at] : !ring
  // CHECK: %{{.+}}:2 = ring.wait %[[RING]][%[[AT]]] : [[RING_TYPE]]
  %full:2 = ring.wait %ring[%at] : !ring
  // CHECK: ring.release %[[RING]][%[[AT]]] : [[RING_TYPE]]
  ring.release %ring[%at] : !ring
  // CHECK: ring.acquire %[[RING]][%[[AT]]] ahead 1 : [[RING_TYPE]]
  %early:2 = ring.acquire %ring[%at] ahead 1 : !ring
}

// CHECK-LABEL: @plain_role
tile.kernel @plain_role() {
  // CHECK-NEXT: ring.specialize {
  // CHECK-NEXT:   ring.role "only" warps 1 {
  ring.specialize {
    ring.role "only" warps 1 instances 1 {
    }
  }
}

// CHECK-LABEL: @roles
tile.kernel @roles(%n: index, %x: f32) {
  ring.specialize {
    // CHECK: ring.role "load" warps 4 registers 40 {
    ring.role "load" warps 4 registers 40 {
    }
    // CHECK:      ring.role "math" warps 4 instances 2 registers 232
    // CHECK-SAME:     captures(%[[N:.+]] = %n : index, %{{.+}} = %x : f32) {
    ring.role "math" warps 4 instances 2 registers 232
        captures(%n = %n : index, %y = %x : f32) {
      // CHECK-NEXT: %[[INSTANCE:.+]] = ring.instance
      // CHECK-NEXT: arith.addi %[[INSTANCE]], %[[N]]
      %instance = ring.instance
      %sum = arith.addi %instance, %n : index
    }
  }
}

!rows = !tile.partition<1x64, memref<?x?xf32>>

// CHECK-LABEL: @clauses_of_a_fill
tile.kernel @clauses_of_a_fill(%A: memref<?x?xf32>, %i: index, %pad: f32) {
  %rows = tile.partition %A : !rows
  %ring = ring.create : !ring.ring<2 x [64xf32]>
  %at = ring.start : !ring.cursor<2>
  %view = ring.acquire %ring[%at] : !ring.ring<2 x [64xf32]>
  // CHECK: %[[LIST:.+]] = tile.iota
  %list = tile.iota along 0 : tensor<64xi32>
  // CHECK-NEXT: ring.fill {{.+}}[%i, %i] pad %pad : !tile.partition<{{.+}}>, !tma.view<64xf32>
  ring.fill %view from %rows[%i, %i] pad %pad via tma : !rows, !tma.view<64xf32>
  // CHECK-NEXT: ring.fill {{.+}}[%i, %[[LIST]] : tensor<64xi32>] via cp_async :
  ring.fill %view from %rows[%i, %list : tensor<64xi32>] via cp_async
      : !rows, !tma.view<64xf32>
}
