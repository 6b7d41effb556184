// C = A @ B for 192 columns, as two products with the halves of one tile of B.

!b = memref<?x192xf16, strided<${b_strides}>>
!a_tiles = !tile.partition<128x32, memref<128x?xf16>>
!b_tiles = !tile.partition<32x192, !b>
!c_tiles = !tile.partition<128x192, memref<128x192xf32>>
!half = tensor<32x96xf16>
!sum = tensor<128x96xf32>

tile.kernel @halves(%A: memref<128x?xf16>, %B: !b, %C: memref<128x192xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c96 = arith.constant 96 : index
  %zero = arith.constant dense<0.0> : !sum
  %a_tiles = tile.partition %A : !a_tiles
  %b_tiles = tile.partition %B : !b_tiles
  %c_tiles = tile.partition %C : !c_tiles
  tile.grid %c1

  %steps = tile.count %a_tiles along 1 : !a_tiles
  %left, %right = scf.for %k = %c0 to %steps step %c1
      iter_args(%left_sum = %zero, %right_sum = %zero) -> (!sum, !sum) {
    %a = tile.load %a_tiles[%c0, %k] : !a_tiles
    %b = tile.load %b_tiles[%k, %c0] : !b_tiles
    %left_b = tile.extract %b[%c0, %c0] : tensor<32x192xf16> -> !half
    %right_b = tile.extract %b[%c0, %c96] : tensor<32x192xf16> -> !half
    %next_left = tile.mma %a, %left_b, %left_sum : tensor<128x32xf16>, !half -> !sum
    %next_right = tile.mma %a, %right_b, %right_sum : tensor<128x32xf16>, !half -> !sum
    scf.yield %next_left, %next_right : !sum, !sum
  }
  %c = tile.concat %left, %right along 1 : !sum, !sum -> tensor<128x192xf32>
  tile.store %c, %c_tiles[%c0, %c0] : !c_tiles
}
