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
