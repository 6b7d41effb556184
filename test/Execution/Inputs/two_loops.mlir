// C += A @ B + (A @ B)^T, in place. The first loop counts by two in i32 and the
// second takes the steps that it skipped, from the last to the first.

!a_tiles = !tile.partition<64x16, memref<64x?xf16>>
!b_tiles = !tile.partition<16x64, memref<?x64xf16>>
!c_tiles = !tile.partition<64x64, memref<64x64xf32>>
!sum = tensor<64x64xf32>

tile.kernel @two_loops(%A: memref<64x?xf16>, %B: memref<?x64xf16>,
                       %C: memref<64x64xf32>, %steps: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %none = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  %zero = arith.constant dense<0.0> : !sum
  %a_tiles = tile.partition %A : !a_tiles
  %b_tiles = tile.partition %B : !b_tiles
  %c_tiles = tile.partition %C : !c_tiles
  tile.grid %c1

  %even = scf.for %i = %none to %steps step %two iter_args(%sum = %zero) -> !sum : i32 {
    %k = arith.index_cast %i : i32 to index
    %a = tile.load %a_tiles[%c0, %k] : !a_tiles
    %b = tile.load %b_tiles[%k, %c0] : !b_tiles
    %next = tile.mma %a, %b, %sum : tensor<64x16xf16>, tensor<16x64xf16> -> !sum
    scf.yield %next : !sum
  }

  %end = arith.index_cast %steps : i32 to index
  %half = arith.divsi %end, %c2 : index
  %twice = arith.muli %half, %c2 : index
  %last = arith.subi %twice, %c1 : index
  %all, %past = scf.for %i = %c0 to %half step %c1
      iter_args(%sum = %even, %k = %last) -> (!sum, index) {
    %a = tile.load %a_tiles[%c0, %k] : !a_tiles
    %b = tile.load %b_tiles[%k, %c0] : !b_tiles
    %next = tile.mma %a, %b, %sum : tensor<64x16xf16>, tensor<16x64xf16> -> !sum
    %earlier = arith.subi %k, %c2 : index
    scf.yield %next, %earlier : !sum, index
  }

  %mirrored = tile.permute %all [1, 0] : !sum -> !sum
  %both = arith.addf %all, %mirrored : !sum
  %old = tile.load %c_tiles[%c0, %c0] : !c_tiles
  %new = arith.addf %old, %both : !sum
  tile.store %new, %c_tiles[%c0, %c0] : !c_tiles
}
