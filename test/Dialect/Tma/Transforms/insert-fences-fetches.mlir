// RUN: tile-opt %s --tile-assign-layouts --tma-allocate --tma-insert-fences -o %t
// RUN: FileCheck %s < %t
// RUN: tile-opt %t --tma-insert-fences --tma-check-resources | diff - %t

!array = memref<?x?xf16>
!tiles = !tile.partition<64x64, !array>
!view = !tma.view<64x64xf16>
!sum = tensor<64x64xf32>

// CHECK-LABEL: @read_by_threads
tile.kernel @read_by_threads(%A: !array, %i: index, %parity: i32)
    attributes {target = "sm_90a", warps = 4} {
  %tiles = tile.partition %A : !tiles
  %view = tma.alloc : !view
  %full = tma.alloc : !tma.mbarrier
  // CHECK: tile.fetch
  // CHECK-NEXT: tma.wait
  // CHECK-NEXT: tile.read
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tile.fetch
  tile.fetch %tiles[%i, %i] to %view signal %full : !tiles, !view
  tma.wait %full parity %parity
  %x = tile.read %view : !view
  tile.fetch %tiles[%i, %i] to %view signal %full : !tiles, !view
}

// CHECK-LABEL: @read_by_wgmma
tile.kernel @read_by_wgmma(%A: !array, %i: index, %parity: i32)
    attributes {target = "sm_90a", warps = 4} {
  %tiles = tile.partition %A : !tiles
  %view = tma.alloc : !view
  %full = tma.alloc : !tma.mbarrier
  %other = tma.alloc : !tma.mbarrier
  %zero = arith.constant dense<0.0> : !sum
  // CHECK: tile.fetch {{.+}} signal %[[FULL:[0-9]+]]
  // CHECK-NEXT: tma.wait %[[FULL]]
  // CHECK-NEXT: tma.proxy_fence
  // CHECK-NEXT: tile.mma {{.+}} by warpgroup
  tile.fetch %tiles[%i, %i] to %view signal %full : !tiles, !view
  tma.wait %full parity %parity
  %sum = tile.mma %view, %view, %zero : !view, !view -> !sum
  // CHECK: tma.wait
  // CHECK-NEXT: }
  tma.wait %other parity %parity
}

// CHECK-LABEL: @refill_after_a_release
tile.kernel @refill_after_a_release(%A: !array, %i: index, %parity: i32)
    attributes {target = "sm_90a", warps = 4} {
  %tiles = tile.partition %A : !tiles
  %view = tma.alloc : !view
  %mbarriers = tma.alloc : !tma.stages<1 x [mbarrier, mbarrier]>
  %full, %empty = tma.stage %mbarriers[%i] : !tma.stages<1 x [mbarrier, mbarrier]>
  // CHECK: tile.read
  // CHECK-NOT: tma.sync group
  // CHECK: tile.fetch
  %x = tile.read %view : !view
  tma.elect warp {
    tma.arrive %empty
  }
  tma.wait %empty parity %parity
  tile.fetch %tiles[%i, %i] to %view signal %full : !tiles, !view
}

!list = !tma.view<64xi32>

// CHECK-LABEL: @list_of_rows
tile.kernel @list_of_rows(%A: !array, %i: index) attributes {target = "sm_90a", warps = 4} {
  %tiles = tile.partition %A : !tiles
  %view = tma.alloc : !view
  %full = tma.alloc : !tma.mbarrier
  %list = tma.alloc : !list
  %rows = tile.iota along 0 : tensor<64xi32>
  // CHECK: tile.write
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tile.fetch
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tile.write
  tile.write %rows, %list : !list
  tile.fetch %tiles[%list : !list, %i] to %view signal %full : !tiles, !view
  tile.write %rows, %list : !list
}
