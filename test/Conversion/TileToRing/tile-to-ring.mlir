// RUN: tile-opt %s --convert-tile-to-ring --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s

!array = memref<?x?xf16>
!tiles = !tile.partition<16x16, !array>
!tile = tensor<16x16xf16>
!sum = tensor<16x16xf32>

// CHECK-LABEL: @operands_share_a_stage
tile.kernel @operands_share_a_stage(%A: !array, %n: index) attributes {stages = 3} {
  // CHECK-NEXT: %[[RING:.+]] = ring.create : !ring.ring<3 x [16x16xf16, 16x16xf16]>
  // CHECK: scf.for %[[K:.+]] = {{.+}} iter_args(%[[HEAD:.+]] = %{{.+}}, %[[TAIL:.+]] = %{{.+}})
  // CHECK-NEXT:   %[[FREE:.+]]:2 = ring.acquire %[[RING]][%[[HEAD]]]
  // CHECK-NEXT:   ring.fill %[[FREE]]#0 from %{{.+}}[%n, %[[K]]]
  // CHECK-NEXT:   ring.fill %[[FREE]]#1 from %{{.+}}[%[[K]], %n]
  // CHECK-NEXT:   ring.commit %[[RING]][%[[HEAD]]]
  // CHECK-NEXT:   %[[NEXT_HEAD:.+]] = ring.advance %[[HEAD]]
  // CHECK-NEXT:   %[[FULL:.+]]:2 = ring.wait %[[RING]][%[[TAIL]]]
  // CHECK-NEXT:   %[[TURNED:.+]] = tma.permute %[[FULL]]#1 [1, 0]
  // CHECK-NEXT:   tile.mma %[[FULL]]#0, %[[TURNED]]
  // CHECK-NEXT:   ring.release %[[RING]][%[[TAIL]]]
  // CHECK-NEXT:   %[[NEXT_TAIL:.+]] = ring.advance %[[TAIL]]
  // CHECK-NEXT:   scf.yield %[[NEXT_HEAD]], %[[NEXT_TAIL]]
  %tiles = tile.partition %A : !tiles
  %zero = arith.constant dense<0.0> : !sum
  scf.for %k = %n to %n step %n {
    %a = tile.load %tiles[%n, %k] via tma : !tiles
    %b = tile.load %tiles[%k, %n] via tma : !tiles
    %bt = tile.permute %b [1, 0] : !tile -> !tile
    %sum = tile.mma %a, %bt, %zero : !tile, !tile -> !sum
  }
}

// Outside a loop, more stages would never be filled.
// CHECK-LABEL: @a_use_ends_the_stage
tile.kernel @a_use_ends_the_stage(%A: !array, %i: index) attributes {stages = 3} {
  // CHECK-COUNT-2: ring.create : !ring.ring<1 x [16x16xf16]>
  // CHECK: %[[FULL:.+]] = ring.wait
  // CHECK-NEXT: %[[TILE:.+]] = tile.read %[[FULL]]
  // CHECK-NEXT: ring.release
  // CHECK: arith.negf %[[TILE]]
  // CHECK-NEXT: ring.acquire
  %tiles = tile.partition %A : !tiles
  %x = tile.load %tiles[%i, %i] via tma : !tiles
  %negated = arith.negf %x : !tile
  %y = tile.load %tiles[%i, %i] via tma : !tiles
}

// CHECK-LABEL: @cursors_run_on_across_the_nest
tile.kernel @cursors_run_on_across_the_nest(%A: !array, %n: index) {
  // CHECK-NEXT: ring.create : !ring.ring<2 x
  // CHECK: scf.for {{.+}} iter_args(%[[OUTER_HEAD:.+]] = %{{.+}}, %[[OUTER_TAIL:.+]] = %{{.+}})
  // CHECK-NEXT:   %[[INNER:.+]]:2 = scf.for {{.+}} iter_args(%[[HEAD:.+]] = %[[OUTER_HEAD]], %[[TAIL:.+]] = %[[OUTER_TAIL]])
  // CHECK:     %[[BRANCH:.+]]:2 = scf.if
  // CHECK-NEXT:       ring.acquire %{{.+}}[%[[HEAD]]]
  // CHECK:     } else {
  // CHECK-NEXT:       scf.yield %[[HEAD]], %[[TAIL]]
  // CHECK:     scf.yield %[[BRANCH]]#0, %[[BRANCH]]#1
  // CHECK:   scf.yield %[[INNER]]#0, %[[INNER]]#1
  %tiles = tile.partition %A : !tiles
  scf.for %i = %n to %n step %n {
    scf.for %k = %n to %n step %n {
      %is_wanted = arith.cmpi ne, %i, %k : index
      scf.if %is_wanted {
        %x = tile.load %tiles[%i, %k] via tma : !tiles
      }
    }
  }
}

