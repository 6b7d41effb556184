// RUN: tile-opt %s --convert-tile-to-nvvm --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s

#layout = #tile.layout<atom [64] registers [[32]] lanes [[1], [2], [4], [8], [16]]>
!tile = tensor<64xf32, #layout>

// CHECK-LABEL: @each_register_is_a_value
tile.kernel @each_register_is_a_value(%x: f32, %n: index)
    attributes {target = "sm_90a", warps = 1} {
  // CHECK-NEXT: %[[ONE:.+]] = arith.constant 1.0{{.+}} : f32
  // CHECK-NEXT: scf.for {{.+}} iter_args(%[[LOW:.+]] = %x, %[[HIGH:.+]] = %x) -> (f32, f32)
  // CHECK-NEXT:   %[[NEW_LOW:.+]] = arith.addf %[[LOW]], %[[ONE]] fastmath<nnan> : f32
  // CHECK-NEXT:   %[[NEW_HIGH:.+]] = arith.addf %[[HIGH]], %[[ONE]] fastmath<nnan> : f32
  // CHECK-NEXT:   scf.yield %[[NEW_LOW]], %[[NEW_HIGH]]
  %one = arith.constant dense<1.0> : !tile
  %start = tensor.splat %x : !tile
  scf.for %i = %n to %n step %n iter_args(%sum = %start) -> !tile {
    %next = arith.addf %sum, %one fastmath<nnan> : !tile
    scf.yield %next : !tile
  }
}

#rows = #tile.layout<atom [2, 64] registers [[1, 0], [0, 32]]
                     lanes [[0, 1], [0, 2], [0, 4], [0, 8], [0, 16]]>

// CHECK-LABEL: @broadcast_renames_registers
tile.kernel @broadcast_renames_registers(%x: f32)
    attributes {target = "sm_90a", warps = 1} {
  // CHECK-NEXT: %[[LOW:.+]] = arith.negf %x
  // CHECK-NEXT: %[[HIGH:.+]] = arith.negf %x
  // CHECK-COUNT-2: arith.truncf %[[LOW]]
  // CHECK-COUNT-2: arith.truncf %[[HIGH]]
  %splat = tensor.splat %x : !tile
  %row = arith.negf %splat : !tile
  %rows = tile.broadcast %row along [0] : !tile -> tensor<2x64xf32, #rows>
  %narrow = arith.truncf %rows : tensor<2x64xf32, #rows> to tensor<2x64xf16, #rows>
}

// -----

#up = #tile.layout<atom [32] lanes [[1], [2], [4], [8], [16]]>
#down = #tile.layout<atom [32] lanes [[16], [8], [4], [2], [1]]>

tile.kernel @conversion_not_staged(%x: f32) attributes {target = "sm_90a", warps = 1} {
  %up = tensor.splat %x : tensor<32xf32, #up>
  // expected-error @below {{'tile.convert'}}
  %down = tile.convert %up : tensor<32xf32, #up> -> tensor<32xf32, #down>
}
