// C = relu(A @ B + bias), summed in f32. Each block computes one tile of C, and
// shares no loads, so that its copies name only its own shared memory.

!matrix = memref<?x?xf16, strided<[?, 1]>>
!a_tiles = !tile.partition<128x32, !matrix>
!b_tiles = !tile.partition<32x256, !matrix>
!c_tiles = !tile.partition<128x256, !matrix>
!bias_tiles = !tile.partition<256, memref<?xf32>>
!sum = tensor<128x256xf32>

tile.kernel @gemm_bias_relu(%A: !matrix, %B: !matrix, %bias: memref<?xf32>,
                            %C: !matrix) attributes {multicast = false} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !sum
  %a_tiles = tile.partition %A : !a_tiles
  %b_tiles = tile.partition %B : !b_tiles
  %c_tiles = tile.partition %C : !c_tiles
  %bias_tiles = tile.partition %bias : !bias_tiles

  // The launch computes the grid, and checks that the sizes agree.
  %rows = tile.count %c_tiles along 0 : !c_tiles
  %columns = tile.count %c_tiles along 1 : !c_tiles
  tile.grid %rows, %columns
  tile.same_size %A[0], %C[0] : !matrix, !matrix
  tile.same_size %A[1], %B[0] : !matrix, !matrix
  tile.same_size %B[1], %C[1] : !matrix, !matrix
  tile.same_size %bias[0], %C[1] : memref<?xf32>, !matrix

  %m = gpu.block_id x
  %n = gpu.block_id y
  %steps = tile.count %a_tiles along 1 : !a_tiles
  %product = scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
    %a = tile.load %a_tiles[%m, %k] : !a_tiles
    %b = tile.load %b_tiles[%k, %n] : !b_tiles
    %next = tile.mma %a, %b, %sum : tensor<128x32xf16>, tensor<32x256xf16> -> !sum
    scf.yield %next : !sum
  }

  %row = tile.load %bias_tiles[%n] : !bias_tiles
  %offsets = tile.broadcast %row along [0] : tensor<256xf32> -> !sum
  %biased = arith.addf %product, %offsets : !sum
  %relu = arith.maximumf %biased, %zero : !sum
  %c = arith.truncf %relu : !sum to tensor<128x256xf16>
  tile.store %c, %c_tiles[%m, %n] : !c_tiles
}
