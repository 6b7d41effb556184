// RUN: tile-opt %s --ring-split-roles=remarks=true --verify-diagnostics | FileCheck %s

!array = memref<?xi32>
!tiles = !tile.partition<64, !array>
!view = !tma.view<64xi32>
!ring = !ring.ring<2 x [64xi32]>
!cursor = !ring.cursor<2>

// Each role gets its side of the loop, and carries only what that side needs.
// CHECK-LABEL: @loop
tile.kernel @loop(%X: !array, %Y: !array, %n: index)
    attributes {target = "sm_90a", warps = 8} {
  // CHECK-SAME: warps = 12
  // CHECK: %[[RING:.+]] = ring.create
  // CHECK-NEXT: tile.grid %n
  // CHECK-NEXT: ring.specialize
  // CHECK-NEXT: ring.role "load" warps 4 registers 40 captures({{.*}} = %[[RING]] :
  // CHECK-NOT: tensor<
  // CHECK: scf.for {{.+}} -> (!ring.cursor<2>) {
  // CHECK-NEXT:   ring.acquire
  // CHECK-NEXT:   ring.fill
  // CHECK-NEXT:   ring.commit
  // CHECK-NEXT:   ring.advance
  // CHECK-NEXT:   scf.yield
  // CHECK-NOT: tile.store
  // CHECK: ring.role "math" warps 8 registers 232 captures({{.*}} = %[[RING]] :
  // CHECK: %[[RESULTS:.+]]:2 = scf.for
  // CHECK-NEXT:   ring.wait
  // CHECK-NEXT:   tile.read
  // CHECK-NEXT:   ring.release
  // CHECK: tile.store %[[RESULTS]]#1
  tile.grid %n
  %from = tile.partition %X : !tiles
  %to = tile.partition %Y : !tiles
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %zero = arith.constant dense<0> : tensor<64xi32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end, %total = scf.for %k = %c0 to %n step %c1 iter_args(%at = %start, %sum = %zero)
      -> (!cursor, tensor<64xi32>) {
    %free = ring.acquire %ring[%at] : !ring
    ring.fill %free from %from[%k] : !tiles
    ring.commit %ring[%at] : !ring
    %full = ring.wait %ring[%at] : !ring
    %x = tile.read %full : !view
    ring.release %ring[%at] : !ring
    %added = arith.addi %sum, %x : tensor<64xi32>
    %next = ring.advance %at : !cursor
    scf.yield %next, %added : !cursor, tensor<64xi32>
  }
  tile.store %total, %to[%n] : !tiles
}

// The place of a write in the program does not decide its role.
// CHECK-LABEL: @buffer_of_the_consumer
tile.kernel @buffer_of_the_consumer(%X: !array, %Y: !array, %n: index, %i: index)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK: ring.role "load"
  // CHECK-NOT: tile.write
  // CHECK: ring.role "math"
  // CHECK: %[[TABLE:.+]] = tma.alloc
  // CHECK: tile.write %{{.+}}, %[[TABLE]]
  // CHECK-NEXT: tile.store %[[TABLE]]
  %from = tile.partition %X : !tiles
  %to = tile.partition %Y : !tiles
  %ring = ring.create : !ring
  %at = ring.start : !cursor
  %table = tma.alloc : !view
  %entries = tile.load %from[%n] : !tiles
  tile.write %entries, %table : !view
  %free = ring.acquire %ring[%at] : !ring
  ring.fill %free from %from[%i] : !tiles
  ring.commit %ring[%at] : !ring
  tile.store %table, %to[%n] : !tiles, !view
}

// CHECK-LABEL: @buffer_of_the_producer
tile.kernel @buffer_of_the_producer(%X: !array, %n: index)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK: ring.role "load"
  // CHECK: %[[TABLE:.+]] = tma.alloc
  // CHECK: tile.write %{{.+}}, %[[TABLE]]
  // CHECK-NEXT: tile.read_element %[[TABLE]]
  // CHECK: ring.role "math"
  // CHECK-NEXT: ring.start
  // CHECK-NEXT: ring.wait
  // CHECK-NEXT: ring.release
  %from = tile.partition %X : !tiles
  %ring = ring.create : !ring
  %at = ring.start : !cursor
  %table = tma.alloc : !view
  %entries = tile.load %from[%n] : !tiles
  tile.write %entries, %table : !view
  %entry = tile.read_element %table[%n] : !view
  %i = arith.index_cast %entry : i32 to index
  %free = ring.acquire %ring[%at] : !ring
  ring.fill %free from %from[%i] : !tiles
  ring.commit %ring[%at] : !ring
  %full = ring.wait %ring[%at] : !ring
  ring.release %ring[%at] : !ring
}

