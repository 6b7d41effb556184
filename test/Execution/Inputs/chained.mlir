// O = sum over the steps j of (Q @ K[j]^T) @ V[j]. Q is loaded once, and the
// first product is an operand of the second.

!tiles = !tile.partition<64x64, memref<?x64xf16>>
!o_tiles = !tile.partition<64x64, memref<?x64xf32>>
!in = tensor<64x64xf16>
!sum = tensor<64x64xf32>

tile.kernel @chained(%Q: memref<?x64xf16>, %K: memref<?x64xf16>,
                     %V: memref<?x64xf16>, %O: memref<?x64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !sum
  %q_tiles = tile.partition %Q : !tiles
  %k_tiles = tile.partition %K : !tiles
  %v_tiles = tile.partition %V : !tiles
  %o_tiles = tile.partition %O : !o_tiles
  %rows = tile.count %q_tiles along 0 : !tiles
  tile.grid %rows

  %m = gpu.block_id x
  %q = tile.load %q_tiles[%m, %c0] : !tiles
  %steps = tile.count %k_tiles along 0 : !tiles
  %o = scf.for %j = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
    %k = tile.load %k_tiles[%j, %c0] : !tiles
    %kt = tile.permute %k [1, 0] : !in -> !in
    %s = tile.mma %q, %kt, %zero : !in, !in -> !sum
    %p = arith.truncf %s : !sum to !in
    %v = tile.load %v_tiles[%j, %c0] : !tiles
    %next = tile.mma %p, %v, %sum : !in, !in -> !sum
    scf.yield %next : !sum
  }
  tile.store %o, %o_tiles[%m, %c0] : !o_tiles
}
