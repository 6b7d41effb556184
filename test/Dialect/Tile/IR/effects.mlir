// Memory effects, as upstream's passes see them.

// RUN: tile-opt %s --loop-invariant-code-motion --cse --allow-unregistered-dialect \
// RUN:   | FileCheck %s

!tiles = !tile.partition<64, memref<?xf32>>

// CHECK-LABEL: @loads_merge_until_a_store
tile.kernel @loads_merge_until_a_store(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tiles
  // CHECK: %[[BEFORE:.+]] = tile.load
  // CHECK-NEXT: tile.store %[[BEFORE]]
  // CHECK-NEXT: %[[AFTER:.+]] = tile.load
  // CHECK-NEXT: "test.use"(%[[BEFORE]], %[[AFTER]])
  %first = tile.load %tiles[%i] : !tiles
  %second = tile.load %tiles[%i] : !tiles
  tile.store %second, %tiles[%i] : !tiles
  %third = tile.load %tiles[%i] : !tiles
  "test.use"(%first, %third) : (tensor<64xf32>, tensor<64xf32>) -> ()
}

!view = !tma.view<16x16xf16>
!operand = tensor<16x16xf16>
!sum = tensor<16x16xf32>

// CHECK-LABEL: @only_shared_operands_are_read
tile.kernel @only_shared_operands_are_read(%i: index) {
  %view = tma.alloc : !view
  %a = "test.make"() : () -> !operand
  %zero = arith.constant dense<0.0> : !sum
  // CHECK: %[[OF_TENSORS:.+]] = tile.mma
  // CHECK-NEXT: tile.mma
  // CHECK-NEXT: tile.read
  // CHECK-NEXT: tile.read_element
  %0 = tile.mma %a, %a, %zero : !operand, !operand -> !sum
  %1 = tile.mma %a, %view, %zero : !operand, !view -> !sum
  %2 = tile.read %view : !view
  %3 = tile.read_element %view[%i, %i] : !view
  "test.use"(%0, %1, %2, %3) : (!sum, !sum, !operand, f16) -> ()
  // CHECK: tile.write
  tile.write %a, %view : !view
  // CHECK-NEXT: %[[PRODUCT:.+]] = tile.mma
  // CHECK-NEXT: %[[TILE:.+]] = tile.read
  // CHECK-NEXT: %[[ELEMENT:.+]] = tile.read_element
  // CHECK-NEXT: "test.use"(%[[OF_TENSORS]], %[[PRODUCT]], %[[TILE]], %[[ELEMENT]])
  %4 = tile.mma %a, %a, %zero : !operand, !operand -> !sum
  %5 = tile.mma %a, %view, %zero : !operand, !view -> !sum
  %6 = tile.read %view : !view
  %7 = tile.read_element %view[%i, %i] : !view
  "test.use"(%4, %5, %6, %7) : (!sum, !sum, !operand, f16) -> ()
}

// CHECK-LABEL: @ops_without_uses
tile.kernel @ops_without_uses(%X: memref<?xf32>, %n: index) {
  %sum = arith.constant dense<0.0> : !sum
  %tiles = tile.partition %X : !tiles
  // CHECK-NOT: tile.load
  // CHECK: tile.grid
  // CHECK-NEXT: tile.same_size
  // CHECK-NEXT: tile.mma_wait
  %unused = tile.load %tiles[%n] : !tiles
  tile.grid %n
  tile.same_size %X[0], %X[0] : memref<?xf32>, memref<?xf32>
  %done = tile.mma_wait %sum pending 0 : !sum
}

// CHECK-LABEL: @only_pure_ops_leave_a_loop
tile.kernel @only_pure_ops_leave_a_loop(%X: memref<?xf32>, %n: index) {
  // CHECK-NEXT: tile.partition
  // CHECK-NEXT: tile.count
  // CHECK-NEXT: scf.for
  // CHECK-NEXT:   tile.load
  // CHECK-NEXT:   tile.store
  scf.for %i = %n to %n step %n {
    %tiles = tile.partition %X : !tiles
    %count = tile.count %tiles along 0 : !tiles
    %x = tile.load %tiles[%n] : !tiles
    tile.store %x, %tiles[%count] : !tiles
  }
}

!array = memref<?xi32>
!row = tensor<64xi32>

// CHECK-LABEL: @gathers_merge_until_a_write
tile.kernel @gathers_merge_until_a_write(%X: !array, %i: index) {
  // CHECK-NEXT: %[[FIRST:.+]] = tile.gather
  // CHECK-NEXT: tile.scatter %[[FIRST]]
  // CHECK-NEXT: %[[SCATTERED:.+]] = tile.gather
  // CHECK-NEXT: tile.atomic add %[[SCATTERED]]
  // CHECK-NEXT: %[[UPDATED:.+]] = tile.gather
  // CHECK-NEXT: "test.use"(%[[FIRST]], %[[UPDATED]])
  %first = tile.gather %X[%i] : !array -> !row
  %second = tile.gather %X[%i] : !array -> !row
  tile.scatter %second, %X[%i] : !row, !array
  %scattered = tile.gather %X[%i] : !array -> !row
  %unused = tile.atomic add %scattered, %X[%i] : !row, !array
  %updated = tile.gather %X[%i] : !array -> !row
  "test.use"(%first, %updated) : (!row, !row) -> ()
}

// CHECK-LABEL: @a_fetch_writes_its_view
tile.kernel @a_fetch_writes_its_view(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tiles
  %view = tma.alloc : !tma.view<64xf32>
  %full = tma.alloc : !tma.mbarrier
  // CHECK: tile.read_element
  // CHECK-NEXT: tile.fetch
  // CHECK-NEXT: tile.read_element
  %before = tile.read_element %view[%i] : !tma.view<64xf32>
  tile.fetch %tiles[%i] to %view signal %full : !tiles, !tma.view<64xf32>
  %after = tile.read_element %view[%i] : !tma.view<64xf32>
  "test.use"(%before, %after) : (f32, f32) -> ()
}

// CHECK-LABEL: @debugging_stays
tile.kernel @debugging_stays() {
  %false = arith.constant false
  // CHECK-COUNT-2: tile.print
  // CHECK-COUNT-2: tile.assert
  tile.print "again"
  tile.print "again"
  tile.assert %false, "a reason" : i1
  tile.assert %false, "a reason" : i1
}

// CHECK-LABEL: @only_a_buffer_gives_an_exchange_effects
tile.kernel @only_a_buffer_gives_an_exchange_effects(%i: index) {
  // CHECK-NEXT: tma.alloc
  // CHECK-NEXT: tile.iota
  // CHECK-NEXT: tile.reshape %{{.+}} through
  // CHECK-NEXT: tile.reduce %{{.+}} through
  %view = tma.alloc : !tma.view<32xi64>
  %x = tile.iota along 0 : !row
  tile.convert %x : !row -> !row
  tile.reshape %x : !row -> tensor<8x8xi32>
  tile.extract %x[%i] : !row -> i32
  tile.concat %x, %x along 0 : !row, !row -> tensor<128xi32>
  tile.reduce %x along 0 : !row -> i32 with (%a: i32, %b: i32) {
    tile.yield %a : i32
  }
  tile.scan %x along 0 : !row with (%a: i32, %b: i32) {
    tile.yield %a : i32
  }
  tile.reshape %x through(%view : !tma.view<32xi64>) : !row -> tensor<8x8xi32>
  tile.reduce %x along 0 through(%view : !tma.view<32xi64>) : !row -> i32
      with (%a: i32, %b: i32) {
    tile.yield %a : i32
  }
}
