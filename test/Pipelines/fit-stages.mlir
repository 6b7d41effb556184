// RUN: tile-opt %s --tile-fit-stages=remarks=true --verify-diagnostics | FileCheck %s

!array = memref<?x?xf16>
!tiles = !tile.partition<128x128, !array>
!tile = tensor<128x128xf16>
!wide = !tile.partition<128x256, !array>
!wide_tile = tensor<128x256xf16>

// A stage takes 65536 of 232448 bytes, and the output reuses the ring. The
// trials leave nothing behind.
// CHECK-LABEL: @hopper
tile.kernel @hopper(%A: !array, %C: !array, %n: index)
    attributes {target = "sm_90a", warps = 8} {
  // CHECK-SAME: attributes {stages = 3 : i64, target = "sm_90a", warps = 8 : i64}
  // CHECK-NOT: {{ring\.|via}}
  %from = tile.partition %A : !wide
  %to = tile.partition %C : !wide
  %zero = arith.constant dense<0.0> : !wide_tile
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %total = scf.for %k = %c0 to %n step %c1 iter_args(%sum = %zero) -> !wide_tile {
    %x = tile.load %from[%k, %n] : !wide
    %next = arith.addf %sum, %x : !wide_tile
    scf.yield %next : !wide_tile
  }
  tile.store %total, %to[%n, %n] : !wide
}

// This target has 101376 bytes.
// CHECK-LABEL: @blackwell
tile.kernel @blackwell(%A: !array, %C: !array, %n: index)
    attributes {target = "sm_120a", warps = 8} {
  // CHECK-SAME: stages = 3 :
  %from = tile.partition %A : !tiles
  %to = tile.partition %C : !tiles
  %zero = arith.constant dense<0.0> : !tile
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %total = scf.for %k = %c0 to %n step %c1 iter_args(%sum = %zero) -> !tile {
    %x = tile.load %from[%k, %n] : !tiles
    %next = arith.addf %sum, %x : !tile
    scf.yield %next : !tile
  }
  tile.store %total, %to[%n, %n] : !tiles
}

// Each of two blocks has 115712 bytes.
// CHECK-LABEL: @two_blocks
tile.kernel @two_blocks(%A: !array, %first: index, %end: index, %step: index)
    attributes {occupancy = 2, target = "sm_90a", warps = 8} {
  // CHECK-SAME: stages = 3 :
  %tiles = tile.partition %A : !tiles
  scf.for %k = %first to %end step %step {
    %x = tile.load %tiles[%k, %k] : !tiles
    %negated = arith.negf %x : !tile
  }
}

// CHECK-LABEL: @beside_a_load_with_a_hint
tile.kernel @beside_a_load_with_a_hint(%A: !array, %first: index, %end: index, %step: index)
    attributes {target = "sm_90a", warps = 8} {
  // CHECK-SAME: stages = 2 :
  %tiles = tile.partition %A : !wide
  scf.for %k = %first to %end step %step {
    %x = tile.load %tiles[%k, %first] : !wide
    %y = tile.load %tiles[%first, %k] {stages = 1} : !wide
    %sum = arith.addf %x, %y : !wide_tile
  }
}

// CHECK-LABEL: @output_beside_the_ring
tile.kernel @output_beside_the_ring(%A: !array, %C: !array, %n: index)
    attributes {slices = 1, target = "sm_90a", warps = 8} {
  // CHECK-SAME: stages = 2 :
  %from = tile.partition %A : !wide
  %to = tile.partition %C : !wide
  %zero = arith.constant dense<0.0> : !wide_tile
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %total = scf.for %k = %c0 to %n step %c1 iter_args(%sum = %zero) -> !wide_tile {
    %x = tile.load %from[%k, %n] : !wide
    %next = arith.addf %sum, %x : !wide_tile
    tile.store %next, %to[%k, %n] : !wide
    scf.yield %next : !wide_tile
  }
}

!row = !tile.partition<128, memref<?xf32>>

// CHECK-LABEL: @small_stages
tile.kernel @small_stages(%X: memref<?xf32>, %n: index)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK-SAME: stages = 4 :
  %tiles = tile.partition %X : !row
  scf.for %k = %n to %n step %n {
    %x = tile.load %tiles[%k] : !row
    %negated = arith.negf %x : tensor<128xf32>
  }
}

!small = !tile.partition<16x16, !array>

