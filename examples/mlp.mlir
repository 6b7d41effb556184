// Y = relu(X @ W1 + B1) @ W2 + B2, in plain linalg. It becomes two kernels: each
// product takes the elementwise work after it along.

!half = tensor<?x?xf16>
!sums = tensor<?x?xf32>
!bias = tensor<?xf32>
#each = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>

func.func private @layer(%x: !half, %w: !half, %bias: !bias, %least: f32) -> !half {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %x, %c0 : !half
  %columns = tensor.dim %w, %c1 : !half
  %empty = tensor.empty(%rows, %columns) : !sums
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !sums) -> !sums
  %product = linalg.matmul ins(%x, %w : !half, !half) outs(%zeros : !sums) -> !sums
  %room = tensor.empty(%rows, %columns) : !half
  %y = linalg.generic {indexing_maps = [#each, #column, #each],
                       iterator_types = ["parallel", "parallel"]}
      ins(%product, %bias : !sums, !bias) outs(%room : !half) {
  ^element(%sum: f32, %offset: f32, %unused: f16):
    %biased = arith.addf %sum, %offset : f32
    %clamped = arith.maximumf %biased, %least : f32
    %narrow = arith.truncf %clamped : f32 to f16
    linalg.yield %narrow : f16
  } -> !half
  return %y : !half
}

func.func @mlp(%x: !half, %w1: !half, %b1: !bias, %w2: !half, %b2: !bias) -> !half {
  %zero = arith.constant 0.0 : f32
  %minus_infinity = arith.constant 0xFF800000 : f32
  %hidden = call @layer(%x, %w1, %b1, %zero) : (!half, !half, !bias, f32) -> !half
  %y = call @layer(%hidden, %w2, %b2, %minus_infinity) : (!half, !half, !bias, f32) -> !half
  return %y : !half
}
