// A refutation gives a launch that comes to the fault, and the shortest way there.

// RUN: not tile-opt %s --ring-check --split-input-file 2>&1 \
// RUN:   | grep -E '(error|note):' | FileCheck %s

!ring = !ring.ring<2 x [64xf32]>
!cursor = !ring.cursor<2>

// CHECK: error: 'ring.wait' op never returns: 'math' waits for 'load' to commit stage 0, but that has ended
// CHECK-NEXT: note: this happens when the size of 'X' along 0 is 1{{$}}
// CHECK-NEXT: note: 'load' leaves this loop after 0 steps
// CHECK-NEXT: note: 'math' starts step 0 of this loop
tile.kernel @rounded_two_ways(%X: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %X, %c0 : memref<?xf32>
  %ring = ring.create : !ring
  ring.specialize {
    ring.role "load" warps 4 captures(%ring = %ring : !ring, %size = %size : index) {
      %zero = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c64 = arith.constant 64 : index
      %steps = arith.divui %size, %c64 : index
      %start = ring.start : !cursor
      scf.for %k = %zero to %steps step %c1 iter_args(%at = %start) -> !cursor {
        ring.acquire %ring[%at] : !ring
        ring.commit %ring[%at] : !ring
        %next = ring.advance %at : !cursor
        scf.yield %next : !cursor
      }
    }
    ring.role "math" warps 4 captures(%ring = %ring : !ring, %size = %size : index) {
      %zero = arith.constant 0 : index
      %c64 = arith.constant 64 : index
      %start = ring.start : !cursor
      scf.for %k = %zero to %size step %c64 iter_args(%at = %start) -> !cursor {
        ring.wait %ring[%at] : !ring
        ring.release %ring[%at] : !ring
        %next = ring.advance %at : !cursor
        scf.yield %next : !cursor
      }
    }
  }
}

// -----

!ring = !ring.ring<2 x [64xf32]>
!cursor = !ring.cursor<2>

// CHECK-NEXT: error: 'ring.wait' op never returns: 'ask' waits for 'answer' to commit stage 0, in a cycle of waits
// CHECK-NEXT: note: 'answer' waits for 'ask' to commit stage 0
// CHECK-NEXT: note: 'ask' acquires stage 0
tile.kernel @cycle_through_two_rings() {
  %there = ring.create : !ring
  %back = ring.create : !ring
  ring.specialize {
    ring.role "ask" warps 4 captures(%there = %there : !ring, %back = %back : !ring) {
      %start = ring.start : !cursor
      ring.acquire %there[%start] : !ring
      ring.wait %back[%start] : !ring
      ring.release %back[%start] : !ring
      ring.commit %there[%start] : !ring
    }
    ring.role "answer" warps 4 captures(%there = %there : !ring, %back = %back : !ring) {
      %start = ring.start : !cursor
      ring.wait %there[%start] : !ring
      ring.release %there[%start] : !ring
      ring.acquire %back[%start] : !ring
      ring.commit %back[%start] : !ring
    }
  }
}

// -----

!ring = !ring.ring<9 x [64xf32]>
!cursor = !ring.cursor<9>

// CHECK-NEXT: error: 'ring.acquire' op never returns: the kernel waits for itself to release stage 0
// CHECK-NEXT: note: this happens when 'n' is 10{{$}}
// CHECK-NEXT: note: the kernel starts step 0 of this loop
// CHECK-COUNT-5: note: the kernel
// CHECK-NEXT: note: from here, 12 steps are left out
// CHECK-COUNT-9: note: the kernel
// CHECK-NEXT: note: the kernel starts step 9 of this loop
tile.kernel @fails_only_in_the_tenth_step(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  scf.for %k = %c0 to %n step %c1 {
    %at = ring.advance %start by %k : !cursor
    ring.acquire %ring[%at] : !ring
    ring.commit %ring[%at] : !ring
  }
  scf.for %k = %c0 to %n step %c1 {
    %at = ring.advance %start by %k : !cursor
    ring.wait %ring[%at] : !ring
    ring.release %ring[%at] : !ring
  }
}
