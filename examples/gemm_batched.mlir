// C[i] = A[i] @ B[i], summed in f32. The tiles have an extent of 1 along the
// batch, which the loads and the store leave out.

!batch = memref<?x?x?xf16, strided<[?, ?, 1]>>
!a_tiles = !tile.partition<1x128x64, !batch>
!b_tiles = !tile.partition<1x64x128, !batch>
!c_tiles = !tile.partition<1x128x128, !batch>
!a = tensor<128x64xf16>
!b = tensor<64x128xf16>
!c = tensor<128x128xf16>
!sum = tensor<128x128xf32>

tile.kernel @gemm_batched(%A: !batch, %B: !batch, %C: !batch) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !sum
  %a_tiles = tile.partition %A : !a_tiles
  %b_tiles = tile.partition %B : !b_tiles
  %c_tiles = tile.partition %C : !c_tiles

  %matrices = memref.dim %C, %c0 : !batch
  %rows = tile.count %c_tiles along 1 : !c_tiles
  %columns = tile.count %c_tiles along 2 : !c_tiles
  tile.grid %rows, %columns, %matrices
  tile.same_size %A[0], %C[0] : !batch, !batch
  tile.same_size %B[0], %C[0] : !batch, !batch
  tile.same_size %A[1], %C[1] : !batch, !batch
  tile.same_size %B[2], %C[2] : !batch, !batch
  tile.same_size %A[2], %B[1] : !batch, !batch

  %m = gpu.block_id x
  %n = gpu.block_id y
  %i = gpu.block_id z
  %steps = tile.count %a_tiles along 2 : !a_tiles
  %product = scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
    %a = tile.load %a_tiles[%i, %m, %k] : !a_tiles, !a
    %b = tile.load %b_tiles[%i, %k, %n] : !b_tiles, !b
    %next = tile.mma %a, %b, %sum : !a, !b -> !sum
    scf.yield %next : !sum
  }
  %c = arith.truncf %product : !sum to !c
  tile.store %c, %c_tiles[%i, %m, %n] : !c_tiles, !c
}
