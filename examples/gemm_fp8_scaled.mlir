// C = A @ B^T for quantized operands. A is MxK, with a scale for each 1x128 block,
// and B is NxK, with a scale for each 128x128 block. A step of the loop spans one
// block, so its product is scaled as a whole.

!quantized = memref<?x?xf8E4M3FN, strided<[?, 1]>>
!scales = memref<?x?xf32, strided<[?, 1]>>
!matrix = memref<?x?xbf16, strided<[?, 1]>>
!tiles = !tile.partition<128x128, !quantized>
!scale_tiles = !tile.partition<128x1, !scales>
!c_tiles = !tile.partition<128x128, !matrix>
!operand = tensor<128x128xf8E4M3FN>
!per_row = tensor<128xf32>
!sum = tensor<128x128xf32>

tile.kernel @gemm_fp8_scaled(%A: !quantized, %B: !quantized, %A_scales: !scales,
                             %B_scales: !scales, %C: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !sum
  %a_tiles = tile.partition %A : !tiles
  %b_tiles = tile.partition %B : !tiles
  %scale_tiles = tile.partition %A_scales : !scale_tiles
  %c_tiles = tile.partition %C : !c_tiles

  %rows = tile.count %c_tiles along 0 : !c_tiles
  %columns = tile.count %c_tiles along 1 : !c_tiles
  %steps = tile.count %a_tiles along 1 : !tiles
  tile.grid %rows, %columns
  tile.same_size %A[0], %C[0] : !quantized, !matrix
  tile.same_size %B[0], %C[1] : !quantized, !matrix
  tile.same_size %A[1], %B[1] : !quantized, !quantized
  tile.same_size %A[0], %A_scales[0] : !quantized, !scales
  tile.same_size %A_scales[1], %B_scales[1] : !scales, !scales
  %n_blocks = memref.dim %B_scales, %c0 : !scales
  %k_blocks = memref.dim %B_scales, %c1 : !scales
  %covers_n = arith.cmpi eq, %n_blocks, %columns : index
  %covers_k = arith.cmpi eq, %k_blocks, %steps : index
  tile.assume %covers_n, "B_scales needs a row for each 128 rows of B"
  tile.assume %covers_k, "the scales need a column for each 128 columns of A"

  %m = gpu.block_id x
  %n = gpu.block_id y
  %product = scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
    %a = tile.load %a_tiles[%m, %k] : !tiles
    %b = tile.load %b_tiles[%n, %k] : !tiles
    %bt = tile.permute %b [1, 0] : !operand -> !operand
    %block = tile.mma %a, %bt, %zero : !operand, !operand -> !sum

    %a_scales = tile.load %scale_tiles[%m, %k] : !scale_tiles, !per_row
    %b_scale = memref.load %B_scales[%n, %k] : !scales
    %b_scales = tensor.splat %b_scale : !per_row
    %row_scales = arith.mulf %a_scales, %b_scales : !per_row
    %scales = tile.broadcast %row_scales along [1] : !per_row -> !sum
    %next = math.fma %block, %scales, %sum : !sum
    scf.yield %next : !sum
  }
  %c = arith.truncf %product : !sum to tensor<128x128xbf16>
  tile.store %c, %c_tiles[%m, %n] : !c_tiles
}
