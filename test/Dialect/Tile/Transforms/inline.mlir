// RUN: tile-opt %s --tile-inline --split-input-file | FileCheck %s
// RUN: tile-opt %s --tile-inline --split-input-file --mlir-print-debuginfo \
// RUN:   --mlir-print-local-scope | FileCheck %s --check-prefix=PLACES

// CHECK-LABEL: func.func @square
func.func @square(%x: f32) -> f32 {
  %y = arith.mulf %x, %x : f32 loc("square")
  return %y : f32
}

// The functions stay as they are.
// CHECK-LABEL: func.func @powers
// CHECK-COUNT-2: call @square
func.func @powers(%x: f32) -> (f32, f32) {
  %second = func.call @square(%x) : (f32) -> f32 loc("powers")
  %fourth = func.call @square(%second) : (f32) -> f32
  return %fourth, %x : f32, f32
}

// CHECK-LABEL: tile.kernel @nested_calls
// PLACES-LABEL: tile.kernel @nested_calls
tile.kernel @nested_calls(%x: f32) {
  // CHECK-NEXT: %[[SECOND:.+]] = arith.mulf %x, %x
  // CHECK-NEXT: %[[FOURTH:.+]] = arith.mulf %[[SECOND]], %[[SECOND]]
  // CHECK-NEXT: arith.subf %[[FOURTH]], %x
  // PLACES-NEXT: arith.mulf {{.+}} loc(callsite("square" at callsite("powers" at "kernel")))
  %fourth, %same = func.call @powers(%x) : (f32) -> (f32, f32) loc("kernel")
  %difference = arith.subf %fourth, %same : f32
}

// -----

func.func @add(%a: i32, %b: i32) -> i32 {
  %sum = arith.addi %a, %b : i32
  return %sum : i32
}

func.func @total(%x: tensor<8xi32>) -> i32 {
  %total = tile.reduce %x along 0 : tensor<8xi32> -> i32 with (%a: i32, %b: i32) {
    %sum = func.call @add(%a, %b) : (i32, i32) -> i32
    tile.yield %sum : i32
  }
  return %total : i32
}

// CHECK-LABEL: tile.kernel @calls_in_regions
tile.kernel @calls_in_regions(%n: index) {
  // CHECK: scf.for
  // CHECK-NEXT: tile.reduce {{.+}} with (%[[A:.+]]: i32, %[[B:.+]]: i32)
  // CHECK-NEXT:   %[[SUM:.+]] = arith.addi %[[A]], %[[B]]
  // CHECK-NEXT:   tile.yield %[[SUM]]
  %x = tile.iota along 0 : tensor<8xi32>
  scf.for %i = %n to %n step %n {
    %total = func.call @total(%x) : (tensor<8xi32>) -> i32
  }
}

// -----

func.func @forever() {
  func.call @forever() : () -> ()
  return
}

// CHECK-LABEL: tile.kernel @unused_helpers_do_not_matter
// CHECK-NEXT: }
tile.kernel @unused_helpers_do_not_matter() {}
