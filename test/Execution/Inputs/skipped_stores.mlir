// Y = the first tile of X. The stores of the other tiles fall outside the view, and
// must still count as groups for the wait that leaves one pending.

!tiles = !tile.partition<128, memref<1024xi32>>
!window = memref<128xi32, strided<[1]>>
!view = !tma.view<128xi32>
!queue = !ring.ring<2 x [128xi32]>
!cursor = !ring.cursor<2>

tile.kernel @skipped_stores(%X: memref<1024xi32>, %Y: memref<1024xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  tile.grid %c1
  %from = tile.partition %X : !tiles
  %first = memref.subview %Y[0] [128] [1] : memref<1024xi32> to !window
  %to = tile.partition %first : !tile.partition<128, !window>
  %ring = ring.create : !queue
  %start = ring.start : !cursor
  %last = scf.for %k = %c0 to %c8 step %c1 iter_args(%before = %start) -> !cursor {
    %at = ring.advance %start by %k : !cursor
    %free = ring.acquire %ring[%at] : !queue
    ring.fill %free from %from[%k] : !tiles
    ring.commit %ring[%at] : !queue
    %full = ring.wait %ring[%at] : !queue
    tile.store async %full, %to[%k] via tma : !tile.partition<128, !window>, !view
    tma.elect group {
      tma.store_wait reads pending 1
    }
    %holds_two = arith.cmpi sgt, %k, %c0 : index
    scf.if %holds_two {
      ring.release %ring[%before] : !queue
    }
    scf.yield %at : !cursor
  }
  tma.elect group {
    tma.store_wait
  }
  ring.release %ring[%last] : !queue
}
