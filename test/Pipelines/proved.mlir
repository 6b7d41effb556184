// Schedules that the passes make are proved, also where the roles' loops differ.

// RUN: tile-opt %s --tile-to-nvvm="stages=3" --verify-diagnostics -o /dev/null
// RUN: tile-opt %s --tile-to-nvvm="stages=3 warp-specialize=false" --verify-diagnostics -o /dev/null

!matrix = memref<?x?xf16, strided<[?, 1]>>
!tiles = !tile.partition<64x64, !matrix>
!operand = tensor<64x64xf16>
!sum = tensor<64x64xf32>

// The inner loop is peeled in one role. Its step has cases, and it carries the
// bound of its next run.
tile.kernel @nested(%A: !matrix, %C: memref<?x?xf32>, %n: index, %p: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !sum
  %tiles = tile.partition %A : !tiles
  %step = arith.maxsi %p, %c1 : index
  %total:2 = scf.for %i = %c0 to %p step %c1 iter_args(%outer = %zero, %end = %n) -> (!sum, index) {
    %inner:2 = scf.for %k = %i to %end step %step iter_args(%sum = %outer, %x = %end) -> (!sum, index) {
      %a = tile.load %tiles[%i, %k] : !tiles
      %next = tile.mma %a, %a, %sum : !operand, !operand -> !sum
      %y = arith.xori %x, %n : index
      %z = arith.minui %y, %x : index
      scf.yield %next, %z : !sum, index
    }
    scf.yield %inner#0, %inner#1 : !sum, index
  }
  %output = tile.partition %C : !tile.partition<64x64, memref<?x?xf32>>
  tile.store %total#0, %output[%c0, %c0] : !tile.partition<64x64, memref<?x?xf32>>
}

// Only the computing role has the first loop, whose stores overlap its steps.
tile.kernel @stores_first(%A: !matrix, %C: memref<?x?xf32>, %D: !matrix,
                          %flags: memref<?xi8>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !sum
  %tiles = tile.partition %A : !tiles
  %cleared = tile.partition %D : !tiles
  %first = memref.load %flags[%c0] : memref<?xi8>
  %clears = arith.trunci %first : i8 to i1
  scf.if %clears {
    %ones = arith.constant dense<1.0> : !operand
    scf.for %i = %c0 to %n step %c1 {
      tile.store %ones, %cleared[%i, %c0] via tma : !tiles
    }
  }
  %second = memref.load %flags[%c1] : memref<?xi8>
  %multiplies = arith.trunci %second : i8 to i1
  %total = scf.if %multiplies -> !sum {
    %product = scf.for %k = %c0 to %n step %c1 iter_args(%sum = %zero) -> !sum {
      %a = tile.load %tiles[%c0, %k] : !tiles
      %next = tile.mma %a, %a, %sum : !operand, !operand -> !sum
      scf.yield %next : !sum
    }
    scf.yield %product : !sum
  } else {
    scf.yield %zero : !sum
  }
  %output = tile.partition %C : !tile.partition<64x64, memref<?x?xf32>>
  tile.store %total, %output[%c0, %c0] : !tile.partition<64x64, memref<?x?xf32>>
}
