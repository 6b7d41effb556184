// Copies an array of rank 2 through shared memory, one tile of 32x64 in each
// block. The view and the mbarrier are the block's own, so the load is CTA-local.

!array = memref<?x?xf32, strided<[?, 1]>>
!tile = !tma.view<32x64xf32>
!map = !tma.map<32x64xf32>

tile.kernel @copy_2d(%source: !array, %destination: !array)
    attributes {warps = 1} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  tile.same_size %source[0], %destination[0] : !array, !array
  tile.same_size %source[1], %destination[1] : !array, !array
  %size0 = memref.dim %source, %c0 : !array
  %size1 = memref.dim %source, %c1 : !array
  %tiles0 = arith.ceildivui %size0, %c32 : index
  %tiles1 = arith.ceildivui %size1, %c64 : index
  %blocks = arith.muli %tiles0, %tiles1 : index
  tile.grid %blocks

  // The block's number counts tiles in row-major order.
  %block = gpu.block_id x
  %i1 = arith.remui %block, %tiles1 : index
  %i0 = arith.divui %block, %tiles1 : index
  %start0 = arith.muli %i0, %c32 : index
  %start1 = arith.muli %i1, %c64 : index
  %x0 = arith.index_cast %start0 : index to i32
  %x1 = arith.index_cast %start1 : index to i32

  %from = tma.tensor_map %source : !array -> !map
  %to = tma.tensor_map %destination : !array -> !map
  %tile = tma.alloc : !tile
  %full = tma.alloc : !tma.mbarrier
  %first_phase = arith.constant 0 : i32
  tma.elect group {
    tma.init %full arrivals 1
    tma.arrive %full expect 8192
    tma.load %from[%x0, %x1] to %tile signal %full : !map
    tma.wait %full parity %first_phase
    tma.store %tile to %to[%x0, %x1] : !map
    tma.store_wait
  }
}
