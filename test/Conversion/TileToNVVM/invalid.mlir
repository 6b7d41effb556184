// What earlier passes should have done is named.

// RUN: tile-opt %s --convert-tile-to-nvvm --split-input-file --verify-diagnostics

#across = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
#dealt = #tile.layout<atom [64] lanes [[2], [4], [8], [16], [32]] warps [[1]]>

tile.kernel @no_buffer(%one: f32) attributes {target = "sm_90a", warps = 2} {
  %x = tensor.splat %one : tensor<64xf32, #across>
  // expected-error @below {{cannot be lowered: it needs a buffer}}
  // expected-error @below {{failed to legalize}}
  tile.convert %x : tensor<64xf32, #across> -> tensor<64xf32, #dealt>
}

// -----

#lanes = #tile.layout<atom [32] lanes [[1], [2], [4], [8], [16]]>

tile.kernel @small_buffer(%one: f32, %i: index)
    attributes {target = "sm_90a", warps = 1} {
  %x = tensor.splat %one : tensor<32xf32, #lanes>
  %view = tma.alloc : !tma.view<3xi8 order [0]>
  // expected-error @below {{cannot be lowered: it has too small a buffer}}
  // expected-error @below {{failed to legalize}}
  tile.extract %x[%i] through(%view : !tma.view<3xi8 order [0]>)
      : tensor<32xf32, #lanes> -> f32
}

// -----

#down = #tile.layout<atom [32] lanes [[16], [8], [4], [2], [1]]>
#row = #tile.layout<atom [1, 32] lanes [[0, 1], [0, 2], [0, 4], [0, 8], [0, 16]]>

tile.kernel @broadcast_between_lanes(%one: f32)
    attributes {target = "sm_90a", warps = 1} {
  %x = tensor.splat %one : tensor<32xf32, #down>
  // expected-error @below {{cannot be lowered: it moves elements between threads}}
  // expected-error @below {{failed to legalize}}
  tile.broadcast %x along [0] : tensor<32xf32, #down> -> tensor<1x32xf32, #row>
}

// -----

#mixed = #tile.layout<atom [32] lanes [[3], [2], [4], [8], [16]]>

tile.kernel @scan_without_factors() attributes {target = "sm_90a", warps = 1} {
  %x = arith.constant dense<1.0> : tensor<32xf32, #mixed>
  // expected-error @below {{cannot be lowered: it has a layout that mixes coordinates}}
  // expected-error @below {{failed to legalize}}
  tile.scan %x along 0 : tensor<32xf32, #mixed> with (%a: f32, %b: f32) {
    tile.yield %a : f32
  }
}

// -----

#down = #tile.layout<atom [32] lanes [[16], [8], [4], [2], [1]]>
#row = #tile.layout<atom [1, 32] lanes [[0, 1], [0, 2], [0, 4], [0, 8], [0, 16]]>

tile.kernel @totals_in_other_lanes() attributes {target = "sm_90a", warps = 1} {
  %x = arith.constant dense<1.0> : tensor<1x32xf32, #row>
  // expected-error @below {{cannot be lowered: it has a result that its threads do not hold}}
  // expected-error @below {{failed to legalize}}
  tile.reduce %x along 0 : tensor<1x32xf32, #row> -> tensor<32xf32, #down>
      with (%a: f32, %b: f32) {
    tile.yield %a : f32
  }
}

// -----

#lanes = #tile.layout<atom [32] lanes [[1], [2], [4], [8], [16]]>
!tiles = !tile.partition<32, memref<?xf32>>

