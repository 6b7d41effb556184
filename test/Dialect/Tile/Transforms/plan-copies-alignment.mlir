// What proves that a view starts at a multiple of 16 bytes, here 4 elements.

// RUN: tile-opt %s --tile-inline --tile-plan-copies | FileCheck %s

!array = memref<?xf32>
!view = memref<?xf32, strided<[1], offset: ?>>
!tiles = !tile.partition<64, !view>

func.func @store_from(%X: !array, %start: index) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %X, %c0 : !array
  %rest = arith.subi %size, %start : index
  %view = memref.subview %X[%start] [%rest] [1] : !array to !view
  %tiles = tile.partition %view : !tiles
  %x = arith.constant dense<1.0> : tensor<64xf32>
  tile.store %x, %tiles[%c0] : !tiles
  return
}

func.func @assume_rest(%n: index, %divisor: index, %rest: index) {
  %actual = arith.remsi %n, %divisor : index
  %holds = arith.cmpi eq, %actual, %rest : index
  tile.assume %holds, "a remainder"
  return
}

// CHECK-LABEL: tile.kernel @arithmetic
tile.kernel @arithmetic(%W: !array, %X: !array, %Y: !array, %Z: !array, %n: index) {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %aligned = arith.muli %n, %c4 : index
  // CHECK: tile.store {{.+}} via tma
  %next = arith.addi %aligned, %c4 : index
  func.call @store_from(%W, %next) : (!array, index) -> ()
  // CHECK: tile.store {{.+}} via threads
  %between = arith.addi %aligned, %c2 : index
  func.call @store_from(%X, %between) : (!array, index) -> ()
  // CHECK: tile.store {{.+}} via threads
  %even = arith.muli %n, %c2 : index
  func.call @store_from(%Y, %even) : (!array, index) -> ()
  // CHECK: tile.store {{.+}} via threads
  %half = arith.divui %aligned, %c2 : index
  func.call @store_from(%Z, %half) : (!array, index) -> ()
}

// CHECK-LABEL: tile.kernel @induction
tile.kernel @induction(%X: !array, %Y: !array, %Z: !array, %n: index) {
  %c4 = arith.constant 4 : index
  scf.for %i = %c4 to %n step %c4 {
    // CHECK: tile.store {{.+}} via tma
    func.call @store_from(%X, %i) : (!array, index) -> ()
  }
  scf.for %i = %n to %n step %c4 {
    // CHECK: tile.store {{.+}} via threads
    func.call @store_from(%Y, %i) : (!array, index) -> ()
  }
  scf.for %i = %c4 to %n step %n {
    // CHECK: tile.store {{.+}} via threads
    func.call @store_from(%Z, %i) : (!array, index) -> ()
  }
}

// CHECK-LABEL: tile.kernel @an_assumption_holds_from_its_place_on
tile.kernel @an_assumption_holds_from_its_place_on(%X: !array, %Y: !array, %Z: !array,
                                                   %n: index) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %n to %n step %n {
    // CHECK: tile.store {{.+}} via threads
    func.call @store_from(%X, %n) : (!array, index) -> ()
    func.call @assume_rest(%n, %c8, %c0) : (index, index, index) -> ()
    // CHECK: tile.store {{.+}} via tma
    func.call @store_from(%Y, %n) : (!array, index) -> ()
  }
  // CHECK: tile.store {{.+}} via threads
  func.call @store_from(%Z, %n) : (!array, index) -> ()
}

// CHECK-LABEL: tile.kernel @other_assumptions
tile.kernel @other_assumptions(%X: !array, %n: index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  func.call @assume_rest(%n, %c2, %c0) : (index, index, index) -> ()
  func.call @assume_rest(%n, %c4, %c2) : (index, index, index) -> ()
  // CHECK: tile.store {{.+}} via threads
  func.call @store_from(%X, %n) : (!array, index) -> ()
}
