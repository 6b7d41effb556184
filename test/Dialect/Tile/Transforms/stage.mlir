// RUN: tile-opt %s --tile-prepare --tile-stage | FileCheck %s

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

!columns = memref<?x?xf16, strided<[1, ?]>>

// CHECK-LABEL: @buffer_of_a_store_has_the_order_of_its_array
tile.kernel @buffer_of_a_store_has_the_order_of_its_array(%A: !columns, %i: index) {
  // CHECK: tma.alloc : !tma.view<32x64xf16 order [0, 1] swizzle 64>
  %tiles = tile.partition %A : !tile.partition<32x64, !columns>
  %tile = arith.constant dense<1.0> : tensor<32x64xf16>
  tile.store %tile, %tiles[%i, %i] via tma : !tile.partition<32x64, !columns>
}

// CHECK-LABEL: @lists_of_rows
tile.kernel @lists_of_rows(%X: memref<?xf32>, %n: index) {
  %tiles = tile.partition %X : !tiles
  // CHECK: %[[ROWS:.+]] = tile.iota
  // CHECK-NEXT: %[[WORDS:.+]] = arith.index_cast %[[ROWS]]
  // CHECK-NEXT: %[[LIST:.+]] = tma.alloc : !tma.view<64xi64>
  // CHECK-NEXT: tile.write %[[WORDS]], %[[LIST]]
  // CHECK-NEXT: scf.for
  // CHECK-NEXT:   tile.load %{{.+}}[%[[LIST]] : !tma.view<64xi64>]
  %rows = tile.iota along 0 : tensor<64xindex>
  scf.for %i = %n to %n step %n {
    %x = tile.load %tiles[%rows : tensor<64xindex>] via threads : !tiles
  }
}
