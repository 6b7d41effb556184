// RUN: tile-opt %s --convert-ring-to-tma | FileCheck %s --implicit-check-not='!ring.'

#layout = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
!tile = tensor<64xf32, #layout>
!view = !tma.view<64xf32 order [0]>
!ring = !ring.ring<3 x [64xf32 order [0]]>
!cursor = !ring.cursor<3>
!tiles = !tile.partition<64, memref<?xf32>>

// CHECK-LABEL: @fed_by_copies
tile.kernel @fed_by_copies(%X: memref<?xf32>, %n: index)
    attributes {target = "sm_90a", warps = 2} {
  // CHECK-DAG: %[[C0:.+]] = arith.constant 0 : i32
  // CHECK-DAG: %[[C1:.+]] = arith.constant 1 : i32
  // CHECK-DAG: %[[C3:.+]] = arith.constant 3 : i32
  %tiles = tile.partition %X : !tiles

  // One thread commits, and each warp releases.
  // CHECK: %[[STAGES:.+]] = tma.alloc : !tma.stages<3 x [64xf32 order [0]]>
  // CHECK: %[[MBARRIERS:.+]] = tma.alloc : !tma.stages<3 x [mbarrier, mbarrier]>
  // CHECK: %[[NEW:.+]]:2 = tma.stage %[[MBARRIERS]]
  // CHECK-NEXT: tma.init %[[NEW]]#0 arrivals 1
  // CHECK-NEXT: tma.init %[[NEW]]#1 arrivals 2
  %ring = ring.create : !ring
  %start = ring.start : !cursor

  // CHECK: scf.for {{.+}} iter_args(%[[INDEX:.+]] = %[[C0]], %[[PARITY:.+]] = %[[C0]])
  scf.for %k = %n to %n step %n iter_args(%at = %start) -> !cursor {
    // CHECK: %[[AT:.+]] = arith.index_castui %[[INDEX]]
    // CHECK: %[[PAIR:.+]]:2 = tma.stage %[[MBARRIERS]][%[[AT]]]
    // CHECK: %[[VIEW:.+]] = tma.stage %[[STAGES]][%[[AT]]]
    // CHECK: %[[LAST_LAP:.+]] = arith.xori %[[PARITY]], %[[C1]]
    // CHECK: %[[MAP:.+]] = tma.tensor_map %X
    // CHECK: tma.elect group {
    // CHECK-NEXT: tma.wait %[[PAIR]]#1 parity %[[LAST_LAP]]
    // CHECK-NEXT: tma.arrive %[[PAIR]]#0 expect 256
    // CHECK-NEXT: tma.load %[[MAP]][%{{.+}}] to %[[VIEW]] signal %[[PAIR]]#0
    // CHECK-NEXT: }
    %free = ring.acquire %ring[%at] : !ring
    ring.fill %free from %tiles[%k] : !tiles, !view
    ring.commit %ring[%at] : !ring

    // CHECK: %[[PAIR:.+]]:2 = tma.stage %[[MBARRIERS]]
    // CHECK: tma.wait %[[PAIR]]#0 parity %[[PARITY]]
    %full = ring.wait %ring[%at] : !ring

    // CHECK: %[[PAIR:.+]]:2 = tma.stage %[[MBARRIERS]]
    // CHECK-NEXT: tma.elect warp {
    // CHECK-NEXT: tma.arrive %[[PAIR]]#1
    ring.release %ring[%at] : !ring

    // CHECK: %[[SUM:.+]] = arith.addi %[[INDEX]], %[[C1]]
    // CHECK-NEXT: %[[WRAPS:.+]] = arith.cmpi eq, %[[SUM]], %[[C3]]
    // CHECK-NEXT: %[[NEXT_INDEX:.+]] = arith.select %[[WRAPS]], %[[C0]], %[[SUM]]
    // CHECK-NEXT: %[[FLIP:.+]] = arith.extui %[[WRAPS]]
    // CHECK-NEXT: %[[NEXT_PARITY:.+]] = arith.xori %[[PARITY]], %[[FLIP]]
    // CHECK-NEXT: scf.yield %[[NEXT_INDEX]], %[[NEXT_PARITY]]
    %next = ring.advance %at : !cursor
    scf.yield %next : !cursor
  }
  // CHECK: tma.dealloc %[[STAGES]]
}

// Ten stages are three laps and one stage.
// CHECK-LABEL: @advance_by_a_count
tile.kernel @advance_by_a_count() attributes {target = "sm_90a", warps = 2} {
  // CHECK-DAG: %[[INDEX:.+]] = arith.constant 1 : index
  // CHECK-DAG: %[[PARITY:.+]] = arith.constant 1 : i32
  // CHECK: tma.arrive
  // CHECK: %[[PAIR:.+]]:2 = tma.stage %{{.+}}[%[[INDEX]]]
  // CHECK: tma.wait %[[PAIR]]#0 parity %[[PARITY]]
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  %c10 = arith.constant 10 : index
  %at = ring.advance %start by %c10 : !cursor
  ring.commit %ring[%start] : !ring
  %full = ring.wait %ring[%at] : !ring
}

!pair = !ring.ring<3 x [64xf32 order [0], 64xf32 order [0]]>

