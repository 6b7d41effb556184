!matrix = tensor<?x?xf32>

func.func @powers(%x: !matrix, %exponent: index) -> !matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %is_positive = arith.cmpi sgt, %exponent, %c0 : index
  cf.assert %is_positive, "the exponent must be positive"
  %n = tensor.dim %x, %c0 : !matrix
  %power = scf.for %i = %c1 to %exponent step %c1 iter_args(%so_far = %x) -> !matrix {
    %zeros = tensor.splat %zero[%n, %n] : !matrix
    %next = linalg.matmul ins(%so_far, %x : !matrix, !matrix) outs(%zeros : !matrix) -> !matrix
    scf.yield %next : !matrix
  }
  return %power : !matrix
}
