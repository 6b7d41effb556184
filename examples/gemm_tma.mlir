// gemm_bias_relu.mlir with its copies and mbarriers written by hand. Step k uses
// stage k % 3 on lap k / 3. The compiler still chooses layouts and adds fences.

!matrix = memref<?x?xf16, strided<[?, 1]>>
!c_tiles = !tile.partition<128x256, !matrix>
!bias_tiles = !tile.partition<256, memref<?xf32>>
!sum = tensor<128x256xf32>
!a_map = !tma.map<128x32xf16>
!b_map = !tma.map<32x256xf16>
!c_map = !tma.map<128x256xf16>
!tiles = !tma.stages<3 x [128x32xf16, 32x256xf16]>
!signals = !tma.stages<3 x [mbarrier, mbarrier]>

tile.kernel @gemm_tma(%A: !matrix, %B: !matrix, %bias: memref<?xf32>,
                      %C: !matrix) {
  %c_tiles = tile.partition %C : !c_tiles
  %rows = tile.count %c_tiles along 0 : !c_tiles
  %columns = tile.count %c_tiles along 1 : !c_tiles
  tile.grid %rows, %columns
  tile.same_size %A[0], %C[0] : !matrix, !matrix
  tile.same_size %A[1], %B[0] : !matrix, !matrix
  tile.same_size %B[1], %C[1] : !matrix, !matrix
  tile.same_size %bias[0], %C[1] : memref<?xf32>, !matrix

  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c32 = arith.constant 32 : index
  %c128 = arith.constant 128 : index
  %c256 = arith.constant 256 : index
  %depth = memref.dim %A, %c1 : !matrix
  %steps = arith.ceildivui %depth, %c32 : index
  %m = gpu.block_id x
  %n = gpu.block_id y
  %top = arith.muli %m, %c128 : index
  %left = arith.muli %n, %c256 : index
  %row = arith.index_cast %top : index to i32
  %column = arith.index_cast %left : index to i32

  %tiles = tma.alloc : !tiles
  %signals = tma.alloc : !signals
  tma.elect group {
    scf.for %i = %c0 to %c3 step %c1 {
      %full, %empty = tma.stage %signals[%i] : !signals
      tma.init %full arrivals 1
      tma.init %empty arrivals 8
    }
  }

  ring.specialize {
    ring.role "load" warps 4 registers 40 captures(
        %A = %A : !matrix, %B = %B : !matrix, %steps = %steps : index,
        %row = %row : i32, %column = %column : i32,
        %tiles = %tiles : !tiles, %signals = %signals : !signals) {
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %three = arith.constant 3 : i32
      %width = arith.constant 32 : i32
      %end = arith.index_cast %steps : index to i32
      %a_map = tma.tensor_map %A : !matrix -> !a_map
      %b_map = tma.tensor_map %B : !matrix -> !b_map
      tma.elect group {
        scf.for %k = %zero to %end step %one : i32 {
          %place = arith.remui %k, %three : i32
          %stage = arith.index_cast %place : i32 to index
          %lap = arith.divui %k, %three : i32
          %parity = arith.andi %lap, %one : i32
          %previous = arith.xori %parity, %one : i32
          %inner = arith.muli %k, %width : i32
          %a, %b = tma.stage %tiles[%stage] : !tiles
          %full, %empty = tma.stage %signals[%stage] : !signals
          tma.wait %empty parity %previous
          tma.arrive %full expect 24576
          tma.load %a_map[%row, %inner] to %a signal %full : !a_map
          tma.load %b_map[%inner, %column] to %b signal %full : !b_map
        }
      }
    }

    ring.role "math" warps 8 registers 232 captures(
        %bias = %bias : memref<?xf32>, %C = %C : !matrix, %steps = %steps : index,
        %row = %row : i32, %column = %column : i32,
        %tiles = %tiles : !tiles, %signals = %signals : !signals) {
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %three = arith.constant 3 : i32
      %zeros = arith.constant dense<0.0> : !sum
      %end = arith.index_cast %steps : index to i32
      %product = scf.for %k = %zero to %end step %one
          iter_args(%sum = %zeros) -> !sum : i32 {
        %place = arith.remui %k, %three : i32
        %stage = arith.index_cast %place : i32 to index
        %lap = arith.divui %k, %three : i32
        %parity = arith.andi %lap, %one : i32
        %a, %b = tma.stage %tiles[%stage] : !tiles
        %full, %empty = tma.stage %signals[%stage] : !signals
        tma.wait %full parity %parity
        %added = tile.mma %a, %b, %sum
            : !tma.view<128x32xf16>, !tma.view<32x256xf16> -> !sum
        tma.elect warp {
          tma.arrive %empty
        }
        scf.yield %added : !sum
      }
      // Every load has been awaited, so the output may take the stages' place.
      tma.dealloc %tiles : !tiles

      %n = gpu.block_id y
      %bias_tiles = tile.partition %bias : !bias_tiles
      %line = tile.load %bias_tiles[%n] : !bias_tiles
      %offsets = tile.broadcast %line along [0] : tensor<256xf32> -> !sum
      %biased = arith.addf %product, %offsets : !sum
      %relu = arith.maximumf %biased, %zeros : !sum
      %c = arith.truncf %relu : !sum to tensor<128x256xf16>

      %c_map = tma.tensor_map %C : !matrix -> !c_map
      %output = tma.alloc : !tma.view<128x256xf16>
      tile.write %c, %output : !tma.view<128x256xf16>
      tma.elect group {
        tma.store %output to %c_map[%row, %column] : !c_map
        tma.store_wait
      }
      tma.dealloc %output : !tma.view<128x256xf16>
    }
  }
}
