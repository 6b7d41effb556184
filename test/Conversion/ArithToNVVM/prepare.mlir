// RUN: tile-opt %s --tile-prepare --canonicalize --split-input-file \
// RUN:   --verify-diagnostics | FileCheck %s

// Folding the sum in fp8 would give NaN, where the chip gives 448.
// CHECK-LABEL: tile.kernel @saturates(
tile.kernel @saturates(%Y: memref<4xf8E4M3FN>) {
  // CHECK: %[[SUM:.+]] = arith.constant dense<8.960000e+02> : tensor<4xf32>
  // CHECK: arith.truncf %[[SUM]] : tensor<4xf32> to tensor<4xf8E4M3FN>
  %largest = arith.constant dense<448.0> : tensor<4xf8E4M3FN>
  %sum = arith.addf %largest, %largest : tensor<4xf8E4M3FN>
  %c0 = arith.constant 0 : index
  %tiles = tile.partition %Y : !tile.partition<4, memref<4xf8E4M3FN>>
  tile.store %sum, %tiles[%c0] : !tile.partition<4, memref<4xf8E4M3FN>>
}

// -----

tile.kernel @scaling_cast(%x: f32) {
  // expected-error @below {{'arith.scaling_truncf' op cannot be lowered; write the cast and the scaling as separate ops}}
  %y = arith.scaling_truncf %x, %x : f32, f32 to f8E4M3FN
}

// -----

tile.kernel @other_format(%x: f32) {
  // expected-error @below {{a value of type 'f8E4M3FNUZ' cannot be lowered}}
  %y = arith.truncf %x : f32 to f8E4M3FNUZ
}