tile.kernel @list_in_registers(%X: memref<?xf32>)
    attributes {target = "sm_90a", warps = 1} {
  %tiles = tile.partition %X : !tiles
  %rows = tile.iota along 0 : tensor<32xi32, #lanes>
  // expected-error @below {{cannot be lowered: it has a list of rows that is not staged}}
  // expected-error @below {{failed to legalize}}
  tile.load %tiles[%rows : tensor<32xi32, #lanes>] : !tiles, tensor<32xf32, #lanes>
}

// -----

#lanes = #tile.layout<atom [32] lanes [[1], [2], [4], [8], [16]]>
!tiles = !tile.partition<32, memref<?xf32>>

tile.kernel @load_without_its_ring(%X: memref<?xf32>, %i: index)
    attributes {target = "sm_90a", warps = 1} {
  %tiles = tile.partition %X : !tiles
  // expected-error @below {{cannot be lowered: it is not a copy of registers}}
  // expected-error @below {{failed to legalize}}
  tile.load %tiles[%i] via cp_async : !tiles, tensor<32xf32, #lanes>
}

// -----

#twice = #tile.layout<atom [32] registers [[0]] lanes [[1], [2], [4], [8], [16]]>

tile.kernel @element_updated_twice(%X: memref<f32>)
    attributes {target = "sm_90a", warps = 1} {
  %x = arith.constant dense<1.0> : tensor<32xf32, #twice>
  // expected-error @below {{cannot be lowered: it is not of a tile that each thread holds once}}
  // expected-error @below {{failed to legalize}}
  tile.atomic add %x, %X[] : tensor<32xf32, #twice>, memref<f32>
}

// -----

#fragment = #tile.layout<atom [16, 8] registers [[0, 1], [8, 0]]
                         lanes [[0, 2], [0, 4], [1, 0], [2, 0], [4, 0]]>
!a = !tma.view<16x16xf16 order [1, 0]>
!b = !tma.view<16x8xf16 order [1, 0]>

tile.kernel @no_unit() attributes {target = "sm_90a", warps = 1} {
  %a = tma.alloc : !a
  %b = tma.alloc : !b
  %sum = arith.constant dense<1.0> : tensor<16x8xf32, #fragment>
  // expected-error @below {{cannot be lowered: it has no unit}}
  // expected-error @below {{failed to legalize}}
  tile.mma %a, %b, %sum : !a, !b -> tensor<16x8xf32, #fragment>
}

// -----

#blocked = #tile.layout<atom [16, 8] registers [[4, 0], [8, 0]]
                        lanes [[0, 1], [0, 2], [0, 4], [1, 0], [2, 0]]>
#fragment = #tile.layout<atom [16, 8] registers [[0, 1], [8, 0]]
                         lanes [[0, 2], [0, 4], [1, 0], [2, 0], [4, 0]]>
!a = !tma.view<16x16xf16 order [1, 0]>

tile.kernel @operand_in_another_layout() attributes {target = "sm_90a", warps = 1} {
  %a = tma.alloc : !a
  %b = arith.constant dense<1.0> : tensor<16x8xf16, #blocked>
  %sum = arith.constant dense<1.0> : tensor<16x8xf32, #fragment>
  // expected-error @below {{cannot be lowered: it has an operand that does not suit its unit}}
  // expected-error @below {{failed to legalize}}
  tile.mma %a, %b, %sum by warp
      : !a, tensor<16x8xf16, #blocked> -> tensor<16x8xf32, #fragment>
}

// -----

#blocked = #tile.layout<atom [16, 8] registers [[4, 0], [8, 0]]
                        lanes [[0, 1], [0, 2], [0, 4], [1, 0], [2, 0]]>
!a = !tma.view<16x16xf16 order [1, 0]>
!b = !tma.view<16x8xf16 order [1, 0]>

tile.kernel @sums_in_another_layout() attributes {target = "sm_90a", warps = 1} {
  %a = tma.alloc : !a
  %b = tma.alloc : !b
  %sum = arith.constant dense<1.0> : tensor<16x8xf32, #blocked>
  // expected-error @below {{cannot be lowered: it has an accumulator that does not suit its unit}}
  // expected-error @below {{failed to legalize}}
  tile.mma %a, %b, %sum by warp : !a, !b -> tensor<16x8xf32, #blocked>
}

// -----

#lanes = #tile.layout<atom [32] lanes [[1], [2], [4], [8], [16]]>

tile.kernel @wait_without_wgmma() attributes {target = "sm_120a", warps = 1} {
  %x = arith.constant dense<1.0> : tensor<32xf32, #lanes>
  // expected-error @below {{cannot be lowered: the target has no wgmma}}
  // expected-error @below {{failed to legalize}}
  tile.mma_wait %x pending 0 : tensor<32xf32, #lanes>
}

// -----

#pair = #tile.layout<atom [2] lanes [[1], [0], [0], [0], [0]]>

tile.kernel @table_of_constants() attributes {target = "sm_90a", warps = 1} {
  // expected-error @below {{cannot be lowered: it is not a splat}}
  // expected-error @below {{failed to legalize}}
  arith.constant dense<[0, 1]> : tensor<2xi32, #pair>
}
