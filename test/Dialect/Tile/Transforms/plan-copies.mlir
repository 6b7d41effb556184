// RUN: tile-opt %s --tile-plan-copies=remarks=true --verify-diagnostics | FileCheck %s

!array = memref<?x?xf16>
!tiles = !tile.partition<16x16, !array>
!tile = tensor<16x16xf16>

// CHECK-LABEL: @operands
tile.kernel @operands(%A: !array, %i: index) {
  %tiles = tile.partition %A : !tiles
  %zero = arith.constant dense<0.0> : tensor<16x16xf32>
  // CHECK: tile.load {{.+}} via tma
  // expected-remark-re @below {{copied by TMA{{$}}}}
  %a = tile.load %tiles[%i, %i] : !tiles
  // CHECK: tile.load {{.+}} via tma
  // expected-remark-re @below {{copied by TMA{{$}}}}
  %b = tile.load %tiles[%i, %i] : !tiles
  %bt = tile.permute %b [1, 0] : !tile -> !tile
  %sum = tile.mma %a, %bt, %zero : !tile, !tile -> tensor<16x16xf32>
}

// CHECK-LABEL: @single_copy
tile.kernel @single_copy(%A: !array, %B: !array, %i: index) {
  %from = tile.partition %A : !tiles
  %to = tile.partition %B : !tiles
  // CHECK: tile.load {{.+}} via threads
  // expected-remark @below {{copied by threads: it is in no loop and feeds no product}}
  %x = tile.load %from[%i, %i] : !tiles
  // CHECK: tile.store {{.+}} via tma
  // expected-remark-re @below {{copied by TMA{{$}}}}
  tile.store %x, %to[%i, %i] : !tiles
}

// CHECK-LABEL: @loops
tile.kernel @loops(%A: !array, %n: index) {
  %tiles = tile.partition %A : !tiles
  %buffer = tma.alloc : !tma.view<16x16xf16>
  scf.for %i = %n to %n step %n {
    // CHECK: tile.load {{.+}} via tma
    // expected-remark-re @below {{copied by TMA{{$}}}}
    %x = tile.load %tiles[%i, %i] : !tiles
    %twice = arith.addf %x, %x : !tile
    // CHECK: tile.load {{.+}} via threads
    // expected-remark @below {{copied by threads: it only fills a shared buffer}}
    %y = tile.load %tiles[%i, %i] : !tiles
    tile.write %y, %buffer : !tma.view<16x16xf16>
  }
  scf.while : () -> () {
    // CHECK: tile.load {{.+}} via tma
    // expected-remark-re @below {{copied by TMA{{$}}}}
    %x = tile.load %tiles[%n, %n] : !tiles
    %twice = arith.addf %x, %x : !tile
    %false = arith.constant false
    scf.condition(%false)
  } do {
    scf.yield
  }
}

tile.kernel @in_place(%A: !array, %i: index) {
  %tiles = tile.partition %A : !tiles
  // expected-remark @below {{copied by threads: the kernel also writes its array}}
  %x = tile.load %tiles[%i, %i] : !tiles
  // expected-remark @below {{copied by threads: the kernel also reads its array}}
  tile.store %x, %tiles[%i, %i] : !tiles
}

tile.kernel @chosen_output(%A: !array, %B: !array, %i: index) {
  %first = arith.cmpi eq, %i, %i : index
  %array = arith.select %first, %A, %B : !array
  %tiles = tile.partition %array : !tiles
  %x = arith.constant dense<1.0> : !tile
  // expected-remark @below {{copied by threads: its array is chosen at run time}}
  tile.store %x, %tiles[%i, %i] : !tiles
}

tile.kernel @chosen_input(%A: !array, %B: !array, %C: !array, %n: index) {
  %first = arith.cmpi eq, %n, %n : index
  %unwritten = arith.select %first, %A, %B : !array
  %written = arith.select %first, %A, %C : !array
  %unwritten_tiles = tile.partition %unwritten : !tiles
  %written_tiles = tile.partition %written : !tiles
  scf.for %i = %n to %n step %n {
    // expected-remark @below {{copied by cp.async: its array is chosen at run time}}
    %x = tile.load %unwritten_tiles[%i, %i] : !tiles
    // expected-remark @below {{copied by threads: the kernel also writes its array}}
    %y = tile.load %written_tiles[%i, %i] : !tiles
    %sum = arith.addf %x, %y : !tile
    tile.scatter %sum, %C[%i, %i] : !tile, !array
  }
}