// CHECK-LABEL: @buffer_of_both
tile.kernel @buffer_of_both(%X: !array, %Y: !array, %n: index)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK: tma.alloc
  // CHECK: ring.role "load"
  // CHECK-NOT: tile.write
  // CHECK: tma.sync block
  // CHECK-NEXT: tma.sync block
  // CHECK-NEXT: tile.read_element
  // CHECK: ring.role "math"
  // CHECK: tma.sync block
  // CHECK-NEXT: tile.write
  // CHECK-NEXT: tma.sync block
  // CHECK-NEXT: tile.store
  %from = tile.partition %X : !tiles
  %to = tile.partition %Y : !tiles
  %ring = ring.create : !ring
  %at = ring.start : !cursor
  %table = tma.alloc : !view
  %entries = tile.load %from[%n] : !tiles
  tile.write %entries, %table : !view
  %entry = tile.read_element %table[%n] : !view
  %i = arith.index_cast %entry : i32 to index
  %free = ring.acquire %ring[%at] : !ring
  ring.fill %free from %from[%i] : !tiles
  ring.commit %ring[%at] : !ring
  tile.store %table, %to[%n] : !tiles, !view
}

// CHECK-LABEL: @load_of_an_input_is_cloned
tile.kernel @load_of_an_input_is_cloned(%X: !array, %Y: !array, %Index: memref<?xi64>, %n: index)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK: ring.role "load"
  // CHECK: memref.load
  // CHECK: ring.role "math"
  // CHECK: memref.load
  %from = tile.partition %X : !tiles
  %to = tile.partition %Y : !tiles
  %ring = ring.create : !ring
  %at = ring.start : !cursor
  %entry = memref.load %Index[%n] : memref<?xi64>
  %i = arith.index_cast %entry : i64 to index
  %free = ring.acquire %ring[%at] : !ring
  ring.fill %free from %from[%i] : !tiles
  ring.commit %ring[%at] : !ring
  %full = ring.wait %ring[%at] : !ring
  tile.store %full, %to[%i] : !tiles, !view
  ring.release %ring[%at] : !ring
}

// CHECK-LABEL: @integer_reduction_is_cloned
tile.kernel @integer_reduction_is_cloned(%X: !array, %Y: !array, %x: i32)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK: ring.role "load"
  // CHECK: tile.reduce
  // CHECK: arith.addi
  // CHECK: ring.role "math"
  // CHECK: tile.reduce
  // CHECK: arith.addi
  %from = tile.partition %X : !tiles
  %to = tile.partition %Y : !tiles
  %ring = ring.create : !ring
  %at = ring.start : !cursor
  %terms = tensor.splat %x : tensor<64xi32>
  %total = tile.reduce %terms along 0 : tensor<64xi32> -> i32 with (%a: i32, %b: i32) {
    %sum = arith.addi %a, %b : i32
    tile.yield %sum : i32
  }
  %i = arith.index_cast %total : i32 to index
  %free = ring.acquire %ring[%at] : !ring
  ring.fill %free from %from[%i] : !tiles
  ring.commit %ring[%at] : !ring
  %full = ring.wait %ring[%at] : !ring
  tile.store %full, %to[%i] : !tiles, !view
  ring.release %ring[%at] : !ring
}

// CHECK-LABEL: @threads_that_copy_get_more_registers
tile.kernel @threads_that_copy_get_more_registers(%X: !array, %i: index)
    attributes {target = "sm_90a", warps = 8} {
  // CHECK: ring.role "load" warps 4 registers 56
  // CHECK: ring.role "math" warps 8 registers 224
  %from = tile.partition %X : !tiles
  %ring = ring.create : !ring
  %at = ring.start : !cursor
  %free = ring.acquire %ring[%at] : !ring
  ring.fill %free from %from[%i] via cp_async : !tiles
  ring.commit %ring[%at] : !ring
  %full = ring.wait %ring[%at] : !ring
  ring.release %ring[%at] : !ring
}

// Each of 256 threads starts with 128 registers.
// CHECK-LABEL: @two_blocks_share_the_registers
tile.kernel @two_blocks_share_the_registers(%X: !array, %i: index)
    attributes {occupancy = 2, target = "sm_90a", warps = 4} {
  // CHECK: ring.role "load" warps 4 registers 40
  // CHECK: ring.role "math" warps 4 registers 216
  %from = tile.partition %X : !tiles
  %ring = ring.create : !ring
  %at = ring.start : !cursor
  %free = ring.acquire %ring[%at] : !ring
  ring.fill %free from %from[%i] : !tiles
  ring.commit %ring[%at] : !ring
  %full = ring.wait %ring[%at] : !ring
  ring.release %ring[%at] : !ring
}

