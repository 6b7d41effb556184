// RUN: tile-opt %s --tma-guard-cluster -o %t
// RUN: FileCheck %s --implicit-check-not="tma.sync cluster" < %t

// Nothing is missing afterwards, so a second run adds nothing.
// RUN: tile-opt %t --tma-guard-cluster | diff - %t

!theirs = !tma.cluster<!tma.mbarrier>

// CHECK-LABEL: @no_peers
tile.kernel @no_peers(%phase: i32) attributes {cluster = 2} {
  %full = tma.alloc : !tma.mbarrier
  // CHECK: tma.wait %{{.+}} parity %phase{{$}}
  tma.wait %full parity %phase
}

// CHECK-LABEL: @remote_arrival
tile.kernel @remote_arrival(%rank: index, %phase: i32) attributes {cluster = 2} {
  %full = tma.alloc : !tma.mbarrier
  %private = tma.alloc : !tma.mbarrier
  %theirs = tma.peer %full[%rank] : !theirs
  // CHECK: tma.init
  // CHECK-NEXT: }
  // CHECK-NEXT: tma.sync cluster
  // CHECK-NEXT: tma.arrive
  // CHECK-NEXT: tma.arrive
  // CHECK-NEXT: tma.wait %{{.+}} parity %phase cluster
  // CHECK-NEXT: tma.wait %{{.+}} parity %phase{{$}}
  // CHECK-NEXT: tma.sync cluster
  // CHECK-NEXT: }
  tma.elect group {
    tma.init %full arrivals 1
  }
  tma.arrive %theirs : !theirs
  tma.arrive %theirs : !theirs
  tma.wait %full parity %phase
  tma.wait %private parity %phase
}

// CHECK-LABEL: @multicast_in_a_loop
tile.kernel @multicast_in_a_loop(%map: !tma.map<8xf32>, %at: i32, %mask: i16, %n: index)
    attributes {cluster = 2} {
  %view = tma.alloc : !tma.view<8xf32>
  %full = tma.alloc : !tma.mbarrier
  // CHECK: tma.sync cluster
  // CHECK-NEXT: scf.for
  // CHECK: tma.wait {{.+}} cluster
  // CHECK-NEXT: }
  // CHECK-NEXT: tma.sync cluster
  scf.for %i = %n to %n step %n {
    tma.elect group {
      tma.load %map[%at] to %view signal %full multicast %mask : !tma.map<8xf32>
    }
    tma.wait %full parity %at
  }
}

// CHECK-LABEL: @generic_pointer
tile.kernel @generic_pointer(%rank: index) attributes {cluster = 2} {
  %table = tma.alloc : !tma.ptr<f32>
  %theirs = tma.peer %table[%rank] : !tma.cluster<!tma.ptr<f32>>
  %generic = tma.to_generic %theirs : !tma.cluster<!tma.ptr<f32>>
  // CHECK: tma.sync cluster
  // CHECK-NEXT: llvm.load
  // CHECK-NEXT: tma.sync cluster
  %value = llvm.load %generic : !llvm.ptr -> f32
}

// CHECK-LABEL: @halves_are_enough
tile.kernel @halves_are_enough(%rank: index) attributes {cluster = 2} {
  %full = tma.alloc : !tma.mbarrier
  %theirs = tma.peer %full[%rank] : !theirs
  tma.cluster_arrive
  tma.cluster_wait
  tma.arrive %theirs : !theirs
  tma.cluster_arrive
  tma.cluster_wait
}

// CHECK-LABEL: @access_between_the_halves
tile.kernel @access_between_the_halves(%rank: index) attributes {cluster = 2} {
  %full = tma.alloc : !tma.mbarrier
  %theirs = tma.peer %full[%rank] : !theirs
  tma.cluster_arrive
  tma.cluster_wait
  tma.cluster_arrive
  // CHECK: tma.arrive
  // CHECK-NEXT: tma.cluster_wait
  // CHECK-NEXT: tma.sync cluster
  tma.arrive %theirs : !theirs
  tma.cluster_wait
}

// CHECK-LABEL: @later_init
tile.kernel @later_init(%rank: index) attributes {cluster = 2} {
  %full = tma.alloc : !tma.mbarrier
  %theirs = tma.peer %full[%rank] : !theirs
  // CHECK: tma.sync cluster
  tma.sync cluster
  // CHECK: tma.init
  // CHECK-NEXT: }
  // CHECK-NEXT: tma.sync cluster
  // CHECK-NEXT: tma.arrive
  // CHECK-NEXT: tma.sync cluster
  tma.elect group {
    tma.init %full arrivals 1
  }
  tma.arrive %theirs : !theirs
}

// CHECK-LABEL: @every_role_waits
tile.kernel @every_role_waits(%rank: index) attributes {cluster = 2} {
  %full = tma.alloc : !tma.mbarrier
  %theirs = tma.peer %full[%rank] : !theirs
  // CHECK: tma.sync cluster
  // CHECK-NEXT: ring.specialize
  ring.specialize {
    // CHECK: tma.arrive
    // CHECK-NEXT: tma.sync cluster
    ring.role "signal" warps 4 captures(%theirs = %theirs : !theirs) {
      tma.arrive %theirs : !theirs
    }
    // CHECK: ring.role "idle"
    // CHECK-NEXT: tma.sync cluster
    ring.role "idle" warps 4 {
    }
  }
}
