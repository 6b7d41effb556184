// Y = X / sqrt(mean(X * X) + 1e-6) * W along rows of any length, computed in f32.
// Each block takes one row.

!matrix = memref<?x?xf16, strided<[?, 1]>>
!vector = memref<?xf16>
!tiles = !tile.partition<1x1024, !matrix>
!w_tiles = !tile.partition<1024, !vector>
!narrow = tensor<1024xf16>
!wide = tensor<1024xf32>

tile.kernel @rmsnorm(%X: !matrix, %W: !vector, %Y: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zeros = arith.constant dense<0.0> : !wide
  %epsilon = arith.constant 1.0e-6 : f32
  %x_tiles = tile.partition %X : !tiles
  %w_tiles = tile.partition %W : !w_tiles
  %y_tiles = tile.partition %Y : !tiles

  %rows = memref.dim %X, %c0 : !matrix
  tile.grid %rows
  tile.same_size %X[0], %Y[0] : !matrix, !matrix
  tile.same_size %X[1], %Y[1] : !matrix, !matrix
  tile.same_size %X[1], %W[0] : !matrix, !vector

  %row = gpu.block_id x
  %steps = tile.count %x_tiles along 1 : !tiles
  %squares = scf.for %i = %c0 to %steps step %c1 iter_args(%sums = %zeros) -> !wide {
    %x = tile.load %x_tiles[%row, %i] : !tiles, !narrow
    %wide_x = arith.extf %x : !narrow to !wide
    %next = math.fma %wide_x, %wide_x, %sums : !wide
    scf.yield %next : !wide
  }
  %total = tile.reduce %squares along 0 : !wide -> f32 with (%a: f32, %b: f32) {
    %sum = arith.addf %a, %b : f32
    tile.yield %sum : f32
  }

  %columns = memref.dim %X, %c1 : !matrix
  %integer_count = arith.index_cast %columns : index to i64
  %count = arith.sitofp %integer_count : i64 to f32
  %mean = arith.divf %total, %count : f32
  %positive = arith.addf %mean, %epsilon : f32
  %scale = math.rsqrt %positive : f32
  %scales = tensor.splat %scale : !wide

  scf.for %i = %c0 to %steps step %c1 {
    %x = tile.load %x_tiles[%row, %i] : !tiles, !narrow
    %w = tile.load %w_tiles[%i] : !w_tiles
    %wide_x = arith.extf %x : !narrow to !wide
    %wide_w = arith.extf %w : !narrow to !wide
    %normal = arith.mulf %wide_x, %scales : !wide
    %weighted = arith.mulf %normal, %wide_w : !wide
    %y = arith.truncf %weighted : !wide to !narrow
    tile.store %y, %y_tiles[%row, %i] : !tiles, !narrow
  }
}
