!matrix = memref<?x?xf16, strided<[?, 1]>>
!output = memref<?x?xf16, strided<[?, 1]>>
!a_tiles = !tile.partition<64x32, !matrix>
!b_tiles = !tile.partition<32x64, !matrix>
!c_tiles = !tile.partition<64x64, !output>
!sum = tensor<64x64xf32>

tile.kernel @product(%A: !matrix {tile.alignment = 16}, %B: !matrix, %C: !output,
                     %n: index) attributes {occupancy = 2} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant dense<0.0> : !sum
  %buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %A
      : !matrix -> memref<f16>, index, index, index, index, index
  %rest = arith.remsi %strides#0, %c8 : index
  %is_aligned = arith.cmpi eq, %rest, %c0 : index
  tile.assume %is_aligned, "rows are aligned"
  tile.grid %n, %c2
  %a_tiles = tile.partition %A : !a_tiles
  %b_tiles = tile.partition %B : !b_tiles
  %c_tiles = tile.partition %C : !c_tiles
  %row = gpu.block_id x
  %column = gpu.block_id y
  %start = tile.token
  %steps = tile.count %a_tiles along 1 : !a_tiles
  %product = scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !sum {
    %a, %a_done = tile.ordered after %start { tile.load %a_tiles[%row, %k] : !a_tiles }
    %b, %b_done = tile.ordered after %start { tile.load %b_tiles[%k, %column] : !b_tiles }
    %next = tile.mma %a, %b, %sum : tensor<64x32xf16>, tensor<32x64xf16> -> !sum
    scf.yield %next : !sum
  }
  %old, %read = tile.ordered after %start { tile.load %c_tiles[%row, %column] : !c_tiles }
  %wide = arith.extf %old : tensor<64x64xf16> to !sum
  %larger = arith.maximumf %product, %wide : !sum
  %c = arith.truncf %larger : !sum to tensor<64x64xf16>
  %stored = tile.ordered after %read { tile.store %c, %c_tiles[%row, %column] : !c_tiles }
}
