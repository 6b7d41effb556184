// C[t] = A[:, :16 * t] @ B[:16 * t] for t from 0 to 5, by loops of constant length.

!a = memref<64x80xf16>
!b = memref<80x32xf16>
!c = memref<6x64x32xf32>
!a_tiles = !tile.partition<64x16, !a>
!b_tiles = !tile.partition<16x32, !b>
!c_tiles = !tile.partition<1x64x32, !c>
!sum = tensor<64x32xf32>

tile.kernel @constant_trips(%A: !a, %B: !b, %C: !c) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  tile.grid %c1
  func.call @multiply(%A, %B, %C, %c0) : (!a, !b, !c, index) -> ()
  func.call @multiply(%A, %B, %C, %c1) : (!a, !b, !c, index) -> ()
  func.call @multiply(%A, %B, %C, %c2) : (!a, !b, !c, index) -> ()
  func.call @multiply(%A, %B, %C, %c3) : (!a, !b, !c, index) -> ()
  func.call @multiply(%A, %B, %C, %c4) : (!a, !b, !c, index) -> ()
  func.call @multiply(%A, %B, %C, %c5) : (!a, !b, !c, index) -> ()
}

func.func private @multiply(%A: !a, %B: !b, %C: !c, %trips: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !sum
  %a_tiles = tile.partition %A : !a_tiles
  %b_tiles = tile.partition %B : !b_tiles
  %c_tiles = tile.partition %C : !c_tiles
  %c = scf.for %k = %c0 to %trips step %c1 iter_args(%sum = %zero) -> !sum {
    %a = tile.load %a_tiles[%c0, %k] via tma : !a_tiles
    %b = tile.load %b_tiles[%k, %c0] via tma : !b_tiles
    %next = tile.mma %a, %b, %sum : tensor<64x16xf16>, tensor<16x32xf16> -> !sum
    scf.yield %next : !sum
  }
  tile.store %c, %c_tiles[%trips, %c0, %c0] via threads : !c_tiles, !sum
  return
}
