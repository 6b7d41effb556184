// RUN: tile-opt %s --ring-run-ahead | FileCheck %s

!tiles = !tile.partition<64, memref<?xi32>>
!ring = !ring.ring<3 x [64xi32]>
!cursor = !ring.cursor<3>

// CHECK-LABEL: @two_steps_ahead
tile.kernel @two_steps_ahead(%X: memref<?xi32>, %first: index, %end: index, %step: index) {
  // CHECK: %[[START:.+]] = ring.start
  // CHECK: %[[TWO:.+]] = arith.constant 2 : index
  // CHECK: %[[SPAN:.+]] = arith.muli %step, %[[TWO]]

  // A short loop has fewer steps to fill.
  // CHECK: %[[HAS_STEPS:.+]] = arith.cmpi slt, %first, %end
  // CHECK: %[[LENGTH:.+]] = arith.subi %end, %first
  // CHECK: %[[STEPS:.+]] = arith.ceildivui %[[LENGTH]], %step
  // CHECK: %[[HAS_THREE:.+]] = arith.cmpi ugt, %[[STEPS]], %[[TWO]]
  // CHECK: %[[IS_LONG:.+]] = arith.andi %[[HAS_STEPS]], %[[HAS_THREE]]
  // CHECK: %[[LIMIT:.+]] = arith.addi %first, %[[SPAN]]
  // CHECK: %[[FILL_END:.+]] = arith.select %[[IS_LONG]], %[[LIMIT]], %end
  // CHECK: %[[FILLED:.+]] = scf.for %[[EARLY:.+]] = %first to %[[FILL_END]] step %step
  // CHECK-NEXT:   %[[INDEX:.+]] = arith.muli %[[EARLY]], %[[EARLY]]
  // CHECK-NEXT:   ring.acquire {{.+}} ahead 2
  // CHECK-NEXT:   ring.fill {{.+}}[%[[INDEX]]]

  // CHECK: scf.for %[[K:.+]] = %first to %end step %step
  // CHECK-SAME:   iter_args(%[[HEAD:.+]] = %[[FILLED]], %[[TAIL:.+]] = %[[START]])
  // CHECK-NEXT:   ring.wait %{{.+}}[%[[TAIL]]]
  // CHECK-NEXT:   ring.release %{{.+}}[%[[TAIL]]]
  // CHECK:   %[[LEFT:.+]] = arith.subi %end, %[[K]]
  // CHECK-NEXT:   %[[STEPS_LEFT:.+]] = arith.ceildivui %[[LEFT]], %step
  // CHECK-NEXT:   %[[HAS_MORE:.+]] = arith.cmpi ugt, %[[STEPS_LEFT]], %[[TWO]]
  // CHECK-NEXT:   scf.if %[[HAS_MORE]]
  // CHECK-NEXT:     %[[LATER:.+]] = arith.addi %[[K]], %[[SPAN]]
  // CHECK-NEXT:     %[[INDEX:.+]] = arith.muli %[[LATER]], %[[LATER]]
  // CHECK-NEXT:     ring.acquire %{{.+}}[%[[HEAD]]] ahead 2
  // CHECK-NEXT:     ring.fill {{.+}}[%[[INDEX]]]
  // CHECK:   } else {
  // CHECK-NEXT:     scf.yield %[[HEAD]]
  %tiles = tile.partition %X : !tiles
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  scf.for %k = %first to %end step %step iter_args(%head = %start, %tail = %start)
      -> (!cursor, !cursor) {
    %i = arith.muli %k, %k : index
    %free = ring.acquire %ring[%head] : !ring
    ring.fill %free from %tiles[%i] : !tiles
    ring.commit %ring[%head] : !ring
    %full = ring.wait %ring[%tail] : !ring
    ring.release %ring[%tail] : !ring
    %next_head = ring.advance %head : !cursor
    %next_tail = ring.advance %tail : !cursor
    scf.yield %next_head, %next_tail : !cursor, !cursor
  }
}

