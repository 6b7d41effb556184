// RUN: tile-opt %s --tile-stage --convert-tile-to-nvvm \
// RUN:   | FileCheck %s --implicit-check-not=llvm.fence --implicit-check-not=tma.sync

#lanes = #tile.layout<atom [32] lanes [[1], [2], [4], [8], [16]]>
!tile = tensor<32xi32, #lanes>
!array = memref<?xi32>

// A negative position is far outside, as an unsigned number.
// CHECK-LABEL: @gather
tile.kernel @gather(%X: !array, %at: i32, %pad: i32) attributes {target = "sm_90a", warps = 1} {
  // CHECK: %[[MASK:.+]] = arith.trunci %at
  // CHECK: %{{.+}}, %{{.+}}, %[[SIZE:.+]], %{{.+}} = memref.extract_strided_metadata %X
  // CHECK: %[[POSITION:.+]] = arith.index_cast %at
  // CHECK-NEXT: %[[IS_BELOW:.+]] = arith.cmpi ult, %[[POSITION]], %[[SIZE]]
  // CHECK-NEXT: %[[IS_INSIDE:.+]] = arith.andi %true, %[[IS_BELOW]]
  // CHECK: %[[IS_WANTED:.+]] = arith.andi %[[IS_INSIDE]], %[[MASK]]
  // CHECK: "@$1 ld.global.u32 {{.+}}" %[[IS_WANTED]], %{{.+}}, %pad
  %positions = tensor.splat %at : !tile
  %mask = arith.trunci %positions : !tile to tensor<32xi1, #lanes>
  %x = tile.gather %X[%positions : !tile] mask %mask pad %pad : !array -> !tile
}

#twice = #tile.layout<atom [32] lanes [[1], [2], [4], [8], [16]] warps [[0]]>
!twice = tensor<32xi32, #twice>

// CHECK-LABEL: @only_the_first_holder_scatters
tile.kernel @only_the_first_holder_scatters(%X: memref<i32>, %x: i32)
    attributes {target = "sm_90a", warps = 2} {
  // CHECK: %[[WARP:.+]] = nvvm.shfl.sync
  // CHECK: %[[COPY:.+]] = arith.andi %[[WARP]], %c1_i32
  // CHECK: %[[IS_OWNER:.+]] = arith.cmpi eq, %[[COPY]], %c0_i32
  // CHECK: "@$0 st.global.u32 {{.+}}" %[[IS_OWNER]], %{{.+}}, %x
  %tile = tensor.splat %x : !twice
  tile.scatter %tile, %X[] : !twice, memref<i32>
}

// CHECK-LABEL: @relaxed
tile.kernel @relaxed(%X: !array, %i: index, %x: i32) attributes {target = "sm_90a", warps = 1} {
  %tile = tensor.splat %x : !tile
  // CHECK: scf.if
  // CHECK-NEXT: %[[OLD:.+]] = llvm.atomicrmw umax %{{.+}}, %x syncscope("device") monotonic
  // CHECK-NEXT: scf.yield %[[OLD]]
  // CHECK-NEXT: } else {
  // CHECK-NEXT: scf.yield %c0_i32
  tile.atomic umax %tile, %X[%i] : !tile, !array
}

!floats = tensor<32xf32, #lanes>

// CHECK-LABEL: @floats
tile.kernel @floats(%X: memref<f32>, %x: f32, %y: f32)
    attributes {target = "sm_90a", warps = 1} {
  %new = tensor.splat %x : !floats
  %expected = tensor.splat %y : !floats
  // CHECK: llvm.atomicrmw fadd
  tile.atomic add %new, %X[] : !floats, memref<f32>
  // CHECK: %[[EXPECTED:.+]] = llvm.bitcast %y : f32 to i32
  // CHECK-NEXT: %[[NEW:.+]] = llvm.bitcast %x : f32 to i32
  // CHECK-NEXT: llvm.cmpxchg %{{.+}}, %[[EXPECTED]], %[[NEW]] syncscope("device") monotonic monotonic
  tile.atomic exchange %new, %X[] expect %expected : !floats, memref<f32>
}

// CHECK-LABEL: @orders
tile.kernel @orders(%X: memref<i32>, %x: i32) attributes {target = "sm_90a", warps = 1} {
  %tile = tensor.splat %x : !tile
  // CHECK: tma.sync group
  // CHECK-NEXT: llvm.fence syncscope("device") acq_rel
  // CHECK: llvm.atomicrmw _and
  tile.atomic and %tile, %X[] order release : !tile, memref<i32>
  // CHECK: llvm.atomicrmw _or
  // CHECK: llvm.fence syncscope("device") acq_rel
  // CHECK-NEXT: tma.sync group
  tile.atomic or %tile, %X[] order acquire : !tile, memref<i32>
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: llvm.fence syncscope("device") acq_rel
  // CHECK: llvm.atomicrmw _xor
  // CHECK: llvm.fence syncscope("device") acq_rel
  // CHECK-NEXT: tma.sync group
  tile.atomic xor %tile, %X[] order acq_rel : !tile, memref<i32>
}

// One barrier both hands on the old values and ends the acquisition.
// CHECK-LABEL: @old_values_reach_all_holders
tile.kernel @old_values_reach_all_holders(%X: memref<i32>, %x: i32)
    attributes {target = "sm_90a", warps = 2} {
  // CHECK: llvm.atomicrmw add
  // CHECK: llvm.fence
  // CHECK: llvm.store {{.+}} !llvm.ptr<3>
  // CHECK: tma.sync group
  // CHECK: llvm.load {{.+}} !llvm.ptr<3>
  %tile = tensor.splat %x : !twice
  %old = tile.atomic add %tile, %X[] order acquire : !twice, memref<i32>
  %next = arith.addi %old, %tile : !twice
}
