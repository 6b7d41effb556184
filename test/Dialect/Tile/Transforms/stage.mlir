// RUN: tile-opt %s --tile-stage | FileCheck %s

// CHECK-LABEL: @operand_is_written_once
tile.kernel @operand_is_written_once(%n: index) {
  // CHECK-NEXT: %[[B:.+]] = tma.alloc : !tma.view<16x8xf16>
  %b = tma.alloc : !tma.view<16x8xf16>
  %zero = arith.constant dense<0.0> : tensor<16x8xf32>
  // CHECK: %[[TILE:.+]] = arith.constant dense<1.0
  // CHECK-NEXT: %[[A:.+]] = tma.alloc : !tma.view<16x16xf16>
  // CHECK-NEXT: tile.write %[[TILE]], %[[A]]
  // CHECK-NEXT: scf.for
  // CHECK-NEXT:   tile.mma %[[A]], %[[B]]
  %a = arith.constant dense<1.0> : tensor<16x16xf16>
  scf.for %i = %n to %n step %n {
    %sum = tile.mma %a, %b, %zero
        : tensor<16x16xf16>, !tma.view<16x8xf16> -> tensor<16x8xf32>
  }
}

!tiles = !tile.partition<64, memref<?xf32>>

// CHECK-LABEL: @stores_of_a_tensor
tile.kernel @stores_of_a_tensor(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tiles
  // CHECK: %[[TILE:.+]] = arith.constant
  %tile = arith.constant dense<1.0> : tensor<64xf32>
  // CHECK-NEXT: %[[VIEW:.+]] = tma.alloc
  // CHECK-NEXT: tile.write %[[TILE]], %[[VIEW]]
  // CHECK-NEXT: tile.store %[[VIEW]], {{.+}} via tma
  // CHECK-NEXT: tma.dealloc %[[VIEW]]
  tile.store %tile, %tiles[%i] via tma : !tiles
  // CHECK-NEXT: tile.store %[[TILE]], {{.+}} via threads
  tile.store %tile, %tiles[%i] via threads : !tiles
}

// CHECK-LABEL: @stores_of_a_view
tile.kernel @stores_of_a_view(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tiles
  // CHECK: %[[VIEW:.+]] = tma.alloc
  %view = tma.alloc : !tma.view<64xf32>
  // CHECK-NEXT: tile.store %[[VIEW]], {{.+}} via tma
  tile.store %view, %tiles[%i] via tma : !tiles, !tma.view<64xf32>
  // CHECK-NEXT: %[[TILE:.+]] = tile.read %[[VIEW]]
  // CHECK-NEXT: tile.store %[[TILE]], {{.+}} via threads
  tile.store %view, %tiles[%i] via threads : !tiles, !tma.view<64xf32>
}

#runs = #tile.layout<atom [128] registers [[1], [2]] lanes [[4], [8], [16], [32], [64]]>
#renamed = #tile.layout<atom [128] registers [[2], [1]] lanes [[4], [8], [16], [32], [64]]>
#strided = #tile.layout<atom [128] registers [[32], [64]] lanes [[1], [2], [4], [8], [16]]>

// CHECK-LABEL: @conversions
tile.kernel @conversions() {
  // CHECK: %[[X:.+]] = arith.constant
  %x = arith.constant dense<1.0> : tensor<128xf32, #runs>
  // CHECK-NEXT: tile.convert %[[X]]
  %stays = tile.convert %x : tensor<128xf32, #runs> -> tensor<128xf32, #renamed>
  // CHECK-NEXT: %[[VIEW:.+]] = tma.alloc : !tma.view<128xf32 order [0]>
  // CHECK-NEXT: tile.write %[[X]], %[[VIEW]]
  // CHECK-NEXT: %[[MOVED:.+]] = tile.read %[[VIEW]]
  // CHECK-NEXT: arith.negf %[[MOVED]]
  %moves = tile.convert %x : tensor<128xf32, #runs> -> tensor<128xf32, #strided>
  %use = arith.negf %moves : tensor<128xf32, #strided>
}

// CHECK-LABEL: @booleans_move_as_bytes
tile.kernel @booleans_move_as_bytes() {
  // CHECK: %[[BYTES:.+]] = arith.extui
  // CHECK: tile.write %[[BYTES]], %{{.+}} : !tma.view<128xi8
  // CHECK-NEXT: %[[MOVED:.+]] = tile.read
  // CHECK-NEXT: arith.trunci %[[MOVED]]
  %x = arith.constant dense<true> : tensor<128xi1, #runs>
  %y = tile.convert %x : tensor<128xi1, #runs> -> tensor<128xi1, #strided>
}

// CHECK-LABEL: @indices_move_as_i64
tile.kernel @indices_move_as_i64() {
  // CHECK: %[[WORDS:.+]] = arith.index_cast
  // CHECK: tile.write %[[WORDS]], %{{.+}} : !tma.view<128xi64
  // CHECK-NEXT: %[[MOVED:.+]] = tile.read
  // CHECK-NEXT: arith.index_cast %[[MOVED]]
  %x = arith.constant dense<1> : tensor<128xindex, #runs>
  %y = tile.convert %x : tensor<128xindex, #runs> -> tensor<128xindex, #strided>
}

!columns = memref<?x?xf16, strided<[1, ?]>>

// CHECK-LABEL: @buffer_of_a_store_has_the_order_of_its_array
tile.kernel @buffer_of_a_store_has_the_order_of_its_array(%A: !columns, %i: index) {
  // CHECK: tma.alloc : !tma.view<32x64xf16 order [0, 1] swizzle 64>
  %tiles = tile.partition %A : !tile.partition<32x64, !columns>
  %tile = arith.constant dense<1.0> : tensor<32x64xf16>
  tile.store %tile, %tiles[%i, %i] via tma : !tile.partition<32x64, !columns>
}
