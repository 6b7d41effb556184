// RUN: tile-opt %s --tma-insert-fences -o %t
// RUN: FileCheck %s < %t

// Nothing is missing afterwards, so a second run adds nothing.
// RUN: tile-opt %t --tma-insert-fences | diff - %t

#layout = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
!tile = tensor<64xf32, #layout>
!view = !tma.view<64xf32 order [0]>
!map = !tma.map<64xf32 order [0]>

// CHECK-LABEL: @reads_and_writes
tile.kernel @reads_and_writes() {
  %view = tma.alloc offset 0 : !view
  %one = arith.constant dense<1.0> : !tile
  // CHECK: tile.write
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tile.read
  // CHECK-NEXT: tile.read
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tile.write
  // CHECK-NEXT: }
  tile.write %one, %view : !view, !tile
  %0 = tile.read %view : !view, !tile
  %1 = tile.read %view : !view, !tile
  tile.write %one, %view : !view, !tile
}

// CHECK-LABEL: @reuse_of_memory
tile.kernel @reuse_of_memory() {
  %view = tma.alloc offset 0 : !view
  %one = arith.constant dense<1.0> : !tile
  %apart = tma.alloc offset 256 : !view
  %reused = tma.alloc offset 128 : !view
  // CHECK: tile.read
  // CHECK-NEXT: tile.write
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tile.write
  %0 = tile.read %view : !view, !tile
  tile.write %one, %apart : !view, !tile
  tile.write %one, %reused : !view, !tile
}

// CHECK-LABEL: @barrier_in_one_branch
tile.kernel @barrier_in_one_branch(%n: index) {
  %view = tma.alloc offset 0 : !view
  %one = arith.constant dense<1.0> : !tile
  %condition = arith.cmpi eq, %n, %n : index
  tile.write %one, %view : !view, !tile
  // CHECK: scf.if
  // CHECK-NEXT:   tma.sync group
  // CHECK-NEXT: }
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tile.read
  scf.if %condition {
    tma.sync group
  }
  %0 = tile.read %view : !view, !tile
}

// CHECK-LABEL: @barrier_before_a_loop
tile.kernel @barrier_before_a_loop(%n: index) {
  %view = tma.alloc offset 0 : !view
  %one = arith.constant dense<1.0> : !tile
  // CHECK: tile.write
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: scf.for
  // CHECK-NEXT:   tile.read
  // CHECK-NEXT: }
  tile.write %one, %view : !view, !tile
  scf.for %i = %n to %n step %n {
    %0 = tile.read %view : !view, !tile
  }
}

// CHECK-LABEL: @conflict_with_the_last_step
tile.kernel @conflict_with_the_last_step(%n: index) {
  %view = tma.alloc offset 0 : !view
  %one = arith.constant dense<1.0> : !tile
  // CHECK: scf.for
  // CHECK-NEXT:   tma.sync group
  // CHECK-NEXT:   tile.write
  // CHECK-NEXT:   tma.sync group
  // CHECK-NEXT:   tile.read
  scf.for %i = %n to %n step %n {
    tile.write %one, %view : !view, !tile
    %0 = tile.read %view : !view, !tile
  }
}

// CHECK-LABEL: @store_after_write
tile.kernel @store_after_write(%map: !map, %at: i32) {
  %view = tma.alloc offset 0 : !view
  %one = arith.constant dense<1.0> : !tile
  // CHECK: tile.write
  // CHECK-NEXT: tma.proxy_fence
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tma.elect group
  tile.write %one, %view : !view, !tile
  tma.elect group {
    tma.store %view to %map[%at] : !map
    tma.store_wait
  }
  // Only the elected thread has seen the store finish.
  // CHECK: tma.store_wait
  // CHECK-NEXT: }
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tile.write
  tile.write %one, %view : !view, !tile
}

// CHECK-LABEL: @refill_after_read
tile.kernel @refill_after_read(%map: !map, %at: i32) {
  %view = tma.alloc offset 0 : !view
  %pair = tma.alloc offset 256 : !tma.stages<1 x [mbarrier, mbarrier]>
  %c0 = arith.constant 0 : index
  %full, %empty = tma.stage %pair[%c0] : !tma.stages<1 x [mbarrier, mbarrier]>
  // CHECK: tile.read
  // CHECK-NEXT: tma.proxy_fence
  // CHECK-NEXT: tma.sync warp
  // CHECK-NEXT: tma.elect warp
  %0 = tile.read %view : !view, !tile
  tma.elect warp {
    tma.arrive %empty
  }
  // The mbarrier does the rest.
  // CHECK: }
  // CHECK-NEXT: tma.elect group
  tma.elect group {
    tma.wait %empty parity %at
    tma.load %map[%at] to %view signal %full : !map
  }
}

// CHECK-LABEL: @roles_see_the_initialization
tile.kernel @roles_see_the_initialization() {
  %full = tma.alloc offset 0 : !tma.mbarrier
  // CHECK: tma.init
  // CHECK-NEXT: }
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: ring.specialize
  tma.elect group {
    tma.init %full arrivals 64
  }
  ring.specialize {
    // CHECK-NEXT: ring.role
    // CHECK-NEXT:   tma.arrive
    ring.role "math" warps 2 captures(%full = %full : !tma.mbarrier) {
      tma.arrive %full
    }
  }
}

