// Copies an array of rank 4 through shared memory, one tile of 2x4x8x32 in each
// block. The view and the mbarrier are the block's own, so the load is CTA-local.

!array = memref<?x?x?x?xf32, strided<[?, ?, ?, 1]>>
!tile = !tma.view<2x4x8x32xf32>
!map = !tma.map<2x4x8x32xf32>

tile.kernel @copy_4d(%source: !array, %destination: !array)
    attributes {warps = 1} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %c32 = arith.constant 32 : index
  tile.same_size %source[0], %destination[0] : !array, !array
  tile.same_size %source[1], %destination[1] : !array, !array
  tile.same_size %source[2], %destination[2] : !array, !array
  tile.same_size %source[3], %destination[3] : !array, !array
  %size0 = memref.dim %source, %c0 : !array
  %size1 = memref.dim %source, %c1 : !array
  %size2 = memref.dim %source, %c2 : !array
  %size3 = memref.dim %source, %c3 : !array
  %tiles0 = arith.ceildivui %size0, %c2 : index
  %tiles1 = arith.ceildivui %size1, %c4 : index
  %tiles2 = arith.ceildivui %size2, %c8 : index
  %tiles3 = arith.ceildivui %size3, %c32 : index
  %blocks1 = arith.muli %tiles0, %tiles1 : index
  %blocks2 = arith.muli %blocks1, %tiles2 : index
  %blocks = arith.muli %blocks2, %tiles3 : index
  tile.grid %blocks

  // The block's number counts tiles in row-major order.
  %block = gpu.block_id x
  %i3 = arith.remui %block, %tiles3 : index
  %outer3 = arith.divui %block, %tiles3 : index
  %i2 = arith.remui %outer3, %tiles2 : index
  %outer2 = arith.divui %outer3, %tiles2 : index
  %i1 = arith.remui %outer2, %tiles1 : index
  %i0 = arith.divui %outer2, %tiles1 : index
  %start0 = arith.muli %i0, %c2 : index
  %start1 = arith.muli %i1, %c4 : index
  %start2 = arith.muli %i2, %c8 : index
  %start3 = arith.muli %i3, %c32 : index
  %x0 = arith.index_cast %start0 : index to i32
  %x1 = arith.index_cast %start1 : index to i32
  %x2 = arith.index_cast %start2 : index to i32
  %x3 = arith.index_cast %start3 : index to i32

  %from = tma.tensor_map %source : !array -> !map
  %to = tma.tensor_map %destination : !array -> !map
  %tile = tma.alloc : !tile
  %full = tma.alloc : !tma.mbarrier
  %first_phase = arith.constant 0 : i32
  tma.elect group {
    tma.init %full arrivals 1
    tma.arrive %full expect 8192
    tma.load %from[%x0, %x1, %x2, %x3] to %tile signal %full : !map
    tma.wait %full parity %first_phase
    tma.store %tile to %to[%x0, %x1, %x2, %x3] : !map
    tma.store_wait
  }
}
