// RUN: tile-opt %s --tile-prepare=target=sm_90a --tile-plan-copies \
// RUN:   --tile-schedule-blocks=remarks=true --verify-diagnostics | FileCheck %s

!matrix = memref<?x?xf16, strided<[?, 1]>>
!tiles = !tile.partition<64x64, !matrix>
!sums = !tile.partition<64x64, memref<?x?xf32>>
!in = tensor<64x64xf16>
!sum = tensor<64x64xf32>

// CHECK-LABEL: @product
// expected-remark @below {{blocks are persistent}}
tile.kernel @product(%A: !matrix, %B: !matrix, %C: memref<?x?xf32>, %steps: index) {
  // CHECK-SAME: cluster = 2 : i64, early_launch = true, persistent = true
  // CHECK-DAG: tile.given_grid along 1
  // CHECK-DAG: tile.multiprocessors
  // CHECK-DAG: tile.cluster_size
  // CHECK-DAG: tile.reserve_parts
  // CHECK: tile.grid %{{[^,]+$}}
  // CHECK: gpu.cluster_id x
  // CHECK: scf.for {{.+}} : i32 {
  // CHECK-NOT: gpu.block_id
  // CHECK:   %[[PART:.+]] = scf.for
  // CHECK-NEXT: tile.load {{.+}} via tma :
  // CHECK-NEXT: tile.load {{.+}} via tma multicast
  // CHECK:   %[[JOINED:.+]]:2 = scf.if
  // CHECK-NEXT: tile.join %[[PART]]
  // CHECK:   scf.if %[[JOINED]]#1 {
  // CHECK-NEXT: tile.store %[[JOINED]]#0
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !sum
  %a_tiles = tile.partition %A : !tiles
  %b_tiles = tile.partition %B : !tiles
  %c_tiles = tile.partition %C : !sums
  %m = gpu.block_id x
  %n = gpu.block_id y
  // expected-remark @below {{split in up to 8 parts}}
  %c = scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
    %a = tile.load %a_tiles[%m, %k] : !tiles
    // expected-remark @below {{shared by pairs of blocks along x}}
    %b = tile.load %b_tiles[%k, %n] : !tiles
    %next = tile.mma %a, %b, %sum : !in, !in -> !sum
    scf.yield %next : !sum
  }
  tile.store %c, %c_tiles[%m, %n] : !sums
}

// The hardware deals these out, and neighbours cannot load in step.
// CHECK-LABEL: @unequal_work
tile.kernel @unequal_work(%A: !matrix, %C: memref<?x?xf32>) {
  // CHECK-NOT: {{tile.grid|tile.join|multicast}}
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !sum
  %tiles = tile.partition %A : !tiles
  %c_tiles = tile.partition %C : !sums
  %m = gpu.block_id x
  %n = gpu.block_id y
  %steps = arith.addi %m, %n : index
  %c = scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
    %a = tile.load %tiles[%m, %k] : !tiles
    %b = tile.load %tiles[%n, %m] : !tiles
    %next = tile.mma %a, %b, %sum : !in, !in -> !sum
    scf.yield %next : !sum
  }
  tile.store %c, %c_tiles[%m, %n] : !sums
}

// Such blocks may wait for each other.
// CHECK-LABEL: @ordered_blocks
tile.kernel @ordered_blocks(%flags: memref<?xi32>) attributes {persistent = true} {
  // CHECK-SAME: persistent = false
  // CHECK-NOT: scf.for
  %one = arith.constant 1 : i32
  %m = gpu.block_id x
  tile.atomic add %one, %flags[%m] order release : i32, memref<?xi32>
}
