// RUN: tile-opt %s --tile-skip-masks | FileCheck %s

!in = tensor<64x64xf16>
!sum = tensor<64x64xf32>
!positions = tensor<64x64xi32>

// CHECK-LABEL: @columns_before_an_end
tile.kernel @columns_before_an_end(%n: i32) {
  // CHECK: scf.for %[[END:.+]] = %n
  // CHECK:   %[[PRODUCT:.+]] = tile.mma
  // CHECK:   arith.cmpi sgt, %[[END]], %c63_i32
  // CHECK:   %[[SHOWN:.+]] = scf.if
  // CHECK-NEXT: scf.yield %[[PRODUCT]]
  // CHECK-NEXT: } else {
  // CHECK-NEXT: tile.iota
  // CHECK:   arith.select
  // CHECK:   arith.negf %[[SHOWN]]
  %ones = arith.constant dense<1.0> : !in
  %zero = arith.constant dense<0.0> : !sum
  %columns = tile.iota along 1 : !positions
  scf.for %end = %n to %n step %n : i32 {
    %product = tile.mma %ones, %ones, %zero : !in, !in -> !sum
    %ends = tensor.splat %end : !positions
    %mask = arith.cmpi slt, %columns, %ends : !positions
    %shown = arith.select %mask, %product, %zero : tensor<64x64xi1>, !sum
    %negated = arith.negf %shown : !sum
  }
}

// CHECK-LABEL: @masks_that_scalars_cannot_decide
tile.kernel @masks_that_scalars_cannot_decide(%n: i32) {
  // CHECK-NOT: scf.if
  %ones = arith.constant dense<1.0> : !in
  %zero = arith.constant dense<0.0> : !sum
  %columns = tile.iota along 1 : !positions
  scf.for %end = %n to %n step %n : i32 {
    %product = tile.mma %ones, %ones, %zero : !in, !in -> !sum
    %ends = tensor.splat %end : !positions
    %equal = arith.cmpi eq, %columns, %ends : !positions
    %first = arith.select %equal, %product, %zero : tensor<64x64xi1>, !sum
    %data = arith.fptosi %product : !sum to !positions
    %less = arith.cmpi slt, %data, %ends : !positions
    %second = arith.select %less, %product, %zero : tensor<64x64xi1>, !sum
  }
}
