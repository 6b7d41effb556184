// Each function passes two pointers through one kind of carrier, and returns
// %a + %n if %flag is set, and else %b + %n. The kernel reads through each result.

!own = !tma.ptr<i32>
!p = $pointer
!pair = tuple<!p, i8, !p>
!inner = !llvm.struct<(i8, !p)>
!nested = !llvm.struct<(i1, !inner, i16, !llvm.array<2 x !inner>)>
!packed = !llvm.struct<packed (i8, !p, i16, !p)>
!array = !llvm.array<2 x !p>
!out = memref<2x?xi32>

func.func private @select(%a: !p, %b: !p, %flag: i1, %n: index) -> !p {
  %chosen = arith.select %flag, %a, %b : !p
  %r = tma.offset %chosen[%n] : !p
  return %r : !p
}

func.func private @branch(%a: !p, %b: !p, %flag: i1, %n: index) -> !p {
  %r = scf.if %flag -> !p {
    %moved = tma.offset %a[%n] : !p
    scf.yield %moved : !p
  } else {
    %moved = tma.offset %b[%n] : !p
    scf.yield %moved : !p
  }
  return %r : !p
}

// The pointers change places an even number of times.
func.func private @for_loop(%a: !p, %b: !p, %flag: i1, %n: index) -> !p {
  $constants
  %trips = arith.muli %n, %c2 : index
  %x, %y = scf.for %k = %c0 to %trips step %c1 iter_args(%u = %a, %v = %b) -> (!p, !p) {
    %next = tma.offset %u[%c1] : !p
    scf.yield %v, %next : !p, !p
  }
  %r = arith.select %flag, %x, %y : !p
  return %r : !p
}

func.func private @while_loop(%a: !p, %b: !p, %flag: i1, %n: index) -> !p {
  $constants
  %first = arith.select %flag, %a, %b : !p
  %last = tma.offset %first[%n] : !p
  %end = tma.address %last : !p
  %r = scf.while (%u = %first) : (!p) -> !p {
    %at = tma.address %u : !p
    %more = arith.cmpi ne, %at, %end : i32
    scf.condition(%more) %u : !p
  } do {
  ^bb0(%u: !p):
    %next = tma.byte_offset %u[%c4] : !p
    scf.yield %next : !p
  }
  return %r : !p
}

func.func private @backward(%a: !p, %b: !p, %flag: i1, %n: index) -> !p {
  $constants
  %first = arith.select %flag, %a, %b : !p
  %far = tma.offset %first[%c7] : !p
  %near = tma.byte_offset %far[%cm8] : !p
  %distance = arith.subi %n, %c5 : index
  %r = tma.offset %near[%distance] : !p
  return %r : !p
}

func.func private @generic(%a: !p, %b: !p, %flag: i1, %n: index) -> !p {
  %u = tma.to_generic %a : !p
  %v = tma.to_generic %b : !p
  %chosen = arith.select %flag, %u, %v : !llvm.ptr
  %k = arith.index_cast %n : index to i64
  %moved = llvm.getelementptr %chosen[%k] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %r = tma.from_generic_unchecked %moved : !p
  return %r : !p
}

func.func private @called(%a: !p, %b: !p, %flag: i1, %n: index) -> !p
    attributes {no_inline} {
  %r = func.call @select(%a, %b, %flag, %n) {no_inline} : (!p, !p, i1, index) -> !p
  return %r : !p
}

func.func private @advance(%pair: !pair) -> !pair attributes {no_inline} {
  %a, %step, %b = tma.unpack %pair : !pair
  %n = arith.index_cast %step : i8 to index
  %u = tma.offset %a[%n] : !p
  %v = tma.offset %b[%n] : !p
  %r = tma.pack(%u, %step, %v) : !pair
  return %r : !pair
}

func.func private @tuples(%a: !p, %b: !p, %flag: i1, %n: index) -> !p {
  $constants
  %step = arith.constant 1 : i8
  %forth = tma.pack(%a, %step, %b) : !pair
  %back = tma.pack(%b, %step, %a) : !pair
  %first = arith.select %flag, %forth, %back : !pair
  %last = scf.for %k = %c0 to %n step %c1 iter_args(%pair = %first) -> !pair {
    %next = func.call @advance(%pair) : (!pair) -> !pair
    scf.yield %next : !pair
  }
  %r:3 = tma.unpack %last : !pair
  return %r#0 : !p
}

func.func private @pick(%all: !nested) -> !inner attributes {no_inline} {
  %flag, %first, %short, %rest = tma.unpack %all : !nested
  %unused, %second = tma.unpack %rest : !llvm.array<2 x !inner>
  %r = arith.select %flag, %first, %second : !inner
  return %r : !inner
}

