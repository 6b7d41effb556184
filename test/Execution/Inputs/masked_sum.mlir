// Y = the sum over the steps j of A @ B[j], less what a mask hides. The mask
// compares a column less its row with `first` + j * `stride`.

!tiles = !tile.partition<64x64, memref<?x64xf16>>
!y_tiles = !tile.partition<64x64, memref<64x64xf32>>
!in = tensor<64x64xf16>
!sum = tensor<64x64xf32>
!positions = tensor<64x64xi32>

tile.kernel @masked_sum(%A: memref<?x64xf16>, %B: memref<?x64xf16>,
                        %Y: memref<64x64xf32>, %offset: i32, %first: i32, %stride: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !sum
  %a_tiles = tile.partition %A : !tiles
  %b_tiles = tile.partition %B : !tiles
  %y_tiles = tile.partition %Y : !y_tiles
  tile.grid %c1

  %rows = tile.iota along 0 : !positions
  %columns = tile.iota along 1 : !positions
  %offsets = tensor.splat %offset : !positions
  %ahead = arith.subi %columns, %rows : !positions
  %shifted = arith.addi %ahead, %offsets : !positions
  %a = tile.load %a_tiles[%c0, %c0] : !tiles
  %steps = tile.count %b_tiles along 0 : !tiles
  %y, %_ = scf.for %j = %c0 to %steps step %c1
      iter_args(%sum = %zero, %bound = %first) -> (!sum, i32) {
    %b = tile.load %b_tiles[%j, %c0] : !tiles
    %term = tile.mma %a, %b, %zero : !in, !in -> !sum
    %bounds = tensor.splat %bound : !positions
    %mask = arith.cmpi ${predicate}, %shifted, %bounds : !positions
    %shown = arith.select %mask, ${sides} : tensor<64x64xi1>, !sum
    %next = arith.addf %sum, %shown : !sum
    %next_bound = arith.addi %bound, %stride : i32
    scf.yield %next, %next_bound : !sum, i32
  }
  tile.store %y, %y_tiles[%c0, %c0] : !y_tiles
}
