// Each construct through which --tma-check follows a peer's pointer.

// RUN: tile-opt %s --tma-check --split-input-file --verify-diagnostics

tile.kernel @directly(%rank: index) {
  %own = tma.alloc : !tma.mbarrier
  // expected-note @below {{the peer's pointer is here}}
  %theirs = tma.peer %own[%rank] : !tma.cluster<!tma.mbarrier>
  %generic = tma.to_generic %theirs : !tma.cluster<!tma.mbarrier>
  // expected-error @below {{takes a peer's pointer for this block's own; keep it a '!tma.cluster' pointer, and use the cluster form}}
  tma.from_generic_unchecked %generic : !tma.mbarrier
}

// -----

func.func @mapa_and_element_pointers(%own: !llvm.ptr, %rank: i32) {
  // expected-note @below {{the peer's pointer is here}}
  %theirs = nvvm.mapa %own, %rank : !llvm.ptr -> !llvm.ptr
  %moved = llvm.getelementptr %theirs[4] : (!llvm.ptr) -> !llvm.ptr, f32
  // expected-error @below {{takes a peer's pointer}}
  tma.from_generic_unchecked %moved : !tma.ptr<f32>
  return
}

// -----

// expected-note @below {{the peer's pointer is here}}
func.func @arith_integers(%theirs: !tma.cluster<!tma.mbarrier>, %base: i64, %i: index) {
  %c8 = arith.constant 8 : index
  %address = tma.address %theirs : !tma.cluster<!tma.mbarrier>
  %wide = arith.extui %address : i32 to i64
  %based = arith.ori %base, %wide : i64
  %index = arith.index_cast %based : i64 to index
  %up = arith.addi %i, %index : index
  %down = arith.subi %up, %c8 : index
  %bits = arith.index_castui %down : index to i64
  %generic = llvm.inttoptr %bits : i64 to !llvm.ptr
  // expected-error @below {{takes a peer's pointer}}
  tma.from_generic_unchecked %generic : !tma.mbarrier
  return
}

// -----

// expected-note @below {{the peer's pointer is here}}
llvm.func @llvm_integers(%theirs: !llvm.ptr<7>, %i: i64) {
  %c8 = llvm.mlir.constant(8 : i64) : i64
  %address = llvm.ptrtoint %theirs : !llvm.ptr<7> to i32
  %wide = llvm.zext %address : i32 to i64
  %based = llvm.or %i, %wide : i64
  %up = llvm.add %i, %based : i64
  %down = llvm.sub %up, %c8 : i64
  %generic = llvm.inttoptr %down : i64 to !llvm.ptr
  // expected-error @below {{takes a peer's pointer}}
  tma.from_generic_unchecked %generic : !tma.mbarrier
  llvm.return
}

// -----

// expected-note @below {{the peer's pointer is here}}
func.func @rounded_down(%theirs: !llvm.ptr<7>) {
  %mask = arith.constant -128 : i64
  %address = llvm.ptrtoint %theirs : !llvm.ptr<7> to i64
  %rounded = arith.andi %address, %mask : i64
  %generic = llvm.inttoptr %rounded : i64 to !llvm.ptr
  // expected-error @below {{takes a peer's pointer}}
  tma.from_generic_unchecked %generic : !tma.mbarrier
  return
}

// -----

// expected-note @below {{the peer's pointer is here}}
func.func @moved_back(%theirs: !llvm.ptr<7>, %bytes: i64) {
  %address = llvm.ptrtoint %theirs : !llvm.ptr<7> to i64
  %moved = arith.subi %address, %bytes : i64
  %generic = llvm.inttoptr %moved : i64 to !llvm.ptr
  // expected-error @below {{takes a peer's pointer}}
  tma.from_generic_unchecked %generic : !tma.mbarrier
  return
}

// -----

!inner = !llvm.struct<(ptr, ptr)>
// expected-note @below {{the peer's pointer is here}}
func.func @aggregates(%theirs: !llvm.ptr<7>, %own: !llvm.ptr, %blank: !inner) {
  %generic = llvm.addrspacecast %theirs : !llvm.ptr<7> to !llvm.ptr
  %half = llvm.insertvalue %generic, %blank[1] : !inner
  %inner = llvm.insertvalue %own, %half[0] : !inner
  %outer = tma.pack(%own, %inner) : tuple<!llvm.ptr, !inner>
  %first, %second = tma.unpack %outer : tuple<!llvm.ptr, !inner>
  %field = llvm.extractvalue %second[1] : !inner
  // expected-error @below {{takes a peer's pointer}}
  tma.from_generic_unchecked %field : !tma.mbarrier
  return
}

