// C = A @ B. Each block stores the product of one step to Partial and takes a
// ticket. The one with the last ticket sums them all, and counts itself in `tickets`.

!in_tiles = !tile.partition<64x64, memref<?x?xf16>>
!out_tiles = !tile.partition<64x64, memref<?x64xf32>>
!in = tensor<64x64xf16>
!sum = tensor<64x64xf32>

tile.kernel @last_block(%A: memref<?x?xf16>, %B: memref<?x?xf16>,
                        %tickets: memref<2xi32>, %Partial: memref<?x64xf32>,
                        %C: memref<?x64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %zero = arith.constant dense<0.0> : !sum
  %a_tiles = tile.partition %A : !in_tiles
  %b_tiles = tile.partition %B : !in_tiles
  %partial_tiles = tile.partition %Partial : !out_tiles
  %c_tiles = tile.partition %C : !out_tiles
  %blocks = tile.count %a_tiles along 1 : !in_tiles
  tile.grid %blocks

  %k = gpu.block_id x
  %a = tile.load %a_tiles[%c0, %k] : !in_tiles
  %b = tile.load %b_tiles[%k, %c0] : !in_tiles
  %product = tile.mma %a, %b, %zero : !in, !in -> !sum
  tile.store %product, %partial_tiles[%k, %c0] : !out_tiles

  %ticket = tile.atomic add %one, %tickets[%c0] order acq_rel : i32, memref<2xi32>
  %earlier = arith.index_cast %ticket : i32 to index
  %arrived = arith.addi %earlier, %c1 : index
  %last = arith.cmpi eq, %arrived, %blocks : index
  scf.if %last {
    %c = scf.for %i = %c0 to %blocks step %c1 iter_args(%sum = %zero) -> !sum {
      %part = tile.load %partial_tiles[%i, %c0] : !out_tiles
      %next = arith.addf %sum, %part : !sum
      scf.yield %next : !sum
    }
    tile.store %c, %c_tiles[%c0, %c0] : !out_tiles
    tile.atomic add %one, %tickets[%c1] : i32, memref<2xi32>
  }
}
