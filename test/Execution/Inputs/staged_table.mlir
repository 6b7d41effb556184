// For each row t of a table, C[t] is the sum of A[:, k] @ B[k, :] over the tiles
// k that the row lists. The row is copied to shared memory, where the loads read
// it. The sum starts at ${first}: zero, or the row's first entry.

!table_tiles = !tile.partition<1x160, memref<?x?xi32>>
!a_tiles = !tile.partition<64x32, memref<?x?xf16>>
!b_tiles = !tile.partition<32x64, memref<?x?xf16>>
!c_tiles = !tile.partition<64x64, memref<?x64xf32>>
!row = !tma.view<1x160xi32>
!sum = tensor<64x64xf32>

tile.kernel @staged_table(%table: memref<?x?xi32>, %A: memref<?x?xf16>,
                          %B: memref<?x?xf16>, %C: memref<?x64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c160 = arith.constant 160 : index
  %zero = arith.constant 0 : i32
  %table_tiles = tile.partition %table : !table_tiles
  %a_tiles = tile.partition %A : !a_tiles
  %b_tiles = tile.partition %B : !b_tiles
  %c_tiles = tile.partition %C : !c_tiles
  %rows = memref.dim %table, %c0 : memref<?x?xi32>
  %steps = memref.dim %table, %c1 : memref<?x?xi32>
  %fits = arith.cmpi sle, %steps, %c160 : index
  tile.assume %fits, "a row of the table must fit its buffer"
  tile.grid %c1

  %buffer = tma.alloc : !row
  scf.for %t = %c0 to %rows step %c1 {
    %row = tile.load %table_tiles[%t, %c0] : !table_tiles
    tile.write %row, %buffer : !row
    %entry = tile.read_element %buffer[%c0, %c0] : !row
    %start = arith.sitofp ${first} : i32 to f32
    %starts = tensor.splat %start : !sum
    %c = scf.for %i = %c0 to %steps step %c1 iter_args(%sum = %starts) -> !sum {
      %listed = tile.read_element %buffer[%c0, %i] : !row
      %k = arith.index_cast %listed : i32 to index
      %a = tile.load %a_tiles[%c0, %k] : !a_tiles
      %b = tile.load %b_tiles[%k, %c0] : !b_tiles
      %next = tile.mma %a, %b, %sum : tensor<64x32xf16>, tensor<32x64xf16> -> !sum
      scf.yield %next : !sum
    }
    tile.store %c, %c_tiles[%t, %c0] : !c_tiles
  }
}