// CHECK-LABEL: @load_in_the_condition_of_a_while_loop
tile.kernel @load_in_the_condition_of_a_while_loop(%A: !array, %i: index)
    attributes {stages = 3} {
  // CHECK-NEXT: ring.create : !ring.ring<3 x
  // CHECK: scf.while (%[[HEAD:.+]] = %{{.+}}, %[[TAIL:.+]] = %{{.+}}) :
  // CHECK:   %[[NEXT_HEAD:.+]] = ring.advance %[[HEAD]]
  // CHECK:   %[[NEXT_TAIL:.+]] = ring.advance %[[TAIL]]
  // CHECK:   scf.condition(%{{.+}}) %[[NEXT_HEAD]], %[[NEXT_TAIL]]
  // CHECK: ^{{.+}}(%[[HEAD:.+]]: !ring.cursor<3>, %[[TAIL:.+]]: !ring.cursor<3>):
  // CHECK-NEXT: scf.yield %[[HEAD]], %[[TAIL]]
  %tiles = tile.partition %A : !tiles
  %again = arith.cmpi ne, %i, %i : index
  scf.while : () -> () {
    %x = tile.load %tiles[%i, %i] via tma : !tiles
    scf.condition(%again)
  } do {
    scf.yield
  }
}

// CHECK-LABEL: @load_in_the_body_of_a_while_loop
tile.kernel @load_in_the_body_of_a_while_loop(%A: !array, %i: index) {
  // CHECK: scf.while (%[[HEAD:.+]] = %{{.+}}, %[[TAIL:.+]] = %{{.+}}) :
  // CHECK-NEXT: scf.condition(%{{.+}}) %[[HEAD]], %[[TAIL]]
  // CHECK: ^{{.+}}(%[[HEAD:.+]]: !ring.cursor<2>, %[[TAIL:.+]]: !ring.cursor<2>):
  // CHECK:   %[[NEXT_HEAD:.+]] = ring.advance %[[HEAD]]
  // CHECK:   %[[NEXT_TAIL:.+]] = ring.advance %[[TAIL]]
  // CHECK-NEXT: scf.yield %[[NEXT_HEAD]], %[[NEXT_TAIL]]
  %tiles = tile.partition %A : !tiles
  %again = arith.cmpi ne, %i, %i : index
  scf.while : () -> () {
    scf.condition(%again)
  } do {
    %x = tile.load %tiles[%i, %i] via tma : !tiles
    scf.yield
  }
}

// CHECK-LABEL: @fills_keep_their_clauses
tile.kernel @fills_keep_their_clauses(%A: !array, %i: index, %pad: f16) {
  // CHECK-NEXT: ring.create : !ring.ring<1 x [16x16xf16, 16x16xf16]>
  // CHECK: %[[ROWS:.+]] = tile.iota
  // CHECK: ring.fill {{.+}}[%i, %i] pad %pad :
  // CHECK-NEXT: ring.fill {{.+}}[%[[ROWS]] : tensor<16xi32>, %i] via cp_async :
  %tiles = tile.partition %A : !tiles
  %rows = tile.iota along 0 : tensor<16xi32>
  %x = tile.load %tiles[%i, %i] pad %pad via tma : !tiles
  %y = tile.load %tiles[%rows : tensor<16xi32>, %i] via cp_async : !tiles
}

// CHECK-LABEL: @a_list_arrives_before_its_rows
tile.kernel @a_list_arrives_before_its_rows(%A: !array, %L: memref<?xi32>, %i: index) {
  // CHECK: %[[FULL:.+]] = ring.wait
  // CHECK-NEXT: %[[ROWS:.+]] = tile.read %[[FULL]]
  // CHECK: ring.acquire
  // CHECK-NEXT: ring.fill {{.+}}[%[[ROWS]] : tensor<16xi32>, %i]
  %tiles = tile.partition %A : !tiles
  %lists = tile.partition %L : !tile.partition<16, memref<?xi32>>
  %rows = tile.load %lists[%i] via tma : !tile.partition<16, memref<?xi32>>
  %x = tile.load %tiles[%rows : tensor<16xi32>, %i] via cp_async : !tiles
}

// CHECK-LABEL: @a_hint_gets_its_own_ring
tile.kernel @a_hint_gets_its_own_ring(%A: !array, %n: index) attributes {stages = 3} {
  // CHECK-DAG: ring.create : !ring.ring<3 x [16x16xf16]>
  // CHECK-DAG: ring.create : !ring.ring<5 x [16x16xf16, 16x16xf16]>
  // CHECK-DAG: ring.create : !ring.ring<4 x [16x16xf16]>
  %tiles = tile.partition %A : !tiles
  scf.for %k = %n to %n step %n {
    %x = tile.load %tiles[%k, %k] via tma : !tiles
    %y = tile.load %tiles[%k, %k] via tma {stages = 5} : !tiles
    %z = tile.load %tiles[%k, %k] via tma {stages = 5} : !tiles
  }
  %last = tile.load %tiles[%n, %n] via tma {stages = 4} : !tiles
}

// CHECK-LABEL: @other_loads_stay
tile.kernel @other_loads_stay(%A: !array, %i: index) {
  // CHECK-NEXT: tile.partition
  // CHECK-NEXT: tile.load {{.+}} via threads
  // CHECK-NEXT: tile.load
  %tiles = tile.partition %A : !tiles
  %x = tile.load %tiles[%i, %i] via threads : !tiles
  %y = tile.load %tiles[%i, %i] : !tiles
}

// -----

tile.kernel @other_control_flow(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tile.partition<64, memref<?xf32>>
  scf.execute_region {
    // expected-error @below {{cannot go through a ring inside 'scf.execute_region'}}
    %x = tile.load %tiles[%i] via tma : !tile.partition<64, memref<?xf32>>
    scf.yield
  }
}
