// RUN: tile-opt %s --tile-prepare --ring-overlap | FileCheck %s

!view = !tma.view<64x64xf16>
!sum = tensor<64x64xf32>
!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>

// CHECK-LABEL: @one_product_in_flight
tile.kernel @one_product_in_flight(%first: index, %end: index, %step: index) {
  // CHECK: %[[START:.+]] = ring.start
  // CHECK: %[[ZERO:.+]] = arith.constant
  // CHECK: %[[HAS_STEPS:.+]] = arith.cmpi slt, %first, %end
  // CHECK-NEXT: scf.if %[[HAS_STEPS]]
  // CHECK-NEXT:   ring.wait %{{.+}}[%[[START]]]
  // CHECK-NEXT:   %[[PEELED:.+]] = tile.mma async {{.+}}, %[[ZERO]] by warpgroup
  // CHECK-NEXT:   %[[SECOND:.+]] = ring.advance %[[START]]
  // CHECK-NEXT:   %[[FROM:.+]] = arith.addi %first, %step
  // CHECK-NEXT:   %[[LOOP:.+]]:3 = scf.for %{{.+}} = %[[FROM]] to %end step %step
  // CHECK-SAME:       iter_args(%[[AT:.+]] = %[[SECOND]], %[[SUM:.+]] = %[[PEELED]], %[[HELD:.+]] = %[[START]])
  // CHECK-NEXT:     ring.wait %{{.+}}[%[[AT]]]
  // CHECK-NEXT:     %[[STARTED:.+]] = tile.mma async {{.+}}, %[[SUM]] by warpgroup
  // CHECK-NEXT:     %[[PENDING:.+]] = tile.mma_wait %[[STARTED]] pending 1
  // CHECK-NEXT:     ring.release %{{.+}}[%[[HELD]]]
  // CHECK:     scf.yield %{{.+}}, %[[PENDING]], %[[AT]]
  // CHECK:   %[[DONE:.+]] = tile.mma_wait %[[LOOP]]#1 pending 0
  // CHECK-NEXT:   ring.release %{{.+}}[%[[LOOP]]#2]
  // CHECK-NEXT:   scf.yield %[[LOOP]]#0, %[[DONE]]
  // CHECK-NEXT: } else {
  // CHECK-NEXT:   %[[NONE:.+]] = tile.mma_wait %[[ZERO]] pending 0
  // CHECK-NEXT:   scf.yield %[[START]], %[[NONE]]
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %zero = arith.constant dense<0.0> : !sum
  scf.for %k = %first to %end step %step iter_args(%at = %start, %sum = %zero)
      -> (!cursor, !sum) {
    %a = ring.wait %ring[%at] : !ring
    %added = tile.mma %a, %a, %sum by warpgroup : !view, !view -> !sum
    ring.release %ring[%at] : !ring
    %next = ring.advance %at : !cursor
    scf.yield %next, %added : !cursor, !sum
  }
}

// CHECK-LABEL: @product_by_warps
tile.kernel @product_by_warps(%first: index, %end: index, %step: index) {
  // CHECK-NOT: async
  // CHECK: tile.mma %
  // CHECK-NOT: async
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %zero = arith.constant dense<0.0> : !sum
  scf.for %k = %first to %end step %step iter_args(%at = %start, %sum = %zero)
      -> (!cursor, !sum) {
    %a = ring.wait %ring[%at] : !ring
    %added = tile.mma %a, %a, %sum by warp : !view, !view -> !sum
    ring.release %ring[%at] : !ring
    %next = ring.advance %at : !cursor
    scf.yield %next, %added : !cursor, !sum
  }
}

