// Both instances of the consumer read every stage of A. Instance j computes the
// columns from 64 * j of C = A @ B, with B already in a buffer of its own.

!a_tiles = !tile.partition<64x32, memref<?x32xf16>>
!b_tiles = !tile.partition<32x64, memref<32x128xf16>>
!c_tiles = !tile.partition<64x64, memref<?x128xf32>>
!queue = !ring.ring<1 x [64x32xf16], scope = cluster>
!cursor = !ring.cursor<1>

tile.kernel @shared_stage(%A: memref<?x32xf16>, %B: memref<32x128xf16>,
                          %C: memref<?x128xf32>) {
  %one = arith.constant 1 : index
  tile.grid %one
  %a_tiles = tile.partition %A : !a_tiles
  %b_tiles = tile.partition %B : !b_tiles
  %c_tiles = tile.partition %C : !c_tiles
  %count = tile.count %a_tiles along 0 : !a_tiles
  %ring = ring.create : !queue
  ring.specialize {
    ring.role "math" warps 4 instances 2 captures(
        %ring = %ring : !queue, %count = %count : index,
        %b_tiles = %b_tiles : !b_tiles, %c_tiles = %c_tiles : !c_tiles) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %zero = arith.constant dense<0.0> : tensor<64x64xf32>
      %j = ring.instance
      %b = tile.load %b_tiles[%c0, %j] : !b_tiles
      %start = ring.start : !cursor
      scf.for %i = %c0 to %count step %c1 iter_args(%at = %start) -> !cursor {
        %a = ring.wait %ring[%at] : !queue
        %c = tile.mma %a, %b, %zero
            : !tma.view<64x32xf16>, tensor<32x64xf16> -> tensor<64x64xf32>
        ring.release %ring[%at] : !queue
        tile.store %c, %c_tiles[%i, %j] : !c_tiles
        %next = ring.advance %at : !cursor
        scf.yield %next : !cursor
      }
    }
    ring.role "load" warps 1 captures(
        %ring = %ring : !queue, %count = %count : index,
        %a_tiles = %a_tiles : !a_tiles) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %start = ring.start : !cursor
      scf.for %i = %c0 to %count step %c1 iter_args(%at = %start) -> !cursor {
        %a = ring.acquire %ring[%at] : !queue
        ring.fill %a from %a_tiles[%i, %c0] : !a_tiles
        ring.commit %ring[%at] : !queue
        %next = ring.advance %at : !cursor
        scf.yield %next : !cursor
      }
    }
  }
}
