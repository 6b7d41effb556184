// RUN: tile-opt %s --tile-prepare=target=sm_90a --tile-merge-steps | FileCheck %s

!matrix = memref<?x?xf16>
!a_tiles = !tile.partition<64x16, !matrix>
!b_tiles = !tile.partition<16x64, !matrix>
!sum = tensor<64x64xf32>

// By default a step spans the widest swizzle.
// CHECK-LABEL: @all_tiles_of_both
tile.kernel @all_tiles_of_both(%A: !matrix, %B: !matrix) {
  // CHECK: %[[STEPS:.+]] = tile.count
  // CHECK: %[[FEWER:.+]] = arith.ceildivui %[[STEPS]], %c4
  // CHECK: scf.for %{{.+}} = %c0 to %[[FEWER]]
  // CHECK: tile.mma {{.+}} : tensor<64x64xf16>, tensor<64x64xf16>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !sum
  tile.same_size %A[1], %B[0] : !matrix, !matrix
  %a_tiles = tile.partition %A : !a_tiles
  %b_tiles = tile.partition %B : !b_tiles
  %steps = tile.count %a_tiles along 1 : !a_tiles
  scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
    %a = tile.load %a_tiles[%c0, %k] : !a_tiles
    %b = tile.load %b_tiles[%k, %c0] : !b_tiles
    %next = tile.mma %a, %b, %sum : tensor<64x16xf16>, tensor<16x64xf16> -> !sum
    scf.yield %next : !sum
  }
}

// A deeper step could multiply an infinity in the rest of B by zero.
// CHECK-LABEL: @one_may_be_longer
tile.kernel @one_may_be_longer(%A: !matrix, %B: !matrix) {
  // CHECK: tile.mma {{.+}} : tensor<64x16xf16>, tensor<16x64xf16>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !sum
  %a_tiles = tile.partition %A : !a_tiles
  %b_tiles = tile.partition %B : !b_tiles
  %steps = tile.count %a_tiles along 1 : !a_tiles
  scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
    %a = tile.load %a_tiles[%c0, %k] : !a_tiles
    %b = tile.load %b_tiles[%k, %c0] : !b_tiles
    %next = tile.mma %a, %b, %sum : tensor<64x16xf16>, tensor<16x64xf16> -> !sum
    scf.yield %next : !sum
  }
}