func.func private @nested(%a: !p, %b: !p, %flag: i1, %n: index) -> !p {
  $constants
  %byte = arith.index_cast %n : index to i8
  %u = tma.pack(%byte, %a) : !inner
  %v = tma.pack(%byte, %b) : !inner
  %rest = tma.pack(%u, %v) : !llvm.array<2 x !inner>
  %all = tma.pack(%flag, %u, %hm1, %rest) : !nested
  %picked = func.call @pick(%all) : (!nested) -> !inner
  %count, %pointer = tma.unpack %picked : !inner
  %k = arith.index_cast %count : i8 to index
  %r = tma.offset %pointer[%k] : !p
  return %r : !p
}

func.func private @turn(%all: !packed) -> !packed attributes {no_inline} {
  %byte, %a, %short, %b = tma.unpack %all : !packed
  %r = tma.pack(%byte, %b, %short, %a) : !packed
  return %r : !packed
}

func.func private @packed(%a: !p, %b: !p, %flag: i1, %n: index) -> !p {
  %byte = arith.extui %flag : i1 to i8
  %short = arith.index_cast %n : index to i16
  %all = tma.pack(%byte, %b, %short, %a) : !packed
  %turned = func.call @turn(%all) : (!packed) -> !packed
  %f:4 = tma.unpack %turned : !packed
  %bit = arith.trunci %f#0 : i8 to i1
  %k = arith.index_cast %f#2 : i16 to index
  %r = func.call @select(%f#1, %f#3, %bit, %k) : (!p, !p, i1, index) -> !p
  return %r : !p
}

func.func private @reverse(%both: !array) -> !array attributes {no_inline} {
  %a, %b = tma.unpack %both : !array
  %r = tma.pack(%b, %a) : !array
  return %r : !array
}

func.func private @arrays(%a: !p, %b: !p, %flag: i1, %n: index) -> !p {
  %both = tma.pack(%b, %a) : !array
  %reversed = func.call @reverse(%both) : (!array) -> !array
  %u, %v = tma.unpack %reversed : !array
  %r = func.call @select(%u, %v, %flag, %n) : (!p, !p, i1, index) -> !p
  return %r : !p
}

func.func private @look_up(%slots: !tma.local<!p>, %k: index) -> !p
    attributes {no_inline} {
  %slot = tma.offset %slots[%k] : !tma.local<!p>
  %r = tma.read %slot : !tma.local<!p>
  return %r : !p
}

func.func private @local_array(%a: !p, %b: !p, %flag: i1, %n: index) -> !p {
  $constants
  %slots = tma.alloca count 8 : !tma.local<!p>
  scf.for %k = %c0 to %c8 step %c1 {
    %value = func.call @select(%a, %b, %flag, %k) : (!p, !p, i1, index) -> !p
    %slot = tma.offset %slots[%k] : !tma.local<!p>
    tma.write %value, %slot : !tma.local<!p>
  }
  %r = func.call @look_up(%slots, %n) : (!tma.local<!p>, index) -> !p
  return %r : !p
}

func.func private @shared_array(%a: !p, %b: !p, %flag: i1, %n: index) -> !p {
  $constants
  %slots = tma.alloc count 8 : !tma.ptr<!p>
  tma.elect group {
    scf.for %k = %c0 to %c8 step %c1 {
      %value = func.call @select(%a, %b, %flag, %k) : (!p, !p, i1, index) -> !p
      %slot = tma.offset %slots[%k] : !tma.ptr<!p>
      tma.write %value, %slot : !tma.ptr<!p>
    }
  }
  %slot = tma.offset %slots[%n] : !tma.ptr<!p>
  %r = tma.read %slot : !tma.ptr<!p>
  return %r : !p
}

func.func private @report(%pointer: !p, %Y: !out, %case: index) {
  %block = gpu.block_id x
  %value = tma.read %pointer : !p
  memref.store %value, %Y[%block, %case] : !out
  return
}

tile.kernel @carriers(%X: memref<2x16xi32>, %Y: !out, %choice: i32, %count: i32)
    attributes {warps = 2, cluster = 2} {
  $constants
  tile.grid %c2
  %block = gpu.block_id x
  %other = arith.xori %block, %c1 : index
  %flag = arith.cmpi ne, %choice, %i0 : i32
  %n = arith.index_cast %count : i32 to index
  %table = tma.alloc count 16 : !own
  tma.elect group {
    scf.for %k = %c0 to %c16 step %c1 {
      %value = memref.load %X[%block, %k] : memref<2x16xi32>
      %slot = tma.offset %table[%k] : !own
      tma.write %value, %slot : !own
    }
  }
  %half = tma.offset %table[%c8] : !own
  $define
  $cases
}
