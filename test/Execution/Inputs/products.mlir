// Products whose operands come from memory, transposed or not, from registers, and
// from another product.

!a = tensor<${m}x${k}x${lhs}>
!b = tensor<${k}x${n}x${rhs}>
!at = tensor<${k}x${m}x${lhs}>
!bt = tensor<${n}x${k}x${rhs}>
!sum = tensor<${m}x${n}x${sum}>
!middle = tensor<${m}x${n}x${lhs}>
!end = tensor<${m}x${k}x${sum}>

func.func private @plain(%a: !a, %b: !b, %at: !at, %bt: !bt, %c: !sum) -> !sum {
  %ab = tile.mma %a, %b, %c ${flags} : !a, !b -> !sum
  return %ab : !sum
}

func.func private @transposed(%a: !a, %b: !b, %at: !at, %bt: !bt, %c: !sum) -> !sum {
  %lhs = tile.permute %at [1, 0] : !at -> !a
  %rhs = tile.permute %bt [1, 0] : !bt -> !b
  %ab = tile.mma %lhs, %rhs, %c ${flags} : !a, !b -> !sum
  return %ab : !sum
}

// Returns tril(A) @ B + C.
func.func private @computed_lhs(%a: !a, %b: !b, %at: !at, %bt: !bt, %c: !sum) -> !sum {
  %zeros = arith.constant dense<${zero}> : !a
  %rows = tile.iota along 0 : tensor<${m}x${k}xi32>
  %columns = tile.iota along 1 : tensor<${m}x${k}xi32>
  %below = arith.cmpi sge, %rows, %columns : tensor<${m}x${k}xi32>
  %lhs = arith.select %below, %a, %zeros : tensor<${m}x${k}xi1>, !a
  %ab = tile.mma %lhs, %b, %c ${flags} : !a, !b -> !sum
  return %ab : !sum
}

// Returns A @ tril(B) + C.
func.func private @computed_rhs(%a: !a, %b: !b, %at: !at, %bt: !bt, %c: !sum) -> !sum {
  %zeros = arith.constant dense<${zero}> : !b
  %rows = tile.iota along 0 : tensor<${k}x${n}xi32>
  %columns = tile.iota along 1 : tensor<${k}x${n}xi32>
  %below = arith.cmpi sge, %rows, %columns : tensor<${k}x${n}xi32>
  %rhs = arith.select %below, %b, %zeros : tensor<${k}x${n}xi1>, !b
  %ab = tile.mma %a, %rhs, %c ${flags} : !a, !b -> !sum
  return %ab : !sum
}

// Returns (A @ B + C) @ B^T, narrowed to the type of A in between.
func.func private @chained(%a: !a, %b: !b, %at: !at, %bt: !bt, %c: !sum) -> !end {
  %zeros = arith.constant dense<${zero}> : !end
  %ab = tile.mma %a, %b, %c ${flags} : !a, !b -> !sum
  %middle = ${narrow} %ab : !sum to !middle
  %end = tile.mma %middle, %bt, %zeros ${flags} : !middle, !bt -> !end
  return %end : !end
}
