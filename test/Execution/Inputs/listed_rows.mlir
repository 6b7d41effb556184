// C[to] = A[from] @ B[:, columns], where rows of A outside the array hold ones.

!list_tiles = !tile.partition<64, memref<?x${type}>>
!in_tiles = !tile.partition<64x64, memref<?x?xf16>>
!c_tiles = !tile.partition<64x64, memref<?x64xf32>>
!list = tensor<64x${type}>
!in = tensor<64x64xf16>
!sum = tensor<64x64xf32>

tile.kernel @listed_rows(%A: memref<?x?xf16>, %B: memref<?x?xf16>,
                         %from: memref<?x${type}>, %columns: memref<?x${type}>,
                         %to: memref<?x${type}>, %C: memref<?x64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %nowhere = arith.constant -1 : ${type}
  %one = arith.constant 1.0 : f16
  %zero = arith.constant dense<0.0> : !sum
  %a_tiles = tile.partition %A : !in_tiles
  %b_tiles = tile.partition %B : !in_tiles
  %c_tiles = tile.partition %C : !c_tiles
  %from_tiles = tile.partition %from : !list_tiles
  %column_tiles = tile.partition %columns : !list_tiles
  %to_tiles = tile.partition %to : !list_tiles
  tile.grid %c1

  %rows = tile.count %from_tiles along 0 : !list_tiles
  %steps = tile.count %a_tiles along 1 : !in_tiles
  %picked = tile.load %column_tiles[%c0] : !list_tiles
  scf.for %m = %c0 to %rows step %c1 {
    %sources = tile.load %from_tiles[%m] : !list_tiles
    %c = scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
      %a = tile.load %a_tiles[%sources : !list, %k] pad %one : !in_tiles
      %b = tile.load %b_tiles[%k, %picked : !list] : !in_tiles
      %next = tile.mma %a, %b, %sum : !in, !in -> !sum
      scf.yield %next : !sum
    }
    %targets = tile.load %to_tiles[%m] pad %nowhere : !list_tiles
    tile.store %c, %c_tiles[%targets : !list, %c0] : !c_tiles
  }
}
