// RUN: tile-opt %s --verify-roundtrip | FileCheck %s

// CHECK-LABEL: @types
// CHECK-SAME: !tma.ptr<i1>, !tma.ptr<index>, !tma.ptr<f8E4M3FN>, !tma.ptr<!llvm.ptr<1>>
// CHECK-SAME: !tma.ptr<tuple<i8, !tma.mbarrier>>
// CHECK-SAME: !tma.ptr<!llvm.struct<packed (i8, !tma.ptr<f32>)>>
// CHECK-SAME: !tma.ptr<!llvm.struct<"pair", (i16, !tma.cluster<!tma.ptr<f32>>)>>
// CHECK-SAME: !tma.local<!llvm.array<4096 x !tma.map<64xf32 order [0]>>>
// CHECK-SAME: !tma.cluster<!tma.view<8x8xf16>>, !tma.cluster<!tma.mbarrier>
func.func private @types(
    !tma.ptr<i1>, !tma.ptr<index>, !tma.ptr<f8E4M3FN>, !tma.ptr<!llvm.ptr<1>>,
    !tma.ptr<tuple<i8, !tma.mbarrier>>,
    !tma.ptr<!llvm.struct<packed (i8, !tma.ptr<f32>)>>,
    !tma.ptr<!llvm.struct<"pair", (i16, !tma.cluster<!tma.ptr<f32>>)>>,
    !tma.local<!llvm.array<4096 x !tma.map<64xf32 order [0]>>>,
    !tma.cluster<!tma.view<8x8xf16>>, !tma.cluster<!tma.mbarrier>)

// CHECK-LABEL: @origins
tile.kernel @origins(%n: index, %generic: !llvm.ptr) {
  // CHECK-NEXT: tma.alloc : !tma.ptr<f32>
  // CHECK-NEXT: %[[BYTES:.+]] = tma.alloc count 1048576 align 1024 offset 2048 : !tma.ptr<i8>
  // CHECK-NEXT: tma.dealloc %[[BYTES]] : !tma.ptr<i8>
  %one = tma.alloc : !tma.ptr<f32>
  %bytes = tma.alloc count 1048576 align 1024 offset 2048 : !tma.ptr<i8>
  tma.dealloc %bytes : !tma.ptr<i8>
  // CHECK-NEXT: tile.reserve_shared %n
  // CHECK-NEXT: tma.dynamic_shared : !tma.ptr<f32>
  // CHECK-NEXT: tma.dynamic_shared[%n] base 1024 : !tma.mbarrier
  tile.reserve_shared %n
  %table = tma.dynamic_shared : !tma.ptr<f32>
  %full = tma.dynamic_shared[%n] base 1024 : !tma.mbarrier
  // CHECK-NEXT: tma.alloca : !tma.local<f32>
  // CHECK-NEXT: tma.alloca count 4 : !tma.local<!tma.ptr<f32>>
  %slot = tma.alloca : !tma.local<f32>
  %slots = tma.alloca count 4 : !tma.local<!tma.ptr<f32>>
  // CHECK-NEXT: tma.from_generic_unchecked %generic : !tma.ptr<f32>
  // CHECK-NEXT: tma.from_generic_unchecked %generic : !tma.cluster<!tma.mbarrier>
  // CHECK-NEXT: tma.from_generic_unchecked %generic : !tma.map<64xf32 order [0]>
  %own = tma.from_generic_unchecked %generic : !tma.ptr<f32>
  %any = tma.from_generic_unchecked %generic : !tma.cluster<!tma.mbarrier>
  %map = tma.from_generic_unchecked %generic : !tma.map<64xf32 order [0]>
}

