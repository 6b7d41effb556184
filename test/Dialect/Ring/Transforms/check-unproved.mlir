// What cannot be shown is a warning, and the pass succeeds.

// RUN: tile-opt %s --ring-check --verify-diagnostics
// RUN: tile-opt %s --ring-check -o /dev/null

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>
!view = !tma.view<64x64xf16>

tile.kernel @phase_resets_in_each_tile(%n: index) {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  scf.for %tile = %n to %n step %n {
    scf.for %k = %n to %n step %n iter_args(%at = %start) -> !cursor {
      // expected-warning @below {{cannot show that this cursor is at the next stage}}
      %full = ring.wait %ring[%at] : !ring
      ring.release %ring[%at] : !ring
      %next = ring.advance %at : !cursor
      scf.yield %next : !cursor
    }
  }
}

tile.kernel @release_at_run_time_distance(%n: index) {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  %full = ring.wait %ring[%start] : !ring
  %later = ring.advance %start by %n : !cursor
  // expected-warning @below {{cannot show that this cursor is at the oldest open stage}}
  ring.release %ring[%later] : !ring
}

tile.kernel @run_time_stride(%n: index) {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  // expected-warning @below {{cannot show that a carried cursor keeps pace with its stages}}
  scf.for %k = %n to %n step %n iter_args(%at = %start) -> !cursor {
    %full = ring.wait %ring[%at] : !ring
    ring.release %ring[%at] : !ring
    %next = ring.advance %at by %n : !cursor
    scf.yield %next : !cursor
  }
}

tile.kernel @release_in_one_branch(%n: index) {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  %condition = arith.cmpi eq, %n, %n : index
  %full = ring.wait %ring[%start] : !ring
  // expected-warning @below {{cannot show that both branches leave the same stages open}}
  scf.if %condition {
    ring.release %ring[%start] : !ring
  }
}

tile.kernel @release_in_a_loop(%n: index) {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  %full = ring.wait %ring[%start] : !ring
  // expected-warning @below {{cannot show that each step closes as many stages as it opens}}
  scf.for %k = %n to %n step %n {
    ring.release %ring[%start] : !ring
  }
}

tile.kernel @chosen_view(%n: index) {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  %condition = arith.cmpi eq, %n, %n : index
  %full = ring.wait %ring[%start] : !ring
  %buffer = tma.alloc : !view
  %either = arith.select %condition, %full, %buffer : !view
  // expected-warning @below {{cannot show that the stage of this op's view is still open}}
  %tile = tile.read %either : !view
  ring.release %ring[%start] : !ring
}

tile.kernel @carried_view(%n: index) {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  %buffer = tma.alloc : !view
  // expected-warning @below {{cannot show that the stage of a carried view is still open}}
  scf.for %k = %n to %n step %n iter_args(%at = %start, %last = %buffer) -> (!cursor, !view) {
    %tile = tile.read %last : !view
    %full = ring.wait %ring[%at] : !ring
    ring.release %ring[%at] : !ring
    %next = ring.advance %at : !cursor
    scf.yield %next, %full : !cursor, !view
  }
}

tile.kernel @while_loop(%n: index) {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  %condition = arith.cmpi eq, %n, %n : index
  scf.while : () -> () {
    // expected-warning @below {{cannot show that this cursor is at the next stage}}
    %full = ring.wait %ring[%start] : !ring
    ring.release %ring[%start] : !ring
    scf.condition(%condition)
  } do {
    scf.yield
  }
}

tile.kernel @view_carried_by_a_while_loop(%n: index) {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  %condition = arith.cmpi eq, %n, %n : index
  %full = ring.wait %ring[%start] : !ring
  // expected-warning @below {{cannot show that the stage of a carried view is still open}}
  %last = scf.while : () -> !view {
    scf.condition(%condition) %full : !view
  } do {
  ^body(%view: !view):
    scf.yield
  }
  ring.release %ring[%start] : !ring
}

tile.kernel @other_control_flow() {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  // expected-warning @below {{cannot show that this op keeps to the protocol of its ring}}
  scf.execute_region {
    %free = ring.acquire %ring[%start] : !ring
    ring.commit %ring[%start] : !ring
    %full = ring.wait %ring[%start] : !ring
    ring.release %ring[%start] : !ring
    scf.yield
  }
}

tile.kernel @release_that_may_never_run(%n: index) {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  %condition = arith.cmpi ne, %n, %n : index
  scf.if %condition {
    // expected-warning @below {{cannot show that a stage is open for this op to close}}
    ring.release %ring[%start] : !ring
  }
}

tile.kernel @release_after_the_loop(%n: index) {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  // expected-warning @below {{cannot show that each step closes as many stages as it opens}}
  scf.for %k = %n to %n step %n iter_args(%at = %start) -> !cursor {
    %full = ring.wait %ring[%at] : !ring
    %next = ring.advance %at : !cursor
    scf.yield %next : !cursor
  }
  ring.release %ring[%start] : !ring
}
