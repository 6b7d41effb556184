// RUN: tile-compile %s --emit=ptx | FileCheck %s

// CHECK-LABEL: .entry tile_unknown(
// CHECK: div.u64
tile.kernel @unknown(%Y: memref<?xi64>, %n: i64, %m: i64) {
  %c0 = arith.constant 0 : index
  %quotient = arith.divui %n, %m : i64
  memref.store %quotient, %Y[%c0] : memref<?xi64>
}

// CHECK-LABEL: .entry tile_bounded(
// CHECK-NOT: div.u64
// CHECK: div.u32
// CHECK-NOT: div.u64
// CHECK: ret;
tile.kernel @bounded(%Y: memref<?xi64>, %n: i64, %m: i64) {
  %c0 = arith.constant 0 : index
  %limit = arith.constant 1000000 : i64
  %n_fits = arith.cmpi ult, %n, %limit : i64
  %m_fits = arith.cmpi ult, %m, %limit : i64
  tile.assume %n_fits, "n is below a million"
  tile.assume %m_fits, "m is below a million"
  %quotient = arith.divui %n, %m : i64
  memref.store %quotient, %Y[%c0] : memref<?xi64>
}
