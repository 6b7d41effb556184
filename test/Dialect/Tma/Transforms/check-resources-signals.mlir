// RUN: tile-opt %s --tma-allocate --tma-insert-fences --tma-check-resources --split-input-file \
// RUN:   --verify-diagnostics -o /dev/null

tile.kernel @one_arrival_too_many() attributes {target = "sm_90a", warps = 8} {
  %empty = tma.alloc : !tma.mbarrier
  tma.elect group {
    // expected-error @below {{waits for 9 arrivals, but they come in multiples of 8}}
    tma.init %empty arrivals 9
  }
  tma.elect warp {
    // expected-note @below {{8 threads arrive here}}
    tma.arrive %empty
  }
}

// -----

tile.kernel @bytes_of_one_copy_for_two(%X: memref<8x32xf32>)
    attributes {target = "sm_90a", warps = 4} {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %table = tma.alloc count 64 : !tma.ptr<f32>
  %other = tma.alloc count 64 : !tma.ptr<f32>
  %full = tma.alloc : !tma.mbarrier
  tma.elect group {
    tma.init %full arrivals 1
    // expected-error @below {{makes its mbarrier expect 256 bytes, but the copies bring 512}}
    tma.arrive %full expect 256
    tma.bulk_load %X[%c0, %c0] to %table count %c64 signal %full
        : memref<8x32xf32> to !tma.ptr<f32>, !tma.mbarrier
    // expected-note @below {{the last copy is here}}
    tma.bulk_load %X[%c0, %c0] to %other count %c64 signal %full
        : memref<8x32xf32> to !tma.ptr<f32>, !tma.mbarrier
  }
}

// -----

tile.kernel @nothing_expected(%X: memref<64xf32>) attributes {target = "sm_90a", warps = 4} {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %table = tma.alloc count 64 : !tma.ptr<f32>
  %full = tma.alloc : !tma.mbarrier
  tma.elect group {
    tma.init %full arrivals 1
    tma.arrive %full
    // expected-error @below {{signals an mbarrier that expects no bytes}}
    tma.bulk_load %X[%c0] to %table count %c64 signal %full
        : memref<64xf32> to !tma.ptr<f32>, !tma.mbarrier
  }
}

// -----

tile.kernel @announced_once_for_a_loop(%X: memref<64xf32>)
    attributes {target = "sm_90a", warps = 4} {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %table = tma.alloc count 64 : !tma.ptr<f32>
  %full = tma.alloc : !tma.mbarrier
  tma.elect group {
    tma.init %full arrivals 1
    tma.arrive %full expect 256
    scf.for %i = %c0 to %c64 step %c16 {
      %part = tma.offset %table[%i] : !tma.ptr<f32>
      tma.bulk_load %X[%i] to %part count %c16 signal %full
          : memref<64xf32> to !tma.ptr<f32>, !tma.mbarrier
    }
  }
}

// -----

// expected-note @below {{no barrier of the cluster ends this program}}
tile.kernel @ends_under_a_peer(%rank: index) attributes {target = "sm_90a", warps = 4, cluster = 2} {
  %full = tma.alloc : !tma.mbarrier
  %theirs = tma.peer %full[%rank] : !tma.cluster<!tma.mbarrier>
  tma.cluster_arrive
  tma.elect group {
    // expected-error @below {{may reach a block that has ended}}
    tma.arrive %theirs : !tma.cluster<!tma.mbarrier>
  }
  tma.cluster_wait
}
