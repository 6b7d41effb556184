// RUN: tile-opt %s --tile-to-nvvm | FileCheck %s --check-prefixes=CHECK,KERNELS
// RUN: tile-opt %s --tile-to-nvvm=lower-host=true | FileCheck %s --check-prefixes=CHECK,HOST
// RUN: tile-opt %s --tile-to-nvvm=convert-tensors=false | FileCheck %s --check-prefixes=CHECK,OFF

// HOST: llvm.call @tileRingCallAllocate
// HOST: llvm.call @tileRingCallLaunch
// HOST: llvm.call @tileRingCallReturn
// HOST: llvm.mlir.global external constant @tilering_negate()

// What is not ours stays as it is.
// CHECK:      module @other {
// CHECK-NEXT:   func.func @negate(%[[X:.+]]: tensor<8xf32>)
// CHECK-NEXT:     arith.negf %[[X]] : tensor<8xf32>
module @other {
  func.func @negate(%x: tensor<8xf32>) -> tensor<8xf32> {
    %y = arith.negf %x : tensor<8xf32>
    return %y : tensor<8xf32>
  }
}

// CHECK:      func.func @scalar(%[[X:.+]]: f32)
// CHECK-NEXT:   arith.negf %[[X]]
func.func @scalar(%x: f32) -> f32 {
  %y = arith.negf %x : f32
  return %y : f32
}

// OFF: arith.negf {{.*}} : tensor<8xf32>
// KERNELS: tile.launch @kernels::@tile_negate_kernel(
// KERNELS: gpu.module @kernels
// KERNELS: llvm.func @tile_negate_kernel({{.*}}nvvm.reqntid = array<i32: 64, 1, 1>,{{.*}} tile.manifest =
func.func @negate(%x: tensor<8xf32>) -> tensor<8xf32> attributes {tile.hints = {warps = 2}} {
  %y = arith.negf %x : tensor<8xf32>
  return %y : tensor<8xf32>
}