// The consumer must wait for the threads' writes as well as for the copy.
// CHECK-LABEL: @fed_by_copies_and_threads
tile.kernel @fed_by_copies_and_threads(%X: memref<?xf32>, %i: index)
    attributes {target = "sm_90a", warps = 2} {
  // CHECK: tma.init %{{.+}}#0 arrivals 2
  // CHECK: %[[PAIR:.+]]:2 = tma.stage
  // CHECK-NOT: tma.elect
  // CHECK: tma.wait %[[PAIR]]#1
  // CHECK: tma.elect group {
  // CHECK-NEXT: tma.expect %[[PAIR]]#0 bytes 256
  // CHECK-NEXT: tma.load
  // CHECK: tile.write
  // CHECK: tma.elect warp {
  // CHECK-NEXT: tma.arrive %{{.+}}#0{{$}}
  %tiles = tile.partition %X : !tiles
  %one = arith.constant dense<1.0> : !tile
  %ring = ring.create : !pair
  %at = ring.start : !cursor
  %copied, %written = ring.acquire %ring[%at] : !pair
  ring.fill %copied from %tiles[%i] : !tiles, !view
  tile.write %one, %written : !view, !tile
  ring.commit %ring[%at] : !pair
}

!turns = !ring.ring<3 x [64xf32 order [0]], consumers = turns>

// CHECK-LABEL: @releases_of_instances
tile.kernel @releases_of_instances() attributes {target = "sm_90a", warps = 6} {
  // CHECK: tma.init %{{.+}}#1 arrivals 6
  // CHECK: tma.init %{{.+}}#1 arrivals 2
  // CHECK-NOT: tma.dealloc
  %all = ring.create : !ring
  %turns = ring.create : !turns
  ring.specialize {
    ring.role "math" warps 2 instances 3
        captures(%all = %all : !ring, %turns = %turns : !turns) {
      %at = ring.start : !cursor
      ring.release %all[%at] : !ring
      ring.release %turns[%at] : !turns
    }
  }
}

// CHECK-LABEL: @one_thread_runs_a_role_of_copies
tile.kernel @one_thread_runs_a_role_of_copies(%X: memref<?xf32>, %n: index)
    attributes {target = "sm_90a", warps = 4} {
  %ring = ring.create : !ring
  ring.specialize {
    // CHECK: ring.role "load"
    // CHECK-NEXT: tma.elect group {
    // CHECK-NOT: tma.elect
    // CHECK: scf.for
    // CHECK-NOT: tma.elect
    // CHECK: tma.load
    ring.role "load" warps 4
        captures(%ring = %ring : !ring, %X = %X : memref<?xf32>, %n = %n : index) {
      %tiles = tile.partition %X : !tiles
      %at = ring.start : !cursor
      scf.for %k = %n to %n step %n {
        %free = ring.acquire %ring[%at] : !ring
        ring.fill %free from %tiles[%k] : !tiles, !view
        ring.commit %ring[%at] : !ring
      }
    }
  }
}

// CHECK-LABEL: @stores
tile.kernel @stores(%X: memref<?xf32>, %i: index)
    attributes {target = "sm_90a", warps = 2} {
  %tiles = tile.partition %X : !tiles
  %view = tma.alloc : !view
  // A tile far outside the array must not wrap around into it.
  // CHECK: %[[CLAMPED:.+]] = arith.minui %i
  // CHECK-NEXT: %[[WIDE:.+]] = arith.muli %[[CLAMPED]], %c64
  // CHECK-NEXT: %[[FIRST:.+]] = arith.index_castui %[[WIDE]]
  // CHECK: tma.elect group {
  // CHECK-NEXT: tma.store %{{.+}} to %{{.+}}[%[[FIRST]]]
  // CHECK-NEXT: tma.store_wait
  tile.store %view, %tiles[%i] via tma : !tiles, !view
  // CHECK: tma.store %
  // CHECK-NEXT: }
  tma.sync group
  tile.store async %view, %tiles[%i] via tma : !tiles, !view
  // CHECK-NEXT: tile.store {{.+}} via threads
  tile.store %view, %tiles[%i] via threads : !tiles, !view
}

!head = memref<128xf32, strided<[1]>>

// TMA would store a tile that is past the view's end, but inside its array.
// CHECK-LABEL: @store_to_a_view
tile.kernel @store_to_a_view(%X: memref<?xf32>, %i: index)
    attributes {target = "sm_90a", warps = 2} {
  // CHECK: %[[IS_INSIDE:.+]] = arith.cmpi ult, %i, %c2
  // CHECK-NEXT: scf.if %[[IS_INSIDE]] {
  // CHECK: tma.store
  // CHECK-NEXT: tma.store_wait
  // CHECK-NEXT: }
  // Earlier stores are waited for either way.
  // CHECK-NEXT: } else {
  // CHECK-NEXT: tma.elect group {
  // CHECK-NEXT: tma.store_wait
  // CHECK-NEXT: }
  // CHECK-NEXT: }
  // CHECK-NEXT: }
  %head = memref.subview %X[0] [128] [1] : memref<?xf32> to !head
  %tiles = tile.partition %head : !tile.partition<64, !head>
  %view = tma.alloc : !view
  tile.store %view, %tiles[%i] via tma : !tile.partition<64, !head>, !view
}