!tiles = !tile.partition<64, memref<?xf32>>

// CHECK-LABEL: @global_memory
tile.kernel @global_memory(%X: memref<?xf32>, %i: index) {
  %tiles = tile.partition %X : !tiles
  %one = arith.constant dense<1.0> : !tile
  // CHECK: tile.store
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tile.load
  tile.store %one, %tiles[%i] via threads : !tiles, !tile
  %0 = tile.load %tiles[%i] via threads : !tiles, !tile
}

// Only the thread that waited knows that the tile has landed.
// CHECK-LABEL: @wait_by_one_thread
tile.kernel @wait_by_one_thread(%map: !map, %at: i32) {
  %view = tma.alloc offset 0 : !view
  %full = tma.alloc offset 256 : !tma.mbarrier
  // CHECK: tma.wait
  // CHECK-NEXT: }
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tile.read
  tma.elect group {
    tma.load %map[%at] to %view signal %full : !map
    tma.wait %full parity %at
  }
  %0 = tile.read %view : !view, !tile
}

// CHECK-LABEL: @wait_by_all_threads
tile.kernel @wait_by_all_threads(%map: !map, %at: i32) {
  %view = tma.alloc offset 0 : !view
  %full = tma.alloc offset 256 : !tma.mbarrier
  // CHECK: tma.load
  // CHECK-NEXT: }
  // CHECK-NEXT: tma.wait
  // CHECK-NEXT: tile.read
  tma.elect group {
    tma.load %map[%at] to %view signal %full : !map
  }
  tma.wait %full parity %at
  %0 = tile.read %view : !view, !tile
}

// This arrival belongs to some other buffer, so it does not order the refill.
// CHECK-LABEL: @refill_after_another_arrival
tile.kernel @refill_after_another_arrival(%map: !map, %at: i32) {
  %view = tma.alloc offset 0 : !view
  %full = tma.alloc offset 256 : !tma.mbarrier
  %other = tma.alloc offset 264 : !tma.mbarrier
  %0 = tile.read %view : !view, !tile
  // CHECK: tma.arrive
  // CHECK-NEXT: }
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tma.elect group
  tma.elect warp {
    tma.arrive %other
  }
  tma.elect group {
    tma.load %map[%at] to %view signal %full : !map
  }
}

// CHECK-LABEL: @array_handed_to_another_role
tile.kernel @array_handed_to_another_role(%X: memref<?xf32>, %i: index, %phase: i32) {
  %tiles = tile.partition %X : !tiles
  %done = tma.alloc offset 0 : !tma.mbarrier
  ring.specialize {
    // CHECK: tile.store
    // CHECK-NEXT: tma.sync group
    // CHECK-NEXT: tma.elect group
    ring.role "writer" warps 2
        captures(%tiles = %tiles : !tiles, %done = %done : !tma.mbarrier, %i = %i : index) {
      %one = arith.constant dense<1.0> : !tile
      tile.store %one, %tiles[%i] via threads : !tiles, !tile
      tma.elect group {
        tma.arrive %done
      }
    }
    // CHECK: tma.wait
    // CHECK-NEXT: tile.load
    ring.role "reader" warps 2
        captures(%tiles = %tiles : !tiles, %done = %done : !tma.mbarrier, %i = %i : index,
                 %phase = %phase : i32) {
      tma.wait %done parity %phase
      %0 = tile.load %tiles[%i] via threads : !tiles, !tile
    }
  }
}

!mbarriers = !tma.stages<2 x [mbarrier]>

// All threads wait too, but perhaps for another stage.
// CHECK-LABEL: @wait_for_another_stage
tile.kernel @wait_for_another_stage(%map: !map, %at: i32, %i: index, %j: index) {
  %view = tma.alloc offset 0 : !view
  %mbarriers = tma.alloc offset 256 : !mbarriers
  %full = tma.stage %mbarriers[%i] : !mbarriers
  %other = tma.stage %mbarriers[%j] : !mbarriers
  tma.elect group {
    tma.load %map[%at] to %view signal %full : !map
    tma.wait %full parity %at
  }
  // CHECK: tma.load
  // CHECK-NEXT: tma.wait
  // CHECK-NEXT: }
  // CHECK-NEXT: tma.wait
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tile.read
  tma.wait %other parity %at
  %0 = tile.read %view : !view, !tile
}

// An "empty" mbarrier tells of no write, so the read needs no barrier.
// CHECK-LABEL: @wait_for_the_end_of_reads
tile.kernel @wait_for_the_end_of_reads(%map: !map, %at: i32, %i: index) {
  %view = tma.alloc offset 0 : !view
  %pair = tma.alloc offset 256 : !tma.stages<1 x [mbarrier, mbarrier]>
  %full, %empty = tma.stage %pair[%i] : !tma.stages<1 x [mbarrier, mbarrier]>
  tma.elect group {
    tma.wait %empty parity %at
    tma.load %map[%at] to %view signal %full : !map
  }
  // CHECK: tma.load
  // CHECK-NEXT: }
  // CHECK-NEXT: tma.wait
  // CHECK-NEXT: tile.read
  tma.wait %full parity %at
  %0 = tile.read %view : !view, !tile
}
