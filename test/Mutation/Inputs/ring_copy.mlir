// Y = X. TMA stores each stage from where it landed, so a stage is not free until
// its store has read it.

!array = memref<?x64xf16>
!tiles = !tile.partition<64x64, !array>
!queue = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>

tile.kernel @ring_copy(%X: !array, %Y: !array) {
  %one = arith.constant 1 : index
  tile.grid %one
  %x_tiles = tile.partition %X : !tiles
  %y_tiles = tile.partition %Y : !tiles
  %count = tile.count %x_tiles along 0 : !tiles
  %ring = ring.create : !queue
  ring.specialize {
    ring.role "load" warps 1 captures(
        %ring = %ring : !queue, %count = %count : index, %tiles = %x_tiles : !tiles) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %start = ring.start : !cursor
      scf.for %i = %c0 to %count step %c1 iter_args(%at = %start) -> !cursor {
        %x = ring.acquire %ring[%at] : !queue
        ring.fill %x from %tiles[%i, %c0] : !tiles
        ring.commit %ring[%at] : !queue
        %next = ring.advance %at : !cursor
        scf.yield %next : !cursor
      }
    }
    ring.role "store" warps 1 captures(
        %ring = %ring : !queue, %count = %count : index, %tiles = %y_tiles : !tiles) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %start = ring.start : !cursor
      scf.for %i = %c0 to %count step %c1 iter_args(%at = %start) -> !cursor {
        %x = ring.wait %ring[%at] : !queue
        tile.store async %x, %tiles[%i, %c0] via tma : !tiles, !tma.view<64x64xf16>
        tma.elect group {
          tma.store_wait
        }
        ring.release %ring[%at] : !queue
        %next = ring.advance %at : !cursor
        scf.yield %next : !cursor
      }
    }
  }
}
