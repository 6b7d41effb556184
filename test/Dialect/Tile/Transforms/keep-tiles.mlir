// RUN: tile-opt %s --tile-prepare=target=sm_90a --tile-keep-tiles | FileCheck %s

!tiles = !tile.partition<1024, memref<?xf32>>

// CHECK-LABEL: @two_passes
tile.kernel @two_passes(%X: memref<?xf32>, %Y: memref<?xf32>, %n: index)
    attributes {keep = 2} {
  // CHECK-SAME: specialize = false, target = "sm_90a", tma = false
  // CHECK: %[[FIRST:.+]] = tile.load %{{.+}}[%c0
  // CHECK: %[[SECOND:.+]] = tile.load %{{.+}}[%c1
  // CHECK: scf.if
  // CHECK-NEXT: arith.negf %[[FIRST]]
  // CHECK: scf.if
  // CHECK-NEXT: arith.negf %[[SECOND]]
  // CHECK: scf.for %{{.+}} = %c2
  // CHECK-NEXT: tile.load
  // CHECK: scf.if
  // CHECK-NEXT: tile.store %[[FIRST]]
  // CHECK: scf.if
  // CHECK-NEXT: tile.store %[[SECOND]]
  // CHECK: scf.for %{{.+}} = %c2
  // CHECK-NEXT: tile.load
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %from = tile.partition %X : !tiles
  %to = tile.partition %Y : !tiles
  scf.for %i = %c0 to %n step %c1 {
    %x = tile.load %from[%i] : !tiles
    %negated = arith.negf %x : tensor<1024xf32>
  }
  scf.for %i = %c0 to %n step %c1 {
    %x = tile.load %from[%i] : !tiles
    tile.store %x, %to[%i] : !tiles
  }
}

// CHECK-LABEL: @changed_between_the_passes
tile.kernel @changed_between_the_passes(%X: memref<?xf32>, %n: index) {
  // CHECK-NOT: scf.if
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %tiles = tile.partition %X : !tiles
  scf.for %i = %c0 to %n step %c1 {
    %x = tile.load %tiles[%i] : !tiles
    %negated = arith.negf %x : tensor<1024xf32>
    tile.store %negated, %tiles[%i] : !tiles
  }
  scf.for %i = %c0 to %n step %c1 {
    %x = tile.load %tiles[%i] : !tiles
  }
}
