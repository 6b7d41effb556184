// attention.mlir, in which a query sees only the keys up to its own position. A
// block stops at the diagonal, which halves the work.

!array = memref<?x?x?x128xf16, strided<[?, ?, ?, 1]>>
!query_tiles = !tile.partition<1x1x128x128, !array>
!key_tiles = !tile.partition<1x1x128x128, !array>
!queries = tensor<128x128xf16>
!keys = tensor<128x128xf16>
!keys_transposed = tensor<128x128xf16>
!scores = tensor<128x128xf32>
!weights = tensor<128x128xf16>
!positions = tensor<128x128xi32>
!per_row = tensor<128xf32>
!sum = tensor<128x128xf32>

tile.kernel @attention_causal(%Q: !array, %K: !array, %V: !array, %O: !array) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c128 = arith.constant 128 : index
  %no_scores = arith.constant dense<0.0> : !scores
  %no_sum = arith.constant dense<0.0> : !sum
  %no_total = arith.constant dense<0.0> : !per_row
  %no_max = arith.constant dense<0xFF800000> : !per_row  // -inf
  %hidden = arith.constant dense<0xFF800000> : !scores
  // log2(e) / sqrt(128), since the softmax works in base 2.
  %scale = arith.constant dense<0.127517431> : !scores
  %q_tiles = tile.partition %Q : !query_tiles
  %k_tiles = tile.partition %K : !key_tiles
  %v_tiles = tile.partition %V : !key_tiles
  %o_tiles = tile.partition %O : !query_tiles

  %batches = memref.dim %Q, %c0 : !array
  %heads = memref.dim %Q, %c1 : !array
  %rows = tile.count %q_tiles along 2 : !query_tiles
  tile.grid %rows, %heads, %batches
  tile.same_size %Q[0], %K[0] : !array, !array
  tile.same_size %Q[1], %K[1] : !array, !array
  tile.same_size %Q[2], %K[2] : !array, !array
  tile.same_size %Q[0], %V[0] : !array, !array
  tile.same_size %Q[1], %V[1] : !array, !array
  tile.same_size %Q[2], %V[2] : !array, !array
  tile.same_size %Q[0], %O[0] : !array, !array
  tile.same_size %Q[1], %O[1] : !array, !array
  tile.same_size %Q[2], %O[2] : !array, !array

  %m = gpu.block_id x
  %head = gpu.block_id y
  %batch = gpu.block_id z
  %q = tile.load %q_tiles[%batch, %head, %m, %c0] : !query_tiles, !queries
  %first_query = arith.muli %m, %c128 : index
  %query_end = arith.addi %first_query, %c128 : index
  %length = memref.dim %K, %c2 : !array
  %key_end = arith.minui %query_end, %length : index
  %steps = arith.ceildivui %key_end, %c128 : index

  %query_offsets = tile.iota along 0 : !positions
  %key_offsets = tile.iota along 1 : !positions
  %ahead = arith.subi %key_offsets, %query_offsets : !positions
  %max, %total, %sum = scf.for %n = %c0 to %steps step %c1
      iter_args(%old_max = %no_max, %old_total = %no_total, %old_sum = %no_sum)
      -> (!per_row, !per_row, !sum) {
    %k = tile.load %k_tiles[%batch, %head, %n, %c0] : !key_tiles, !keys
    %kt = tile.permute %k [1, 0] : !keys -> !keys_transposed
    %products = tile.mma %q, %kt, %no_scores : !queries, !keys_transposed -> !scores
    %scaled = arith.mulf %products, %scale fastmath<contract> : !scores

    // This also hides the keys past the end, from every query that is stored.
    %first_key = arith.muli %n, %c128 : index
    %distance = arith.subi %first_query, %first_key : index
    %lead = arith.index_cast %distance : index to i32
    %leads = tensor.splat %lead : !positions
    %visible = arith.cmpi sle, %ahead, %leads : !positions
    %scores = arith.select %visible, %scaled, %hidden : tensor<128x128xi1>, !scores

    %weights, %decay, %new_max, %new_total =
        func.call @softmax_step(%scores, %old_max, %old_total)
        : (!scores, !per_row, !per_row) -> (!scores, !per_row, !per_row, !per_row)
    %decays = tile.broadcast %decay along [1] : !per_row -> !sum
    %kept = arith.mulf %old_sum, %decays : !sum
    %p = arith.truncf %weights : !scores to !weights
    %v = tile.load %v_tiles[%batch, %head, %n, %c0] : !key_tiles, !keys
    %new_sum = tile.mma %p, %v, %kept : !weights, !keys -> !sum
    scf.yield %new_max, %new_total, %new_sum : !per_row, !per_row, !sum
  }

  %totals = tile.broadcast %total along [1] : !per_row -> !sum
  %mean = arith.divf %sum, %totals fastmath<afn> : !sum
  %o = arith.truncf %mean : !sum to !queries
  tile.store %o, %o_tiles[%batch, %head, %m, %c0] : !query_tiles, !queries
}

// One step of a softmax along rows, in base 2. Returns the weights of these scores,
// the factor by which earlier weights shrink, and the new maximum and total.
func.func private @softmax_step(%scores: !scores, %old_max: !per_row,
                                %old_total: !per_row)
    -> (!scores, !per_row, !per_row, !per_row) {
  %step_max = tile.reduce %scores along 1 : !scores -> !per_row
      with (%a: f32, %b: f32) {
    %larger = arith.maximumf %a, %b : f32
    tile.yield %larger : f32
  }
  %max = arith.maximumf %old_max, %step_max : !per_row
  %maxima = tile.broadcast %max along [1] : !per_row -> !scores
  %shifted = arith.subf %scores, %maxima fastmath<contract> : !scores
  %weights = math.exp2 %shifted fastmath<afn> : !scores

  %step_total = tile.reduce %weights along 1 : !scores -> !per_row
      with (%a: f32, %b: f32) {
    %sum = arith.addf %a, %b : f32
    tile.yield %sum : f32
  }
  %drop = arith.subf %old_max, %max : !per_row
  %decay = math.exp2 %drop fastmath<afn> : !per_row
  %total = math.fma %old_total, %decay, %step_total : !per_row
  return %weights, %decay, %max, %total : !scores, !per_row, !per_row, !per_row
}