// CHECK-LABEL: @small_stages_of_a_product
tile.kernel @small_stages_of_a_product(%A: !array, %n: index)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK-SAME: stages = 16 :
  %tiles = tile.partition %A : !small
  %zero = arith.constant dense<0.0> : tensor<16x16xf32>
  scf.for %k = %n to %n step %n {
    %a = tile.load %tiles[%k, %k] : !small
    %square = tile.mma %a, %a, %zero
        : tensor<16x16xf16>, tensor<16x16xf16> -> tensor<16x16xf32>
  }
}

// CHECK-LABEL: @hint
tile.kernel @hint(%X: memref<?xf32>, %n: index)
    attributes {stages = 1000, target = "sm_90a", warps = 4} {
  // CHECK-SAME: stages = 1000 :
  %tiles = tile.partition %X : !row
  scf.for %k = %n to %n step %n {
    %x = tile.load %tiles[%k] : !row
    %negated = arith.negf %x : tensor<128xf32>
  }
}

// CHECK-LABEL: @no_loop
tile.kernel @no_loop() attributes {target = "sm_90a", warps = 4} {
  // CHECK-SAME: attributes {target =
}

!large = !tile.partition<128x256, memref<?x?xf32>>

// CHECK-LABEL: @no_room
tile.kernel @no_room(%C: memref<?x?xf32>, %n: index)
    attributes {target = "sm_120a", warps = 8} {
  %tiles = tile.partition %C : !large
  %zero = arith.constant dense<0.0> : tensor<128x256xf32>
  // CHECK: tile.store {{.+}} via threads
  // expected-remark @below {{copied by threads: shared memory is short}}
  tile.store %zero, %tiles[%n, %n] : !large
}

// Operands must be in shared memory anyway, and a copy may name its engine.
// CHECK-LABEL: @only_some_copies_can_do_without
tile.kernel @only_some_copies_can_do_without(%A: !array, %B: memref<?x?xf32>, %n: index)
    attributes {target = "sm_120a", warps = 8} {
  %operands = tile.partition %A : !tiles
  %addends = tile.partition %B : !large
  %zero = arith.constant dense<0.0> : tensor<128x128xf32>
  // CHECK: tile.load %{{.+}}[%n, %n] :
  %a = tile.load %operands[%n, %n] : !tiles
  %sum = tile.mma %a, %a, %zero : !tile, !tile -> tensor<128x128xf32>
  // CHECK: tile.load {{.+}} via tma
  %named = tile.load %addends[%n, %n] via tma : !large
  // CHECK-NEXT: tile.load {{.+}} via threads
  // expected-remark @below {{copied by threads: shared memory is short}}
  %other = tile.load %addends[%n, %n] : !large
}

!deep = !tile.partition<256x8, !array>
!sum = tensor<128x8xf32>

// Each product's stage takes 69632 bytes.
// CHECK-LABEL: @rings_fit_only_one_after_the_other
// expected-remark @below {{not specialized: shared memory is short}}
tile.kernel @rings_fit_only_one_after_the_other(%A: !array, %i: index, %j: index)
    attributes {target = "sm_120a", warps = 8} {
  // CHECK-SAME: specialize = false
  %wide = tile.partition %A : !wide
  %deep = tile.partition %A : !deep
  %zero = arith.constant dense<0.0> : !sum
  %a = tile.load %wide[%i, %i] : !wide
  %b = tile.load %deep[%i, %i] : !deep
  %first = tile.mma %a, %b, %zero : tensor<128x256xf16>, tensor<256x8xf16> -> !sum
  %c = tile.load %wide[%j, %j] : !wide
  %d = tile.load %deep[%j, %j] : !deep
  %second = tile.mma %c, %d, %first : tensor<128x256xf16>, tensor<256x8xf16> -> !sum
}

// CHECK-LABEL: @memory_reserved
tile.kernel @memory_reserved(%A: !array, %C: !array, %n: index)
    attributes {target = "sm_90a", warps = 8} {
  // CHECK-SAME: stages = 2 :
  %bytes = arith.constant 65536 : index
  tile.reserve_shared %bytes
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %from = tile.partition %A : !wide
  %to = tile.partition %C : !wide
  %zero = arith.constant dense<0.0> : !wide_tile
  %total = scf.for %k = %c0 to %n step %c1 iter_args(%sum = %zero) -> !wide_tile {
    %x = tile.load %from[%k, %n] : !wide
    %next = arith.addf %sum, %x : !wide_tile
    scf.yield %next : !wide_tile
  }
  tile.store %total, %to[%n, %n] : !wide
}
