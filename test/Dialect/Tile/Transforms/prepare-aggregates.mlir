// RUN: tile-opt %s --tile-prepare | FileCheck %s
// RUN: tile-opt %s --tile-prepare --tile-simplify | FileCheck %s --check-prefix=SIMPLE

!inner = !llvm.struct<(i8, array<2 x ptr<1>>)>
!params = tuple<memref<?xf32>, !inner, tuple<>>

// CHECK-LABEL: @flattened(
// CHECK-SAME: %before: i32 {test.kept}, %params.0: memref<?xf32>, %params.1.0: i8,
// CHECK-SAME: %params.1.1.0: !llvm.ptr<1>, %params.1.1.1: !llvm.ptr<1>, %after: f32 {test.also})
// SIMPLE-LABEL: @flattened(
tile.kernel @flattened(%before: i32 {test.kept}, %params: !params, %after: f32 {test.also}) {
  // CHECK-NEXT: %[[ARRAY:.+]] = tma.pack(%params.1.1.0, %params.1.1.1)
  // CHECK-NEXT: %[[INNER:.+]] = tma.pack(%params.1.0, %[[ARRAY]])
  // CHECK-NEXT: %[[EMPTY:.+]] = tma.pack()
  // CHECK-NEXT: %[[WHOLE:.+]] = tma.pack(%params.0, %[[INNER]], %[[EMPTY]])
  // CHECK-NEXT: tma.unpack %[[WHOLE]]
  // SIMPLE-NEXT: tma.elect
  // SIMPLE-NEXT: llvm.store %params.1.0, %params.1.1.1
  %X, %inner, %empty = tma.unpack %params : !params
  %flag = llvm.extractvalue %inner[0] : !inner
  %second = llvm.extractvalue %inner[1, 1] : !inner
  tma.elect group {
    llvm.store %flag, %second : i8, !llvm.ptr<1>
  }
}
