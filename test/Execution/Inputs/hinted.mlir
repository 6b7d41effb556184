// C = A @ B, less the maximum of each row, under hints on the kernel and the loads.

!in = memref<?x?xf16>
!a_tiles = !tile.partition<64x32, !in>
!b_tiles = !tile.partition<32x64, !in>
!c_tiles = !tile.partition<64x64, memref<?x64xf32>>
!sum = tensor<64x64xf32>

tile.kernel @hinted(%A: !in, %B: !in, %C: memref<?x64xf32>) attributes {${hints}} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !sum
  %a_tiles = tile.partition %A : !a_tiles
  %b_tiles = tile.partition %B : !b_tiles
  %c_tiles = tile.partition %C : !c_tiles
  %rows = tile.count %c_tiles along 0 : !c_tiles
  tile.grid %rows

  %m = gpu.block_id x
  %steps = tile.count %a_tiles along 1 : !a_tiles
  %product = scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
    %a = tile.load %a_tiles[%m, %k] ${a_hints} : !a_tiles
    %b = tile.load %b_tiles[%k, %c0] ${b_hints} : !b_tiles
    %next = tile.mma %a, %b, %sum : tensor<64x32xf16>, tensor<32x64xf16> -> !sum
    scf.yield %next : !sum
  }
  %max = tile.reduce %product along 1 : !sum -> tensor<64xf32> with (%a: f32, %b: f32) {
    %larger = arith.maximumf %a, %b : f32
    tile.yield %larger : f32
  }
  %maxima = tile.broadcast %max along [1] : tensor<64xf32> -> !sum
  %c = arith.subf %product, %maxima : !sum
  tile.store %c, %c_tiles[%m, %c0] : !c_tiles
}
