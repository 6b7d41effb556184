// Every element of Y is the sum of the squares of X, with leave to fuse.

!line = tensor<32xf32>
!positions = tensor<32xi32>

tile.kernel @fused_sum(%X: memref<?xf32>, %Y: memref<?xf32>) {
  %i = tile.iota along 0 : !positions
  %x = tile.gather %X[%i : !positions] : memref<?xf32> -> !line
  %squares = arith.mulf %x, %x fastmath<contract> : !line
  %total = tile.reduce %squares along 0 : !line -> f32 with (%a: f32, %b: f32) {
    %sum = arith.addf %a, %b fastmath<contract, reassoc> : f32
    tile.yield %sum : f32
  }
  %y = tensor.splat %total : !line
  tile.scatter %y, %Y[%i : !positions] : !line, memref<?xf32>
}
