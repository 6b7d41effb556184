// C = A @ B on clusters of two blocks, which compute two tiles of C that are one
// above the other. Both need the same tile of B, so each loads half of it for both.
// The compiler adds the barriers of the cluster at the start and at the end.

!matrix = memref<?x?xf16, strided<[?, 1]>>
!c_tiles = !tile.partition<128x128, !matrix>
!sum = tensor<128x128xf32>
!a_map = !tma.map<128x64xf16>
!half_b_map = !tma.map<64x64xf16>
!tiles = !tma.stages<3 x [128x64xf16, 64x128xf16]>
!signals = !tma.stages<3 x [mbarrier, mbarrier]>
!any_mbarrier = !tma.cluster<!tma.mbarrier>

// Step k uses stage k % 3, in a phase whose parity is that of k / 3.
func.func private @locate(%k: index) -> (index, i32) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %stage = arith.remui %k, %c3 : index
  %lap = arith.divui %k, %c3 : index
  %odd = arith.remui %lap, %c2 : index
  %parity = arith.index_cast %odd : index to i32
  return %stage, %parity : index, i32
}

func.func private @coordinate(%tile: index, %extent: index) -> i32 {
  %start = arith.muli %tile, %extent : index
  %narrow = arith.index_cast %start : index to i32
  return %narrow : i32
}

tile.kernel @gemm_multicast(%A: !matrix, %B: !matrix, %C: !matrix)
    attributes {cluster = 2} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c64 = arith.constant 64 : index
  %c_tiles = tile.partition %C : !c_tiles
  %rows = tile.count %c_tiles along 0 : !c_tiles
  %columns = tile.count %c_tiles along 1 : !c_tiles
  // A block below the last row still loads its half of B.
  %pairs = arith.ceildivui %rows, %c2 : index
  %even_rows = arith.muli %pairs, %c2 : index
  tile.grid %even_rows, %columns
  tile.same_size %A[0], %C[0] : !matrix, !matrix
  tile.same_size %A[1], %B[0] : !matrix, !matrix
  tile.same_size %B[1], %C[1] : !matrix, !matrix

  %depth = memref.dim %A, %c1 : !matrix
  %steps = arith.ceildivui %depth, %c64 : index
  %tiles = tma.alloc : !tiles
  %signals = tma.alloc : !signals
  tma.elect group {
    scf.for %i = %c0 to %c3 step %c1 {
      %full, %empty = tma.stage %signals[%i] : !signals
      tma.init %full arrivals 1
      // A refill writes into both blocks, so it waits for the warps of both.
      tma.init %empty arrivals 16
    }
  }

  ring.specialize {
    ring.role "load" warps 4 captures(
        %A = %A : !matrix, %B = %B : !matrix, %steps = %steps : index,
        %tiles = %tiles : !tiles, %signals = %signals : !signals) {
      %first = arith.constant 0 : index
      %next = arith.constant 1 : index
      %halves = arith.constant 2 : index
      %narrow = arith.constant 64 : index
      %wide = arith.constant 128 : index
      %one = arith.constant 1 : i32
      %both = arith.constant 3 : i16
      %m = gpu.block_id x
      %n = gpu.block_id y
      %rank = gpu.cluster_block_id x
      %left = arith.muli %n, %halves : index
      %mine = arith.addi %left, %rank : index
      %row = func.call @coordinate(%m, %wide) : (index, index) -> i32
      %column = func.call @coordinate(%mine, %narrow) : (index, index) -> i32
      %a_map = tma.tensor_map %A : !matrix -> !a_map
      %b_map = tma.tensor_map %B : !matrix -> !half_b_map
      tma.elect group {
        tma.prefetch_map %a_map : !a_map
        tma.prefetch_map %b_map : !half_b_map
        scf.for %k = %first to %steps step %next {
          %stage, %parity = func.call @locate(%k) : (index) -> (index, i32)
          %previous = arith.xori %parity, %one : i32
          %inner = func.call @coordinate(%k, %narrow) : (index, index) -> i32
          %a, %b = tma.stage %tiles[%stage] : !tiles
          %full, %empty = tma.stage %signals[%stage] : !signals
          %half = tma.slice %b[%rank] : !tma.view<64x128xf16> to !tma.view<64x64xf16>
          tma.wait %empty parity %previous
          tma.arrive %full expect 32768
          tma.load %a_map[%row, %inner] to %a signal %full : !a_map
          tma.load %b_map[%inner, %column] to %half signal %full multicast %both
              : !half_b_map
        }
      }
    }

    ring.role "math" warps 8 captures(
        %C = %C : !matrix, %steps = %steps : index,
        %tiles = %tiles : !tiles, %signals = %signals : !signals) {
      %first = arith.constant 0 : index
      %next = arith.constant 1 : index
      %zeros = arith.constant dense<0.0> : !sum
      %rank = gpu.cluster_block_id x
      %other = arith.xori %rank, %next : index
      %product = scf.for %k = %first to %steps step %next
          iter_args(%sum = %zeros) -> !sum {
        %stage, %parity = func.call @locate(%k) : (index) -> (index, i32)
        %a, %b = tma.stage %tiles[%stage] : !tiles
        %full, %empty = tma.stage %signals[%stage] : !signals
        %their_empty = tma.peer %empty[%other] : !any_mbarrier
        tma.wait %full parity %parity
        %added = tile.mma %a, %b, %sum
            : !tma.view<128x64xf16>, !tma.view<64x128xf16> -> !sum
        tma.elect warp {
          tma.arrive %empty
          tma.arrive %their_empty : !any_mbarrier
        }
        scf.yield %added : !sum
      }

      %m = gpu.block_id x
      %n = gpu.block_id y
      %c = arith.truncf %product : !sum to tensor<128x128xf16>
      %output = tile.partition %C : !c_tiles
      tile.store %c, %output[%m, %n] via threads : !c_tiles
    }
  }
}
