// RUN: tile-opt %s --tma-check-resources --split-input-file --verify-diagnostics

#layout = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
!tile = tensor<64xf32, #layout>
!view = !tma.view<64xf32 order [0]>

tile.kernel @barrier() attributes {shared_bytes = 512, target = "sm_90a", warps = 2} {
  %view = tma.alloc offset 0 : !view
  %one = arith.constant dense<1.0> : !tile
  tile.write %one, %view : !view, !tile
  tma.sync group
  %0 = tile.read %view : !view, !tile
}

// -----

#layout = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
!tile = tensor<64xf32, #layout>
!view = !tma.view<64xf32 order [0]>

tile.kernel @barrier_of_one_warp()
    attributes {shared_bytes = 512, target = "sm_90a", warps = 2} {
  %view = tma.alloc offset 0 : !view
  %one = arith.constant dense<1.0> : !tile
  // expected-note @below {{that access is here}}
  tile.write %one, %view : !view, !tile
  tma.sync warp
  // expected-error @below {{needs a barrier after an earlier access to its memory}}
  %0 = tile.read %view : !view, !tile
}

// -----

#layout = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
!tile = tensor<64xf32, #layout>
!view = !tma.view<64xf32 order [0]>

tile.kernel @barrier_in_a_loop_without_steps(%n: index)
    attributes {shared_bytes = 512, target = "sm_90a", warps = 2} {
  %view = tma.alloc offset 0 : !view
  %one = arith.constant dense<1.0> : !tile
  // expected-note @below {{that access is here}}
  tile.write %one, %view : !view, !tile
  scf.for %i = %n to %n step %n {
    tma.sync group
  }
  // expected-error @below {{needs a barrier after an earlier access to its memory}}
  %0 = tile.read %view : !view, !tile
}

// -----

#layout = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
!tile = tensor<64xf32, #layout>
!view = !tma.view<64xf32 order [0]>

tile.kernel @write_over_the_last_step(%n: index)
    attributes {shared_bytes = 512, target = "sm_90a", warps = 2} {
  %view = tma.alloc offset 0 : !view
  %one = arith.constant dense<1.0> : !tile
  scf.for %i = %n to %n step %n {
    // expected-error @below {{needs a barrier after an earlier access to its memory}}
    tile.write %one, %view : !view, !tile
    tma.sync group
    // expected-note @below {{that access is here}}
    %0 = tile.read %view : !view, !tile
  }
}

// -----

#layout = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
!tile = tensor<64xf32, #layout>
!view = !tma.view<64xf32 order [0]>

tile.kernel @write_to_reused_memory()
    attributes {shared_bytes = 512, target = "sm_90a", warps = 2} {
  %view = tma.alloc offset 0 : !view
  %one = arith.constant dense<1.0> : !tile
  %old = tma.alloc offset 128 : !view
  // expected-note @below {{that access is here}}
  %0 = tile.read %old : !view, !tile
  // expected-error @below {{needs a barrier after an earlier access to its memory}}
  tile.write %one, %view : !view, !tile
}

// -----

#layout = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
!tile = tensor<64xf32, #layout>
!view = !tma.view<64xf32 order [0]>
!map = !tma.map<64xf32 order [0]>

tile.kernel @fence_then_barrier(%map: !map, %at: i32)
    attributes {shared_bytes = 512, target = "sm_90a", warps = 2} {
  %view = tma.alloc offset 0 : !view
  %one = arith.constant dense<1.0> : !tile
  tile.write %one, %view : !view, !tile
  tma.proxy_fence
  tma.sync group
  tma.elect group {
    tma.store %view to %map[%at] : !map
  }
}

// -----

#layout = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
!tile = tensor<64xf32, #layout>
!view = !tma.view<64xf32 order [0]>
!map = !tma.map<64xf32 order [0]>

tile.kernel @barrier_then_fence(%map: !map, %at: i32)
    attributes {shared_bytes = 512, target = "sm_90a", warps = 2} {
  %view = tma.alloc offset 0 : !view
  %one = arith.constant dense<1.0> : !tile
  // expected-note @below {{that access is here}}
  tile.write %one, %view : !view, !tile
  tma.sync group
  tma.proxy_fence
  tma.elect group {
    // expected-error @below {{needs a proxy fence and a barrier after an earlier access to its memory}}
    tma.store %view to %map[%at] : !map
  }
}

// -----

#layout = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
!tile = tensor<64xf32, #layout>
!view = !tma.view<64xf32 order [0]>
!map = !tma.map<64xf32 order [0]>

tile.kernel @fence_by_one_thread(%map: !map, %at: i32)
    attributes {shared_bytes = 512, target = "sm_90a", warps = 2} {
  %view = tma.alloc offset 0 : !view
  %one = arith.constant dense<1.0> : !tile
  // expected-note @below {{that access is here}}
  tile.write %one, %view : !view, !tile
  tma.elect group {
    tma.proxy_fence
  }
  tma.sync group
  tma.elect group {
    // expected-error @below {{needs a proxy fence and a barrier after an earlier access to its memory}}
    tma.store %view to %map[%at] : !map
  }
}

// -----

#layout = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
!tile = tensor<64xf32, #layout>
!view = !tma.view<64xf32 order [0]>
!map = !tma.map<64xf32 order [0]>

