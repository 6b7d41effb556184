// Y[r, c] = X[r, 0] + ... + X[r, c]. Each block scans one row, a chunk at a time,
// and carries the total from each chunk to the next.

!matrix = memref<?x?xf32, strided<[?, 1]>>
!tiles = !tile.partition<1x1024, !matrix>
!chunk = tensor<1024xf32>

tile.kernel @cumsum(%X: !matrix, %Y: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = arith.constant 1023 : index
  %zero = arith.constant 0.0 : f32
  %x_tiles = tile.partition %X : !tiles
  %y_tiles = tile.partition %Y : !tiles

  %rows = memref.dim %X, %c0 : !matrix
  tile.grid %rows
  tile.same_size %X[0], %Y[0] : !matrix, !matrix
  tile.same_size %X[1], %Y[1] : !matrix, !matrix

  %row = gpu.block_id x
  %steps = tile.count %x_tiles along 1 : !tiles
  scf.for %i = %c0 to %steps step %c1 iter_args(%carry = %zero) -> f32 {
    %x = tile.load %x_tiles[%row, %i] : !tiles, !chunk
    %running = tile.scan %x along 0 : !chunk with (%a: f32, %b: f32) {
      %sum = arith.addf %a, %b : f32
      tile.yield %sum : f32
    }
    %carries = tensor.splat %carry : !chunk
    %y = arith.addf %carries, %running : !chunk
    tile.store %y, %y_tiles[%row, %i] : !tiles, !chunk
    %total = tile.extract %y[%last] : !chunk -> f32
    scf.yield %total : f32
  }
}
