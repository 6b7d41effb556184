// A pointer keeps its address space in whatever carries it.

// RUN: tile-opt %s --convert-tma-to-nvvm | FileCheck %s --implicit-check-not=tma.

!own = !tma.ptr<f32>
!theirs = !tma.cluster<!own>

// CHECK-LABEL: func.func private @types(
// CHECK-SAME: !llvm.struct<(i8, ptr<3>, i64, struct<(ptr<7>, i1)>)>,
// CHECK-SAME: !llvm.struct<packed (i8, ptr<3>)>,
// CHECK-SAME: !llvm.array<2 x struct<(i16, ptr)>>,
// CHECK-SAME: (!llvm.ptr<3>) -> !llvm.ptr<7>,
// CHECK-SAME: tuple<tensor<4xf32>>)
func.func private @types(
    tuple<i8, !own, index, tuple<!theirs, i1>>,
    !llvm.struct<packed (i8, !own)>,
    !llvm.array<2 x struct<"slot", (i16, !tma.local<f32>)>>,
    (!own) -> !theirs,
    tuple<tensor<4xf32>>)

// CHECK-LABEL: @branches(%arg0: i1, %arg1: !llvm.ptr<3>, %arg2: !llvm.ptr<3>) -> !llvm.ptr<3>
func.func @branches(%c: i1, %a: !own, %b: !own) -> !own {
  // CHECK-NEXT: %[[EITHER:.+]] = arith.select %arg0, %arg1, %arg2 : !llvm.ptr<3>
  // CHECK-NEXT: cf.cond_br %arg0, ^[[JOIN:.+]](%[[EITHER]] : !llvm.ptr<3>), ^[[JOIN]](%arg2 : !llvm.ptr<3>)
  // CHECK-NEXT: ^[[JOIN]](%[[JOINED:.+]]: !llvm.ptr<3>):
  // CHECK-NEXT: %[[RESULT:.+]] = call @branches(%arg0, %[[JOINED]], %arg1)
  // CHECK-NEXT: return %[[RESULT]] : !llvm.ptr<3>
  %either = arith.select %c, %a, %b : !own
  cf.cond_br %c, ^join(%either : !own), ^join(%b : !own)
^join(%joined: !own):
  %result = call @branches(%c, %joined, %a) : (i1, !own, !own) -> !own
  return %result : !own
}

// CHECK-LABEL: llvm.func @branches_of_llvm(
llvm.func @branches_of_llvm(%generic: !llvm.ptr) -> f32 {
  // CHECK: cf.br ^[[NEXT:.+]](%{{.+}} : !llvm.ptr<7>)
  // CHECK-NEXT: ^[[NEXT]](%[[POINTER:.+]]: !llvm.ptr<7>):
  // CHECK-NEXT: llvm.load %[[POINTER]]
  %theirs = tma.from_generic_unchecked %generic : !theirs
  cf.br ^next(%theirs : !theirs)
^next(%pointer: !theirs):
  %value = tma.read %pointer : !theirs
  llvm.return %value : f32
}

// CHECK-LABEL: @loops(
func.func @loops(%c: i1, %n: index, %first: !theirs) -> !theirs {
  // CHECK-NEXT: %[[LAST:.+]] = scf.for {{.+}} iter_args(%[[P:.+]] = %arg2) -> (!llvm.ptr<7>)
  // CHECK-NEXT:   scf.if %arg0 -> (!llvm.ptr<7>)
  // CHECK-NEXT:     scf.yield %[[P]] : !llvm.ptr<7>
  %last = scf.for %i = %n to %n step %n iter_args(%p = %first) -> !theirs {
    %next = scf.if %c -> !theirs {
      scf.yield %p : !theirs
    } else {
      scf.yield %first : !theirs
    }
    scf.yield %next : !theirs
  }
  // CHECK: scf.while (%{{.+}} = %[[LAST]]) : (!llvm.ptr<7>) -> !llvm.ptr<7>
  %final = scf.while (%p = %last) : (!theirs) -> !theirs {
    scf.condition(%c) %p : !theirs
  } do {
  ^bb0(%p: !theirs):
    scf.yield %p : !theirs
  }
  return %final : !theirs
}

// CHECK-LABEL: @fields(
func.func @fields(%pair: tuple<!own, index>) -> tuple<index, !own> {
  // CHECK-NEXT: %[[POINTER:.+]] = llvm.extractvalue %arg0[0] : !llvm.struct<(ptr<3>, i64)>
  // CHECK-NEXT: llvm.extractvalue %arg0[1]
  // CHECK: %[[BLANK:.+]] = llvm.mlir.poison : !llvm.struct<(i64, ptr<3>)>
  // CHECK: %[[HALF:.+]] = llvm.insertvalue %{{.+}}, %[[BLANK]][0]
  // CHECK-NEXT: %[[WHOLE:.+]] = llvm.insertvalue %[[POINTER]], %[[HALF]][1]
  // CHECK-NEXT: return %[[WHOLE]]
  %pointer, %number = tma.unpack %pair : tuple<!own, index>
  %swapped = tma.pack(%number, %pointer) : tuple<index, !own>
  return %swapped : tuple<index, !own>
}
