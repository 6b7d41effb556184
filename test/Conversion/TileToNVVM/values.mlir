// RUN: tile-opt %s --convert-tile-to-nvvm | FileCheck %s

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

// CHECK-LABEL: @iota
tile.kernel @iota() attributes {target = "sm_90a", warps = 1} {
  // CHECK: %[[LOW:.+]] = arith.trunci %[[LANE:.+]] : i32 to i8
  // CHECK: %[[NEXT:.+]] = arith.{{addi|xori|ori}} %[[LANE]], %c32_i32
  // CHECK: %[[HIGH:.+]] = arith.trunci %[[NEXT]] : i32 to i8
  // CHECK: arith.sitofp %[[LOW]]
  // CHECK-NEXT: arith.sitofp %[[HIGH]]
  %positions = tile.iota along 0 : tensor<64xi8, #layout>
  %x = arith.sitofp %positions : tensor<64xi8, #layout> to !tile
}

// CHECK-LABEL: @assertions
tile.kernel @assertions(%x: f32) attributes {target = "sm_90a", warps = 1} {
  // CHECK-NEXT: %[[LOW:.+]] = arith.cmpf
  // CHECK-NEXT: %[[HIGH:.+]] = arith.cmpf
  %tile = tensor.splat %x : !tile
  %is_number = arith.cmpf ord, %tile, %tile : !tile
  // CHECK-NEXT: %[[BOTH:.+]] = arith.andi %[[LOW]], %[[HIGH]]
  // CHECK-NEXT: cf.assert %[[BOTH]], "a reason"
  tile.assert %is_number, "a reason" : tensor<64xi1, #layout>
  // CHECK-NEXT: %[[BOTH:.+]] = arith.andi %[[LOW]], %[[HIGH]]
  // CHECK-NEXT: scf.if %[[BOTH]] {
  // CHECK-NEXT: } else {
  // CHECK-NEXT:   llvm.intr.trap
  tile.assert quiet %is_number, "a reason" : tensor<64xi1, #layout>
}
