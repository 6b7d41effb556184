// RUN: tile-opt %s --tma-allocate --split-input-file --verify-diagnostics

tile.kernel @no_layout() {
  // expected-error @below {{has no layout; run --tile-assign-layouts first}}
  %view = tma.alloc : !tma.view<64xf32>
}

// -----

tile.kernel @stage_of_a_ring(%i: index) {
  %ring = ring.create : !ring.ring<2 x [64xf32 order [0]]>
  %at = ring.start : !ring.cursor<2>
  %view = ring.wait %ring[%at] : !ring.ring<2 x [64xf32 order [0]]>
  // expected-error @below {{uses shared memory that is not from 'tma.alloc'; run --convert-ring-to-tma first}}
  %0 = tile.read_element %view[%i] : !tma.view<64xf32 order [0]>
}

// -----

tile.kernel @buffer_leaves_its_loop(%n: index) {
  %outer = tma.alloc : !tma.mbarrier
  scf.for %i = %n to %n step %n iter_args(%last = %outer) -> !tma.mbarrier {
    // expected-error @below {{is used outside the region that holds it}}
    %inner = tma.alloc : !tma.mbarrier
    scf.yield %inner : !tma.mbarrier
  }
}
