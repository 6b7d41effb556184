// Three pipelined loops, each of which needs the one before: P = A @ B, then
// Q = the sum of P @ D[i] for i up to the first element of P, and E[i] = Q + D[i].

!tiles = !tile.partition<64x64, memref<?x?xf16>>
!e_tiles = !tile.partition<64x64, memref<?x64xf32>>
!in = tensor<64x64xf16>
!sum = tensor<64x64xf32>

tile.kernel @three_loops(%A: memref<?x?xf16>, %B: memref<?x?xf16>,
                         %D: memref<?x?xf16>, %E: memref<?x64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !sum
  %a_tiles = tile.partition %A : !tiles
  %b_tiles = tile.partition %B : !tiles
  %d_tiles = tile.partition %D : !tiles
  %e_tiles = tile.partition %E : !e_tiles
  tile.grid %c1

  %steps = tile.count %a_tiles along 1 : !tiles
  %p = scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
    %a = tile.load %a_tiles[%c0, %k] : !tiles
    %b = tile.load %b_tiles[%k, %c0] : !tiles
    %next = tile.mma %a, %b, %sum : !in, !in -> !sum
    scf.yield %next : !sum
  }

  %corner = tile.extract %p[%c0, %c0] : !sum -> f32
  %whole = arith.fptosi %corner : f32 to i32
  %terms = arith.index_cast %whole : i32 to index
  %narrow = arith.truncf %p : !sum to !in
  %q = scf.for %i = %c0 to %terms step %c1 iter_args(%sum = %zero) -> !sum {
    %d = tile.load %d_tiles[%i, %c0] : !tiles
    %next = tile.mma %narrow, %d, %sum : !in, !in -> !sum
    scf.yield %next : !sum
  }

  %rows = tile.count %d_tiles along 0 : !tiles
  scf.for %i = %c0 to %rows step %c1 {
    %d = tile.load %d_tiles[%i, %c0] : !tiles
    %wide = arith.extf %d : !in to !sum
    %e = arith.addf %q, %wide : !sum
    tile.store %e, %e_tiles[%i, %c0] : !e_tiles
  }
}
