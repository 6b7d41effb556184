// X = (X - mean) / sqrt(variance + 1e-5) * W + bias along rows of any length.
// Each block takes one row. Welford's method keeps the variance accurate even
// where the mean is far larger than the spread.

!matrix = memref<?x?xf32, strided<[?, 1]>>
!vector = memref<?xf32>
!x_tiles = !tile.partition<1x1024, !matrix>
!tiles = !tile.partition<1024, !vector>
!chunk = tensor<1024xf32>
!positions = tensor<1024xindex>
!mask = tensor<1024xi1>

tile.kernel @layernorm_in_place(%X: !matrix, %W: !vector, %bias: !vector) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c1024 = arith.constant 1024 : index
  %zeros = arith.constant dense<0.0> : !chunk
  %epsilon = arith.constant 1.0e-5 : f32
  %x_tiles = tile.partition %X : !x_tiles
  %w_tiles = tile.partition %W : !tiles
  %bias_tiles = tile.partition %bias : !tiles

  %rows = memref.dim %X, %c0 : !matrix
  tile.grid %rows
  tile.same_size %X[1], %W[0] : !matrix, !vector
  tile.same_size %X[1], %bias[0] : !matrix, !vector

  // Each position of a chunk keeps a count, a mean and the sum of the squared
  // deviations from that mean.
  %row = gpu.block_id x
  %columns = memref.dim %X, %c1 : !matrix
  %steps = tile.count %x_tiles along 1 : !x_tiles
  %positions = tile.iota along 0 : !positions
  %moments:3 = scf.for %i = %c0 to %steps step %c1
      iter_args(%counts = %zeros, %means = %zeros, %squares = %zeros)
      -> (!chunk, !chunk, !chunk) {
    %x = tile.load %x_tiles[%row, %i] : !x_tiles, !chunk
    %first = arith.muli %i, %c1024 : index
    %remaining = arith.subi %columns, %first : index
    %ends = tensor.splat %remaining : !positions
    %inside = arith.cmpi slt, %positions, %ends : !positions
    %added = arith.uitofp %inside : !mask to !chunk
    %new_counts = arith.addf %counts, %added : !chunk

    %before = arith.subf %x, %means : !chunk
    %shift = arith.divf %before, %new_counts : !chunk
    %shifted = arith.addf %means, %shift : !chunk
    %after = arith.subf %x, %shifted : !chunk
    %grown = math.fma %before, %after, %squares : !chunk
    %new_means = arith.select %inside, %shifted, %means : !mask, !chunk
    %new_squares = arith.select %inside, %grown, %squares : !mask, !chunk
    scf.yield %new_counts, %new_means, %new_squares : !chunk, !chunk, !chunk
  }

  %count, %mean, %square = tile.reduce %moments#0, %moments#1, %moments#2 along 0
      : !chunk, !chunk, !chunk -> f32, f32, f32
      with (%count_a: f32, %mean_a: f32, %square_a: f32,
            %count_b: f32, %mean_b: f32, %square_b: f32) {
    // Both counts may be zero.
    %one = arith.constant 1.0 : f32
    %count_ab = arith.addf %count_a, %count_b : f32
    %divisor = arith.maximumf %count_ab, %one : f32
    %share_b = arith.divf %count_b, %divisor : f32
    %gap = arith.subf %mean_b, %mean_a : f32
    %mean_ab = math.fma %gap, %share_b, %mean_a : f32
    %weight = arith.mulf %count_a, %share_b : f32
    %weighted_gap = arith.mulf %gap, %weight : f32
    %within = arith.addf %square_a, %square_b : f32
    %square_ab = math.fma %gap, %weighted_gap, %within : f32
    tile.yield %count_ab, %mean_ab, %square_ab : f32, f32, f32
  }
  %variance = arith.divf %square, %count : f32
  %positive = arith.addf %variance, %epsilon : f32
  %scale = math.rsqrt %positive : f32
  %scales = tensor.splat %scale : !chunk
  %center = tensor.splat %mean : !chunk

  scf.for %i = %c0 to %steps step %c1 {
    %x = tile.load %x_tiles[%row, %i] : !x_tiles, !chunk
    %w = tile.load %w_tiles[%i] : !tiles
    %b = tile.load %bias_tiles[%i] : !tiles
    %centered = arith.subf %x, %center : !chunk
    %normal = arith.mulf %centered, %scales : !chunk
    %y = math.fma %normal, %w, %b : !chunk
    tile.store %y, %x_tiles[%row, %i] : !x_tiles, !chunk
  }
}
