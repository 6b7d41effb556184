// Y = softmax(X) along rows of any length. Each block reads its row twice: for
// the maximum and the sum, and then for the result.

!matrix = memref<?x?xf32, strided<[?, 1]>>
!tiles = !tile.partition<1x1024, !matrix>
!chunk = tensor<1024xf32>

tile.kernel @softmax(%X: !matrix, %Y: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zeros = arith.constant dense<0.0> : !chunk
  %minus_infinity = arith.constant 0xFF800000 : f32
  // Finite, so that a row may begin with minus infinities.
  %lowest = arith.constant -3.40282347e38 : f32
  %x_tiles = tile.partition %X : !tiles
  %y_tiles = tile.partition %Y : !tiles

  %rows = memref.dim %X, %c0 : !matrix
  tile.grid %rows
  tile.same_size %X[0], %Y[0] : !matrix, !matrix
  tile.same_size %X[1], %Y[1] : !matrix, !matrix

  %row = gpu.block_id x
  %steps = tile.count %x_tiles along 1 : !tiles
  %max, %sums = scf.for %i = %c0 to %steps step %c1
      iter_args(%old_max = %lowest, %old_sums = %zeros) -> (f32, !chunk) {
    %x = tile.load %x_tiles[%row, %i] pad %minus_infinity : !tiles, !chunk
    %chunk_max = tile.reduce %x along 0 : !chunk -> f32 with (%a: f32, %b: f32) {
      %larger = arith.maximumf %a, %b : f32
      tile.yield %larger : f32
    }
    %new_max = arith.maximumf %old_max, %chunk_max : f32

    // The sums so far were relative to the old maximum.
    %drop = arith.subf %old_max, %new_max : f32
    %decay = math.exp %drop : f32
    %decays = tensor.splat %decay : !chunk
    %kept = arith.mulf %old_sums, %decays : !chunk
    %terms = func.call @exp_below(%x, %new_max) : (!chunk, f32) -> !chunk
    %new_sums = arith.addf %kept, %terms : !chunk
    scf.yield %new_max, %new_sums : f32, !chunk
  }
  %total = tile.reduce %sums along 0 : !chunk -> f32 with (%a: f32, %b: f32) {
    %sum = arith.addf %a, %b : f32
    tile.yield %sum : f32
  }

  %totals = tensor.splat %total : !chunk
  scf.for %i = %c0 to %steps step %c1 {
    %x = tile.load %x_tiles[%row, %i] : !tiles, !chunk
    %terms = func.call @exp_below(%x, %max) : (!chunk, f32) -> !chunk
    %y = arith.divf %terms, %totals : !chunk
    tile.store %y, %y_tiles[%row, %i] : !tiles, !chunk
  }
}

// Returns exp(x - max).
func.func private @exp_below(%x: !chunk, %max: f32) -> !chunk {
  %maxima = tensor.splat %max : !chunk
  %shifted = arith.subf %x, %maxima : !chunk
  %terms = math.exp %shifted : !chunk
  return %terms : !chunk
}
