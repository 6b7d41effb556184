// Functions that move the elements of a tile, at offsets that are constant or not.

!tile = tensor<64x96xf32>

func.func private @reshape(%x: !tile, %row: index, %column: index)
    -> (tensor<96x64xf32>, tensor<6144xf32>) {
  %tall = tile.reshape %x : !tile -> tensor<96x64xf32>
  %flat = tile.reshape %x : !tile -> tensor<6144xf32>
  return %tall, %flat : tensor<96x64xf32>, tensor<6144xf32>
}

func.func private @permute_five_dimensions(%x: !tile, %row: index, %column: index)
    -> !tile {
  %split = tile.reshape %x : !tile -> tensor<2x4x8x8x12xf32>
  %turned = tile.permute %split [3, 0, 4, 1, 2]
      : tensor<2x4x8x8x12xf32> -> tensor<8x2x12x4x8xf32>
  %joined = tile.reshape %turned : tensor<8x2x12x4x8xf32> -> !tile
  return %joined : !tile
}

func.func private @swap_neighbours(%x: !tile, %row: index, %column: index) -> !tile {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pairs = tile.reshape %x : !tile -> tensor<64x48x2xf32>
  %even = tile.extract %pairs[%c0, %c0, %c0] : tensor<64x48x2xf32> -> tensor<64x48x1xf32>
  %odd = tile.extract %pairs[%c0, %c0, %c1] : tensor<64x48x2xf32> -> tensor<64x48x1xf32>
  %swapped = tile.concat %odd, %even along 2
      : tensor<64x48x1xf32>, tensor<64x48x1xf32> -> tensor<64x48x2xf32>
  %joined = tile.reshape %swapped : tensor<64x48x2xf32> -> !tile
  return %joined : !tile
}

func.func private @swap_halves(%x: !tile, %row: index, %column: index) -> !tile {
  %c0 = arith.constant 0 : index
  %c48 = arith.constant 48 : index
  %left = tile.extract %x[%c0, %c0] : !tile -> tensor<64x48xf32>
  %right = tile.extract %x[%c0, %c48] : !tile -> tensor<64x48xf32>
  %swapped = tile.concat %right, %left along 1
      : tensor<64x48xf32>, tensor<64x48xf32> -> !tile
  return %swapped : !tile
}

// The offsets of the last part are clamped to (61, 0).
func.func private @stack_odd_parts(%x: !tile, %row: index, %column: index)
    -> tensor<9x10xf32> {
  %c3 = arith.constant 3 : index
  %c17 = arith.constant 17 : index
  %far = arith.constant 1000 : index
  %negative = arith.constant -5 : index
  %top = tile.extract %x[%c3, %c17] : !tile -> tensor<5x10xf32>
  %middle = tile.extract %x[%c17, %c3] : !tile -> tensor<1x10xf32>
  %bottom = tile.extract %x[%far, %negative] : !tile -> tensor<3x10xf32>
  %stack = tile.concat %top, %middle, %bottom along 0
      : tensor<5x10xf32>, tensor<1x10xf32>, tensor<3x10xf32> -> tensor<9x10xf32>
  return %stack : tensor<9x10xf32>
}

func.func private @extract_at_run_time(%x: !tile, %row: index, %column: index)
    -> (tensor<16x40xf32>, f32) {
  %part = tile.extract %x[%row, %column] : !tile -> tensor<16x40xf32>
  %element = tile.extract %x[%row, %column] : !tile -> f32
  return %part, %element : tensor<16x40xf32>, f32
}

func.func private @repeat_a_corner(%x: !tile, %row: index, %column: index)
    -> (tensor<3x6x5x8xf32>, f32) {
  %c58 = arith.constant 58 : index
  %c88 = arith.constant 88 : index
  %corner = tile.extract %x[%c58, %c88] : !tile -> tensor<6x8xf32>
  %repeated = tile.broadcast %corner along [0, 2]
      : tensor<6x8xf32> -> tensor<3x6x5x8xf32>
  %element = tile.extract %x[%c58, %c88] : !tile -> f32
  return %repeated, %element : tensor<3x6x5x8xf32>, f32
}
