// Each step writes its operands to stage ${stage} of three, whose first field
// pads the others. C is their product plus that field, and Copy gets A's tile of
// the last step by a TMA store from its stage.

!a_tiles = !tile.partition<64x32, memref<?x?xf16>>
!b_tiles = !tile.partition<32x64, memref<?x64xf16>>
!c_tiles = !tile.partition<64x64, memref<?x64xf32>>
!copy_tiles = !tile.partition<64x32, memref<?x32xf16>>
!stages = !tma.stages<3 x [3xf32, 64x32xf16, 32x64xf16, 5xi8]>
!sum = tensor<64x64xf32>

tile.kernel @chosen_stage(%A: memref<?x?xf16>, %B: memref<?x64xf16>,
                          %C: memref<?x64xf32>, %Copy: memref<?x32xf16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant dense<0.0> : !sum
  %ones = arith.constant dense<1.0> : tensor<3xf32>
  %a_tiles = tile.partition %A : !a_tiles
  %b_tiles = tile.partition %B : !b_tiles
  %c_tiles = tile.partition %C : !c_tiles
  %copy_tiles = tile.partition %Copy : !copy_tiles
  %m = gpu.block_id x
  %by_block = arith.remui %m, %c3 : index

  %stages = tma.alloc : !stages
  %first:4 = tma.stage %stages[%c0] : !stages
  %steps = tile.count %a_tiles along 1 : !a_tiles
  %c, %last = scf.for %k = %c0 to %steps step %c1
      iter_args(%sum = %zero, %previous = %first#1) -> (!sum, !tma.view<64x32xf16>) {
    %by_step = arith.remui %k, %c3 : index
    %extra, %a, %b, %unused = tma.stage %stages[${stage}] : !stages
    %a_tile = tile.load %a_tiles[%m, %k] : !a_tiles
    %b_tile = tile.load %b_tiles[%k, %c0] : !b_tiles
    tile.write %ones, %extra : !tma.view<3xf32>
    tile.write %a_tile, %a : !tma.view<64x32xf16>
    tile.write %b_tile, %b : !tma.view<32x64xf16>
    %added = tile.mma %a, %b, %sum
        : !tma.view<64x32xf16>, !tma.view<32x64xf16> -> !sum
    %one = tile.read_element %extra[%c2] : !tma.view<3xf32>
    %splat = tensor.splat %one : !sum
    %next = arith.addf %added, %splat : !sum
    scf.yield %next, %a : !sum, !tma.view<64x32xf16>
  }
  tile.store %c, %c_tiles[%m, %c0] : !c_tiles
  tile.store %last, %copy_tiles[%m, %c0] via tma : !copy_tiles, !tma.view<64x32xf16>
}
