// The map, the view and the mbarrier of a load travel in a tuple, through a local
// array, shared memory and a helper. Each block loads its tile of X into %a.

!array = memref<16x32xf32>
!tiles = !tile.partition<8x32, !array>
!tile = !tma.view<8x32xf32 order [1, 0] swizzle 128>
!map = !tma.map<8x32xf32 order [1, 0] swizzle 128>
!job = tuple<i8, !map, $view, i1, $mbarrier>

func.func private @start(%jobs: !tma.ptr<!job>) attributes {no_inline} {
  $constants
  %job = tma.read %jobs : !tma.ptr<!job>
  %byte, %map, %tile, %bit, %full = tma.unpack %job : !job
  %row = arith.extsi %byte : i8 to i32
  tma.elect group {
    tma.load %map[%row, %i0] to %tile signal %full : !map $form
  }
  return
}

tile.kernel @carried_load(%X: !array, %Y: !array) attributes {warps = 2, cluster = 2} {
  $constants
  tile.grid %c2
  %block = gpu.block_id x
  %other = arith.xori %block, %c1 : index
  %map = tma.tensor_map %X : !array -> !map
  %tile = tma.alloc : !tile
  %full = tma.alloc : !tma.mbarrier
  %jobs = tma.alloc : !tma.ptr<!job>
  %slots = tma.alloca count 2 : !tma.local<!job>
  $define
  %true = arith.constant true
  %row = arith.muli %block, %c8 : index
  %byte = arith.index_cast %row : index to i8
  %job = tma.pack(%byte, %map, %a, %true, %b) : !job
  %slot = tma.offset %slots[%block] : !tma.local<!job>
  tma.write %job, %slot : !tma.local<!job>
  %kept = tma.read %slot : !tma.local<!job>
  tma.elect group {
    tma.init %full arrivals 1
    tma.arrive %full expect 1024
    tma.write %kept, %jobs : !tma.ptr<!job>
  }
  func.call @start(%jobs) : (!tma.ptr<!job>) -> ()
  tma.wait %full parity %i0
  %tiles = tile.partition %Y : !tiles
  %y = tile.read %tile : !tile
  tile.store %y, %tiles[%block, %c0] via threads : !tiles
}
