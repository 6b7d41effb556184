// RUN: tile-opt %s --tile-assign-layouts --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @slices_narrow_the_swizzle
tile.kernel @slices_narrow_the_swizzle(%i: index) attributes {target = "sm_90a", warps = 4} {
  // CHECK: tma.slice {{.+}} : !tma.view<8x64xf16 order [1, 0] swizzle 64> to !tma.view<8x32xf16 order [1, 0] swizzle 64>
  %wide = tma.alloc : !tma.view<8x64xf16>
  %columns = tma.slice %wide[%i] : !tma.view<8x64xf16> to !tma.view<8x32xf16>
  // CHECK: tma.slice {{.+}} : !tma.view<8x64xf16 order [1, 0]> to !tma.view<4x64xf16 order [1, 0]>
  %short = tma.alloc : !tma.view<8x64xf16>
  %rows = tma.slice %short[%i] : !tma.view<8x64xf16> to !tma.view<4x64xf16>
}

!columns = memref<?x?xf16, strided<[1, ?]>>
!view = !tma.view<32x64xf16>
!map = !tma.map<32x64xf16, pad nan>
!their_mbarrier = !tma.cluster<!tma.mbarrier>

// The order goes from the array to a peer's view, and on to what is sent there.
// CHECK-LABEL: @peers
tile.kernel @peers(%A: !columns, %at: i32, %rank: index)
    attributes {cluster = 2, target = "sm_90a", warps = 4} {
  // CHECK-NEXT: tma.alloc : !tma.view<32x64xf16 order [0, 1] swizzle 64>
  // CHECK-NEXT: tma.alloc : !tma.view<32x64xf16 order [0, 1] swizzle 64>
  // CHECK-NEXT: tma.peer {{.+}} : !tma.cluster<!tma.view<32x64xf16 order [0, 1] swizzle 64>>
  %inbox = tma.alloc : !view
  %outbox = tma.alloc : !view
  %theirs = tma.peer %inbox[%rank] : !tma.cluster<!view>
  %full = tma.alloc : !tma.mbarrier
  %their_full = tma.peer %full[%rank] : !their_mbarrier
  // CHECK: -> !tma.map<32x64xf16 order [0, 1] swizzle 64, pad nan>
  %map = tma.tensor_map %A : !columns -> !map
  tma.elect group {
    tma.load %map[%at, %at] to %theirs signal %their_full : !map -> cluster
    tma.send %outbox to %theirs signal %their_full : !tma.cluster<!view>, !their_mbarrier
  }
}

// CHECK-LABEL: @im2col
tile.kernel @im2col(%X: memref<?x?x?xf16>) attributes {target = "sm_90a", warps = 4} {
  // CHECK-NEXT: -> !tma.map<8x512xf16 order [1, 0] swizzle 128, im2col [-1] to [-1]>
  %map = tma.tensor_map %X : memref<?x?x?xf16> -> !tma.map<8x512xf16, im2col [-1] to [-1]>
}

// -----

tile.kernel @channels_without_a_swizzle(%X: memref<?x?x?xf16>)
    attributes {target = "sm_90a", warps = 4} {
  // expected-error @below {{without a swizzle, an im2col tile may have at most 256 channels, but has 512}}
  %map = tma.tensor_map %X : memref<?x?x?xf16> -> !tma.map<3x512xf16, im2col [0] to [0]>
}

// -----

tile.kernel @parts_apart(%i: index) attributes {target = "sm_90a", warps = 4} {
  %view = tma.alloc : !tma.view<16x8xf32>
  // expected-error @below {{needs contiguous parts, which '!tma.view<16x8xf32 order [1, 0]>' has only along dimension 0}}
  %columns = tma.slice %view[%i] : !tma.view<16x8xf32> to !tma.view<16x4xf32>
}