!odd_pitch = memref<?x511xf16>
!odd_rows = memref<?x466xf16, strided<[512, 1]>>

tile.kernel @granules(%A: !odd_pitch, %B: !odd_rows, %i: index) {
  %from = tile.partition %A : !tile.partition<16x16, !odd_pitch>
  %to = tile.partition %B : !tile.partition<16x16, !odd_rows>
  scf.for %k = %i to %i step %i {
    // expected-remark @below {{copied by cp.async: the stride of dimension 0 is not a multiple of 16 bytes}}
    %x = tile.load %from[%i, %i] : !tile.partition<16x16, !odd_pitch>
    // expected-remark @below {{copied by threads: the array's rows are not a multiple of 16 bytes}}
    tile.store %x, %to[%i, %i] : !tile.partition<16x16, !odd_rows>
  }
}

!scattered = memref<?x?xf16, strided<[?, ?]>>

// Without vectors, only an operand gains from a ring.
// CHECK-LABEL: @no_dense_rows
tile.kernel @no_dense_rows(%A: !scattered, %n: index) {
  %tiles = tile.partition %A : !tile.partition<16x16, !scattered>
  scf.for %i = %n to %n step %n {
    // CHECK: tile.load {{.+}} via cp_async
    // expected-remark @below {{copied by cp.async: the innermost dimension is not known to have a stride of 1}}
    %a = tile.load %tiles[%i, %i] : !tile.partition<16x16, !scattered>
    // CHECK: tile.load {{.+}} via threads
    // expected-remark @below {{copied by threads: the innermost dimension is not known to have a stride of 1}}
    %sum = tile.load %tiles[%i, %i] : !tile.partition<16x16, !scattered>
    %next = tile.mma %a, %a, %sum : !tile, !tile -> !tile
  }
}

tile.kernel @short_rows(%A: !array, %n: index) {
  %tiles = tile.partition %A : !tile.partition<16x4, !array>
  scf.for %i = %n to %n step %n {
    // expected-remark @below {{copied by threads: the tile does not divide into boxes}}
    %x = tile.load %tiles[%i, %i] : !tile.partition<16x4, !array>
    %negated = arith.negf %x : tensor<16x4xf16>
  }
}

tile.kernel @paddings(%A: !array, %n: index) {
  %tiles = tile.partition %A : !tiles
  %zero = arith.constant 0.0 : f16
  %minus_zero = arith.constant -0.0 : f16
  scf.for %i = %n to %n step %n {
    // expected-remark-re @below {{copied by TMA{{$}}}}
    %x = tile.load %tiles[%i, %i] pad %zero : !tiles
    // expected-remark @below {{copied by TMA, or by cp.async where a tile is at an edge or misaligned}}
    %y = tile.load %tiles[%i, %i] pad %minus_zero : !tiles
    %sum = arith.addf %x, %y : !tile
  }
}

!lists = !tile.partition<16, memref<?xi32>>

tile.kernel @listed_rows(%L: memref<?xi32>, %A: !array, %B: !array, %n: index) {
  %lists = tile.partition %L : !lists
  %from = tile.partition %A : !tiles
  %to = tile.partition %B : !tiles
  scf.for %i = %n to %n step %n {
    // expected-remark @below {{copied by threads: the place of another load depends on it}}
    %list = tile.load %lists[%i] : !lists
    %rows = arith.addi %list, %list : tensor<16xi32>
    // expected-remark @below {{copied by cp.async: it lists its rows}}
    %x = tile.load %from[%rows : tensor<16xi32>, %i] : !tiles
    // expected-remark @below {{copied by threads: it lists its rows}}
    tile.store %x, %to[%rows : tensor<16xi32>, %i] : !tiles
  }
}

