// Each block keeps a generic pointer into the block `rank ^ flip` in memory, where the
// compiler loses sight of it, and then takes it for its own. Only a flip of 0 is right.

!rows = memref<2x4xi32>
!own = !tma.ptr<i32>
!slot = !tma.ptr<!llvm.ptr>

tile.kernel @laundered(%X: !rows, %Y: !rows, %flip: i32)
    attributes {warps = 1, cluster = 2} {
  $constants
  tile.grid %c2
  %rank = gpu.cluster_block_id x
  %distance = arith.index_cast %flip : i32 to index
  %target = arith.xori %rank, %distance : index
  %buffer = tma.alloc count 4 : !own
  %full = tma.alloc : !tma.mbarrier
  %slot = tma.alloc : !slot
  %theirs = tma.peer %buffer[%target] : !tma.cluster<!own>
  %generic = tma.to_generic %theirs : !tma.cluster<!own>
  tma.elect group {
    tma.init %full arrivals 1
    tma.write %generic, %slot : !slot
  }
  %kept = tma.read %slot : !slot
  %mine = tma.from_generic_unchecked %kept : !own
  tma.elect group {
    tma.arrive %full expect 16
    tma.bulk_load %X[%rank, %c0] to %mine count %c4 signal %full
        : !rows to !own, !tma.mbarrier
    tma.wait %full parity %i0
    tma.bulk_store %buffer to %Y[%rank, %c0] count %c4 : !own to !rows
    tma.store_wait
  }
}
