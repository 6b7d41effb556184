// X += i, and then Y = X reversed, plus X itself if n is positive.

!line = tensor<128xi32>

tile.kernel @read_after_atomic(%X: memref<?xi32>, %Y: memref<?xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %zeros = arith.constant dense<0> : !line
  %last = arith.constant dense<127> : !line
  %i = tile.iota along 0 : !line
  tile.atomic add %i, %X[%i : !line] : !line, memref<?xi32>

  %positive = arith.cmpi sgt, %n, %c0 : index
  %own = scf.if %positive -> !line {
    %x = tile.gather %X[%i : !line] : memref<?xi32> -> !line
    scf.yield %x : !line
  } else {
    scf.yield %zeros : !line
  }
  %mirror = arith.subi %last, %i : !line
  %other = tile.gather %X[%mirror : !line] : memref<?xi32> -> !line
  %y = arith.addi %own, %other : !line
  tile.scatter %y, %Y[%i : !line] : !line, memref<?xi32>
}