// CHECK-LABEL: @operand_in_registers
tile.kernel @operand_in_registers(%first: index, %end: index, %step: index) {
  // CHECK-NOT: async
  // CHECK: tile.mma %
  // CHECK-NOT: async
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %zero = arith.constant dense<0.0> : !sum
  %ones = arith.constant dense<1.0> : tensor<64x64xf16>
  scf.for %k = %first to %end step %step iter_args(%at = %start, %sum = %zero)
      -> (!cursor, !sum) {
    %a = ring.wait %ring[%at] : !ring
    %added = tile.mma %ones, %a, %sum by warpgroup : tensor<64x64xf16>, !view -> !sum
    ring.release %ring[%at] : !ring
    %next = ring.advance %at : !cursor
    scf.yield %next, %added : !cursor, !sum
  }
}

!fp8_view = !tma.view<64x64xf8E4M3FN>
!fp8_ring = !ring.ring<2 x [64x64xf8E4M3FN]>

// CHECK-LABEL: @promoted_fp8
tile.kernel @promoted_fp8(%first: index, %end: index, %step: index) {
  // CHECK-NOT: async
  // CHECK: tile.mma %
  // CHECK-NOT: async
  %ring = ring.create : !fp8_ring
  %start = ring.start : !cursor
  %zero = arith.constant dense<0.0> : !sum
  scf.for %k = %first to %end step %step iter_args(%at = %start, %sum = %zero)
      -> (!cursor, !sum) {
    %a = ring.wait %ring[%at] : !fp8_ring
    %added = tile.mma %a, %a, %sum by warpgroup : !fp8_view, !fp8_view -> !sum
    ring.release %ring[%at] : !fp8_ring
    %next = ring.advance %at : !cursor
    scf.yield %next, %added : !cursor, !sum
  }
}

// CHECK-LABEL: @fast_fp8
tile.kernel @fast_fp8(%first: index, %end: index, %step: index) {
  // CHECK: scf.for
  // CHECK: tile.mma async
  %ring = ring.create : !fp8_ring
  %start = ring.start : !cursor
  %zero = arith.constant dense<0.0> : !sum
  scf.for %k = %first to %end step %step iter_args(%at = %start, %sum = %zero)
      -> (!cursor, !sum) {
    %a = ring.wait %ring[%at] : !fp8_ring
    %added = tile.mma %a, %a, %sum fast by warpgroup : !fp8_view, !fp8_view -> !sum
    ring.release %ring[%at] : !fp8_ring
    %next = ring.advance %at : !cursor
    scf.yield %next, %added : !cursor, !sum
  }
}

// CHECK-LABEL: @sum_used_in_the_loop
tile.kernel @sum_used_in_the_loop(%first: index, %end: index, %step: index) {
  // CHECK-NOT: async
  // CHECK: tile.mma %
  // CHECK-NOT: async
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %zero = arith.constant dense<0.0> : !sum
  scf.for %k = %first to %end step %step iter_args(%at = %start, %sum = %zero)
      -> (!cursor, !sum) {
    %a = ring.wait %ring[%at] : !ring
    %added = tile.mma %a, %a, %sum by warpgroup : !view, !view -> !sum
    %negated = arith.negf %added : !sum
    ring.release %ring[%at] : !ring
    %next = ring.advance %at : !cursor
    scf.yield %next, %added : !cursor, !sum
  }
}

// CHECK-LABEL: @operand_written_in_the_loop
tile.kernel @operand_written_in_the_loop(%first: index, %end: index, %step: index) {
  // CHECK-NOT: async
  // CHECK: tile.mma %
  // CHECK-NOT: async
  %b = tma.alloc : !view
  %one = arith.constant dense<1.0> : tensor<64x64xf16>
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %zero = arith.constant dense<0.0> : !sum
  scf.for %k = %first to %end step %step iter_args(%at = %start, %sum = %zero)
      -> (!cursor, !sum) {
    %a = ring.wait %ring[%at] : !ring
    tile.write %one, %b : !view
    %added = tile.mma %a, %b, %sum by warpgroup : !view, !view -> !sum
    ring.release %ring[%at] : !ring
    %next = ring.advance %at : !cursor
    scf.yield %next, %added : !cursor, !sum
  }
}

