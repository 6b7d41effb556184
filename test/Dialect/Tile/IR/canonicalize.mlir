// RUN: tile-opt %s --canonicalize --allow-unregistered-dialect | FileCheck %s

// CHECK-LABEL: @count
tile.kernel @count(%A: memref<129x?xf16>) {
  // CHECK-DAG: %[[TWO:.+]] = arith.constant 2 : index
  // CHECK-DAG: %[[COLUMNS:.+]] = tile.count %{{.+}} along 1
  // CHECK: "test.use"(%[[TWO]], %[[COLUMNS]])
  %tiles = tile.partition %A : !tile.partition<128x64, memref<129x?xf16>>
  %rows = tile.count %tiles along 0 : !tile.partition<128x64, memref<129x?xf16>>
  %columns = tile.count %tiles along 1 : !tile.partition<128x64, memref<129x?xf16>>
  "test.use"(%rows, %columns) : (index, index) -> ()
}

// CHECK-LABEL: @only_true_assumptions_go
tile.kernel @only_true_assumptions_go(%n: index) {
  // CHECK-NOT: tile.assume
  // CHECK: tile.assume %{{.+}}, "false"
  // CHECK-NEXT: }
  %true = arith.cmpi eq, %n, %n : index
  %false = arith.cmpi ne, %n, %n : index
  tile.assume %true, "true"
  tile.assume %false, "false"
}

#layout = #tile.layout<atom [8, 4] lanes [[0, 1], [0, 2], [1, 0], [2, 0], [4, 0]]>

