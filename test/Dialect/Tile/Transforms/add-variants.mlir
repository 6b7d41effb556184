// RUN: tile-opt %s --tile-add-variants -o %t
// RUN: FileCheck %s --implicit-check-not=tile.kernel < %t
// RUN: tile-opt %t --tile-add-variants | diff - %t

!tiles = !tile.partition<64, memref<?xf32>>

// CHECK-LABEL: tile.kernel @store(%X: memref<?xf32>, %i: index) attributes {warps = 2 : i64}
// CHECK-LABEL: tile.kernel @store_general(%X: memref<?xf32>, %i: index)
// CHECK-SAME: attributes {tma = false, variant_of = "store", warps = 2 : i64}
// CHECK: tile.store
tile.kernel @store(%X: memref<?xf32>, %i: index) attributes {warps = 2} {
  %tiles = tile.partition %X : !tiles
  %x = arith.constant dense<1.0> : tensor<64xf32>
  tile.store %x, %tiles[%i] : !tiles
}

// CHECK-LABEL: tile.kernel @load(
// CHECK-LABEL: tile.kernel @load_general_0(
// CHECK-SAME: variant_of = "load"
tile.kernel @load(%X: memref<?xf32>, %n: index) {
  %tiles = tile.partition %X : !tiles
  scf.for %i = %n to %n step %n {
    %x = tile.load %tiles[%i] : !tiles
    tile.print "x", %x : tensor<64xf32>
  }
}

// The name is taken.
// CHECK-LABEL: tile.kernel @load_general() {
tile.kernel @load_general() {}

// CHECK-LABEL: tile.kernel @threads_anyway(
tile.kernel @threads_anyway(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tiles
  %x = tile.load %tiles[%i] : !tiles
  tile.store %x, %tiles[%i] : !tiles
}

// CHECK-LABEL: tile.kernel @named_engine(
tile.kernel @named_engine(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tiles
  %x = arith.constant dense<1.0> : tensor<64xf32>
  tile.store %x, %tiles[%i] via tma : !tiles
}

// CHECK-LABEL: tile.kernel @hinted(
tile.kernel @hinted(%X: memref<?xf32>, %i: index) attributes {tma = false} {
  %tiles = tile.partition %X : !tiles
  %x = arith.constant dense<1.0> : tensor<64xf32>
  tile.store %x, %tiles[%i] : !tiles
}
