// O = softmax(Q @ K^T / 8) @ V for each head, in plain linalg. The first product
// is a generic, which is known by its indexing maps.

!heads = tensor<?x?x64xf16>
!scores = tensor<?x?x?xf32>
!weights = tensor<?x?x?xf16>
!sums = tensor<?x?x64xf32>

func.func @attention_block(%q: !heads, %k: !heads, %v: !heads) -> !heads {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %scale = arith.constant 0.125 : f32
  %heads = tensor.dim %q, %c0 : !heads
  %queries = tensor.dim %q, %c1 : !heads
  %keys = tensor.dim %k, %c1 : !heads

  %square = tensor.empty(%heads, %queries, %keys) : !scores
  %no_scores = linalg.fill ins(%zero : f32) outs(%square : !scores) -> !scores
  %scores = linalg.generic {
      indexing_maps = [affine_map<(h, i, j, d) -> (h, i, d)>,
                       affine_map<(h, i, j, d) -> (h, j, d)>,
                       affine_map<(h, i, j, d) -> (h, i, j)>],
      iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%q, %k : !heads, !heads) outs(%no_scores : !scores) {
  ^element(%query: f16, %key: f16, %sum: f32):
    %wide_query = arith.extf %query : f16 to f32
    %wide_key = arith.extf %key : f16 to f32
    %term = arith.mulf %wide_query, %wide_key : f32
    %next = arith.addf %sum, %term : f32
    linalg.yield %next : f32
  } -> !scores
  %scales = tensor.splat %scale[%heads, %queries, %keys] : !scores
  %scaled = arith.mulf %scores, %scales : !scores
  %softmax = linalg.softmax dimension(2) ins(%scaled : !scores)
                            outs(%square : !scores) -> !scores
  %weights = arith.truncf %softmax : !scores to !weights

  %empty = tensor.empty(%heads, %queries) : !sums
  %no_sums = linalg.fill ins(%zero : f32) outs(%empty : !sums) -> !sums
  %sums = linalg.batch_matmul ins(%weights, %v : !weights, !heads)
                              outs(%no_sums : !sums) -> !sums
  %o = arith.truncf %sums : !sums to !heads
  return %o : !heads
}
