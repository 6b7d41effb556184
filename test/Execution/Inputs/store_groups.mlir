// Row k of Y and of Z gets X + k. Two buffers take turns, and each is refilled once
// its group of two stores has read it, while the other's may still be in flight.

!vector = memref<64xi32>
!rows = memref<?x64xi32>
!view = !tma.view<64xi32 order [0]>
!stages = !tma.stages<2 x [64xi32 order [0]]>
!map = !tma.map<64xi32 order [0], batch [0]>
!tile = tensor<64xi32>

tile.kernel @store_groups(%X: !vector, %Y: !rows, %Z: !rows) attributes {warps = 2} {
  $constants
  tile.grid %c1
  %rows = memref.dim %Y, %c0 : !rows
  %map = tma.tensor_map %Y : !rows -> !map
  %stages = tma.alloc : !stages
  %tiles = tile.partition %X : !tile.partition<64, !vector>
  %x = tile.load %tiles[%c0] via threads : !tile.partition<64, !vector>
  scf.for %k = %c0 to %rows step %c1 {
    %stage = arith.remui %k, %c2 : index
    %view = tma.stage %stages[%stage] : !stages
    %words = tma.cast %view : !view to !tma.ptr<i32>
    %row = arith.index_cast %k : index to i32
    %addend = tensor.splat %row : !tile
    %sum = arith.addi %x, %addend : !tile
    tma.elect group {
      tma.store_wait reads pending $pending
    }
    tile.write %sum, %view : !view
    tma.elect group {
      tma.store_group {
        tma.store %view to %map[%row, %i0] : !map
        tma.bulk_store %words to %Z[%k, %c0] count %c64 : !tma.ptr<i32> to !rows
      }
      $more
    }
  }
  tma.elect group {
    tma.store_wait
  }
}