// CHECK-LABEL: @derived_pointers
tile.kernel @derived_pointers(%i: index) {
  // CHECK-NEXT: %[[RAW:.+]] = tma.alloc
  // CHECK-NEXT: %[[MOVED:.+]] = tma.offset %[[RAW]][%i] : !tma.ptr<i8>
  // CHECK-NEXT: %[[FULL:.+]] = tma.cast %[[MOVED]] : !tma.ptr<i8> to !tma.mbarrier
  // CHECK-NEXT: %[[PEER:.+]] = tma.peer %[[FULL]][%i] : !tma.cluster<!tma.mbarrier>
  // CHECK-NEXT: %[[NEXT:.+]] = tma.byte_offset %[[PEER]][%i] : !tma.cluster<!tma.mbarrier>
  // CHECK-NEXT: tma.address %[[NEXT]] : !tma.cluster<!tma.mbarrier>
  // CHECK-NEXT: %[[ANY:.+]] = tma.to_cluster %[[RAW]] : !tma.cluster<!tma.ptr<i8>>
  // CHECK-NEXT: tma.to_generic %[[ANY]] : !tma.cluster<!tma.ptr<i8>>
  %raw = tma.alloc count 64 : !tma.ptr<i8>
  %moved = tma.offset %raw[%i] : !tma.ptr<i8>
  %full = tma.cast %moved : !tma.ptr<i8> to !tma.mbarrier
  %peer = tma.peer %full[%i] : !tma.cluster<!tma.mbarrier>
  %next = tma.byte_offset %peer[%i] : !tma.cluster<!tma.mbarrier>
  %address = tma.address %next : !tma.cluster<!tma.mbarrier>
  %any = tma.to_cluster %raw : !tma.cluster<!tma.ptr<i8>>
  %generic = tma.to_generic %any : !tma.cluster<!tma.ptr<i8>>
}

!panels = !tma.view<8x128xf16 order [1, 0] swizzle 128>
!one_row = !tma.view<1x64xf32 order [1, 0]>

// CHECK-LABEL: @slices
func.func @slices(%bare: !tma.view<8x8xf32>, %panels: !panels, %row: !one_row, %i: index) {
  // CHECK-NEXT: tma.slice %arg0[%arg3] : !tma.view<8x8xf32> to !tma.view<4x8xf32>
  // CHECK-NEXT: tma.slice %arg1[%arg3] : {{.+}} to !tma.view<8x64xf16 order [1, 0] swizzle 128>
  // CHECK-NEXT: tma.slice %arg2[%arg3] : {{.+}} to !tma.view<1x32xf32 order [1, 0]>
  %0 = tma.slice %bare[%i] : !tma.view<8x8xf32> to !tma.view<4x8xf32>
  %1 = tma.slice %panels[%i] : !panels to !tma.view<8x64xf16 order [1, 0] swizzle 128>
  %2 = tma.slice %row[%i] : !one_row to !tma.view<1x32xf32 order [1, 0]>
  return
}

!pair = !llvm.struct<(f32, !tma.local<f32>)>

// CHECK-LABEL: @carriers
tile.kernel @carriers(%x: f32, %X: memref<?xf32>) {
  // CHECK-NEXT: %[[SLOT:.+]] = tma.alloca
  // CHECK-NEXT: tma.write %x, %[[SLOT]] : !tma.local<f32>
  // CHECK-NEXT: %[[READ:.+]] = tma.read %[[SLOT]] : !tma.local<f32>
  // CHECK-NEXT: %[[PAIR:.+]] = tma.pack(%[[READ]], %[[SLOT]]) : !llvm.struct<(f32, !tma.local<f32>)>
  // CHECK-NEXT: %{{.+}}:2 = tma.unpack %[[PAIR]] : !llvm.struct<(f32, !tma.local<f32>)>
  // CHECK-NEXT: tma.pack(%x, %x) : !llvm.array<2 x f32>
  // CHECK-NEXT: tma.pack(%X) : tuple<memref<?xf32>>
  // CHECK-NEXT: tma.pack() : tuple<>
  %slot = tma.alloca : !tma.local<f32>
  tma.write %x, %slot : !tma.local<f32>
  %read = tma.read %slot : !tma.local<f32>
  %pair = tma.pack(%read, %slot) : !pair
  %number, %pointer = tma.unpack %pair : !pair
  %array = tma.pack(%x, %x) : !llvm.array<2 x f32>
  %tuple = tma.pack(%X) : tuple<memref<?xf32>>
  %empty = tma.pack() : tuple<>
}

// CHECK-LABEL: @helpers
tile.kernel @helpers(%x: f32) {
  // CHECK-NEXT: tile.helper "same"(%x) : (f32) -> f32 {
  // CHECK-NEXT: ^bb0(%[[Y:.+]]: f32):
  // CHECK-NEXT:   tile.helper "nothing"() : () -> () {
  // CHECK-NEXT:     tile.helper_return{{$}}
  // CHECK-NEXT:   }
  // CHECK-NEXT:   tile.helper_return %[[Y]] : f32
  %same = tile.helper "same"(%x) : (f32) -> f32 {
  ^bb0(%y: f32):
    tile.helper "nothing"() : () -> () {
      tile.helper_return
    }
    tile.helper_return %y : f32
  }
}
