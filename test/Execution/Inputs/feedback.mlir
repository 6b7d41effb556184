// X[i + 1] = X[i] @ W[order[i]], and order[i + 1] = order[i] + stride. A step loads
// the tile and the position that the step before stored, so neither load may run
// ahead. The store goes through a view of X.

!array = memref<?x64xf16>
!rest = memref<?x64xf16, strided<[64, 1], offset: 4096>>
!tiles = !tile.partition<64x64, !array>
!rest_tiles = !tile.partition<64x64, !rest>
!in = tensor<64x64xf16>
!sum = tensor<64x64xf32>

tile.kernel @feedback(%X: !array, %W: !array, %order: memref<?xi32>, %stride: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %zero = arith.constant dense<0.0> : !sum
  %rows = memref.dim %X, %c0 : !array
  %later_rows = arith.subi %rows, %c64 : index
  %rest = memref.subview %X[64, 0] [%later_rows, 64] [1, 1] : !array to !rest
  %x_tiles = tile.partition %X : !tiles
  %w_tiles = tile.partition %W : !tiles
  %rest_tiles = tile.partition %rest : !rest_tiles
  tile.grid %c1

  %steps = tile.count %rest_tiles along 0 : !rest_tiles
  scf.for %i = %c0 to %steps step %c1 {
    %position = memref.load %order[%i] : memref<?xi32>
    %j = arith.index_cast %position : i32 to index
    %x = tile.load %x_tiles[%i, %c0] : !tiles
    %w = tile.load %w_tiles[%j, %c0] : !tiles
    %product = tile.mma %x, %w, %zero : !in, !in -> !sum
    %next = arith.truncf %product : !sum to !in
    tile.store %next, %rest_tiles[%i, %c0] : !rest_tiles

    %later = arith.addi %i, %c1 : index
    %next_position = arith.addi %position, %stride : i32
    memref.store %next_position, %order[%later] : memref<?xi32>
  }
}
