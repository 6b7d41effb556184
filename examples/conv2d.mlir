// A 3x3 convolution with a padding of 1, as a product whose left operand the copy
// engine gathers: 128 pixels by 64 channels, for one tap of the filters at a time.
// X is NxHxWxC, the filters are Fx3x3xC, and Y is NxHxWxF.

!images = memref<?x?x?x?xf16, strided<[?, ?, ?, 1]>>
!filters = memref<?x3x3x?xf16, strided<[?, ?, ?, 1]>>
!x_map = !tma.map<128x64xf16, im2col [-1, -1] to [-1, -1]>
!w_map = !tma.map<64x64xf16, batch [1, 2]>
!y_map = !tma.map<128x64xf16, im2col [0, 0] to [0, 0]>
!stages = !tma.stages<2 x [128x64xf16, 64x64xf16]>
!signals = !tma.stages<2 x [mbarrier]>
!sum = tensor<128x64xf32>

// Starts the loads of step k, which has tap k % 9 of the channels from k / 9 * 64.
func.func private @fill(%x_map: !x_map, %w_map: !w_map, %stages: !stages,
                        %signals: !signals, %k: i32, %image: i32, %row: i32,
                        %column: i32, %filter: i32) {
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c9 = arith.constant 9 : i32
  %c64 = arith.constant 64 : i32
  %tap = arith.remui %k, %c9 : i32
  %chunk = arith.divui %k, %c9 : i32
  %channel = arith.muli %chunk, %c64 : i32
  %r = arith.divui %tap, %c3 : i32
  %s = arith.remui %tap, %c3 : i32
  %down = arith.trunci %r : i32 to i16
  %right = arith.trunci %s : i32 to i16
  %top = arith.subi %row, %c1 : i32
  %left = arith.subi %column, %c1 : i32

  %odd = arith.andi %k, %c1 : i32
  %stage = arith.index_cast %odd : i32 to index
  %x, %w = tma.stage %stages[%stage] : !stages
  %full = tma.stage %signals[%stage] : !signals
  tma.elect group {
    tma.arrive %full expect 24576
    tma.load %x_map[%image, %top, %left, %channel] offsets [%down, %right]
        to %x signal %full : !x_map
    tma.load %w_map[%filter, %r, %s, %channel] to %w signal %full evict last : !w_map
  }
  return
}

tile.kernel @conv2d(%X: !images, %W: !filters, %Y: !images) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %c64 = arith.constant 64 : index
  %c128 = arith.constant 128 : index
  tile.same_size %X[0], %Y[0] : !images, !images
  tile.same_size %X[1], %Y[1] : !images, !images
  tile.same_size %X[2], %Y[2] : !images, !images
  tile.same_size %X[3], %W[3] : !images, !filters
  tile.same_size %W[0], %Y[3] : !filters, !images
  %batch = memref.dim %X, %c0 : !images
  %height = memref.dim %X, %c1 : !images
  %width = memref.dim %X, %c2 : !images
  %channels = memref.dim %X, %c3 : !images
  %count = memref.dim %Y, %c3 : !images
  %lines = arith.muli %batch, %height : index
  %pixels = arith.muli %lines, %width : index
  %pixel_tiles = arith.ceildivui %pixels, %c128 : index
  %filter_tiles = arith.ceildivui %count, %c64 : index
  tile.grid %pixel_tiles, %filter_tiles

  %m = gpu.block_id x
  %n = gpu.block_id y
  %pixel = arith.muli %m, %c128 : index
  %line = arith.divui %pixel, %width : index
  %i = arith.divui %line, %height : index
  %h = arith.remui %line, %height : index
  %w = arith.remui %pixel, %width : index
  %f = arith.muli %n, %c64 : index
  %image = arith.index_cast %i : index to i32
  %row = arith.index_cast %h : index to i32
  %column = arith.index_cast %w : index to i32
  %filter = arith.index_cast %f : index to i32
  %chunks = arith.ceildivui %channels, %c64 : index
  %steps = arith.muli %chunks, %c9 : index
  %end = arith.index_cast %steps : index to i32

  %x_map = tma.tensor_map %X : !images -> !x_map
  %w_map = tma.tensor_map %W : !filters -> !w_map
  %stages = tma.alloc : !stages
  %signals = tma.alloc : !signals
  tma.elect group {
    scf.for %stage = %c0 to %c2 step %c1 {
      %full = tma.stage %signals[%stage] : !signals
      tma.init %full arrivals 1
    }
  }

  // Each trip starts the loads of one step and computes the step before.
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %before = arith.constant -1 : i32
  %zeros = arith.constant dense<0.0> : !sum
  %product = scf.for %k = %before to %end step %one iter_args(%sum = %zeros) -> !sum : i32 {
    %ahead = arith.addi %k, %one : i32
    %has_next = arith.cmpi slt, %ahead, %end : i32
    scf.if %has_next {
      func.call @fill(%x_map, %w_map, %stages, %signals, %ahead, %image, %row, %column, %filter)
          : (!x_map, !w_map, !stages, !signals, i32, i32, i32, i32, i32) -> ()
    }
    %has_data = arith.cmpi sge, %k, %zero : i32
    %next = scf.if %has_data -> !sum {
      %odd = arith.andi %k, %one : i32
      %stage = arith.index_cast %odd : i32 to index
      %lap = arith.shrui %k, %one : i32
      %parity = arith.andi %lap, %one : i32
      %x, %filters = tma.stage %stages[%stage] : !stages
      %full = tma.stage %signals[%stage] : !signals
      %weights = tma.permute %filters [1, 0] : !tma.view<64x64xf16>
      tma.wait %full parity %parity
      %added = tile.mma %x, %weights, %sum
          : !tma.view<128x64xf16>, !tma.view<64x64xf16> -> !sum
      scf.yield %added : !sum
    } else {
      scf.yield %sum : !sum
    }
    scf.yield %next : !sum
  }

  %y = arith.truncf %product : !sum to tensor<128x64xf16>
  %y_map = tma.tensor_map %Y : !images -> !y_map
  %output = tma.alloc : !tma.view<128x64xf16>
  tile.write %y, %output : !tma.view<128x64xf16>
  tma.elect group {
    tma.store %output to %y_map[%image, %row, %column, %filter] : !y_map
    tma.store_wait
  }
}