// CHECK-LABEL: @index_from_the_last_step
tile.kernel @index_from_the_last_step(%X: memref<?xi32>, %first: index, %end: index, %step: index) {
  // CHECK: ring.start
  // CHECK-NEXT: scf.for
  // CHECK-NEXT:   ring.acquire
  %tiles = tile.partition %X : !tiles
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  scf.for %k = %first to %end step %step
      iter_args(%head = %start, %tail = %start, %i = %first) -> (!cursor, !cursor, index) {
    %free = ring.acquire %ring[%head] : !ring
    ring.fill %free from %tiles[%i] : !tiles
    ring.commit %ring[%head] : !ring
    %full = ring.wait %ring[%tail] : !ring
    ring.release %ring[%tail] : !ring
    %next_head = ring.advance %head : !cursor
    %next_tail = ring.advance %tail : !cursor
    scf.yield %next_head, %next_tail, %k : !cursor, !cursor, index
  }
}

// CHECK-LABEL: @index_written_in_the_loop
tile.kernel @index_written_in_the_loop(%X: memref<?xi32>, %first: index,
                                       %end: index, %step: index) {
  // CHECK: ring.start
  // CHECK-NEXT: scf.for
  %table = tma.alloc : !tma.view<64xi32>
  %zero = arith.constant dense<0> : tensor<64xi32>
  %tiles = tile.partition %X : !tiles
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  scf.for %k = %first to %end step %step iter_args(%head = %start, %tail = %start)
      -> (!cursor, !cursor) {
    tile.write %zero, %table : !tma.view<64xi32>
    %entry = tile.read_element %table[%k] : !tma.view<64xi32>
    %i = arith.index_cast %entry : i32 to index
    %free = ring.acquire %ring[%head] : !ring
    ring.fill %free from %tiles[%i] : !tiles
    ring.commit %ring[%head] : !ring
    %full = ring.wait %ring[%tail] : !ring
    ring.release %ring[%tail] : !ring
    %next_head = ring.advance %head : !cursor
    %next_tail = ring.advance %tail : !cursor
    scf.yield %next_head, %next_tail : !cursor, !cursor
  }
}

// CHECK-LABEL: @counter_that_could_wrap
tile.kernel @counter_that_could_wrap(%X: memref<?xi32>, %first: i8, %end: i8, %step: i8) {
  // CHECK: ring.start
  // CHECK-NEXT: scf.for
  %tiles = tile.partition %X : !tiles
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  scf.for %k = %first to %end step %step iter_args(%head = %start, %tail = %start)
      -> (!cursor, !cursor) : i8 {
    %i = arith.index_cast %k : i8 to index
    %free = ring.acquire %ring[%head] : !ring
    ring.fill %free from %tiles[%i] : !tiles
    ring.commit %ring[%head] : !ring
    %full = ring.wait %ring[%tail] : !ring
    ring.release %ring[%tail] : !ring
    %next_head = ring.advance %head : !cursor
    %next_tail = ring.advance %tail : !cursor
    scf.yield %next_head, %next_tail : !cursor, !cursor
  }
}

// CHECK-LABEL: @array_written_in_the_loop
tile.kernel @array_written_in_the_loop(%X: memref<?xi32>, %end: index, %step: index) {
  // CHECK: ring.start
  // CHECK-NEXT: scf.for
  %zero = arith.constant dense<0> : tensor<64xi32>
  %tiles = tile.partition %X : !tiles
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  scf.for %k = %step to %end step %step iter_args(%head = %start, %tail = %start)
      -> (!cursor, !cursor) {
    tile.store %zero, %tiles[%k] via tma : !tiles
    %free = ring.acquire %ring[%head] : !ring
    ring.fill %free from %tiles[%k] : !tiles
    ring.commit %ring[%head] : !ring
    %full = ring.wait %ring[%tail] : !ring
    ring.release %ring[%tail] : !ring
    %next_head = ring.advance %head : !cursor
    %next_tail = ring.advance %tail : !cursor
    scf.yield %next_head, %next_tail : !cursor, !cursor
  }
}
