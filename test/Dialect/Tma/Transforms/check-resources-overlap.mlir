// RUN: tile-opt %s --tma-check-resources --split-input-file --verify-diagnostics

!view = !tma.view<64xf32 order [0]>

tile.kernel @one_after_the_other(%i: index)
    attributes {shared_bytes = 512, target = "sm_90a", warps = 2} {
  %first = tma.alloc offset 0 : !view
  %second = tma.alloc offset 128 : !view
  %0 = tile.read_element %first[%i] : !view
  %1 = tile.read_element %second[%i] : !view
}

// -----

!view = !tma.view<64xf32 order [0]>

tile.kernel @interleaved(%i: index)
    attributes {shared_bytes = 512, target = "sm_90a", warps = 2} {
  // expected-note @below {{that buffer is here}}
  %first = tma.alloc offset 0 : !view
  // expected-error @below {{overlaps a buffer that is live at the same time}}
  %second = tma.alloc offset 128 : !view
  %0 = tile.read_element %first[%i] : !view
  %1 = tile.read_element %second[%i] : !view
  %2 = tile.read_element %first[%i] : !view
}

// -----

!view = !tma.view<64xf32 order [0]>

tile.kernel @live_around_a_loop(%n: index)
    attributes {shared_bytes = 512, target = "sm_90a", warps = 2} {
  // expected-note @below {{that buffer is here}}
  %first = tma.alloc offset 0 : !view
  // expected-error @below {{overlaps a buffer that is live at the same time}}
  %second = tma.alloc offset 128 : !view
  scf.for %i = %n to %n step %n {
    %0 = tile.read_element %first[%i] : !view
    %1 = tile.read_element %second[%i] : !view
  }
}

// -----

!view = !tma.view<64xf32 order [0]>

tile.kernel @local_to_a_loop(%n: index)
    attributes {shared_bytes = 512, target = "sm_90a", warps = 2} {
  scf.for %i = %n to %n step %n {
    %first = tma.alloc offset 0 : !view
    %second = tma.alloc offset 128 : !view
    %0 = tile.read_element %first[%i] : !view
    %1 = tile.read_element %second[%i] : !view
  }
}

// -----

!view = !tma.view<64xf32 order [0]>
!map = !tma.map<64xf32 order [0]>

tile.kernel @copy_without_dealloc(%map: !map, %at: i32, %i: index)
    attributes {shared_bytes = 512, target = "sm_90a", warps = 2} {
  // expected-note @below {{that buffer is here}}
  %first = tma.alloc offset 0 : !view
  // expected-error @below {{overlaps a buffer that is live at the same time}}
  %second = tma.alloc offset 128 : !view
  tma.elect group {
    tma.store %first to %map[%at] : !map
    tma.store_wait
  }
  %0 = tile.read_element %second[%i] : !view
}

// -----

!view = !tma.view<64xf32 order [0]>
!map = !tma.map<64xf32 order [0]>

tile.kernel @copy_with_dealloc(%map: !map, %at: i32, %i: index)
    attributes {shared_bytes = 512, target = "sm_90a", warps = 2} {
  %first = tma.alloc offset 0 : !view
  %second = tma.alloc offset 128 : !view
  tma.elect group {
    tma.store %first to %map[%at] : !map
    tma.store_wait
  }
  tma.dealloc %first : !view
  %0 = tile.read_element %second[%i] : !view
}

// -----

!view = !tma.view<64xf32 order [0]>

tile.kernel @reused_mbarrier(%i: index)
    attributes {shared_bytes = 512, target = "sm_90a", warps = 2} {
  // expected-note @below {{that buffer is here}}
  %full = tma.alloc offset 128 : !tma.mbarrier
  // expected-error @below {{overlaps a buffer that is live at the same time}}
  %second = tma.alloc offset 128 : !view
  tma.arrive %full
  %0 = tile.read_element %second[%i] : !view
}

// -----

!view = !tma.view<64xf32 order [0]>

tile.kernel @two_roles(%i: index)
    attributes {shared_bytes = 512, target = "sm_90a", warps = 2} {
  ring.specialize {
    ring.role "load" warps 1 captures(%i = %i : index) {
      // expected-note @below {{that buffer is here}}
      %first = tma.alloc offset 0 : !view
      %0 = tile.read_element %first[%i] : !view
    }
    ring.role "math" warps 1 captures(%i = %i : index) {
      // expected-error @below {{overlaps a buffer that is live at the same time}}
      %second = tma.alloc offset 128 : !view
      %0 = tile.read_element %second[%i] : !view
    }
  }
}
