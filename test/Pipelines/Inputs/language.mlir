// Small tiles through each kind of op, so that each pass has work to do.

!array = memref<?x?xf16>
!window = memref<?x?xf16, strided<[?, 1], offset: ?>>
!tiles = !tile.partition<64x16, !array>
!window_tiles = !tile.partition<16x16, !window>
!outputs = !tile.partition<1x64x16, memref<?x?x?xf16>>
!tile = tensor<64x16xf16>
!square = tensor<16x16xf16>
!list = tensor<64xi32>

func.func @add(%a: i32, %b: i32) -> i32 {
  %sum = arith.addi %a, %b : i32
  return %sum : i32
}

tile.kernel @language(%A: !array, %table: memref<?xi32>, %C: memref<?x?x?xf16>,
                      %counts: memref<?xi32>, %n: index, %pad: f16) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %block = gpu.block_id x
  %is_inside = arith.cmpi slt, %block, %n : index
  tile.assume %is_inside, "the grid has n blocks"
  tile.grid %n

  %positions = tile.iota along 0 : !list
  %lengths = tile.gather %table[%positions : !list] : memref<?xi32> -> !list
  %rows = tile.scan %lengths along 0 : !list with (%a: i32, %b: i32) {
    %sum = func.call @add(%a, %b) : (i32, i32) -> i32
    tile.yield %sum : i32
  }

  %tiles = tile.partition %A : !tiles
  %window = memref.subview %A[%block, %n] [%n, %n] [1, 1] : !array to !window
  %window_tiles = tile.partition %window : !window_tiles
  %steps = tile.count %window_tiles along 0 : !window_tiles
  %zero = arith.constant dense<0.0> : !tile
  %total = scf.for %k = %c0 to %steps step %c1 iter_args(%sum = %zero) -> !tile {
    %a = tile.load %tiles[%rows : !list, %k] : !tiles
    %b = tile.load %window_tiles[%k, %c0] pad %pad : !window_tiles
    %first = tile.mma %a, %b, %zero : !tile, !square -> !tile
    %second = tile.mma %first, %b, %sum : !tile, !square -> !tile
    scf.yield %second : !tile
  }
  %slice = tile.reshape %total : !tile -> tensor<1x64x16xf16>
  %outputs = tile.partition %C : !outputs
  tile.store %slice, %outputs[%block, %c0, %c0] : !outputs

  %largest = tile.reduce %total along 0 : !tile -> tensor<16xf16> with (%a: f16, %b: f16) {
    %larger = arith.maximumf %a, %b : f16
    tile.yield %larger : f16
  }
  %part = tile.extract %largest[%block] : tensor<16xf16> -> tensor<2xf16>
  %twice = tile.concat %part, %part along 0 : tensor<2xf16>, tensor<2xf16> -> tensor<4xf16>
  %is_number = arith.cmpf ord, %twice, %twice : tensor<4xf16>
  tile.assert %is_number, "a sum is not a number" : tensor<4xi1>
  tile.print "largest", %twice : tensor<4xf16>

  %one = arith.constant 1 : i32
  %ticket = tile.atomic add %one, %counts[%c0] order acquire : i32, memref<?xi32>
  memref.store %ticket, %counts[%block] : memref<?xi32>
}
