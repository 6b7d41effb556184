// Programs in which a peer's pointer only comes near the unchecked conversion.

// RUN: tile-opt %s --tma-check --verify-diagnostics

!theirs = !tma.cluster<!tma.ptr<f32>>

func.func @back_to_the_cluster(%theirs: !theirs) {
  %generic = tma.to_generic %theirs : !theirs
  tma.from_generic_unchecked %generic : !theirs
  return
}

func.func @same(%p: !llvm.ptr) -> !llvm.ptr {
  return %p : !llvm.ptr
}

func.func @helper_for_both(%theirs: !theirs, %own: !llvm.ptr) {
  %generic = tma.to_generic %theirs : !theirs
  %still_theirs = call @same(%generic) : (!llvm.ptr) -> !llvm.ptr
  %still_own = call @same(%own) : (!llvm.ptr) -> !llvm.ptr
  tma.from_generic_unchecked %still_own : !tma.ptr<f32>
  return
}

!pair = !llvm.struct<(ptr, ptr)>

func.func @second(%pair: !pair) -> !llvm.ptr {
  %second = llvm.extractvalue %pair[1] : !pair
  return %second : !llvm.ptr
}

func.func @other_field(%theirs: !theirs, %own: !llvm.ptr) {
  %generic = tma.to_generic %theirs : !theirs
  %pair = tma.pack(%generic, %own) : !pair
  %second = call @second(%pair) : (!pair) -> !llvm.ptr
  tma.from_generic_unchecked %second : !tma.ptr<f32>
  %replaced = llvm.insertvalue %own, %pair[0] : !pair
  %first, %unused = tma.unpack %replaced : !pair
  tma.from_generic_unchecked %first : !tma.ptr<f32>
  return
}

func.func @distance_in_a_peer(%begin: !theirs, %end: !theirs, %own: !llvm.ptr) {
  %from = tma.address %begin : !theirs
  %to = tma.address %end : !theirs
  %distance = arith.subi %to, %from : i32
  %wide = arith.extui %distance : i32 to i64
  %address = llvm.ptrtoint %own : !llvm.ptr to i64
  %moved = arith.addi %address, %wide : i64
  %generic = llvm.inttoptr %moved : i64 to !llvm.ptr
  tma.from_generic_unchecked %generic : !tma.ptr<f32>
  return
}

func.func @keep_first(%c: i1, %a: !llvm.ptr, %b: !llvm.ptr) -> !llvm.ptr {
  cf.cond_br %c, ^done, ^again
^done:
  return %a : !llvm.ptr
^again:
  %kept = call @keep_first(%c, %a, %b) : (i1, !llvm.ptr, !llvm.ptr) -> !llvm.ptr
  return %kept : !llvm.ptr
}

func.func @recursion(%theirs: !theirs, %own: !llvm.ptr, %c: i1) {
  %generic = tma.to_generic %theirs : !theirs
  %kept = call @keep_first(%c, %own, %generic) : (i1, !llvm.ptr, !llvm.ptr) -> !llvm.ptr
  tma.from_generic_unchecked %kept : !tma.ptr<f32>
  return
}

func.func private @external(!llvm.ptr) -> !llvm.ptr

// The simulator checks what comes from a function without a body.
func.func @unknown_callee(%theirs: !theirs) {
  %generic = tma.to_generic %theirs : !theirs
  %unknown = call @external(%generic) : (!llvm.ptr) -> !llvm.ptr
  tma.from_generic_unchecked %unknown : !tma.ptr<f32>
  return
}

func.func @own_pointer_in_the_cluster(%own: !tma.ptr<f32>) {
  %any = tma.to_cluster %own : !theirs
  %generic = tma.to_generic %any : !theirs
  tma.from_generic_unchecked %generic : !tma.ptr<f32>
  return
}

func.func @carried_side_by_side(%theirs: !theirs, %own: !llvm.ptr, %n: index) {
  %generic = tma.to_generic %theirs : !theirs
  scf.for %i = %n to %n step %n iter_args(%a = %own, %b = %generic) -> (!llvm.ptr, !llvm.ptr) {
    tma.from_generic_unchecked %a : !tma.ptr<f32>
    scf.yield %a, %b : !llvm.ptr, !llvm.ptr
  }
  return
}
