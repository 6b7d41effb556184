// C = A @ B. Blocks draw tiles of C from a counter until none is left, so the
// addresses of the pipelined loads come from an atomic.

!in_tiles = !tile.partition<64x64, memref<?x?xf16>>
!c_tiles = !tile.partition<64x64, memref<?x64xf32>>
!in = tensor<64x64xf16>
!sum = tensor<64x64xf32>

tile.kernel @work_queue(%A: memref<?x?xf16>, %B: memref<?x?xf16>,
                        %counter: memref<1xi32>, %C: memref<?x64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %zero = arith.constant dense<0.0> : !sum
  %a_tiles = tile.partition %A : !in_tiles
  %b_tiles = tile.partition %B : !in_tiles
  %c_tiles = tile.partition %C : !c_tiles
  %rows = tile.count %c_tiles along 0 : !c_tiles
  %steps = tile.count %a_tiles along 1 : !in_tiles

  scf.while : () -> index {
    %ticket = tile.atomic add %one, %counter[%c0] : i32, memref<1xi32>
    %m = arith.index_cast %ticket : i32 to index
    %more = arith.cmpi slt, %m, %rows : index
    scf.condition(%more) %m : index
  } do {
  ^work(%m: index):
    %c = scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
      %a = tile.load %a_tiles[%m, %k] : !in_tiles
      %b = tile.load %b_tiles[%k, %c0] : !in_tiles
      %next = tile.mma %a, %b, %sum : !in, !in -> !sum
      scf.yield %next : !sum
    }
    tile.store %c, %c_tiles[%m, %c0] : !c_tiles
    scf.yield
  }
}
