// Every argument is a field. Y = scale * (A + B), where threads load A and the copy
// engine loads B. Words 0 to 3 behind each pointer of %params become words 8 to 11
// behind the other. Words 4 behind those of %out change places, plus and minus the byte.

!array = memref<?x32xf32>
!tiles = !tile.partition<8x32, !array>
!tile = tensor<8x32xf32>
!map = !tma.map<8x32xf32>
!words = !tma.ptr<i32>
!raw = !llvm.struct<packed (i8, !llvm.ptr, !llvm.ptr<1>)>
!inputs = !llvm.array<2 x !array>
!out = tuple<!array, !llvm.ptr, !llvm.ptr<1>>
!params = tuple<f32, !inputs, !raw>

tile.kernel @struct_arguments(%params: !params, %out: !out) {
  $constants
  %scale, %inputs, %raw = tma.unpack %params : !params
  %A, %B = tma.unpack %inputs : !inputs
  %Y, %first, %second = tma.unpack %out : !out
  %byte, %generic, %global = tma.unpack %raw : !raw
  %a_tiles = tile.partition %A : !tiles
  %y_tiles = tile.partition %Y : !tiles
  %blocks = tile.count %y_tiles along 0 : !tiles
  tile.grid %blocks

  %map = tma.tensor_map %B : !array -> !map
  %view = tma.alloc : !tma.view<8x32xf32>
  %low = tma.alloc count 4 : !words
  %high = tma.alloc count 4 : !words
  %full = tma.alloc : !tma.mbarrier
  %generic_tail = llvm.getelementptr %generic[8] : (!llvm.ptr) -> !llvm.ptr, i32
  %global_tail = llvm.getelementptr %global[8] : (!llvm.ptr<1>) -> !llvm.ptr<1>, i32
  tma.elect group {
    tma.init %full arrivals 1
    tma.arrive %full expect 1056
    tma.load %map[%i0, %i0] to %view signal %full : !map
    tma.bulk_load %generic to %low count %c4 signal %full
        : !llvm.ptr to !words, !tma.mbarrier
    tma.bulk_load %global to %high count %c4 signal %full
        : !llvm.ptr<1> to !words, !tma.mbarrier
  }
  tma.wait %full parity %i0
  %a = tile.load %a_tiles[%c0, %c0] : !tiles
  %b = tile.read %view : !tma.view<8x32xf32>
  %scales = tensor.splat %scale : !tile
  %sum = arith.addf %a, %b : !tile
  %y = arith.mulf %sum, %scales : !tile
  tile.store %y, %y_tiles[%c0, %c0] : !tiles

  %addend = arith.extsi %byte : i8 to i32
  %generic_word = llvm.getelementptr %first[4] : (!llvm.ptr) -> !llvm.ptr, i32
  %global_word = llvm.getelementptr %second[4] : (!llvm.ptr<1>) -> !llvm.ptr<1>, i32
  %u = llvm.load %generic_word : !llvm.ptr -> i32
  %v = llvm.load %global_word : !llvm.ptr<1> -> i32
  %more = arith.addi %u, %addend : i32
  %less = arith.subi %v, %addend : i32
  tma.elect group {
    llvm.store %less, %generic_word : i32, !llvm.ptr
    llvm.store %more, %global_word : i32, !llvm.ptr<1>
    tma.bulk_store %low to %global_tail count %c4 : !words to !llvm.ptr<1>
    tma.bulk_store %high to %generic_tail count %c4 : !words to !llvm.ptr
    tma.store_wait
  }
}
