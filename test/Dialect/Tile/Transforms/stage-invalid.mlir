// RUN: tile-opt %s --tile-stage --verify-diagnostics

// Neighbours along a column are in different warps.
#layout = #tile.layout<atom [1, 32] lanes [[0, 1], [0, 2], [0, 4], [0, 8], [0, 16]]
                       digits [32 warps along 0, 32 registers along 0, 32 registers along 1]>
!tile = tensor<1024x1024xi64, #layout>

tile.kernel @buffer_larger_than_a_tile() attributes {target = "sm_90a", warps = 32} {
  %x = tile.iota along 0 : !tile
  // expected-error @below {{needs more shared memory than any target has}}
  tile.scan %x, %x along 0 : !tile, !tile with (%a: i64, %b: i64, %c: i64, %d: i64) {
    tile.yield %a, %b : i64, i64
  }
}
