// Records with fields of every width. The kernel builds one from each row of X,
// takes it through a helper, a local array and shared memory, and writes its fields
// to that row of Y. Bytes gets the records as shared memory holds them.

!own = !tma.ptr<i32>
!p = $pointer
!inner = !llvm.struct<(i8, f32)>
!shorts = !llvm.array<3 x i16>
!record = $open i1, !p, i8, i16, f8E4M3FN, index, !inner, !shorts, f64, i8 $close
!rows = memref<16x?xi32>

func.func private @build(%X: !rows, %k: index, %table: !p) -> !record
    attributes {no_inline} {
  $constants
  %x = memref.load %X[%k, %c0] : !rows
  %bit = arith.trunci %x : i32 to i1
  %pointer = tma.offset %table[%k] : !p
  %byte = arith.trunci %x : i32 to i8
  %short = arith.trunci %x : i32 to i16
  %small = arith.index_cast %k : index to i8
  %quarter = arith.bitcast %small : i8 to f8E4M3FN
  %wide = arith.index_cast %x : i32 to index
  %single = arith.sitofp %short : i16 to f32
  %double = arith.sitofp %x : i32 to f64
  %inner = tma.pack(%small, %single) : !inner
  %shorts = tma.pack(%h1, %h2, %short) : !shorts
  %r = tma.pack(%bit, %pointer, %byte, %short, %quarter, %wide, %inner, %shorts,
                %double, %small) : !record
  return %r : !record
}

func.func private @report(%both: tuple<i8, !rows, !record>) attributes {no_inline} {
  $constants
  %row, %Y, %record = tma.unpack %both : tuple<i8, !rows, !record>
  %k = arith.index_cast %row : i8 to index
  %f:10 = tma.unpack %record : !record
  %inner:2 = tma.unpack %f#6 : !inner
  %shorts:3 = tma.unpack %f#7 : !shorts
  %bits = arith.bitcast %f#4 : f8E4M3FN to i8
  %y0 = arith.extui %f#0 : i1 to i32
  %y1 = tma.read %f#1 : !p
  %y2 = arith.extsi %f#2 : i8 to i32
  %y3 = arith.extsi %f#3 : i16 to i32
  %y4 = arith.extsi %bits : i8 to i32
  %y5 = arith.index_cast %f#5 : index to i32
  %y6 = arith.fptosi %inner#1 : f32 to i32
  %y7 = arith.extsi %shorts#2 : i16 to i32
  %y8 = arith.fptosi %f#8 : f64 to i32
  %y9 = arith.extsi %f#9 : i8 to i32
  %y10 = tma.address %f#1 : !p
  $stores
  return
}

tile.kernel @records(%X: !rows, %Y: !rows, %Bytes: memref<?xi8>)
    attributes {warps = 2, cluster = 2} {
  $constants
  tile.grid %c2
  %block = gpu.block_id x
  %other = arith.xori %block, %c1 : index
  %table = tma.alloc count 16 : !own
  %local = tma.alloca count 16 : !tma.local<!record>
  %shared = tma.alloc count 16 : !tma.ptr<!record>
  %raw = tma.cast %shared : !tma.ptr<!record> to !tma.ptr<i8>
  %size = memref.dim %Bytes, %c0 : memref<?xi8>
  $define
  tma.elect group {
    // The padding goes to Bytes too.
    %blank = arith.constant 0 : i8
    scf.for %k = %c0 to %size step %c1 {
      %byte = tma.offset %raw[%k] : !tma.ptr<i8>
      tma.write %blank, %byte : !tma.ptr<i8>
    }
    scf.for %k = %c0 to %c16 step %c1 {
      %x = memref.load %X[%k, %block] : !rows
      %slot = tma.offset %table[%k] : !own
      tma.write %x, %slot : !own
      %record = func.call @build(%X, %k, %a) : (!rows, index, !p) -> !record
      %kept = tma.offset %local[%k] : !tma.local<!record>
      tma.write %record, %kept : !tma.local<!record>
    }
    scf.for %k = %c0 to %c16 step %c1 {
      %kept = tma.offset %local[%k] : !tma.local<!record>
      %record = tma.read %kept : !tma.local<!record>
      %slot = tma.offset %shared[%k] : !tma.ptr<!record>
      tma.write %record, %slot : !tma.ptr<!record>
    }
  }

  %is_first = arith.cmpi eq, %block, %c0 : index
  scf.if %is_first {
    scf.for %k = %c0 to %c16 step %c1 {
      %slot = tma.offset %shared[%k] : !tma.ptr<!record>
      %record = tma.read %slot : !tma.ptr<!record>
      %row = arith.index_cast %k : index to i8
      %both = tma.pack(%row, %Y, %record) : tuple<i8, !rows, !record>
      func.call @report(%both) : (tuple<i8, !rows, !record>) -> ()
    }
    tma.elect group {
      tma.bulk_store %raw to %Bytes[%c0] count %size : !tma.ptr<i8> to memref<?xi8>
      tma.store_wait
    }
  }
}
