// RUN: tile-opt %s --tma-allocate | FileCheck %s

!view = !tma.view<64xf32 order [0]>

// CHECK-LABEL: @no_buffers
tile.kernel @no_buffers() {
  // CHECK-SAME: shared_bytes = 0 :
}

// CHECK-LABEL: @one_after_the_other
tile.kernel @one_after_the_other(%i: index) {
  // CHECK-SAME: shared_bytes = 256 :
  // CHECK-NEXT: tma.alloc offset 0 :
  // CHECK-NEXT: tma.alloc offset 0 :
  %first = tma.alloc : !view
  %second = tma.alloc : !view
  %0 = tile.read_element %first[%i] : !view
  %1 = tile.read_element %second[%i] : !view
}

// CHECK-LABEL: @interleaved
tile.kernel @interleaved(%i: index) {
  // CHECK-SAME: shared_bytes = 512 :
  // CHECK-NEXT: tma.alloc offset 0 :
  // CHECK-NEXT: tma.alloc offset 256 :
  %first = tma.alloc : !view
  %second = tma.alloc : !view
  %0 = tile.read_element %first[%i] : !view
  %1 = tile.read_element %second[%i] : !view
  %2 = tile.read_element %first[%i] : !view
}

// CHECK-LABEL: @live_around_a_loop
tile.kernel @live_around_a_loop(%n: index) {
  // CHECK-SAME: shared_bytes = 512 :
  %first = tma.alloc : !view
  %second = tma.alloc : !view
  scf.for %i = %n to %n step %n {
    %0 = tile.read_element %first[%i] : !view
    %1 = tile.read_element %second[%i] : !view
  }
}

// CHECK-LABEL: @chosen_at_run_time
tile.kernel @chosen_at_run_time(%i: index) {
  // CHECK-SAME: shared_bytes = 512 :
  %first = tma.alloc : !view
  %second = tma.alloc : !view
  %is_first = arith.cmpi eq, %i, %i : index
  %either = arith.select %is_first, %first, %second : !view
  %0 = tile.read_element %either[%i] : !view
}

// CHECK-LABEL: @copy_keeps_its_buffer
tile.kernel @copy_keeps_its_buffer(%map: !tma.map<64xf32 order [0]>, %at: i32, %i: index) {
  // CHECK-SAME: shared_bytes = 512 :
  %first = tma.alloc : !view
  %second = tma.alloc : !view
  tma.elect group {
    tma.store %first to %map[%at] : !tma.map<64xf32 order [0]>
    tma.store_wait
  }
  %0 = tile.read_element %second[%i] : !view
}

// CHECK-LABEL: @dealloc_frees_it
tile.kernel @dealloc_frees_it(%map: !tma.map<64xf32 order [0]>, %at: i32, %i: index) {
  // CHECK-SAME: shared_bytes = 256 :
  %first = tma.alloc : !view
  %second = tma.alloc : !view
  tma.elect group {
    tma.store %first to %map[%at] : !tma.map<64xf32 order [0]>
    tma.store_wait
  }
  tma.dealloc %first : !view
  %0 = tile.read_element %second[%i] : !view
}

// CHECK-LABEL: @mbarriers_live_to_the_end
tile.kernel @mbarriers_live_to_the_end() {
  // CHECK-NEXT: tma.alloc offset 0 :
  // CHECK-NEXT: tma.alloc offset 8 :
  %first = tma.alloc : !tma.mbarrier
  %second = tma.alloc : !tma.mbarrier
  tma.arrive %first
  tma.arrive %second
}

!dense = !tma.view<1040xi8 order [0]>
!swizzled = !tma.view<8x64xf16 order [1, 0] swizzle 128>

// CHECK-LABEL: @swizzled_tile_starts_a_period
tile.kernel @swizzled_tile_starts_a_period(%i: index) {
  // CHECK-SAME: shared_bytes = 3072 :
  // CHECK-NEXT: tma.alloc offset 0 :
  // CHECK-NEXT: tma.alloc offset 2048 :
  %dense = tma.alloc : !dense
  %swizzled = tma.alloc : !swizzled
  %0 = tile.read_element %dense[%i] : !dense
  %1 = tile.read_element %swizzled[%i, %i] : !swizzled
  %2 = tile.read_element %dense[%i] : !dense
}

// A stage of 1024 + 8 bytes is padded to 2048.
// CHECK-LABEL: @padded_stages
tile.kernel @padded_stages() {
  // CHECK-SAME: shared_bytes = 6144 :
  %stages = tma.alloc : !tma.stages<3 x [8x64xf16 order [1, 0] swizzle 128, mbarrier]>
}

// Roles run at once, and each instance has its own copy.
// CHECK-LABEL: @roles
tile.kernel @roles(%i: index) {
  // CHECK-SAME: shared_bytes = 768 :
  ring.specialize {
    ring.role "load" warps 4 captures(%i = %i : index) {
      // CHECK: tma.alloc offset 512 :
      %view = tma.alloc : !view
      %0 = tile.read_element %view[%i] : !view
    }
    ring.role "math" warps 4 instances 2 captures(%i = %i : index) {
      // CHECK: tma.alloc offset 0 :
      %view = tma.alloc : !view
      %0 = tile.read_element %view[%i] : !view
    }
  }
}

// LLVM may widen a load to the end of its 16 bytes.
// CHECK-LABEL: @peak_is_rounded_up
tile.kernel @peak_is_rounded_up() {
  // CHECK-SAME: shared_bytes = 16 :
  %view = tma.alloc : !tma.view<3xi8 order [0]>
}
