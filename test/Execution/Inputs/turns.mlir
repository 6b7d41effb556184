// Y[i] = A[i] @ (2 * B[i]). A arrives by TMA and B by the producer's threads, in
// one stage. Two instances of the consumer take the stages in turn.

!in = memref<?x64xf16>
!tiles = !tile.partition<64x64, !in>
!y_tiles = !tile.partition<64x64, memref<?x64xf32>>
!queue = !ring.ring<4 x [64x64xf16, 64x64xf16], consumers = turns>
!cursor = !ring.cursor<4>
!view = !tma.view<64x64xf16>

tile.kernel @turns(%A: !in, %B: !in, %Y: memref<?x64xf32>) {
  %one = arith.constant 1 : index
  tile.grid %one
  %a_tiles = tile.partition %A : !tiles
  %b_tiles = tile.partition %B : !tiles
  %y_tiles = tile.partition %Y : !y_tiles
  %count = tile.count %a_tiles along 0 : !tiles
  %ring = ring.create : !queue
  ring.specialize {
    ring.role "load" warps 4 captures(
        %ring = %ring : !queue, %count = %count : index,
        %a_tiles = %a_tiles : !tiles, %b_tiles = %b_tiles : !tiles) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %start = ring.start : !cursor
      scf.for %i = %c0 to %count step %c1 iter_args(%at = %start) -> !cursor {
        %a, %b = ring.acquire %ring[%at] : !queue
        ring.fill %a from %a_tiles[%i, %c0] : !tiles
        %loaded = tile.load %b_tiles[%i, %c0] : !tiles
        %doubled = arith.addf %loaded, %loaded : tensor<64x64xf16>
        tile.write %doubled, %b : !view
        ring.commit %ring[%at] : !queue
        %next = ring.advance %at : !cursor
        scf.yield %next : !cursor
      }
    }
    ring.role "math" warps 4 instances 2 captures(
        %ring = %ring : !queue, %count = %count : index,
        %y_tiles = %y_tiles : !y_tiles) {
      %c0 = arith.constant 0 : index
      %c2 = arith.constant 2 : index
      %zero = arith.constant dense<0.0> : tensor<64x64xf32>
      %instance = ring.instance
      %start = ring.start : !cursor
      %mine = ring.advance %start by %instance : !cursor
      scf.for %i = %instance to %count step %c2 iter_args(%at = %mine) -> !cursor {
        %a, %b = ring.wait %ring[%at] : !queue
        %y = tile.mma %a, %b, %zero : !view, !view -> tensor<64x64xf32>
        ring.release %ring[%at] : !queue
        tile.store %y, %y_tiles[%i, %c0] : !y_tiles
        %next = ring.advance %at by %c2 : !cursor
        scf.yield %next : !cursor
      }
    }
  }
}
