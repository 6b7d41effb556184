// Reductions and scans of a tile of whole numbers, along dimension ${dim}.

!tile = tensor<${shape}xf32>
!integers = tensor<${shape}xi32>
!reduced = ${reduced_f32}
!positions = ${reduced_i32}

func.func private @repeat(%reduced: !reduced) -> !tile {
  %repeated = ${repeat} !tile
  return %repeated : !tile
}

func.func private @sum_and_max(%x: !tile) -> (!reduced, !tile) {
  %sum = tile.reduce %x along ${dim} : !tile -> !reduced with (%a: f32, %b: f32) {
    %ab = arith.addf %a, %b : f32
    tile.yield %ab : f32
  }
  %max = tile.reduce %x along ${dim} : !tile -> !reduced with (%a: f32, %b: f32) {
    %ab = arith.maximumf %a, %b : f32
    tile.yield %ab : f32
  }
  %sums = func.call @repeat(%sum) : (!reduced) -> !tile
  %maxima = func.call @repeat(%max) : (!reduced) -> !tile
  %shifted = arith.subf %x, %maxima : !tile
  %both = arith.addf %shifted, %sums : !tile
  return %sum, %both : !reduced, !tile
}

func.func private @argmax(%x: !tile) -> (!reduced, !positions) {
  %positions = tile.iota along ${dim} : !integers
  %max, %at = tile.reduce %x, %positions along ${dim}
      : !tile, !integers -> !reduced, !positions
      with (%a: f32, %i: i32, %b: f32, %j: i32) {
    %larger = arith.maximumf %a, %b : f32
    %above = arith.cmpf ogt, %a, %b : f32
    %tied = arith.cmpf oeq, %a, %b : f32
    %winner = arith.select %above, %i, %j : i32
    %first = arith.minsi %i, %j : i32
    %position = arith.select %tied, %first, %winner : i32
    tile.yield %larger, %position : f32, i32
  }
  return %max, %at : !reduced, !positions
}

// Returns the count, the sum and the sum of the squares, which are whole numbers
// that rounding recovers from Welford's moments. Also repeats the mean.
func.func private @welford(%x: !tile)
    -> (!reduced, !reduced, !reduced, !tile) {
  %ones = arith.constant dense<1.0> : !tile
  %zeros = arith.constant dense<0.0> : !tile
  %count, %mean, %square = tile.reduce %ones, %x, %zeros along ${dim}
      : !tile, !tile, !tile -> !reduced, !reduced, !reduced
      with (%count_a: f32, %mean_a: f32, %square_a: f32,
            %count_b: f32, %mean_b: f32, %square_b: f32) {
    %count_ab = arith.addf %count_a, %count_b : f32
    %share_b = arith.divf %count_b, %count_ab fastmath<afn> : f32
    %gap = arith.subf %mean_b, %mean_a : f32
    %mean_ab = math.fma %gap, %share_b, %mean_a : f32
    %weight = arith.mulf %count_a, %share_b : f32
    %weighted_gap = arith.mulf %gap, %weight : f32
    %within = arith.addf %square_a, %square_b : f32
    %square_ab = math.fma %gap, %weighted_gap, %within : f32
    tile.yield %count_ab, %mean_ab, %square_ab : f32, f32, f32
  }
  %sum = arith.mulf %count, %mean : !reduced
  %squares = math.fma %sum, %mean, %square : !reduced
  %whole_sum = math.roundeven %sum : !reduced
  %whole_squares = math.roundeven %squares : !reduced
  %means = func.call @repeat(%mean) : (!reduced) -> !tile
  return %count, %whole_sum, %whole_squares, %means
      : !reduced, !reduced, !reduced, !tile
}

func.func private @running_sum(%x: !tile) -> !tile {
  %sums = tile.scan %x along ${dim} : !tile with (%a: f32, %b: f32) {
    %ab = arith.addf %a, %b : f32
    tile.yield %ab : f32
  }
  return %sums : !tile
}

// Solves h = (2 * x + 1) * previous + x by composing affine maps, which do not
// commute. Odd factors never wrap to zero, so each h depends on all before it.
func.func private @recurrence(%x: !tile) -> !integers {
  %ones = arith.constant dense<1> : !integers
  %terms = arith.fptosi %x : !tile to !integers
  %doubled = arith.addi %terms, %terms : !integers
  %factors = arith.addi %doubled, %ones : !integers
  %products, %h = tile.scan %factors, %terms along ${dim} ${direction}
      : !integers, !integers with (%a: i32, %b: i32, %c: i32, %d: i32) {
    %ac = arith.muli %a, %c : i32
    %term = func.call @multiply_add(%b, %c, %d) : (i32, i32, i32) -> i32
    tile.yield %ac, %term : i32, i32
  }
  return %h : !integers
}

func.func private @multiply_add(%a: i32, %b: i32, %c: i32) -> i32 {
  %ab = arith.muli %a, %b : i32
  %sum = arith.addi %ab, %c : i32
  return %sum : i32
}
