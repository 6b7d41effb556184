// The buffers that --tile-stage adds share space, and get the barriers for that.

// RUN: tile-opt %s --tile-stage --tma-allocate --tma-insert-fences --tma-check-resources \
// RUN:   | FileCheck %s --implicit-check-not=tma.sync

#across = #tile.layout<atom [128] registers [[64]] lanes [[1], [2], [4], [8], [16]] warps [[32]]>
#halves = #tile.layout<atom [128] registers [[32]] lanes [[1], [2], [4], [8], [16]] warps [[64]]>
!across = tensor<128xi32, #across>
!halves = tensor<128xi32, #halves>

// CHECK-LABEL: @one_after_the_other
tile.kernel @one_after_the_other() attributes {target = "sm_90a", warps = 2} {
  // CHECK-SAME: shared_bytes = 512 :
  %x = tile.iota along 0 : !across
  // CHECK: tma.alloc offset 0 :
  // CHECK-NEXT: tile.convert
  %y = tile.convert %x : !across -> !halves
  // CHECK-NEXT: tma.alloc offset 0 :
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tile.scan
  %running = tile.scan %y along 0 : !halves with (%a: i32, %b: i32) {
    tile.yield %a : i32
  }
  // CHECK: tma.alloc offset 0 :
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tile.convert
  %z = tile.convert %running : !halves -> !across
}

!view = !tma.view<128xi32 order [0]>

// CHECK-LABEL: @beside_a_live_buffer
tile.kernel @beside_a_live_buffer() attributes {target = "sm_90a", warps = 2} {
  // CHECK-SAME: shared_bytes = 1024 :
  %view = tma.alloc : !view
  // CHECK: tile.read
  // CHECK-NEXT: tma.alloc offset 512 :
  // CHECK-NEXT: tile.convert
  // CHECK-NEXT: tile.read
  %x = tile.read %view : !view, !across
  %y = tile.convert %x : !across -> !halves
  %z = tile.read %view : !view, !across
}

// A fast warp must not overwrite what a slow one still reads of the last step.
// CHECK-LABEL: @in_a_loop
tile.kernel @in_a_loop(%n: index) attributes {target = "sm_90a", warps = 2} {
  %x = tile.iota along 0 : !across
  // CHECK: scf.for
  // CHECK: tma.sync group
  // CHECK-NEXT: tile.reduce {{.+}} through
  scf.for %i = %n to %n step %n {
    %total = tile.reduce %x along 0 : !across -> i32 with (%a: i32, %b: i32) {
      tile.yield %a : i32
    }
  }
}