// -----

// expected-note @below {{the peer's pointer is here}}
func.func @structured_control_flow(%theirs: !llvm.ptr<7>, %own: !llvm.ptr, %c: i1, %n: index) {
  %generic = llvm.addrspacecast %theirs : !llvm.ptr<7> to !llvm.ptr
  %selected = arith.select %c, %own, %generic : !llvm.ptr
  %chosen = scf.if %c -> !llvm.ptr {
    scf.yield %own : !llvm.ptr
  } else {
    scf.yield %selected : !llvm.ptr
  }
  %last = scf.while (%p = %chosen) : (!llvm.ptr) -> !llvm.ptr {
    scf.condition(%c) %p : !llvm.ptr
  } do {
  ^bb0(%p: !llvm.ptr):
    scf.yield %own : !llvm.ptr
  }
  // The pointer is the block's own only in the first step.
  scf.for %i = %n to %n step %n iter_args(%carried = %own) -> !llvm.ptr {
    // expected-error @below {{takes a peer's pointer}}
    tma.from_generic_unchecked %carried : !tma.mbarrier
    scf.yield %last : !llvm.ptr
  }
  return
}

// -----

// expected-note @below {{the peer's pointer is here}}
llvm.func @branches(%theirs: !llvm.ptr<7>, %own: !llvm.ptr, %c: i1) {
  %generic = llvm.addrspacecast %theirs : !llvm.ptr<7> to !llvm.ptr
  %selected = llvm.select %c, %generic, %own : i1, !llvm.ptr
  llvm.cond_br %c, ^join(%own : !llvm.ptr), ^other
^other:
  llvm.br ^join(%selected : !llvm.ptr)
^join(%joined: !llvm.ptr):
  // expected-error @below {{takes a peer's pointer}}
  tma.from_generic_unchecked %joined : !tma.mbarrier
  llvm.return
}

// -----

tile.kernel @roles_and_helpers(%own: !llvm.ptr, %rank: i32) {
  // expected-note @below {{the peer's pointer is here}}
  %theirs = nvvm.mapa %own, %rank : !llvm.ptr -> !llvm.ptr
  ring.specialize {
    ring.role "load" warps 4 captures(%captured = %theirs : !llvm.ptr) {
      %same = tile.helper "same"(%captured) : (!llvm.ptr) -> !llvm.ptr {
      ^bb0(%p: !llvm.ptr):
        tile.helper_return %p : !llvm.ptr
      }
      // expected-error @below {{takes a peer's pointer}}
      tma.from_generic_unchecked %same : !tma.mbarrier
    }
  }
}

// -----

func.func @callee(%generic: !llvm.ptr) {
  // expected-error @below {{takes a peer's pointer}}
  tma.from_generic_unchecked %generic : !tma.mbarrier
  return
}

func.func @same(%p: !llvm.ptr) -> !llvm.ptr {
  return %p : !llvm.ptr
}

func.func @neighbour(%own: !llvm.ptr, %rank: i32) -> !llvm.ptr {
  // expected-note @below {{the peer's pointer is here}}
  %theirs = nvvm.mapa %own, %rank : !llvm.ptr -> !llvm.ptr
  return %theirs : !llvm.ptr
}

func.func @calls(%own: !llvm.ptr, %rank: i32) {
  call @callee(%own) : (!llvm.ptr) -> ()
  %theirs = call @neighbour(%own, %rank) : (!llvm.ptr, i32) -> !llvm.ptr
  %same = call @same(%theirs) : (!llvm.ptr) -> !llvm.ptr
  call @callee(%same) : (!llvm.ptr) -> ()
  return
}

// -----

// Only the recursive call returns the second parameter.
func.func @swap(%c: i1, %a: !llvm.ptr, %b: !llvm.ptr) -> !llvm.ptr {
  cf.cond_br %c, ^done, ^again
^done:
  return %a : !llvm.ptr
^again:
  %swapped = call @swap(%c, %b, %a) : (i1, !llvm.ptr, !llvm.ptr) -> !llvm.ptr
  return %swapped : !llvm.ptr
}

// expected-note @below {{the peer's pointer is here}}
func.func @recursion(%theirs: !llvm.ptr<7>, %own: !llvm.ptr, %c: i1) {
  %generic = llvm.addrspacecast %theirs : !llvm.ptr<7> to !llvm.ptr
  %either = call @swap(%c, %own, %generic) : (i1, !llvm.ptr, !llvm.ptr) -> !llvm.ptr
  // expected-error @below {{takes a peer's pointer}}
  tma.from_generic_unchecked %either : !tma.mbarrier
  return
}
