// RUN: tile-opt %s --tile-prepare | FileCheck %s --implicit-check-not=tile.token \
// RUN:   --implicit-check-not=tile.ordered

// CHECK-LABEL: @carried
// CHECK:      scf.for {{.*}} iter_args({{[^,]*}}) -> (f32)
// CHECK-NEXT:   scf.if %{{[a-z0-9_]*}} {
// CHECK-NEXT:     memref.store
// CHECK:        %[[NEXT:.*]] = memref.load
// CHECK-NEXT:   scf.yield %[[NEXT]] : f32
tile.kernel @carried(%X: memref<?xf32>, %n: index, %first: f32) {
  %c1 = arith.constant 1 : index
  %is_short = arith.cmpi eq, %n, %c1 : index
  %start = tile.token
  %last, %end = scf.for %i = %c1 to %n step %c1 iter_args(%x = %first, %before = %start)
      -> (f32, !tile.token) {
    %written = scf.if %is_short -> !tile.token {
      %stored = tile.ordered after %before { memref.store %x, %X[%i] : memref<?xf32> }
      scf.yield %stored : !tile.token
    } else {
      scf.yield %before : !tile.token
    }
    %either = arith.select %is_short, %written, %before : !tile.token
    %next, %loaded = tile.ordered after %either { memref.load %X[%c1] : memref<?xf32> }
    scf.yield %next, %loaded : f32, !tile.token
  }
}
