// RUN: tile-opt %s --tile-stage --convert-tile-to-nvvm \
// RUN:   | FileCheck %s --implicit-check-not=tma.sync --implicit-check-not=llvm.store

#up = #tile.layout<atom [32] lanes [[1], [2], [4], [8], [16]]>
#down = #tile.layout<atom [32] lanes [[16], [8], [4], [2], [1]]>

// CHECK-LABEL: @between_lanes
tile.kernel @between_lanes(%x: i32) attributes {target = "sm_90a", warps = 1} {
  // CHECK: %[[MOVED:.+]] = nvvm.shfl.sync idx %{{.+}}, %x,
  // CHECK-NEXT: arith.addi %[[MOVED]], %[[MOVED]]
  %up = tensor.splat %x : tensor<32xi32, #up>
  %down = tile.convert %up : tensor<32xi32, #up> -> tensor<32xi32, #down>
  %twice = arith.addi %down, %down : tensor<32xi32, #down>
}

// CHECK-LABEL: @two_words
tile.kernel @two_words(%x: f64) attributes {target = "sm_90a", warps = 1} {
  // CHECK: llvm.bitcast %x
  // CHECK-COUNT-2: nvvm.shfl.sync idx
  // CHECK-NOT: nvvm.shfl
  %up = tensor.splat %x : tensor<32xf64, #up>
  %down = tile.convert %up : tensor<32xf64, #up> -> tensor<32xf64, #down>
}

#pairs = #tile.layout<atom [64] registers [[1]] lanes [[2], [4], [8], [16], [32]]>
#strided = #tile.layout<atom [64] registers [[32]] lanes [[1], [2], [4], [8], [16]]>
!pairs = tensor<64xi32, #pairs>
!strided = tensor<64xi32, #strided>

// CHECK-LABEL: @lanes_choose_a_register
tile.kernel @lanes_choose_a_register(%x: i32) attributes {target = "sm_90a", warps = 1} {
  // CHECK: %[[EVEN:.+]] = arith.muli %x, %x
  // CHECK-NEXT: %[[ODD:.+]] = arith.muli %x, %x
  // CHECK: %[[IS_ODD:.+]] = arith.trunci {{.+}} to i1
  // CHECK: %[[FIRST:.+]] = nvvm.shfl.sync idx %{{.+}}, %[[EVEN]], %[[LANE:[0-9]+]],
  // CHECK: %[[SECOND:.+]] = nvvm.shfl.sync idx %{{.+}}, %[[ODD]], %[[LANE]],
  // CHECK-NEXT: arith.select %[[IS_ODD]], %[[SECOND]], %[[FIRST]]
  %splat = tensor.splat %x : !pairs
  %pairs = arith.muli %splat, %splat : !pairs
  %strided = tile.convert %pairs : !pairs -> !strided
}

#columns = #tile.layout<atom [2, 32] registers [[1, 0]]
                        lanes [[0, 1], [0, 2], [0, 4], [0, 8], [0, 16]]>
!half = tensor<32xi32, #up>

// CHECK-LABEL: @renamings
tile.kernel @renamings(%x: i32, %y: i32) attributes {target = "sm_90a", warps = 1} {
  %c32 = arith.constant 32 : index
  %xs = tensor.splat %x : !half
  %ys = tensor.splat %y : !half
  %both = tile.concat %xs, %ys along 0 : !half, !half -> !strided
  // CHECK: arith.sitofp %x
  // CHECK-NEXT: arith.sitofp %y
  %rows = tile.reshape %both : !strided -> tensor<2x32xi32, #columns>
  arith.sitofp %rows : tensor<2x32xi32, #columns> to tensor<2x32xf32, #columns>
  // CHECK-NEXT: arith.muli %y, %y
  // CHECK-NEXT: }
  %tail = tile.extract %both[%c32] : !strided -> !half
  arith.muli %tail, %tail : !half
}

#blocks = #tile.layout<atom [256] registers [[1], [2]] lanes [[4], [8], [16], [32], [64]]
                       warps [[128]]>
#dealt = #tile.layout<atom [256] registers [[2], [1]] lanes [[8], [16], [32], [64], [128]]
                      warps [[4]]>
!blocks = tensor<256xi32, #blocks>
!dealt = tensor<256xi32, #dealt>

// CHECK-LABEL: @between_warps
tile.kernel @between_warps(%x: i32) attributes {target = "sm_90a", warps = 2} {
  // CHECK: llvm.store {{.+}} : vector<4xi32>, !llvm.ptr<3>
  // CHECK-NEXT: tma.sync group
  // CHECK: llvm.load {{.+}} : !llvm.ptr<3> -> vector<4xi32>
  %blocks = tensor.splat %x : !blocks
  %dealt = tile.convert %blocks : !blocks -> !dealt
}

// CHECK-LABEL: @offset_known_at_run_time
tile.kernel @offset_known_at_run_time(%x: i32, %i: index)
    attributes {target = "sm_90a", warps = 2} {
  // CHECK: %[[POSITIVE:.+]] = arith.maxsi %i, %c0
  // CHECK: arith.minsi %[[POSITIVE]], %c255
  // CHECK-COUNT-4: "@$0 st.shared.u32
  // CHECK-NEXT: tma.sync group
  // CHECK: llvm.load {{.+}} : !llvm.ptr<3> -> vector<1xi32>
  %blocks = tensor.splat %x : !blocks
  %element = tile.extract %blocks[%i] : !blocks -> i32
}

#longer = #tile.layout<atom [512] registers [[1], [2], [4]] lanes [[8], [16], [32], [64], [128]]
                       warps [[256]]>

// CHECK-LABEL: @all_parts_share_one_barrier
tile.kernel @all_parts_share_one_barrier(%x: i32, %y: i32)
    attributes {target = "sm_90a", warps = 2} {
  // CHECK-COUNT-4: st.shared.u32 {{.+}}, %x :
  // CHECK-COUNT-4: st.shared.u32 {{.+}}, %y :
  // CHECK-NEXT: tma.sync group
  // CHECK-COUNT-2: llvm.load {{.+}} -> vector<4xi32>
  %xs = tensor.splat %x : !blocks
  %ys = tensor.splat %y : !dealt
  %both = tile.concat %xs, %ys along 0 : !blocks, !dealt -> tensor<512xi32, #longer>
}

#triples = #tile.layout<atom [32, 1] lanes [[1, 0], [2, 0], [4, 0], [8, 0], [16, 0]]
                        digits [3 registers along 1]>
#three_rows = #tile.layout<atom [1, 32] lanes [[0, 1], [0, 2], [0, 4], [0, 8], [0, 16]]
                           digits [3 registers along 0]>

// CHECK-LABEL: @reshape_through_memory
tile.kernel @reshape_through_memory(%x: i32) attributes {target = "sm_90a", warps = 1} {
  // CHECK-COUNT-3: llvm.store
  // CHECK-NEXT: tma.sync group
  // CHECK-COUNT-3: llvm.load
  %rows = tensor.splat %x : tensor<3x32xi32, #three_rows>
  %triples = tile.reshape %rows : tensor<3x32xi32, #three_rows> -> tensor<32x3xi32, #triples>
}
