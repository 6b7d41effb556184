// Y[i, j] = (X[i] > 0) ^ (X[j] > 0) ? i(X[i]) : i(X[j]), where i casts through
// index. Both broadcasts have one source, so one of them needs a conversion.

!x_tiles = !tile.partition<64, memref<64xi32>>
!y_tiles = !tile.partition<64x64, memref<64x64xi32>>

tile.kernel @outer(%X: memref<64xi32>, %Y: memref<64x64xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zeros = arith.constant dense<0> : tensor<64xi32>
  %x_tiles = tile.partition %X : !x_tiles
  %y_tiles = tile.partition %Y : !y_tiles
  tile.grid %c1

  %x = tile.load %x_tiles[%c0] : !x_tiles
  %positive = arith.cmpi sgt, %x, %zeros : tensor<64xi32>
  %wide = arith.index_cast %x : tensor<64xi32> to tensor<64xindex>
  %p_i = tile.broadcast %positive along [1] : tensor<64xi1> -> tensor<64x64xi1>
  %p_j = tile.broadcast %positive along [0] : tensor<64xi1> -> tensor<64x64xi1>
  %x_i = tile.broadcast %wide along [1] : tensor<64xindex> -> tensor<64x64xindex>
  %x_j = tile.broadcast %wide along [0] : tensor<64xindex> -> tensor<64x64xindex>
  %differ = arith.xori %p_i, %p_j : tensor<64x64xi1>
  %chosen = arith.select %differ, %x_i, %x_j : tensor<64x64xi1>, tensor<64x64xindex>
  %y = arith.index_cast %chosen : tensor<64x64xindex> to tensor<64x64xi32>
  tile.store %y, %y_tiles[%c0, %c0] : !y_tiles
}