// The producer may be at this barrier only after it has had the stage back.
// CHECK-LABEL: @barrier_in_the_loop
tile.kernel @barrier_in_the_loop(%first: index, %end: index, %step: index) {
  // CHECK-NOT: async
  // CHECK: tile.mma %
  // CHECK-NOT: async
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %zero = arith.constant dense<0.0> : !sum
  scf.for %k = %first to %end step %step iter_args(%at = %start, %sum = %zero)
      -> (!cursor, !sum) {
    %a = ring.wait %ring[%at] : !ring
    %added = tile.mma %a, %a, %sum by warpgroup : !view, !view -> !sum
    tma.sync block
    ring.release %ring[%at] : !ring
    %next = ring.advance %at : !cursor
    scf.yield %next, %added : !cursor, !sum
  }
}

// CHECK-LABEL: @single_stage
tile.kernel @single_stage(%first: index, %end: index, %step: index) {
  // CHECK-NOT: async
  // CHECK: tile.mma %
  // CHECK-NOT: async
  %ring = ring.create : !ring.ring<1 x [64x64xf16]>
  %start = ring.start : !ring.cursor<1>
  %zero = arith.constant dense<0.0> : !sum
  scf.for %k = %first to %end step %step iter_args(%at = %start, %sum = %zero)
      -> (!ring.cursor<1>, !sum) {
    %a = ring.wait %ring[%at] : !ring.ring<1 x [64x64xf16]>
    %added = tile.mma %a, %a, %sum by warpgroup : !view, !view -> !sum
    ring.release %ring[%at] : !ring.ring<1 x [64x64xf16]>
    %next = ring.advance %at : !ring.cursor<1>
    scf.yield %next, %added : !ring.cursor<1>, !sum
  }
}

!tiles = !tile.partition<64x64, memref<?x?xf16>>

// CHECK-LABEL: @one_store_in_flight
tile.kernel @one_store_in_flight(%C: memref<?x?xf16>, %n: index) {
  // CHECK: %[[VIEW:.+]] = tma.alloc
  // CHECK-NEXT: scf.for
  // CHECK-NEXT:   tma.elect group {
  // CHECK-NEXT:     tma.store_wait
  // CHECK-NEXT:   }
  // CHECK-NEXT:   tile.write %{{.+}}, %[[VIEW]]
  // CHECK-NEXT:   tile.store async %[[VIEW]]
  // CHECK-NEXT: }
  // CHECK-NEXT: tma.elect group {
  // CHECK-NEXT:   tma.store_wait
  // CHECK-NEXT: }
  // CHECK-NEXT: tma.dealloc %[[VIEW]]
  %tiles = tile.partition %C : !tiles
  %one = arith.constant dense<1.0> : tensor<64x64xf16>
  scf.for %i = %n to %n step %n {
    %view = tma.alloc : !view
    tile.write %one, %view : !view
    tile.store %view, %tiles[%i, %i] via tma : !tiles, !view
    tma.dealloc %view : !view
  }
}

// Two stores in flight to one array could land in either order.
// CHECK-LABEL: @two_stores
tile.kernel @two_stores(%C: memref<?x?xf16>, %n: index) {
  // CHECK: scf.for
  // CHECK-NEXT: tma.alloc
  // CHECK-NEXT: tile.write
  // CHECK-NEXT: tile.store %
  %tiles = tile.partition %C : !tiles
  %one = arith.constant dense<1.0> : tensor<64x64xf16>
  scf.for %i = %n to %n step %n {
    %view = tma.alloc : !view
    tile.write %one, %view : !view
    tile.store %view, %tiles[%i, %i] via tma : !tiles, !view
    tma.dealloc %view : !view
  }
  %last = tma.alloc : !view
  tile.store %last, %tiles[%n, %n] via tma : !tiles, !view
}
