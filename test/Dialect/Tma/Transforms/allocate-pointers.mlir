// RUN: tile-opt %s --tma-allocate | FileCheck %s

!table = !tma.ptr<f32>

// Unless a case says otherwise, the second buffer could follow the first.
// CHECK-LABEL: @reuse
tile.kernel @reuse(%i: index) {
  // CHECK-SAME: shared_bytes = 32 :
  %first = tma.alloc count 8 : !table
  %second = tma.alloc count 8 : !table
  %moved = tma.offset %first[%i] : !table
  tma.read %moved : !table
  tma.read %second : !table
}

// CHECK-LABEL: @live_through_a_generic_pointer
tile.kernel @live_through_a_generic_pointer() {
  // CHECK-SAME: shared_bytes = 64 :
  %first = tma.alloc count 8 : !table
  %second = tma.alloc count 8 : !table
  %generic = tma.to_generic %first : !table
  tma.read %first : !table
  tma.read %second : !table
  llvm.load %generic : !llvm.ptr -> f32
}

// CHECK-LABEL: @pinned_by_a_peer
tile.kernel @pinned_by_a_peer(%rank: index) {
  // CHECK-SAME: shared_bytes = 64 :
  %first = tma.alloc count 8 : !table
  %second = tma.alloc count 8 : !table
  tma.peer %first[%rank] : !tma.cluster<!table>
  tma.read %first : !table
  tma.read %second : !table
}

// CHECK-LABEL: @pinned_by_an_aggregate
tile.kernel @pinned_by_an_aggregate() {
  // CHECK-SAME: shared_bytes = 64 :
  %first = tma.alloc count 8 : !table
  %second = tma.alloc count 8 : !table
  tma.pack(%first) : tuple<!table>
  tma.read %first : !table
  tma.read %second : !table
}

// CHECK-LABEL: @pinned_by_memory
tile.kernel @pinned_by_memory() {
  // CHECK-SAME: shared_bytes = 64 :
  %first = tma.alloc count 8 : !table
  %second = tma.alloc count 8 : !table
  %slot = tma.alloca : !tma.local<!table>
  tma.write %first, %slot : !tma.local<!table>
  tma.read %second : !table
}

// CHECK-LABEL: @pinned_by_an_integer
tile.kernel @pinned_by_an_integer() {
  // CHECK-SAME: shared_bytes = 64 :
  %first = tma.alloc count 8 : !table
  %second = tma.alloc count 8 : !table
  tma.address %first : !table
  tma.read %first : !table
  tma.read %second : !table
}

// CHECK-LABEL: @pinned_by_an_mbarrier
tile.kernel @pinned_by_an_mbarrier() {
  // CHECK-SAME: shared_bytes = 64 :
  %first = tma.alloc count 8 : !table
  %second = tma.alloc count 8 : !table
  %full = tma.cast %first : !table to !tma.mbarrier
  tma.elect group {
    tma.init %full arrivals 1
  }
  tma.read %second : !table
}

// CHECK-LABEL: @returned_by_a_helper
tile.kernel @returned_by_a_helper() {
  // CHECK-SAME: shared_bytes = 64 :
  %first = tile.helper "make"() : () -> !table {
    %made = tma.alloc count 8 : !table
    tile.helper_return %made : !table
  }
  %second = tma.alloc count 8 : !table
  tma.read %first : !table
  tma.read %second : !table
}

// CHECK-LABEL: @lent_to_a_plain_copy
tile.kernel @lent_to_a_plain_copy(%X: !llvm.ptr, %n: index) {
  // CHECK-SAME: shared_bytes = 64 :
  %first = tma.alloc count 8 : !table
  %second = tma.alloc count 8 : !table
  tma.elect group {
    tma.bulk_store %first to %X count %n : !table to !llvm.ptr
  }
  tma.read %second : !table
}

// A padded struct takes 16 bytes, and a packed one 9.
// CHECK-LABEL: @sizes_and_alignments
tile.kernel @sizes_and_alignments() {
  // CHECK-SAME: shared_bytes = 368 :
  // CHECK-NEXT: tma.alloc count 10 offset 0 :
  // CHECK-NEXT: tma.alloc count 11 align 256 offset 256 :
  %padded = tma.alloc count 10 : !tma.ptr<tuple<i8, !table>>
  %packed = tma.alloc count 11 align 256 : !tma.ptr<!llvm.struct<packed (i8, !table)>>
  tma.address %padded : !tma.ptr<tuple<i8, !table>>
  tma.address %packed : !tma.ptr<!llvm.struct<packed (i8, !table)>>
}

// CHECK-LABEL: @dynamic_memory_follows_the_buffers
tile.kernel @dynamic_memory_follows_the_buffers(%n: index) {
  // CHECK-SAME: shared_bytes = 2048 :
  // CHECK: tma.dynamic_shared base 2048 :
  // CHECK-NEXT: tma.dynamic_shared[%n] base 2048 :
  %static = tma.alloc count 257 : !table
  %table = tma.dynamic_shared : !table
  %full = tma.dynamic_shared[%n] : !tma.mbarrier
  tma.read %static : !table
}