// Registers move only between whole warpgroups.
// CHECK-LABEL: @odd_number_of_warps
tile.kernel @odd_number_of_warps(%X: !array, %i: index)
    attributes {target = "sm_90a", warps = 6} {
  // CHECK: ring.role "load" warps 4 captures
  // CHECK: ring.role "math" warps 6 captures
  %from = tile.partition %X : !tiles
  %ring = ring.create : !ring
  %at = ring.start : !cursor
  %free = ring.acquire %ring[%at] : !ring
  ring.fill %free from %from[%i] : !tiles
  ring.commit %ring[%at] : !ring
  %full = ring.wait %ring[%at] : !ring
  ring.release %ring[%at] : !ring
}

//===----------------------------------------------------------------------===//
// Kernels that stay sequential
//===----------------------------------------------------------------------===//

// CHECK-LABEL: @no_ring
tile.kernel @no_ring() attributes {target = "sm_90a", warps = 4} {
  // CHECK-NOT: ring.specialize
}

// CHECK-LABEL: @hint
tile.kernel @hint() attributes {specialize = false, target = "sm_90a", warps = 4} {
  // CHECK-NEXT: ring.create
  // CHECK-NEXT: }
  %ring = ring.create : !ring
}

// CHECK-LABEL: @full_block
// expected-remark @below {{not specialized: the block has no warps to spare}}
tile.kernel @full_block() attributes {target = "sm_90a", warps = 32} {
  // CHECK-NEXT: ring.create
  // CHECK-NEXT: }
  %ring = ring.create : !ring
}

// CHECK-LABEL: @full_multiprocessor
// expected-remark @below {{not specialized: the block has no warps to spare}}
tile.kernel @full_multiprocessor() attributes {occupancy = 7, target = "sm_120a", warps = 4} {
  // CHECK-NEXT: ring.create
  // CHECK-NEXT: }
  %ring = ring.create : !ring
}

// CHECK-LABEL: @variants_make_no_remarks
tile.kernel @variants_make_no_remarks()
    attributes {target = "sm_90a", variant_of = "full_block", warps = 32} {
  // CHECK-NEXT: ring.create
  // CHECK-NEXT: }
  %ring = ring.create : !ring
}

// CHECK-LABEL: @own_barrier
tile.kernel @own_barrier() attributes {target = "sm_90a", warps = 4} {
  // CHECK-NEXT: ring.create
  // CHECK-NEXT: tma.sync
  %ring = ring.create : !ring
  // expected-remark @below {{not specialized: the kernel synchronizes its own threads}}
  tma.sync group
}

// CHECK-LABEL: @index_from_an_output
tile.kernel @index_from_an_output(%X: !array, %Y: !array, %n: index)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK-NOT: ring.specialize
  // CHECK: ring.commit
  %from = tile.partition %X : !tiles
  %to = tile.partition %Y : !tiles
  %ring = ring.create : !ring
  %at = ring.start : !cursor
  %zero = arith.constant dense<0> : tensor<64xi32>
  tile.store %zero, %to[%n] : !tiles
  // expected-remark @below {{not specialized: both the loads and the rest depend on this op}}
  %entry = memref.load %Y[%n] : !array
  %i = arith.index_cast %entry : i32 to index
  %free = ring.acquire %ring[%at] : !ring
  ring.fill %free from %from[%i] : !tiles
  ring.commit %ring[%at] : !ring
}

// The roles would add in different orders, and could disagree.
// CHECK-LABEL: @index_from_a_sum_of_floats
tile.kernel @index_from_a_sum_of_floats(%X: !array, %Y: !array, %x: f32)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK-NOT: ring.specialize
  // CHECK: ring.release
  %from = tile.partition %X : !tiles
  %to = tile.partition %Y : !tiles
  %ring = ring.create : !ring
  %at = ring.start : !cursor
  %terms = tensor.splat %x : tensor<64xf32>
  // expected-remark @below {{not specialized: both the loads and the rest depend on this op}}
  %total = tile.reduce %terms along 0 : tensor<64xf32> -> f32 with (%a: f32, %b: f32) {
    %sum = arith.addf %a, %b : f32
    tile.yield %sum : f32
  }
  %rounded = arith.fptosi %total : f32 to i32
  %i = arith.index_cast %rounded : i32 to index
  %free = ring.acquire %ring[%at] : !ring
  ring.fill %free from %from[%i] : !tiles
  ring.commit %ring[%at] : !ring
  %full = ring.wait %ring[%at] : !ring
  tile.store %full, %to[%i] : !tiles, !view
  ring.release %ring[%at] : !ring
}
