// C = A @ B^T in integers. A is MxK and B is NxK, which is how the tensor cores
// read 8-bit operands. Each block computes one tile of C.

!bytes = memref<?x?xi8, strided<[?, 1]>>
!words = memref<?x?xi32, strided<[?, 1]>>
!tiles = !tile.partition<128x128, !bytes>
!c_tiles = !tile.partition<128x128, !words>
!operand = tensor<128x128xi8>
!sum = tensor<128x128xi32>

tile.kernel @gemm_int8(%A: !bytes, %B: !bytes, %C: !words) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0> : !sum
  %a_tiles = tile.partition %A : !tiles
  %b_tiles = tile.partition %B : !tiles
  %c_tiles = tile.partition %C : !c_tiles

  %rows = tile.count %c_tiles along 0 : !c_tiles
  %columns = tile.count %c_tiles along 1 : !c_tiles
  tile.grid %rows, %columns
  tile.same_size %A[0], %C[0] : !bytes, !words
  tile.same_size %B[0], %C[1] : !bytes, !words
  tile.same_size %A[1], %B[1] : !bytes, !bytes

  %m = gpu.block_id x
  %n = gpu.block_id y
  %steps = tile.count %a_tiles along 1 : !tiles
  %c = scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
    %a = tile.load %a_tiles[%m, %k] : !tiles
    %b = tile.load %b_tiles[%n, %k] : !tiles
    %bt = tile.permute %b [1, 0] : !operand -> !operand
    %next = tile.mma %a, %bt, %sum : !operand, !operand -> !sum
    scf.yield %next : !sum
  }
  tile.store %c, %c_tiles[%m, %n] : !c_tiles
}
