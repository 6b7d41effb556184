// RUN: tile-opt %s --tma-guard-cluster --split-input-file --verify-diagnostics

tile.kernel @half_a_barrier(%rank: index) attributes {cluster = 2} {
  %full = tma.alloc : !tma.mbarrier
  %theirs = tma.peer %full[%rank] : !tma.cluster<!tma.mbarrier>
  tma.cluster_arrive
  // expected-error @below {{reaches a peer before 'tma.cluster_wait'}}
  tma.arrive %theirs : !tma.cluster<!tma.mbarrier>
  tma.cluster_wait
}

// -----

tile.kernel @no_room_for_a_barrier(%rank: index) attributes {cluster = 2} {
  %full = tma.alloc : !tma.mbarrier
  %theirs = tma.peer %full[%rank] : !tma.cluster<!tma.mbarrier>
  tma.elect group {
    // expected-note @below {{one is initialized here}}
    tma.init %full arrivals 1
    // expected-error @below {{needs a 'tma.sync cluster' after the peers initialize their mbarriers}}
    tma.arrive %theirs : !tma.cluster<!tma.mbarrier>
  }
}

// -----

tile.kernel @wait_without_an_arrival() attributes {cluster = 2} {
  // expected-error @below {{follows no 'tma.cluster_arrive'}}
  tma.cluster_wait
}

// -----

tile.kernel @two_arrivals() attributes {cluster = 2} {
  tma.cluster_arrive
  // expected-error @below {{arrives again before 'tma.cluster_wait'}}
  tma.sync cluster
}

// -----

// expected-error @below {{kernel ends between 'tma.cluster_arrive' and 'tma.cluster_wait'}}
tile.kernel @arrival_without_a_wait() attributes {cluster = 2} {
  tma.cluster_arrive
}
