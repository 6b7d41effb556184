// RUN: tile-opt %s --canonicalize --allow-unregistered-dialect | FileCheck %s

// CHECK-LABEL: @permutations
tile.kernel @permutations() {
  // CHECK-NEXT: %[[X:.+]] = tma.alloc
  // CHECK-NEXT: %[[COMPOSED:.+]] = tma.permute %[[X]] [1, 2, 0]
  // CHECK-NEXT: "test.use"(%[[COMPOSED]], %[[X]])
  %x = tma.alloc : !tma.view<2x3x4xf32>
  %y = tma.permute %x [1, 0, 2] : !tma.view<2x3x4xf32>
  %composed = tma.permute %y [0, 2, 1] : !tma.view<3x2x4xf32>
  %back = tma.permute %y [1, 0, 2] : !tma.view<3x2x4xf32>
  "test.use"(%composed, %back) : (!tma.view<3x4x2xf32>, !tma.view<2x3x4xf32>) -> ()
}

// CHECK-LABEL: @elections_merge_across_computation
tile.kernel @elections_merge_across_computation(%phase: i32) {
  // CHECK: arith.muli
  // CHECK-NEXT: tma.elect group {
  // CHECK-NEXT:   tma.arrive
  // CHECK-NEXT:   tma.wait
  // CHECK-NEXT: }
  %full = tma.alloc : !tma.mbarrier
  tma.elect group {
    tma.arrive %full
  }
  %parity = arith.muli %phase, %phase : i32
  tma.elect group {
    tma.wait %full parity %parity
  }
}

// CHECK-LABEL: @other_elections_stay_apart
tile.kernel @other_elections_stay_apart() {
  %full = tma.alloc : !tma.mbarrier
  // CHECK: tma.elect group
  tma.elect group {
    tma.arrive %full
  }
  // CHECK: tma.elect warp
  tma.elect warp {
    tma.arrive %full
  }
  // CHECK: tma.sync group
  // CHECK-NEXT: tma.elect warp {
  // CHECK-NEXT:   tma.arrive
  // CHECK-NEXT: }
  tma.sync group
  tma.elect warp {
    tma.arrive %full
  }
}

// CHECK-LABEL: @unused_buffers_and_empty_elections_go
tile.kernel @unused_buffers_and_empty_elections_go() {
  // CHECK-NEXT: }
  %view = tma.alloc : !tma.view<64xf32>
  tma.elect warp {
  }
}
