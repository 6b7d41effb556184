// Consumers that hand a ring on.

// RUN: tile-opt %s --ring-check=remarks=true --split-input-file \
// RUN:   --verify-diagnostics=only-expected

!ring = !ring.ring<2 x [64xf32], consumers = relay>
!cursor = !ring.cursor<2>

// expected-remark @below {{schedule proved}}
tile.kernel @right() {
  %ring = ring.create : !ring
  ring.specialize {
    ring.role "load" warps 4 captures(%ring = %ring : !ring) {
      %first = ring.start : !cursor
      %second = ring.advance %first : !cursor
      %a = ring.acquire %ring[%first] : !ring
      ring.commit %ring[%first] : !ring
      %b = ring.acquire %ring[%second] : !ring
      ring.commit %ring[%second] : !ring
    }
    ring.role "math" warps 4 instances 2 captures(%ring = %ring : !ring) {
      %at = ring.take %ring : !ring
      %view = ring.wait %ring[%at] : !ring
      ring.release %ring[%at] : !ring
      %next = ring.advance %at : !cursor
      ring.pass %ring[%next] : !ring
    }
  }
}

// -----

!ring = !ring.ring<2 x [64xf32], consumers = relay>
!cursor = !ring.cursor<2>

tile.kernel @out_of_turn() {
  %ring = ring.create : !ring
  ring.specialize {
    ring.role "load" warps 4 captures(%ring = %ring : !ring) {
      %first = ring.start : !cursor
      %second = ring.advance %first : !cursor
      %a = ring.acquire %ring[%first] : !ring
      ring.commit %ring[%first] : !ring
      %b = ring.acquire %ring[%second] : !ring
      ring.commit %ring[%second] : !ring
    }
    ring.role "math" warps 4 instances 2 captures(%ring = %ring : !ring) {
      %at = ring.start : !cursor
      // expected-error @below {{needs a 'ring.take' before it}}
      %view = ring.wait %ring[%at] : !ring
      ring.release %ring[%at] : !ring
    }
  }
}

// -----

!ring = !ring.ring<2 x [64xf32], consumers = relay>
!cursor = !ring.cursor<2>

tile.kernel @never_passed() {
  %ring = ring.create : !ring
  ring.specialize {
    ring.role "load" warps 4 captures(%ring = %ring : !ring) {
      %first = ring.start : !cursor
      %second = ring.advance %first : !cursor
      %a = ring.acquire %ring[%first] : !ring
      ring.commit %ring[%first] : !ring
      %b = ring.acquire %ring[%second] : !ring
      ring.commit %ring[%second] : !ring
    }
    ring.role "math" warps 4 instances 2 captures(%ring = %ring : !ring) {
      // expected-error @below {{to pass the ring on, but that has ended}}
      %at = ring.take %ring : !ring
      %view = ring.wait %ring[%at] : !ring
      ring.release %ring[%at] : !ring
    }
  }
}

// -----

!ring = !ring.ring<2 x [64xf32], consumers = relay>
!cursor = !ring.cursor<2>

tile.kernel @passed_while_open() {
  %ring = ring.create : !ring
  ring.specialize {
    ring.role "load" warps 4 captures(%ring = %ring : !ring) {
      %first = ring.start : !cursor
      %second = ring.advance %first : !cursor
      %a = ring.acquire %ring[%first] : !ring
      ring.commit %ring[%first] : !ring
      %b = ring.acquire %ring[%second] : !ring
      ring.commit %ring[%second] : !ring
    }
    ring.role "math" warps 4 instances 2 captures(%ring = %ring : !ring) {
      %at = ring.take %ring : !ring
      %view = ring.wait %ring[%at] : !ring
      %next = ring.advance %at : !cursor
      // expected-error @below {{ends a turn in which stage 0 is still open}}
      ring.pass %ring[%next] : !ring
      ring.release %ring[%at] : !ring
    }
  }
}

// -----

!ring = !ring.ring<2 x [64xf32], consumers = relay>
!cursor = !ring.cursor<2>

tile.kernel @passed_at_the_same_stage() {
  %ring = ring.create : !ring
  ring.specialize {
    ring.role "load" warps 4 captures(%ring = %ring : !ring) {
      %first = ring.start : !cursor
      %second = ring.advance %first : !cursor
      %a = ring.acquire %ring[%first] : !ring
      ring.commit %ring[%first] : !ring
      %b = ring.acquire %ring[%second] : !ring
      ring.commit %ring[%second] : !ring
    }
    ring.role "math" warps 4 instances 2 captures(%ring = %ring : !ring) {
      %at = ring.take %ring : !ring
      %view = ring.wait %ring[%at] : !ring
      ring.release %ring[%at] : !ring
      // expected-error @below {{must hand on stage 1, but its cursor is elsewhere}}
      ring.pass %ring[%at] : !ring
    }
  }
}