tile.kernel @refill_after_fence(%map: !map, %at: i32)
    attributes {shared_bytes = 512, target = "sm_90a", warps = 2} {
  %view = tma.alloc offset 0 : !view
  %pair = tma.alloc offset 256 : !tma.stages<1 x [mbarrier, mbarrier]>
  %c0 = arith.constant 0 : index
  %full, %empty = tma.stage %pair[%c0] : !tma.stages<1 x [mbarrier, mbarrier]>
  %0 = tile.read %view : !view, !tile
  tma.proxy_fence
  tma.sync warp
  tma.elect warp {
    tma.arrive %empty
  }
  tma.elect group {
    tma.wait %empty parity %at
    tma.expect %full bytes 256
    tma.load %map[%at] to %view signal %full : !map
  }
}

// -----

#layout = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
!tile = tensor<64xf32, #layout>
!view = !tma.view<64xf32 order [0]>
!map = !tma.map<64xf32 order [0]>

tile.kernel @refill_overtakes_a_read(%map: !map, %at: i32)
    attributes {shared_bytes = 512, target = "sm_90a", warps = 2} {
  %view = tma.alloc offset 0 : !view
  %pair = tma.alloc offset 256 : !tma.stages<1 x [mbarrier, mbarrier]>
  %c0 = arith.constant 0 : index
  %full, %empty = tma.stage %pair[%c0] : !tma.stages<1 x [mbarrier, mbarrier]>
  // expected-note @below {{that access is here}}
  %0 = tile.read %view : !view, !tile
  tma.sync warp
  tma.elect warp {
    tma.arrive %empty
  }
  tma.elect group {
    tma.wait %empty parity %at
    // expected-error @below {{needs a proxy fence and a barrier after an earlier access to its memory}}
    tma.load %map[%at] to %view signal %full : !map
  }
}

// -----

tile.kernel @role_meets_uninitialized_mbarrier()
    attributes {shared_bytes = 512, target = "sm_90a", warps = 2} {
  %full = tma.alloc offset 0 : !tma.mbarrier
  tma.elect group {
    // expected-note @below {{that access is here}}
    tma.init %full arrivals 64
  }
  ring.specialize {
    ring.role "math" warps 2 captures(%full = %full : !tma.mbarrier) {
      // expected-error @below {{needs a barrier after an earlier access to its memory}}
      tma.arrive %full
    }
  }
}

// -----

#layout = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
!tile = tensor<64xf32, #layout>
!view = !tma.view<64xf32 order [0]>
!map = !tma.map<64xf32 order [0]>

// The arrival is at an mbarrier that has nothing to do with the buffer.
tile.kernel @refill_after_another_arrival(%map: !map, %at: i32)
    attributes {shared_bytes = 512, target = "sm_90a", warps = 2} {
  %view = tma.alloc offset 0 : !view
  %full = tma.alloc offset 256 : !tma.mbarrier
  %other = tma.alloc offset 264 : !tma.mbarrier
  // expected-note @below {{that access is here}}
  %0 = tile.read %view : !view, !tile
  tma.proxy_fence
  tma.arrive %other
  tma.elect group {
    // expected-error @below {{needs a proxy fence and a barrier after an earlier access to its memory}}
    tma.load %map[%at] to %view signal %full : !map
  }
}

// -----

#layout = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
!tile = tensor<64xf32, #layout>
!view = !tma.view<64xf32 order [0]>
!map = !tma.map<64xf32 order [0]>

tile.kernel @only_one_thread_saw_the_store_end(%map: !map, %at: i32)
    attributes {shared_bytes = 512, target = "sm_90a", warps = 2} {
  %view = tma.alloc offset 0 : !view
  %one = arith.constant dense<1.0> : !tile
  tma.elect group {
    // expected-note @below {{that access is here}}
    tma.store %view to %map[%at] : !map
    tma.store_wait
  }
  // expected-error @below {{needs a barrier after an earlier access to its memory}}
  tile.write %one, %view : !view, !tile
}

// -----

#layout = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
!tile = tensor<64xi32, #layout>
!scratch = !tma.view<32xi64 order [0]>

tile.kernel @scratch_of_another_op(%i: index)
    attributes {shared_bytes = 256, target = "sm_90a", warps = 2} {
  %x = tile.iota along 0 : !tile
  %first = tma.alloc offset 0 : !scratch
  // expected-note @below {{that access is here}}
  tile.extract %x[%i] through(%first : !scratch) : !tile -> i32
  %second = tma.alloc offset 0 : !scratch
  // expected-error @below {{needs a barrier after an earlier access to its memory}}
  tile.extract %x[%i] through(%second : !scratch) : !tile -> i32
}

// -----

#layout = #tile.layout<atom [64] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
!tile = tensor<64xi32, #layout>
!scratch = !tma.view<1xi64 order [0]>

tile.kernel @scratch_of_the_last_step(%n: index)
    attributes {shared_bytes = 8, target = "sm_90a", warps = 2} {
  %x = tile.iota along 0 : !tile
  %scratch = tma.alloc offset 0 : !scratch
  scf.for %i = %n to %n step %n {
    // expected-error @below {{needs a barrier after an earlier access to its memory}}
    // expected-note @below {{that access is here}}
    tile.reduce %x along 0 through(%scratch : !scratch) : !tile -> i32
        with (%a: i32, %b: i32) {
      tile.yield %a : i32
    }
  }
}
