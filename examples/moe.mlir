// A mixture of experts. The entries from offsets[e] up to offsets[e + 1] of
// `tokens` and `weights` belong to expert e, which may have none. For each entry,
//
//   x = X[token]
//   Y[token] += weight * Down[e] @ (silu(Gate[e] @ x) * (Up[e] @ x))
//
// Each block takes 64 hidden units of one expert, so the activations never leave
// it. Blocks add to Y atomically, in an order that may change from run to run.

!inputs = memref<?x?xf16, strided<[?, 1]>>
!outputs = memref<?x?xf32, strided<[?, 1]>>
!experts = memref<?x?x?xf16, strided<[?, ?, 1]>>
!integers = memref<?xi32>
!x_tiles = !tile.partition<64x64, !inputs>
!expert_tiles = !tile.partition<1x64x64, !experts>
!operand = tensor<64x64xf16>
!sum = tensor<64x64xf32>
!line = tensor<64xi32>
!places = tensor<64x64xi32>

tile.kernel @moe(%X: !inputs, %Gate: !experts, %Up: !experts, %Down: !experts,
                 %offsets: !integers, %tokens: !integers,
                 %weights: memref<?xf32>, %Y: !outputs) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : i32
  %nobody = arith.constant -1 : i32
  %zero = arith.constant dense<0.0> : !sum
  %x_tiles = tile.partition %X : !x_tiles
  %gate_tiles = tile.partition %Gate : !expert_tiles
  %up_tiles = tile.partition %Up : !expert_tiles
  %down_tiles = tile.partition %Down : !expert_tiles

  %slices = tile.count %gate_tiles along 1 : !expert_tiles
  %experts = memref.dim %Gate, %c0 : !experts
  tile.grid %slices, %experts
  tile.same_size %Gate[0], %Up[0] : !experts, !experts
  tile.same_size %Gate[0], %Down[0] : !experts, !experts
  tile.same_size %Gate[1], %Up[1] : !experts, !experts
  tile.same_size %Gate[1], %Down[2] : !experts, !experts
  tile.same_size %X[1], %Gate[2] : !inputs, !experts
  tile.same_size %X[1], %Up[2] : !inputs, !experts
  tile.same_size %X[1], %Down[1] : !inputs, !experts
  tile.same_size %X[0], %Y[0] : !inputs, !outputs
  tile.same_size %X[1], %Y[1] : !inputs, !outputs
  tile.same_size %tokens[0], %weights[0] : !integers, memref<?xf32>
  %bounds = memref.dim %offsets, %c0 : !integers
  %enough = arith.cmpi sgt, %bounds, %experts : index
  tile.assume %enough, "offsets needs an entry for each expert, and one more"

  %slice = gpu.block_id x
  %e = gpu.block_id y
  %next_e = arith.addi %e, %c1 : index
  %begin = memref.load %offsets[%e] : !integers
  %end = memref.load %offsets[%next_e] : !integers
  %ends = tensor.splat %end : !line
  %steps = tile.count %x_tiles along 1 : !x_tiles

  scf.for %first = %begin to %end step %c64 : i32 {
    // Past the expert's last entry the token is -1, which masks its row of X and Y.
    %entries = func.call @count_from(%first) : (i32) -> !line
    %mine = arith.cmpi slt, %entries, %ends : !line
    %rows = tile.gather %tokens[%entries : !line] mask %mine pad %nobody
        : !integers -> !line

    %gate, %up = scf.for %k = %c0 to %steps step %c1
        iter_args(%gate_sum = %zero, %up_sum = %zero) -> (!sum, !sum) {
      %x = tile.load %x_tiles[%rows : !line, %k] : !x_tiles
      %g = tile.load %gate_tiles[%e, %slice, %k] : !expert_tiles, !operand
      %u = tile.load %up_tiles[%e, %slice, %k] : !expert_tiles, !operand
      %gt = tile.permute %g [1, 0] : !operand -> !operand
      %ut = tile.permute %u [1, 0] : !operand -> !operand
      %next_gate = tile.mma %x, %gt, %gate_sum : !operand, !operand -> !sum
      %next_up = tile.mma %x, %ut, %up_sum : !operand, !operand -> !sum
      scf.yield %next_gate, %next_up : !sum, !sum
    }
    %open = func.call @silu(%gate) : (!sum) -> !sum
    %gated = arith.mulf %open, %up : !sum
    %hidden = arith.truncf %gated : !sum to !operand

    %weight = tile.gather %weights[%entries : !line] : memref<?xf32> -> tensor<64xf32>
    %scales = tile.broadcast %weight along [1] : tensor<64xf32> -> !sum
    %i = tile.broadcast %rows along [1] : !line -> !places
    scf.for %n = %c0 to %steps step %c1 {
      %d = tile.load %down_tiles[%e, %n, %slice] : !expert_tiles, !operand
      %dt = tile.permute %d [1, 0] : !operand -> !operand
      %output = tile.mma %hidden, %dt, %zero : !operand, !operand -> !sum
      %y = arith.mulf %output, %scales : !sum

      %tile = arith.index_cast %n : index to i32
      %left = arith.muli %tile, %c64 : i32
      %columns = func.call @count_from(%left) : (i32) -> !line
      %j = tile.broadcast %columns along [0] : !line -> !places
      tile.atomic add %y, %Y[%i : !places, %j : !places] : !sum, !outputs
    }
  }
}

// Returns first + [0, 1, ..., 63].
func.func private @count_from(%first: i32) -> !line {
  %firsts = tensor.splat %first : !line
  %offsets = tile.iota along 0 : !line
  %positions = arith.addi %firsts, %offsets : !line
  return %positions : !line
}

// Returns x / (1 + exp(-x)).
func.func private @silu(%x: !sum) -> !sum {
  %one = arith.constant dense<1.0> : !sum
  %negated = arith.negf %x : !sum
  %power = math.exp %negated fastmath<afn> : !sum
  %divisor = arith.addf %one, %power : !sum
  %silu = arith.divf %x, %divisor fastmath<afn> : !sum
  return %silu : !sum
}
