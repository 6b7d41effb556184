// A projection of 16 tokens of sequence b, from position p on. Each trip of the
// host's loop launches one kernel, which writes its 16x64 tile straight into the
// destination at [b, p, q]: the parameter has the strides of that slice.

!x = tensor<16x5120xbf16>
!w = tensor<5120x5120xbf16>
!tile = tensor<16x64xf32>
!out = tensor<16x128x5120xf32>

func.func @prefill_projection(%x: !x, %w: !w,
                              %out: !out {bufferization.writable = true},
                              %b: index, %p: index) -> !out {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %width = arith.constant 5120 : index
  %zero = arith.constant 0.0 : f32
  %result = scf.for %q = %c0 to %width step %c64 iter_args(%so_far = %out) -> !out {
    %tile = tile.scope -> !tile {
      %columns = tensor.extract_slice %w[0, %q] [5120, 64] [1, 1]
          : !w to tensor<5120x64xbf16>
      %empty = tensor.empty() : !tile
      %zeros = linalg.fill ins(%zero : f32) outs(%empty : !tile) -> !tile
      %product = linalg.matmul ins(%x, %columns : !x, tensor<5120x64xbf16>)
                               outs(%zeros : !tile) -> !tile
      tile.yield %product : !tile
    }
    %next = tensor.insert_slice %tile into %so_far[%b, %p, %q] [1, 16, 64] [1, 1, 1]
        : !tile into !out
    scf.yield %next : !out
  }
  return %result : !out
}
