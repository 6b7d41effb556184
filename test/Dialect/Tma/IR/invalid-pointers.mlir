// RUN: tile-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{memory cannot hold a value of type 'i4'}}
!narrow = !tma.ptr<i4>

// -----

// expected-error @below {{memory cannot hold a value of type 'memref<4xf32>'}}
!array = !tma.local<tuple<i8, memref<4xf32>>>

// -----

// expected-error @below {{memory cannot hold a value of type '!llvm.struct<"hidden", opaque>'}}
!opaque = !tma.ptr<!llvm.struct<"hidden", opaque>>

// -----

// expected-error @below {{a view in an aggregate or in memory needs its 'order', which '!tma.cluster<!tma.view<8xf32>>' lacks}}
!no_layout = !tma.ptr<!tma.cluster<!tma.view<8xf32>>>

// -----

!most_fields = !tma.ptr<!llvm.array<64 x array<63 x i8>>>
// expected-error @below {{an aggregate may have at most 4096 fields and 64 levels}}
!fields = !tma.ptr<!llvm.array<64 x array<64 x i8>>>

// -----

// expected-error @below {{an aggregate may have at most 4096 fields and 64 levels}}
!endless = !tma.ptr<!llvm.struct<"nest", (struct<"nest">)>>

// -----

// expected-error @below {{a pointer into the cluster must be of a '!tma.ptr', a view or an mbarrier, but is of '!tma.local<f32>'}}
!local = !tma.cluster<!tma.local<f32>>

// -----

func.func @count_of_views() {
  // expected-error @below {{can have a 'count' only for a '!tma.ptr'}}
  tma.alloc count 2 : !tma.view<8xf32>
  return
}

// -----

func.func @no_elements() {
  // expected-error @below {{attribute 'count' failed to satisfy constraint}}
  tma.alloca count 0 : !tma.local<f32>
  return
}

// -----

func.func @odd_alignment() {
  // expected-error @below {{attribute 'align' failed to satisfy constraint}}
  tma.alloc align 48 : !tma.ptr<f32>
  return
}

// -----

func.func @large_alignment() {
  // expected-error @below {{attribute 'align' failed to satisfy constraint}}
  tma.alloc align 2048 : !tma.ptr<f32>
  return
}

// -----

func.func @allocation_in_a_peer() {
  // expected-error @below {{must be a pointer, view, mbarrier or stages in the block's own shared memory}}
  tma.alloc : !tma.cluster<!tma.mbarrier>
  return
}

// -----

func.func @dynamic_without_layout() {
  // expected-error @below {{needs the 'order' of '!tma.view<8xf32>' written out}}
  tma.dynamic_shared : !tma.view<8xf32>
  return
}

// -----

func.func @byte_offset_without_layout(%view: !tma.view<8xf32>, %i: index) {
  // expected-error @below {{needs the 'order' of '!tma.view<8xf32>' written out}}
  tma.byte_offset %view[%i] : !tma.view<8xf32>
  return
}

// -----

func.func @cast_without_layout(%raw: !tma.ptr<i8>) {
  // expected-error @below {{needs the 'order' of '!tma.stages<2 x [8xf32]>' written out}}
  tma.cast %raw : !tma.ptr<i8> to !tma.stages<2 x [8xf32]>
  return
}

// -----

func.func @generic_without_layout(%view: !tma.view<8xf32>) {
  // expected-error @below {{needs the 'order' of '!tma.view<8xf32>' written out}}
  tma.to_generic %view : !tma.view<8xf32>
  return
}

// -----

func.func @map_without_layout(%generic: !llvm.ptr) {
  // expected-error @below {{needs the 'order' of '!tma.map<8xf32>' written out}}
  tma.from_generic_unchecked %generic : !tma.map<8xf32>
  return
}

// -----

func.func @cast_from_the_cluster(%theirs: !tma.cluster<!tma.ptr<i8>>) {
  // expected-error @below {{cannot make a pointer into the cluster the block's own; use it in the cluster form}}
  tma.cast %theirs : !tma.cluster<!tma.ptr<i8>> to !tma.ptr<i8>
  return
}

