// Faults in who uses a ring.

// RUN: tile-opt %s --ring-check --split-input-file --verify-diagnostics

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>

tile.kernel @no_consumer() {
  // expected-error @below {{has no consumer}}
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
}

// -----

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>

tile.kernel @no_producer() {
  // expected-error @below {{has no producer}}
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %full = ring.wait %ring[%start] : !ring
  ring.release %ring[%start] : !ring
}

// -----

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>

tile.kernel @two_producers() {
  // expected-error @below {{must have one producer, but has several}}
  %ring = ring.create : !ring
  ring.specialize {
    ring.role "load" warps 4 instances 2 captures(%ring = %ring : !ring) {
      %start = ring.start : !cursor
      %view = ring.acquire %ring[%start] : !ring
      ring.commit %ring[%start] : !ring
    }
    ring.role "math" warps 4 captures(%ring = %ring : !ring) {
      %start = ring.start : !cursor
      %view = ring.wait %ring[%start] : !ring
      ring.release %ring[%start] : !ring
    }
  }
}

// -----

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>

tile.kernel @producer_outside_the_roles() {
  // expected-error @below {{must be used inside the kernel's roles}}
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %free = ring.acquire %ring[%start] : !ring
  ring.commit %ring[%start] : !ring
  ring.specialize {
    ring.role "math" warps 4 captures(%ring = %ring : !ring) {
      %start = ring.start : !cursor
      %view = ring.wait %ring[%start] : !ring
      ring.release %ring[%start] : !ring
    }
  }
}

// -----

!turns = !ring.ring<2 x [64x64xf16], consumers = turns>
!cursor = !ring.cursor<2>

tile.kernel @turns_of_two_roles() {
  // expected-error @below {{consumers that take turns must be one role}}
  %ring = ring.create : !turns
  ring.specialize {
    ring.role "load" warps 4 captures(%ring = %ring : !turns) {
      %start = ring.start : !cursor
      %view = ring.acquire %ring[%start] : !turns
      ring.commit %ring[%start] : !turns
    }
    ring.role "ping" warps 4 captures(%ring = %ring : !turns) {
      %start = ring.start : !cursor
      %view = ring.wait %ring[%start] : !turns
      ring.release %ring[%start] : !turns
    }
    ring.role "pong" warps 4 captures(%ring = %ring : !turns) {
      %start = ring.start : !cursor
      %view = ring.wait %ring[%start] : !turns
      ring.release %ring[%start] : !turns
    }
  }
}

// -----

!turns = !ring.ring<2 x [64x64xf16], consumers = turns>
!cursor = !ring.cursor<2>

tile.kernel @turns_that_lap_a_phase() {
  // expected-error @below {{needs a multiple of 3 stages for 3 consumers that take turns}}
  %ring = ring.create : !turns
  ring.specialize {
    ring.role "load" warps 4 captures(%ring = %ring : !turns) {
      %start = ring.start : !cursor
      %view = ring.acquire %ring[%start] : !turns
      ring.commit %ring[%start] : !turns
    }
    ring.role "math" warps 4 instances 3 captures(%ring = %ring : !turns) {
      %start = ring.start : !cursor
      %view = ring.wait %ring[%start] : !turns
      ring.release %ring[%start] : !turns
    }
  }
}

// -----

!ring = !ring.ring<2 x [64x64xf16]>

tile.kernel @ring_passed_on(%n: index) {
  %ring = ring.create : !ring
  // expected-error @below {{cannot pass a ring on; only a capture can}}
  scf.for %k = %n to %n step %n iter_args(%carried = %ring) -> !ring {
    scf.yield %carried : !ring
  }
}

// -----

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>

tile.kernel @elected_commit() {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  tma.elect group {
    // expected-error @below {{needs all threads, but is run by one}}
    ring.commit %ring[%start] : !ring
  }
}

// -----

!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>
!view = !tma.view<64x64xf16>
!tiles = !tile.partition<64x64, memref<?x?xf16>>

tile.kernel @read_during_fill(%A: memref<?x?xf16>, %i: index) {
  %tiles = tile.partition %A : !tiles
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  // expected-error @below {{has a view that 'ring.fill' writes, which can have no other use}}
  %free = ring.acquire %ring[%start] : !ring
  ring.fill %free from %tiles[%i, %i] : !tiles
  // expected-note @below {{it is used here}}
  %tile = tile.read %free : !view
  ring.commit %ring[%start] : !ring
  %full = ring.wait %ring[%start] : !ring
  ring.release %ring[%start] : !ring
}
