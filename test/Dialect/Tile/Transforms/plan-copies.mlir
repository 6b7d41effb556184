// RUN: tile-opt %s --tile-plan-copies=remarks=true --verify-diagnostics | FileCheck %s

!array = memref<?x?xf16>
!tiles = !tile.partition<16x16, !array>
!tile = tensor<16x16xf16>

// CHECK-LABEL: @operands
tile.kernel @operands(%A: !array, %i: index) {
  %tiles = tile.partition %A : !tiles
  %zero = arith.constant dense<0.0> : tensor<16x16xf32>
  // CHECK: tile.load {{.+}} via tma
  // expected-remark @below {{copied by TMA}}
  %a = tile.load %tiles[%i, %i] : !tiles
  // CHECK: tile.load {{.+}} via tma
  // expected-remark @below {{copied by TMA}}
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
  // expected-remark @below {{copied by TMA}}
  tile.store %x, %to[%i, %i] : !tiles
}

// CHECK-LABEL: @loops
tile.kernel @loops(%A: !array, %n: index) {
  %tiles = tile.partition %A : !tiles
  %buffer = tma.alloc : !tma.view<16x16xf16>
  scf.for %i = %n to %n step %n {
    // CHECK: tile.load {{.+}} via tma
    // expected-remark @below {{copied by TMA}}
    %x = tile.load %tiles[%i, %i] : !tiles
    %twice = arith.addf %x, %x : !tile
    // CHECK: tile.load {{.+}} via threads
    // expected-remark @below {{copied by threads: it only fills a shared buffer}}
    %y = tile.load %tiles[%i, %i] : !tiles
    tile.write %y, %buffer : !tma.view<16x16xf16>
  }
  scf.while : () -> () {
    // expected-remark @below {{copied by threads: it is in an 'scf.while'}}
    %x = tile.load %tiles[%n, %n] : !tiles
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

tile.kernel @chosen_array(%A: !array, %B: !array, %i: index) {
  %first = arith.cmpi eq, %i, %i : index
  %array = arith.select %first, %A, %B : !array
  %tiles = tile.partition %array : !tiles
  // expected-remark @below {{copied by threads: its array is chosen at run time}}
  %x = tile.load %tiles[%i, %i] : !tiles
  // expected-remark @below {{copied by threads: its array is chosen at run time}}
  tile.store %x, %tiles[%i, %i] : !tiles
}

!odd_pitch = memref<?x511xf16>
!odd_rows = memref<?x466xf16, strided<[512, 1]>>

tile.kernel @granules(%A: !odd_pitch, %B: !odd_rows, %i: index) {
  %from = tile.partition %A : !tile.partition<16x16, !odd_pitch>
  %to = tile.partition %B : !tile.partition<16x16, !odd_rows>
  // expected-remark @below {{copied by threads: the stride of dimension 0 is not a multiple of 16 bytes}}
  %x = tile.load %from[%i, %i] : !tile.partition<16x16, !odd_pitch>
  // expected-remark @below {{copied by threads: the array's rows are not a multiple of 16 bytes}}
  tile.store %x, %to[%i, %i] : !tile.partition<16x16, !odd_rows>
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