// -----

func.func @cast_to_the_cluster(%own: !tma.ptr<i8>) {
  // expected-error @below {{cannot change the address space; use 'tma.to_cluster' or 'tma.peer'}}
  tma.cast %own : !tma.ptr<i8> to !tma.cluster<!tma.ptr<i8>>
  return
}

// -----

func.func @peer_of_another_type(%own: !tma.ptr<i8>, %rank: index) {
  // expected-error @below {{failed to verify that result points to the same in the cluster}}
  "tma.peer"(%own, %rank) : (!tma.ptr<i8>, index) -> !tma.cluster<!tma.mbarrier>
  return
}

// -----

func.func @uneven_slices(%view: !tma.view<8x8xf32>, %i: index) {
  // expected-error @below {{needs a result that divides the source along one dimension, and is otherwise equal to it}}
  tma.slice %view[%i] : !tma.view<8x8xf32> to !tma.view<3x8xf32>
  return
}

// -----

func.func @slice_of_two_dimensions(%view: !tma.view<8x8xf32>, %i: index) {
  // expected-error @below {{needs a result that divides the source along one dimension}}
  tma.slice %view[%i] : !tma.view<8x8xf32> to !tma.view<4x4xf32>
  return
}

// -----

!view = !tma.view<16x8xf32 order [1, 0] swizzle 32>
func.func @slice_without_the_swizzle(%view: !view, %i: index) {
  // expected-error @below {{needs a result with the order and the swizzle of the source}}
  tma.slice %view[%i] : !view to !tma.view<8x8xf32 order [1, 0]>
  return
}

// -----

!view = !tma.view<16x16xf32 order [1, 0] swizzle 32>
func.func @rows_of_several_panels(%view: !view, %i: index) {
  // expected-error @below {{needs contiguous parts, which '!tma.view<16x16xf32 order [1, 0] swizzle 32>' has only along dimension 1}}
  tma.slice %view[%i] : !view to !tma.view<8x16xf32 order [1, 0] swizzle 32>
  return
}

// -----

!view = !tma.view<8x8xf32 order [1, 0]>
func.func @misaligned_parts(%view: !view, %i: index) {
  tma.slice %view[%i] : !view to !tma.view<4x8xf32 order [1, 0]>
  // expected-error @below {{needs parts of a multiple of 128 bytes, but they have 64}}
  tma.slice %view[%i] : !view to !tma.view<2x8xf32 order [1, 0]>
  return
}

// -----

tile.kernel @write_by_all_threads(%x: f32) {
  %table = tma.alloc : !tma.ptr<f32>
  // expected-error @below {{must be inside a 'tma.elect group'}}
  tma.write %x, %table : !tma.ptr<f32>
}

// -----

func.func @read_of_another_type(%table: !tma.ptr<f32>) {
  // expected-error @below {{failed to verify that value is an element of the pointer}}
  "tma.read"(%table) : (!tma.ptr<f32>) -> i32
  return
}

// -----

func.func @field_that_changes_space(%theirs: !tma.cluster<!tma.mbarrier>) {
  // expected-error @below {{failed to verify that fields are the aggregate's}}
  "tma.pack"(%theirs) : (!tma.cluster<!tma.mbarrier>) -> tuple<!tma.mbarrier>
  return
}

// -----

func.func @packed_tile(%tile: tensor<8xf32>) {
  // expected-error @below {{an aggregate cannot hold a value of type 'tensor<8xf32>'}}
  tma.pack(%tile) : tuple<tensor<8xf32>>
  return
}

// -----

func.func @unpacked_view_without_layout(%tuple: tuple<!tma.view<8xf32>>) {
  // expected-error @below {{a view in an aggregate or in memory needs its 'order'}}
  tma.unpack %tuple : tuple<!tma.view<8xf32>>
  return
}

// -----

// expected-error @below {{memory in the cluster cannot hold a '!tma.ptr<f32>', which only one block can use}}
func.func private @own_pointer_of_a_peer(!tma.cluster<!tma.ptr<tuple<i8, !tma.ptr<f32>>>>)
