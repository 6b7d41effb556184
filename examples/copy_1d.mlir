// Copies a vector through shared memory, 256 elements in each block. The view and
// the mbarrier are the block's own, so the load is CTA-local.

!array = memref<?xf32>
!tiles = !tile.partition<256, !array>
!tile = !tma.view<256xf32>
!map = !tma.map<256xf32>

tile.kernel @copy_1d(%source: !array, %destination: !array)
    attributes {warps = 1} {
  %tiles = tile.partition %destination : !tiles
  %blocks = tile.count %tiles along 0 : !tiles
  tile.grid %blocks
  tile.same_size %source[0], %destination[0] : !array, !array

  %c256 = arith.constant 256 : index
  %block = gpu.block_id x
  %start = arith.muli %block, %c256 : index
  %x = arith.index_cast %start : index to i32

  %from = tma.tensor_map %source : !array -> !map
  %tile = tma.alloc : !tile
  %full = tma.alloc : !tma.mbarrier
  %first_phase = arith.constant 0 : i32
  tma.elect group {
    tma.init %full arrivals 1
    tma.arrive %full expect 1024
    tma.load %from[%x] to %tile signal %full : !map
  }
  tma.wait %full parity %first_phase
  // `tma.store` would need a length that is a multiple of 16 bytes.
  %elements = tile.read %tile : !tile
  tile.store %elements, %tiles[%block] via threads : !tiles
}
