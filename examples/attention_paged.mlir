// Attention for one new token of each sequence, over a paged cache.
//
// Q and O are BxHxGx128: G queries share each of the cache's H heads. K and V are
// SLOTSxHx128, and each `page_size` slots make a page. Sequence b has lengths[b]
// tokens, in the pages that table[b] lists. No other slot is read, and a sequence
// without tokens gives zeros.

!array = memref<?x?x?x128xf16, strided<[?, ?, ?, 1]>>
!cache = memref<?x?x128xf16, strided<[?, ?, 1]>>
!table = memref<?x?xi32, strided<[?, 1]>>
!query_tiles = !tile.partition<1x1x16x128, !array>
!key_tiles = !tile.partition<64x1x128, !cache>
!queries = tensor<16x128xf16>
!keys = tensor<64x128xf16>
!keys_transposed = tensor<128x64xf16>
!per_key = tensor<64xi32>
!scores = tensor<16x64xf32>
!weights = tensor<16x64xf16>
!per_row = tensor<16xf32>
!sum = tensor<16x128xf32>

tile.kernel @attention_paged(%Q: !array, %K: !cache, %V: !cache, %table: !table,
                             %lengths: memref<?xi32>, %page_size: i32, %O: !array) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %c64 = arith.constant 64 : i32
  %no_page = arith.constant -1 : i32
  %ones = arith.constant dense<1.0> : !per_row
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

  %sequences = memref.dim %Q, %c0 : !array
  %heads = memref.dim %Q, %c1 : !array
  %rows = tile.count %q_tiles along 2 : !query_tiles
  tile.grid %sequences, %heads, %rows
  tile.same_size %Q[0], %O[0] : !array, !array
  tile.same_size %Q[1], %O[1] : !array, !array
  tile.same_size %Q[2], %O[2] : !array, !array
  tile.same_size %Q[1], %K[1] : !array, !cache
  tile.same_size %K[0], %V[0] : !cache, !cache
  tile.same_size %K[1], %V[1] : !cache, !cache
  tile.same_size %Q[0], %table[0] : !array, !table
  tile.same_size %Q[0], %lengths[0] : !array, memref<?xi32>
  %has_slots = arith.cmpi sgt, %page_size, %zero : i32
  tile.assume %has_slots, "page_size must be positive"

  %sequence = gpu.block_id x
  %head = gpu.block_id y
  %m = gpu.block_id z
  %q = tile.load %q_tiles[%sequence, %head, %m, %c0] : !query_tiles, !queries
  %length = memref.load %lengths[%sequence] : memref<?xi32>
  %ends = tensor.splat %length : !per_key
  %page_sizes = tensor.splat %page_size : !per_key
  %offsets = tile.iota along 0 : !per_key
  %max, %total, %sum = scf.for %first = %zero to %length step %c64
      iter_args(%old_max = %no_max, %old_total = %no_total, %old_sum = %no_sum)
      -> (!per_row, !per_row, !sum) : i32 {
    // A token past the end gets a negative slot, which reads as zero.
    %firsts = tensor.splat %first : !per_key
    %tokens = arith.addi %firsts, %offsets : !per_key
    %exists = arith.cmpi slt, %tokens, %ends : !per_key
    %entries = arith.divui %tokens, %page_sizes : !per_key
    %in_page = arith.remui %tokens, %page_sizes : !per_key
    %pages = tile.gather %table[%sequence, %entries : !per_key] mask %exists
        pad %no_page : !table -> !per_key
    %page_starts = arith.muli %pages, %page_sizes : !per_key
    %slots = arith.addi %page_starts, %in_page : !per_key

    %k = tile.load %k_tiles[%slots : !per_key, %head, %c0] : !key_tiles, !keys
    %kt = tile.permute %k [1, 0] : !keys -> !keys_transposed
    %products = tile.mma %q, %kt, %no_scores : !queries, !keys_transposed -> !scores
    %scaled = arith.mulf %products, %scale : !scores
    %visible = tile.broadcast %exists along [0] : tensor<64xi1> -> tensor<16x64xi1>
    %scores = arith.select %visible, %scaled, %hidden : tensor<16x64xi1>, !scores

    %weights, %decay, %new_max, %new_total =
        func.call @softmax_step(%scores, %old_max, %old_total)
        : (!scores, !per_row, !per_row) -> (!scores, !per_row, !per_row, !per_row)
    %decays = tile.broadcast %decay along [1] : !per_row -> !sum
    %kept = arith.mulf %old_sum, %decays : !sum
    %p = arith.truncf %weights : !scores to !weights
    %v = tile.load %v_tiles[%slots : !per_key, %head, %c0] : !key_tiles, !keys
    %new_sum = tile.mma %p, %v, %kept : !weights, !keys -> !sum
    scf.yield %new_max, %new_total, %new_sum : !per_row, !per_row, !sum
  }

  // The largest weight is 1, so only an empty sequence has a smaller total.
  %divisor = arith.maximumf %total, %ones : !per_row
  %divisors = tile.broadcast %divisor along [1] : !per_row -> !sum
  %mean = arith.divf %sum, %divisors fastmath<afn> : !sum
  %o = arith.truncf %mean : !sum to !queries
  tile.store %o, %o_tiles[%sequence, %head, %m, %c0] : !query_tiles, !queries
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
  %shifted = arith.subf %scores, %maxima : !scores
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
