// Schedules that keep to the protocol pass without a word.

// RUN: tile-opt %s --ring-check --verify-diagnostics -o /dev/null

!ring = !ring.ring<2 x [64xf32]>
!cursor = !ring.cursor<2>

tile.kernel @unused() {
  %ring = ring.create : !ring
}

tile.kernel @two_stages_at_once() {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %next = ring.advance %start : !cursor
  %first = ring.acquire %ring[%start] : !ring
  %second = ring.acquire %ring[%next] : !ring
  ring.commit %ring[%start] : !ring
  ring.commit %ring[%next] : !ring
  %full = ring.wait %ring[%start] : !ring
  %tile = tile.read %full : !tma.view<64xf32>
  ring.release %ring[%start] : !ring
}

tile.kernel @steps_under_a_condition(%n: index) {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  scf.for %k = %n to %n step %n iter_args(%at = %start) -> !cursor {
    %is_wanted = arith.cmpi ne, %k, %n : index
    %next = scf.if %is_wanted -> !cursor {
      %free = ring.acquire %ring[%at] : !ring
      ring.commit %ring[%at] : !ring
      %full = ring.wait %ring[%at] : !ring
      ring.release %ring[%at] : !ring
      %moved = ring.advance %at : !cursor
      scf.yield %moved : !cursor
    } else {
      scf.yield %at : !cursor
    }
    scf.yield %next : !cursor
  }
}

tile.kernel @release_one_step_late(%n: index) {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  %first = ring.wait %ring[%start] : !ring
  %last = scf.for %k = %n to %n step %n iter_args(%held = %start) -> !cursor {
    %at = ring.advance %held : !cursor
    %full = ring.wait %ring[%at] : !ring
    ring.release %ring[%held] : !ring
    scf.yield %at : !cursor
  }
  ring.release %ring[%last] : !ring
}

!turns = !ring.ring<2 x [64xf32], consumers = turns>

tile.kernel @instances_take_turns(%n: index) {
  %ring = ring.create : !turns
  %c2 = arith.constant 2 : index
  ring.specialize {
    ring.role "load" warps 4 captures(%ring = %ring : !turns) {
      %start = ring.start : !cursor
      %free = ring.acquire %ring[%start] : !turns
      ring.commit %ring[%start] : !turns
    }
    ring.role "math" warps 4 instances 2
        captures(%ring = %ring : !turns, %n = %n : index, %c2 = %c2 : index) {
      %instance = ring.instance
      %start = ring.start : !cursor
      %own = ring.advance %start by %instance : !cursor
      scf.for %k = %n to %n step %n iter_args(%at = %own) -> !cursor {
        %full = ring.wait %ring[%at] : !turns
        ring.release %ring[%at] : !turns
        %next = ring.advance %at by %c2 : !cursor
        scf.yield %next : !cursor
      }
    }
  }
}

tile.kernel @while_loop_within_a_stage(%n: index) {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  %full = ring.wait %ring[%start] : !ring
  scf.while : () -> () {
    %x = tile.read_element %full[%n] : !tma.view<64xf32>
    %again = arith.cmpf uno, %x, %x : f32
    scf.condition(%again)
  } do {
    scf.yield
  }
  ring.release %ring[%start] : !ring
}

tile.kernel @stages_in_both_regions_of_a_while_loop_and_after_it(%n: index) {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %again = arith.cmpi ne, %n, %n : index
  %end = scf.while (%at = %start) : (!cursor) -> !cursor {
    %free = ring.acquire %ring[%at] : !ring
    ring.commit %ring[%at] : !ring
    %full = ring.wait %ring[%at] : !ring
    ring.release %ring[%at] : !ring
    %next = ring.advance %at : !cursor
    scf.condition(%again) %next : !cursor
  } do {
  ^body(%at: !cursor):
    %free = ring.acquire %ring[%at] : !ring
    ring.commit %ring[%at] : !ring
    %full = ring.wait %ring[%at] : !ring
    ring.release %ring[%at] : !ring
    %next = ring.advance %at : !cursor
    scf.yield %next : !cursor
  }
  %free = ring.acquire %ring[%end] : !ring
  ring.commit %ring[%end] : !ring
  %full = ring.wait %ring[%end] : !ring
  ring.release %ring[%end] : !ring
}