// CHECK-LABEL: @splats_stay_splats
tile.kernel @splats_stay_splats() {
  // CHECK-NEXT: %[[SPLAT:.+]] = arith.constant dense<7> : tensor<8x4xi32, #{{.+}}>
  // CHECK-NEXT: "test.use"(%[[SPLAT]])
  %row = arith.constant dense<7> : tensor<8xi32>
  %rows = tile.broadcast %row along [0] : tensor<8xi32> -> tensor<4x8xi32>
  %columns = tile.permute %rows [1, 0] : tensor<4x8xi32> -> tensor<8x4xi32>
  %spread = tile.convert %columns : tensor<8x4xi32> -> tensor<8x4xi32, #layout>
  "test.use"(%spread) : (tensor<8x4xi32, #layout>) -> ()
}

// CHECK-LABEL: @other_constants_do_not_fold
tile.kernel @other_constants_do_not_fold() {
  // CHECK: tile.broadcast
  %row = arith.constant dense<[1, 2]> : tensor<2xi32>
  %rows = tile.broadcast %row along [0] : tensor<2xi32> -> tensor<4x2xi32>
  "test.use"(%rows) : (tensor<4x2xi32>) -> ()
}

// These two permutations do not commute.
// CHECK-LABEL: @permutations_compose
tile.kernel @permutations_compose() {
  // CHECK-NEXT: %[[X:.+]] = "test.make"
  // CHECK-NEXT: %[[Z:.+]] = tile.permute %[[X]] [1, 2, 0]
  // CHECK-NEXT: "test.use"(%[[Z]])
  %x = "test.make"() : () -> tensor<2x3x4xf32>
  %y = tile.permute %x [1, 0, 2] : tensor<2x3x4xf32> -> tensor<3x2x4xf32>
  %z = tile.permute %y [0, 2, 1] : tensor<3x2x4xf32> -> tensor<3x4x2xf32>
  "test.use"(%z) : (tensor<3x4x2xf32>) -> ()
}

// CHECK-LABEL: @identities_vanish
tile.kernel @identities_vanish() {
  // CHECK-NEXT: %[[X:.+]] = "test.make"
  // CHECK-NEXT: "test.use"(%[[X]])
  %x = "test.make"() : () -> tensor<8x4xf32>
  %there = tile.permute %x [1, 0] : tensor<8x4xf32> -> tensor<4x8xf32>
  %back = tile.permute %there [1, 0] : tensor<4x8xf32> -> tensor<8x4xf32>
  %same = tile.convert %back : tensor<8x4xf32> -> tensor<8x4xf32>
  "test.use"(%same) : (tensor<8x4xf32>) -> ()
}

// CHECK-LABEL: @changes_of_layout_stay
tile.kernel @changes_of_layout_stay() {
  // CHECK: %[[Y:.+]] = tile.permute %{{.+}} [0, 1]
  // CHECK-NEXT: tile.convert %[[Y]]
  %x = "test.make"() : () -> tensor<8x4xf32>
  %y = tile.permute %x [0, 1] : tensor<8x4xf32> -> tensor<8x4xf32, #layout>
  %z = tile.convert %y : tensor<8x4xf32, #layout> -> tensor<8x4xf32>
  "test.use"(%z) : (tensor<8x4xf32>) -> ()
}

// CHECK-LABEL: @reshapes_compose
tile.kernel @reshapes_compose() {
  // CHECK-NEXT: %[[X:.+]] = "test.make"
  // CHECK-NEXT: %[[PAIRS:.+]] = tile.reshape %[[X]] : tensor<8x4xf32> -> tensor<16x2xf32>
  // CHECK-NEXT: "test.use"(%[[PAIRS]], %[[X]])
  %x = "test.make"() : () -> tensor<8x4xf32>
  %flat = tile.reshape %x : tensor<8x4xf32> -> tensor<32xf32>
  %pairs = tile.reshape %flat : tensor<32xf32> -> tensor<16x2xf32>
  %back = tile.reshape %pairs : tensor<16x2xf32> -> tensor<8x4xf32>
  "test.use"(%pairs, %back) : (tensor<16x2xf32>, tensor<8x4xf32>) -> ()
}

// CHECK-LABEL: @reshapes_into_a_layout_stay
tile.kernel @reshapes_into_a_layout_stay() {
  // CHECK: %[[FLAT:.+]] = tile.reshape
  // CHECK-NEXT: tile.reshape %[[FLAT]]
  %x = "test.make"() : () -> tensor<16x2xf32>
  %flat = tile.reshape %x : tensor<16x2xf32> -> tensor<32xf32>
  %y = tile.reshape %flat : tensor<32xf32> -> tensor<8x4xf32, #layout>
  "test.use"(%y) : (tensor<8x4xf32, #layout>) -> ()
}

// Offsets are clamped, so all of a tile is found at any.
// CHECK-LABEL: @only_whole_extracts_vanish
tile.kernel @only_whole_extracts_vanish(%i: index) {
  // CHECK-NEXT: %[[X:.+]] = "test.make"
  // CHECK-NEXT: %[[PART:.+]] = tile.extract %[[X]]
  // CHECK-NEXT: "test.use"(%[[X]], %[[PART]])
  %x = "test.make"() : () -> tensor<8xf32>
  %whole = tile.extract %x[%i] : tensor<8xf32> -> tensor<8xf32>
  %part = tile.extract %x[%i] : tensor<8xf32> -> tensor<7xf32>
  "test.use"(%whole, %part) : (tensor<8xf32>, tensor<7xf32>) -> ()
}

// CHECK-LABEL: @parts_of_splats
tile.kernel @parts_of_splats(%i: index) {
  // CHECK-DAG: %[[PART:.+]] = arith.constant dense<7> : tensor<2x3xi32>
  // CHECK-DAG: %[[ELEMENT:.+]] = arith.constant 7 : i32
  // CHECK: "test.use"(%[[PART]], %[[ELEMENT]])
  %flat = arith.constant dense<7> : tensor<32xi32>
  %x = tile.reshape %flat : tensor<32xi32> -> tensor<8x4xi32>
  %part = tile.extract %x[%i, %i] : tensor<8x4xi32> -> tensor<2x3xi32>
  %element = tile.extract %x[%i, %i] : tensor<8x4xi32> -> i32
  "test.use"(%part, %element) : (tensor<2x3xi32>, i32) -> ()
}
