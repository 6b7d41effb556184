// Y = X, tile by tile, and Z = the last tile of X but three. That tile goes back to
// the producer in a buffer, which only the ring orders. The consumer finds the
// stage to release by stepping back, in a ring whose size is no power of two.

!array = memref<?xi32>
!tiles = !tile.partition<128, !array>
!view = !tma.view<128xi32>
!queue = !ring.ring<3 x [128xi32]>
!cursor = !ring.cursor<3>

tile.kernel @handed_back(%X: memref<1024xi32>, %Y: !array, %Z: !array) {
  %one = arith.constant 1 : index
  tile.grid %one
  %ring = ring.create : !queue
  %buffer = tma.alloc : !view
  ring.specialize {
    ring.role "load" warps 4 captures(%ring = %ring : !queue, %buffer = %buffer : !view,
                                      %X = %X : memref<1024xi32>, %Z = %Z : !array) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c8 = arith.constant 8 : index
      %from = tile.partition %X : !tile.partition<128, memref<1024xi32>>
      %start = ring.start : !cursor
      scf.for %k = %c0 to %c8 step %c1 {
        %at = ring.advance %start by %k : !cursor
        %free = ring.acquire %ring[%at] : !queue
        ring.fill %free from %from[%k] : !tile.partition<128, memref<1024xi32>>
        ring.commit %ring[%at] : !queue
      }
      %to = tile.partition %Z : !tiles
      %kept = tile.read %buffer : !view
      tile.store %kept, %to[%c0] via threads : !tiles
    }
    ring.role "math" warps 4 captures(%ring = %ring : !queue, %buffer = %buffer : !view,
                                      %Y = %Y : !array) {
      %back = arith.constant -1 : index
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %c8 = arith.constant 8 : index
      %to = tile.partition %Y : !tiles
      %start = ring.start : !cursor
      scf.for %k = %c0 to %c8 step %c1 iter_args(%at = %start) -> !cursor {
        %full = ring.wait %ring[%at] : !queue
        %tile = tile.read %full : !view
        tile.store %tile, %to[%k] via threads : !tiles
        %is_kept = arith.cmpi eq, %k, %c4 : index
        scf.if %is_kept {
          tile.write %tile, %buffer : !view
        }
        %next = ring.advance %at : !cursor
        %last = ring.advance %next by %back : !cursor
        ring.release %ring[%last] : !queue
        scf.yield %next : !cursor
      }
    }
  }
}
