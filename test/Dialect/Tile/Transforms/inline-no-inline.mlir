// RUN: tile-opt %s --tile-inline | FileCheck %s

func.func @square(%x: f32) -> f32 {
  %y = arith.mulf %x, %x : f32
  return %y : f32
}

func.func @kept(%x: f32) -> f32 attributes {no_inline} {
  %y = func.call @square(%x) : (f32) -> f32
  return %y : f32
}

// CHECK-LABEL: tile.kernel @by_the_function
tile.kernel @by_the_function(%x: f32) {
  // CHECK-NEXT: %[[RESULT:.+]] = tile.helper "kept"(%x) : (f32) -> f32 {
  // CHECK-NEXT: ^bb0(%[[Y:.+]]: f32):
  // CHECK-NEXT:   %[[SQUARE:.+]] = arith.mulf %[[Y]], %[[Y]]
  // CHECK-NEXT:   tile.helper_return %[[SQUARE]]
  // CHECK-NEXT: }
  // CHECK-NEXT: arith.negf %[[RESULT]]
  %y = func.call @kept(%x) : (f32) -> f32
  %z = arith.negf %y : f32
}

// CHECK-LABEL: tile.kernel @by_the_call
tile.kernel @by_the_call(%x: f32) {
  // CHECK-NEXT: %[[RESULT:.+]] = tile.helper "square"(%x)
  // CHECK: }
  // CHECK-NEXT: arith.mulf %[[RESULT]], %[[RESULT]]
  %y = func.call @square(%x) {no_inline} : (f32) -> f32
  %z = func.call @square(%y) : (f32) -> f32
}
