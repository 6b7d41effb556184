// C is the sum over the steps of A @ B + S, where S has a row for each step. The
// three loads share a stage, which S leaves in need of padding.

!a_tiles = !tile.partition<64x64, memref<64x?xf16>>
!b_tiles = !tile.partition<64x40, memref<?x40xf16, strided<[1, ?]>>>
!s_tiles = !tile.partition<40, memref<?xf32>>
!c_tiles = !tile.partition<64x40, memref<64x40xf32>>
!sum = tensor<64x40xf32>

tile.kernel @padded_ring(%A: memref<64x?xf16>,
                         %B: memref<?x40xf16, strided<[1, ?]>>,
                         %S: memref<?xf32>, %C: memref<64x40xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !sum
  %a_tiles = tile.partition %A : !a_tiles
  %b_tiles = tile.partition %B : !b_tiles
  %s_tiles = tile.partition %S : !s_tiles
  %c_tiles = tile.partition %C : !c_tiles
  tile.grid %c1

  %steps = tile.count %a_tiles along 1 : !a_tiles
  %c = scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
    %s = tile.load %s_tiles[%k] : !s_tiles
    %a = tile.load %a_tiles[%c0, %k] : !a_tiles
    %b = tile.load %b_tiles[%k, %c0] : !b_tiles
    %added = tile.mma %a, %b, %sum : tensor<64x64xf16>, tensor<64x40xf16> -> !sum
    %rows = tile.broadcast %s along [0] : tensor<40xf32> -> !sum
    %next = arith.addf %added, %rows : !sum
    scf.yield %next : !sum
  }
  tile.store %c, %c_tiles[%c0, %c0] : !c_tiles
}
