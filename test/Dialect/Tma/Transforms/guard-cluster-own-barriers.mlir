// Whether a barrier of the kernel's own covers the first access to a peer.

// RUN: tile-opt %s --tma-guard-cluster | FileCheck %s

!theirs = !tma.cluster<!tma.mbarrier>

// CHECK-LABEL: @barrier_after_the_access
tile.kernel @barrier_after_the_access(%n: index) attributes {cluster = 2} {
  %full = tma.alloc : !tma.mbarrier
  %theirs = tma.peer %full[%n] : !theirs
  // CHECK: tma.sync cluster
  // CHECK-NEXT: scf.for
  scf.for %i = %n to %n step %n {
    tma.arrive %theirs : !theirs
    tma.sync cluster
  }
}

// CHECK-LABEL: @barrier_that_may_not_run
tile.kernel @barrier_that_may_not_run(%n: index) attributes {cluster = 2} {
  %full = tma.alloc : !tma.mbarrier
  %theirs = tma.peer %full[%n] : !theirs
  scf.for %i = %n to %n step %n {
    tma.sync cluster
  }
  // CHECK: scf.for
  // CHECK: }
  // CHECK-NEXT: tma.sync cluster
  // CHECK-NEXT: tma.arrive
  tma.arrive %theirs : !theirs
}

// CHECK-LABEL: @init_between_the_halves
tile.kernel @init_between_the_halves(%n: index) attributes {cluster = 2} {
  %full = tma.alloc : !tma.mbarrier
  %theirs = tma.peer %full[%n] : !theirs
  tma.cluster_arrive
  tma.elect group {
    tma.init %full arrivals 1
  }
  // CHECK: tma.cluster_wait
  // CHECK-NEXT: tma.sync cluster
  // CHECK-NEXT: tma.arrive
  tma.cluster_wait
  tma.arrive %theirs : !theirs
}

// CHECK-LABEL: @halves_around_a_loop
tile.kernel @halves_around_a_loop(%n: index) attributes {cluster = 2} {
  %full = tma.alloc : !tma.mbarrier
  %theirs = tma.peer %full[%n] : !theirs
  // CHECK-NOT: tma.sync
  // CHECK: tma.arrive
  tma.cluster_arrive
  scf.for %i = %n to %n step %n {
    tma.cluster_wait
    tma.arrive %theirs : !theirs
    tma.cluster_arrive
  }
  tma.cluster_wait
}
