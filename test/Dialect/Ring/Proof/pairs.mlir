// The blocks of a cluster that share a ring must go in step.

// RUN: tile-opt %s --ring-check --split-input-file --verify-diagnostics

!ring = !ring.ring<2 x [64xf32], scope = cluster>
!tiles = !tile.partition<64, memref<?xf32>>

tile.kernel @different_tiles(%X: memref<?xf32>) attributes {cluster = 2} {
  %tiles = tile.partition %X : !tiles
  %ring = ring.create : !ring
  %at = ring.start : !ring.cursor<2>
  %block = gpu.block_id x
  %free = ring.acquire %ring[%at] : !ring
  // expected-error @below {{is 'multicast', but its tile may differ between the blocks of a cluster}}
  ring.fill %free from %tiles[%block] multicast : !tiles
  ring.commit %ring[%at] : !ring
  %full = ring.wait %ring[%at] : !ring
  ring.release %ring[%at] : !ring
}

// -----

!ring = !ring.ring<2 x [64xf32], scope = cluster>

tile.kernel @different_steps(%n: index) attributes {cluster = 2} {
  %ring = ring.create : !ring
  %start = ring.start : !ring.cursor<2>
  %rank = gpu.cluster_block_id x
  // expected-note @below {{they may go different ways here}}
  scf.for %i = %rank to %n step %n iter_args(%at = %start) -> !ring.cursor<2> {
    // expected-error @below {{must run alike in the blocks of a cluster that share a ring}}
    %free = ring.acquire %ring[%at] : !ring
    ring.commit %ring[%at] : !ring
    %full = ring.wait %ring[%at] : !ring
    ring.release %ring[%at] : !ring
    %next = ring.advance %at : !ring.cursor<2>
    scf.yield %next : !ring.cursor<2>
  }
}
