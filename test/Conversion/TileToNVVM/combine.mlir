// RUN: tile-opt %s --tile-stage --convert-tile-to-nvvm \
// RUN:   | FileCheck %s --implicit-check-not=tma.sync --implicit-check-not='shfl.sync bfly'

#registers = #tile.layout<atom [1] lanes [[0], [0], [0], [0], [0]] digits [3 registers along 0]>
!three = tensor<3xf32, #registers>

// CHECK-LABEL: @scans_within_a_thread
tile.kernel @scans_within_a_thread(%x: f32) attributes {target = "sm_90a", warps = 1} {
  // CHECK: %[[A:.+]] = arith.negf
  // CHECK-NEXT: %[[B:.+]] = arith.negf
  // CHECK-NEXT: %[[C:.+]] = arith.negf
  %splat = tensor.splat %x : !three
  %tile = arith.negf %splat : !three
  // CHECK-NEXT: arith.subf %[[A]], %[[B]]
  // CHECK-NEXT: %[[AB:.+]] = arith.subf %[[A]], %[[B]]
  // CHECK-NEXT: arith.subf %[[AB]], %[[C]]
  tile.scan %tile along 0 : !three with (%a: f32, %b: f32) {
    %next = arith.subf %a, %b : f32
    tile.yield %next : f32
  }
  // CHECK: arith.divf %[[C]], %[[B]]
  // CHECK-NEXT: %[[CB:.+]] = arith.divf %[[C]], %[[B]]
  // CHECK-NEXT: arith.divf %[[CB]], %[[A]]
  tile.scan %tile along 0 reverse : !three with (%a: f32, %b: f32) {
    %next = arith.divf %a, %b : f32
    tile.yield %next : f32
  }
}

#lanes = #tile.layout<atom [4] lanes [[0], [1], [0], [2], [0]]>
!four = tensor<4xi32, #lanes>

// CHECK-LABEL: @one_shuffle_for_each_bit_of_the_lanes
tile.kernel @one_shuffle_for_each_bit_of_the_lanes(%x: i32)
    attributes {target = "sm_90a", warps = 1} {
  // CHECK: %[[NEAR:.+]] = nvvm.shfl.sync bfly %{{.+}}, %x, %c2_i32
  // CHECK-NEXT: %[[PAIR:.+]] = arith.maxsi %x, %[[NEAR]]
  // CHECK: %[[FAR:.+]] = nvvm.shfl.sync bfly %{{.+}}, %[[PAIR]], %c8_i32
  // CHECK-NEXT: arith.maxsi %[[PAIR]], %[[FAR]]
  %tile = tensor.splat %x : !four
  tile.reduce %tile along 0 : !four -> i32 with (%a: i32, %b: i32) {
    %larger = arith.maxsi %a, %b : i32
    tile.yield %larger : i32
  }
}

#pair = #tile.layout<atom [2] lanes [[1], [0], [0], [0], [0]]>
!two = tensor<2xi32, #pair>

// CHECK-LABEL: @both_lanes_combine_in_one_order
tile.kernel @both_lanes_combine_in_one_order(%x: i32)
    attributes {target = "sm_90a", warps = 1} {
  // CHECK: %[[IS_LATER:.+]] = arith.cmpi ne
  // CHECK: %[[OTHER:.+]] = nvvm.shfl.sync bfly %{{.+}}, %x, %c1_i32
  // CHECK-NEXT: %[[FIRST:.+]] = arith.select %[[IS_LATER]], %[[OTHER]], %x
  // CHECK-NEXT: %[[SECOND:.+]] = arith.select %[[IS_LATER]], %x, %[[OTHER]]
  // CHECK-NEXT: arith.subi %[[FIRST]], %[[SECOND]]
  %tile = tensor.splat %x : !two
  tile.reduce %tile along 0 : !two -> i32 with (%a: i32, %b: i32) {
    %next = arith.subi %a, %b : i32
    tile.yield %next : i32
  }
}

#warps = #tile.layout<atom [2] lanes [[0], [0], [0], [0], [0]] warps [[1]] digits [3 warps along 0]>
!integers = tensor<6xi32, #warps>
!floats = tensor<6xf64, #warps>

// CHECK-LABEL: @one_barrier_for_all_warps_and_sources
tile.kernel @one_barrier_for_all_warps_and_sources(%n: i32, %x: f64)
    attributes {target = "sm_90a", warps = 6} {
  // CHECK: scf.if
  // CHECK:   llvm.store %n
  // CHECK:   llvm.store %x
  // CHECK-NEXT: }
  // CHECK-NEXT: tma.sync group
  // Two lanes share the reading, and then swap three words.
  // CHECK-COUNT-6: llvm.load
  // CHECK-NOT: llvm.load
  // CHECK-COUNT-3: nvvm.shfl.sync bfly
  %integers = tensor.splat %n : !integers
  %floats = tensor.splat %x : !floats
  tile.reduce %integers, %floats along 0 : !integers, !floats -> i32, f64
      with (%i: i32, %a: f64, %j: i32, %b: f64) {
    tile.yield %i, %b : i32, f64
  }
}

// CHECK-LABEL: @each_thread_of_a_scan_reads_all_totals
tile.kernel @each_thread_of_a_scan_reads_all_totals(%n: i32)
    attributes {target = "sm_90a", warps = 6} {
  // CHECK: tma.sync group
  // CHECK-COUNT-6: llvm.load
  // CHECK-NOT: llvm.load
  %integers = tensor.splat %n : !integers
  tile.scan %integers along 0 : !integers with (%a: i32, %b: i32) {
    tile.yield %a : i32
  }
}
