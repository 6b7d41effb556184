// C = A @ B + bias. The bias is copied to shared memory before the loop, and
// read only after it.

!a_tiles = !tile.partition<128x64, memref<?x?xf16>>
!b_tiles = !tile.partition<64x128, memref<?x?xf16>>
!c_tiles = !tile.partition<128x128, memref<?x?xf32>>
!bias_tiles = !tile.partition<128, memref<?xf32>>
!sum = tensor<128x128xf32>

tile.kernel @staged_bias(%A: memref<?x?xf16>, %B: memref<?x?xf16>,
                         %bias: memref<?xf32>, %C: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !sum
  %a_tiles = tile.partition %A : !a_tiles
  %b_tiles = tile.partition %B : !b_tiles
  %c_tiles = tile.partition %C : !c_tiles
  %bias_tiles = tile.partition %bias : !bias_tiles
  %m = gpu.block_id x
  %n = gpu.block_id y

  %buffer = tma.alloc : !tma.view<128xf32>
  %loaded = tile.load %bias_tiles[%n] : !bias_tiles
  tile.write %loaded, %buffer : !tma.view<128xf32>

  %steps = tile.count %a_tiles along 1 : !a_tiles
  %product = scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
    %a = tile.load %a_tiles[%m, %k] : !a_tiles
    %b = tile.load %b_tiles[%k, %n] : !b_tiles
    %next = tile.mma %a, %b, %sum : tensor<128x64xf16>, tensor<64x128xf16> -> !sum
    scf.yield %next : !sum
  }

  %row = tile.read %buffer : !tma.view<128xf32>
  %offsets = tile.broadcast %row along [0] : tensor<128xf32> -> !sum
  %c = arith.addf %product, %offsets : !sum
  tile.store %c, %c_tiles[%m, %n] : !c_tiles
}