tile.kernel @acquiring(%A: !array, %flag: memref<i32>, %n: index, %one: i32) {
  %tiles = tile.partition %A : !tiles
  tile.atomic add %one, %flag[] order release : i32, memref<i32>
  scf.for %i = %n to %n step %n {
    // expected-remark-re @below {{copied by TMA{{$}}}}
    %x = tile.load %tiles[%i, %i] : !tiles
    %negated = arith.negf %x : !tile
  }
  scf.for %i = %n to %n step %n {
    // expected-remark @below {{copied by threads: it may follow an atomic that acquires}}
    %x = tile.load %tiles[%i, %i] : !tiles
    %negated = arith.negf %x : !tile
    tile.atomic add %one, %flag[] order acquire : i32, memref<i32>
  }
}

tile.kernel @releasing(%A: !array, %flag: memref<i32>, %i: index, %one: i32) {
  %tiles = tile.partition %A : !tiles
  %x = arith.constant dense<1.0> : !tile
  // expected-remark @below {{copied by threads: the kernel has an atomic that releases}}
  tile.store %x, %tiles[%i, %i] : !tiles
  tile.atomic add %one, %flag[] order acq_rel : i32, memref<i32>
}

tile.kernel @one_way_for_each_array(%A: !array, %B: !array, %i: index) {
  %a_tiles = tile.partition %A : !tiles
  %b_tiles = tile.partition %B : !tiles
  %x = arith.constant dense<1.0> : !tile
  %rows = tile.iota along 0 : tensor<16xi32>
  // expected-remark @below {{copied by threads: threads also store to its array}}
  tile.store %x, %a_tiles[%i, %i] : !tiles
  tile.scatter %x, %A[%i, %i] : !tile, !array
  // expected-remark @below {{copied by threads: threads also store to its array}}
  tile.store %x, %b_tiles[%i, %i] : !tiles
  // expected-remark @below {{copied by threads: it lists its rows}}
  tile.store %x, %b_tiles[%rows : tensor<16xi32>, %i] : !tiles
}

tile.kernel @hinted(%A: !array, %B: !array, %C: !array, %n: index)
    attributes {tma = false} {
  %from = tile.partition %A : !tiles
  %to = tile.partition %B : !tiles
  %named = tile.partition %C : !tiles
  scf.for %i = %n to %n step %n {
    // expected-remark @below {{copied by cp.async: the kernel's 'tma' hint is false}}
    %x = tile.load %from[%i, %i] : !tiles
    // expected-remark @below {{copied by threads: the kernel's 'tma' hint is false}}
    tile.store %x, %to[%i, %i] : !tiles
    // The hint gives way where another store to the array names the engine.
    // expected-remark-re @below {{copied by TMA{{$}}}}
    tile.store %x, %named[%i, %i] : !tiles
    tile.store %x, %named[%i, %i] via tma : !tiles
  }
}

// CHECK-LABEL: @variants_make_no_remarks
tile.kernel @variants_make_no_remarks(%A: !array, %i: index)
    attributes {tma = false, variant_of = "hinted"} {
  %tiles = tile.partition %A : !tiles
  // CHECK: tile.load {{.+}} via threads
  %x = tile.load %tiles[%i, %i] : !tiles
}

tile.kernel @own_roles(%A: !array, %i: index) {
  %tiles = tile.partition %A : !tiles
  ring.specialize {
    ring.role "math" warps 4 captures(%tiles = %tiles : !tiles, %i = %i : index) {
      // expected-remark @below {{copied by threads: the kernel has its own roles, which load with 'ring.fill'}}
      %x = tile.load %tiles[%i, %i] : !tiles
    }
  }
}

// CHECK-LABEL: @choices_of_the_user_stay
tile.kernel @choices_of_the_user_stay(%A: !array, %B: !array, %i: index) {
  %from = tile.partition %A : !tiles
  %to = tile.partition %B : !tiles
  // CHECK: tile.load {{.+}} via tma
  %x = tile.load %from[%i, %i] via tma : !tiles
  // CHECK-NEXT: tile.store {{.+}} via threads
  // expected-remark @below {{copied by threads: threads also store to its array}}
  tile.store %x, %to[%i, %i] : !tiles
  // CHECK-NEXT: tile.store {{.+}} via threads
  tile.store %x, %to[%i, %i] via threads : !tiles
}
