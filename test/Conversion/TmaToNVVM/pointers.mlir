// Pointers in functions that use neither of the other dialects.

// RUN: tile-opt %s --convert-tma-to-nvvm --canonicalize --split-input-file \
// RUN:   | FileCheck %s --implicit-check-not=tma.

// Each allocation is a variable of its own, in the nearest module.
// CHECK-LABEL: gpu.module @device
gpu.module @device {
  // CHECK: llvm.mlir.addressof @[[TABLE:.+]] : !llvm.ptr<3>
  // CHECK-NEXT: llvm.mlir.addressof @[[TILE:.+]] : !llvm.ptr<3>
  gpu.func @static() -> (!tma.ptr<f32>, !tma.view<8x64xf16 order [1, 0] swizzle 128>) {
    %table = tma.alloc count 5 : !tma.ptr<f32>
    %tile = tma.alloc : !tma.view<8x64xf16 order [1, 0] swizzle 128>
    gpu.return %table, %tile : !tma.ptr<f32>, !tma.view<8x64xf16 order [1, 0] swizzle 128>
  }

  // CHECK: llvm.func @dynamic
  // CHECK: %[[START:.+]] = llvm.mlir.addressof @[[DYNAMIC:.+]] : !llvm.ptr<3>
  // CHECK: %[[MOVED:.+]] = llvm.getelementptr %[[START]][24]
  // CHECK-NEXT: %[[ADDRESS:.+]] = llvm.ptrtoint %[[MOVED]] : !llvm.ptr<3> to i32
  // CHECK-NEXT: llvm.return %[[ADDRESS]]
  llvm.func @dynamic() -> i32 {
    %bytes = arith.constant 24 : index
    %full = tma.dynamic_shared[%bytes] : !tma.mbarrier
    %address = tma.address %full : !tma.mbarrier
    llvm.return %address : i32
  }
  // CHECK-DAG: internal @[[TABLE]]() {addr_space = 3 : i32, alignment = 16 : i64} : !llvm.array<20 x i8>
  // CHECK-DAG: internal @[[TILE]]() {addr_space = 3 : i32, alignment = 1024 : i64} : !llvm.array<1024 x i8>
  // CHECK-DAG: external @[[DYNAMIC]]() {addr_space = 3 : i32, alignment = 1024 : i64} : !llvm.array<0 x i8>
  // CHECK-NEXT: }
}

// -----

!padded = !tma.ptr<tuple<i8, !tma.mbarrier>>
!packed = !tma.ptr<!llvm.struct<packed (i8, !tma.cluster<!tma.mbarrier>)>>

// CHECK-LABEL: @offsets(
func.func @offsets(%padded: !padded, %packed: !packed, %view: !tma.view<8x32xf32 order [1, 0]>)
    -> (!padded, !packed, !padded, !tma.view<2x32xf32 order [1, 0]>) {
  // CHECK-NEXT: llvm.getelementptr %arg0[48] : (!llvm.ptr<3>) -> !llvm.ptr<3>, i8
  // CHECK-NEXT: llvm.getelementptr %arg1[27]
  // CHECK-NEXT: llvm.getelementptr %arg0[-8]
  // CHECK-NEXT: llvm.getelementptr %arg2[768]
  %c3 = arith.constant 3 : index
  %back = arith.constant -8 : index
  %0 = tma.offset %padded[%c3] : !padded
  %1 = tma.offset %packed[%c3] : !packed
  %2 = tma.byte_offset %padded[%back] : !padded
  %3 = tma.slice %view[%c3] : !tma.view<8x32xf32 order [1, 0]> to !tma.view<2x32xf32 order [1, 0]>
  return %0, %1, %2, %3 : !padded, !packed, !padded, !tma.view<2x32xf32 order [1, 0]>
}

!theirs = !tma.cluster<!tma.mbarrier>

// CHECK-LABEL: @address_spaces(
func.func @address_spaces(%generic: !llvm.ptr, %raw: !tma.ptr<i8>, %rank: index)
    -> (!tma.ptr<f32>, !theirs, !tma.map<32xf32 order [0]>, !theirs, !llvm.ptr) {
  // CHECK-NEXT: %[[OWN:.+]] = llvm.addrspacecast %arg0 : !llvm.ptr to !llvm.ptr<3>
  // CHECK-NEXT: %[[ANY:.+]] = llvm.addrspacecast %arg1 : !llvm.ptr<3> to !llvm.ptr<7>
  // CHECK-NEXT: %[[RANK:.+]] = arith.index_cast %arg2 : index to i32
  // CHECK-NEXT: %[[PEER:.+]] = nvvm.mapa %arg1, %[[RANK]] : !llvm.ptr<3> -> !llvm.ptr<7>
  // CHECK-NEXT: %[[GENERIC:.+]] = llvm.addrspacecast %[[PEER]] : !llvm.ptr<7> to !llvm.ptr
  // CHECK-NEXT: return %[[OWN]], %[[ANY]], %arg0, %[[PEER]], %[[GENERIC]]
  %own = tma.from_generic_unchecked %generic : !tma.ptr<f32>
  %map = tma.from_generic_unchecked %generic : !tma.map<32xf32 order [0]>
  %full = tma.cast %raw : !tma.ptr<i8> to !tma.mbarrier
  %any = tma.to_cluster %full : !theirs
  %peer = tma.peer %full[%rank] : !theirs
  %back = tma.to_generic %peer : !theirs
  return %own, %any, %map, %peer, %back
      : !tma.ptr<f32>, !theirs, !tma.map<32xf32 order [0]>, !theirs, !llvm.ptr
}

// The array is made once, however often the loop comes to it.
// CHECK-LABEL: @memory(
func.func @memory(%from: !tma.cluster<!packed>, %full: !tma.mbarrier, %n: index)
    -> !llvm.struct<packed (i8, !tma.cluster<!tma.mbarrier>)> {
  // CHECK: %[[SLOTS:.+]] = llvm.alloca %{{.+}} x !llvm.ptr<3> {alignment = 8 : i64}
  // CHECK: scf.for
  // CHECK-NEXT: llvm.store %arg1, %[[SLOTS]] {alignment = 8 : i64} : !llvm.ptr<3>, !llvm.ptr
  %c0 = arith.constant 0 : index
  scf.for %i = %c0 to %n step %n {
    %slots = tma.alloca count 4 : !tma.local<!tma.mbarrier>
    tma.write %full, %slots : !tma.local<!tma.mbarrier>
  }
  // CHECK: llvm.load %arg0 {alignment = 1 : i64} : !llvm.ptr<7> -> !llvm.struct<packed (i8, ptr<7>)>
  %pair = tma.read %from : !tma.cluster<!packed>
  return %pair : !llvm.struct<packed (i8, !tma.cluster<!tma.mbarrier>)>
}
