// C = A @ B in any tile shape, element type and major orders.

!a = memref<?x?x${type}, strided<${a_strides}>>
!b = memref<?x?x${type}, strided<${b_strides}>>
!c = memref<?x?x${sum}, strided<${c_strides}>>
!a_tiles = !tile.partition<${m}x${k}, !a>
!b_tiles = !tile.partition<${k}x${n}, !b>
!c_tiles = !tile.partition<${m}x${n}, !c>
!sum = tensor<${m}x${n}x${sum}>

tile.kernel @matmul(%A: !a, %B: !b, %C: !c) attributes {warps = ${warps}} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<${zero}> : !sum
  %a_tiles = tile.partition %A : !a_tiles
  %b_tiles = tile.partition %B : !b_tiles
  %c_tiles = tile.partition %C : !c_tiles
  %rows = tile.count %c_tiles along 0 : !c_tiles
  %columns = tile.count %c_tiles along 1 : !c_tiles
  tile.grid %rows, %columns

  %m = gpu.block_id x
  %n = gpu.block_id y
  %steps = tile.count %a_tiles along 1 : !a_tiles
  %c = scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
    %a = tile.load %a_tiles[%m, %k] : !a_tiles
    %b = tile.load %b_tiles[%k, %n] : !b_tiles
    %next = tile.mma %a, %b, %sum ${flags}
        : tensor<${m}x${k}x${type}>, tensor<${k}x${n}x${type}> -> !sum
    scf.yield %next : !sum
  }
  tile.store %c, %c_tiles[%m, %n] : !c_tiles
}
