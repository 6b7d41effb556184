// RUN: tile-opt %s --ring-split-roles=remarks=true --ring-run-ahead --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=ring.specialize --implicit-check-not=" ahead "

!tiles = !tile.partition<256, memref<?xf32>>
!ring = !ring.ring<4 x [256xf32]>
!cursor = !ring.cursor<4>

// CHECK-LABEL: @fill_after_acquire
tile.kernel @fill_after_acquire(%X: memref<?xf32>, %flags: memref<?xi32>, %n: index)
    attributes {target = "sm_90a", warps = 4} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %tiles = tile.partition %X : !tiles
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  scf.for %i = %c0 to %n step %c1 iter_args(%head = %start, %tail = %start)
      -> (!cursor, !cursor) {
    // CHECK: tile.atomic
    // CHECK-NEXT: ring.acquire
    tile.atomic add %zero, %flags[%i] order acquire : i32, memref<?xi32>
    // expected-remark @below {{not specialized}}
    %free = ring.acquire %ring[%head] : !ring
    ring.fill %free from %tiles[%i] via cp_async : !tiles
    ring.commit %ring[%head] : !ring
    %full = ring.wait %ring[%tail] : !ring
    ring.release %ring[%tail] : !ring
    %next_head = ring.advance %head : !cursor
    %next_tail = ring.advance %tail : !cursor
    scf.yield %next_head, %next_tail : !cursor, !cursor
  }
}

// CHECK-LABEL: @index_lands_before_a_wait
tile.kernel @index_lands_before_a_wait(%X: memref<?xf32>, %list: memref<?xi32>, %n: index)
    attributes {target = "sm_90a", warps = 4, specialize = false} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %tiles = tile.partition %X : !tiles
  %table = tma.alloc count 64 : !tma.ptr<i32>
  %landed = tma.alloc : !tma.mbarrier
  tma.elect group {
    tma.bulk_load %list[%c0] to %table count %n signal %landed
        : memref<?xi32> to !tma.ptr<i32>, !tma.mbarrier
  }
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  scf.for %i = %c0 to %n step %c1 iter_args(%head = %start, %tail = %start)
      -> (!cursor, !cursor) {
    // CHECK: scf.for
    // CHECK-NEXT: tma.wait
    tma.wait %landed parity %zero
    %entry = tma.offset %table[%i] : !tma.ptr<i32>
    %word = tma.read %entry : !tma.ptr<i32>
    %index = arith.index_cast %word : i32 to index
    %free = ring.acquire %ring[%head] : !ring
    ring.fill %free from %tiles[%index] via cp_async : !tiles
    ring.commit %ring[%head] : !ring
    %full = ring.wait %ring[%tail] : !ring
    ring.release %ring[%tail] : !ring
    %next_head = ring.advance %head : !cursor
    %next_tail = ring.advance %tail : !cursor
    scf.yield %next_head, %next_tail : !cursor, !cursor
  }
}

// CHECK-LABEL: @assertion_guards_a_pointer
tile.kernel @assertion_guards_a_pointer(%X: memref<?xf32>, %list: !llvm.ptr, %n: i64, %size: i64)
    attributes {target = "sm_90a", warps = 4, specialize = false} {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %tiles = tile.partition %X : !tiles
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  scf.for %i = %c0 to %n step %c1 iter_args(%head = %start, %tail = %start)
      -> (!cursor, !cursor) : i64 {
    // CHECK-NOT: llvm.load
    // CHECK: tile.assert
    %is_inside = arith.cmpi ult, %i, %size : i64
    tile.assert %is_inside, "the list is long enough" : i1
    %entry = llvm.getelementptr %list[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
    %word = llvm.load %entry : !llvm.ptr -> i32
    %index = arith.index_cast %word : i32 to index
    %free = ring.acquire %ring[%head] : !ring
    ring.fill %free from %tiles[%index] via cp_async : !tiles
    ring.commit %ring[%head] : !ring
    %full = ring.wait %ring[%tail] : !ring
    ring.release %ring[%tail] : !ring
    %next_head = ring.advance %head : !cursor
    %next_tail = ring.advance %tail : !cursor
    scf.yield %next_head, %next_tail : !cursor, !cursor
  }
}
