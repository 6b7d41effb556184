// Breaches of the protocol by one side of a ring.

// RUN: tile-opt %s --ring-check --split-input-file --verify-diagnostics

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>

tile.kernel @stage_skipped() {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  %next = ring.advance %start : !cursor
  // expected-error @below {{must open the next stage, but its cursor is 1 ahead}}
  %full = ring.wait %ring[%next] : !ring
}

// -----

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>

tile.kernel @stage_repeated() {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  %full = ring.wait %ring[%start] : !ring
  ring.release %ring[%start] : !ring
  // expected-error @below {{must open the next stage, but its cursor is 1 behind}}
  %again = ring.wait %ring[%start] : !ring
}

// -----

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>

tile.kernel @every_stage_held() {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  %second = ring.advance %start : !cursor
  %third = ring.advance %second : !cursor
  %0 = ring.wait %ring[%start] : !ring
  %1 = ring.wait %ring[%second] : !ring
  // expected-error @below {{would wait forever: this side holds every stage}}
  %2 = ring.wait %ring[%third] : !ring
}

// -----

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>

tile.kernel @released_twice() {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  %full = ring.wait %ring[%start] : !ring
  ring.release %ring[%start] : !ring
  // expected-error @below {{closes a stage, but none is open}}
  ring.release %ring[%start] : !ring
}

// -----

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>

tile.kernel @released_out_of_order() {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  %next = ring.advance %start : !cursor
  // expected-note @below {{the stage opens here}}
  %full = ring.wait %ring[%start] : !ring
  %later = ring.wait %ring[%next] : !ring
  // expected-error @below {{must close the oldest open stage, but its cursor is elsewhere}}
  ring.release %ring[%next] : !ring
}

// -----

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>

tile.kernel @never_committed() {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  // expected-error @below {{opens a stage that is never closed}}
  %free = ring.acquire %ring[%start] : !ring
  %full = ring.wait %ring[%start] : !ring
  ring.release %ring[%start] : !ring
}

// -----

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>
!view = !tma.view<64x64xf16>

tile.kernel @read_after_release() {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  %full = ring.wait %ring[%start] : !ring
  %turned = tma.permute %full [1, 0] : !view
  ring.release %ring[%start] : !ring
  // expected-error @below {{uses a view of a stage that is closed}}
  %tile = tile.read %turned : !view
}

// -----

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>
!view = !tma.view<64x64xf16>
!sum = tensor<64x64xf32>

tile.kernel @release_under_a_product() {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  %zero = arith.constant dense<0.0> : !sum
  // expected-note @below {{the stage opens here}}
  %full = ring.wait %ring[%start] : !ring
  %started = tile.mma async %full, %full, %zero by warpgroup : !view, !view -> !sum
  %pending = tile.mma_wait %started pending 1 : !sum
  // expected-error @below {{closes a stage that an unfinished product still reads}}
  ring.release %ring[%start] : !ring
}

// -----

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>
!view = !tma.view<64x64xf16>
!tiles = !tile.partition<64x64, memref<?x?xf16>>

tile.kernel @release_under_a_store(%A: memref<?x?xf16>, %i: index) {
  %tiles = tile.partition %A : !tiles
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  // expected-note @below {{the stage opens here}}
  %full = ring.wait %ring[%start] : !ring
  tile.store async %full, %tiles[%i, %i] via tma : !tiles, !view
  // expected-error @below {{closes a stage that an unfinished store still reads}}
  ring.release %ring[%start] : !ring
}

// -----

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>

tile.kernel @loop_without_release(%n: index) {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  scf.for %k = %n to %n step %n iter_args(%at = %start) -> !cursor {
    // expected-error @below {{opens a stage in every step, but the loop closes none}}
    %full = ring.wait %ring[%at] : !ring
    %next = ring.advance %at : !cursor
    scf.yield %next : !cursor
  }
}

// -----

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>

tile.kernel @cursor_stands_still(%n: index) {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  // expected-error @below {{carries a cursor or a view that does not keep pace with the stages that each step opens}}
  scf.for %k = %n to %n step %n iter_args(%at = %start) -> !cursor {
    %full = ring.wait %ring[%at] : !ring
    ring.release %ring[%at] : !ring
    scf.yield %at : !cursor
  }
}

// -----

!ring = !ring.ring<2 x [64xf32]>

tile.kernel @read_in_a_while_loop_after_release(%n: index) {
  %ring = ring.create : !ring
  %start = ring.start : !ring.cursor<2>
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  %full = ring.wait %ring[%start] : !ring
  ring.release %ring[%start] : !ring
  scf.while : () -> () {
    // expected-error @below {{uses a view of a stage that is closed}}
    %x = tile.read_element %full[%n] : !tma.view<64xf32>
    %again = arith.cmpf uno, %x, %x : f32
    scf.condition(%again)
  } do {
    scf.yield
  }
}

// -----

!ring = !ring.ring<2 x [64xf32]>
!cursor = !ring.cursor<2>

tile.kernel @cursor_stands_still_in_a_while_loop(%n: index) {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %again = arith.cmpi ne, %n, %n : index
  // expected-error @below {{carries a cursor or a view that does not keep pace with the stages that each step opens}}
  scf.while (%at = %start) : (!cursor) -> !cursor {
    scf.condition(%again) %at : !cursor
  } do {
  ^body(%at: !cursor):
    %free = ring.acquire %ring[%at] : !ring
    ring.commit %ring[%at] : !ring
    %full = ring.wait %ring[%at] : !ring
    ring.release %ring[%at] : !ring
    scf.yield %at : !cursor
  }
}

// -----

!ring = !ring.ring<2 x [64xf32]>
!cursor = !ring.cursor<2>

tile.kernel @while_loop_returns_the_cursor_of_its_last_stage(%n: index) {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %again = arith.cmpi ne, %n, %n : index
  %last = scf.while (%at = %start) : (!cursor) -> !cursor {
    %free = ring.acquire %ring[%at] : !ring
    ring.commit %ring[%at] : !ring
    %full = ring.wait %ring[%at] : !ring
    ring.release %ring[%at] : !ring
    scf.condition(%again) %at : !cursor
  } do {
  ^body(%at: !cursor):
    %next = ring.advance %at : !cursor
    scf.yield %next : !cursor
  }
  // expected-error @below {{must open the next stage, but its cursor is 1 behind}}
  %free = ring.acquire %ring[%last] : !ring
  ring.commit %ring[%last] : !ring
}
