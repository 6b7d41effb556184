// Where a rule has a limit, the last valid value comes before the error.

// RUN: tile-opt %s --tma-check --split-input-file --verify-diagnostics

func.func @misaligned_offset() {
  %c8 = arith.constant 8 : index
  %c4 = arith.constant 4 : index
  // expected-note @below {{the memory is from here}}
  %table = tma.alloc count 8 : !tma.ptr<f64>
  %second = tma.byte_offset %table[%c8] : !tma.ptr<f64>
  // expected-error @below {{needs an address that is a multiple of 8 bytes, but is 12 past a multiple of 16}}
  tma.byte_offset %second[%c4] : !tma.ptr<f64>
  return
}

// -----

func.func @misaligned_allocation() {
  %aligned = tma.alloc count 128 align 128 : !tma.ptr<i8>
  tma.cast %aligned : !tma.ptr<i8> to !tma.view<32xf32 order [0]>
  // expected-note @below {{the memory is from here}}
  %raw = tma.alloc count 128 align 64 : !tma.ptr<i8>
  %generic = tma.to_generic %raw : !tma.ptr<i8>
  // expected-error @below {{needs an address that is a multiple of 128 bytes, but is 0 past a multiple of 64}}
  tma.from_generic_unchecked %generic : !tma.view<32xf32 order [0]>
  return
}

// -----

func.func @misaligned_dynamic_memory() {
  %c4 = arith.constant 4 : index
  // expected-error @below {{needs an address that is a multiple of 8 bytes, but is 4 past a multiple of 1024}}
  tma.dynamic_shared[%c4] : !tma.mbarrier
  return
}

// -----

func.func @view_past_the_end() {
  // expected-note @below {{the memory is from here}}
  %raw = tma.alloc count 128 align 128 : !tma.ptr<i8>
  // expected-error @below {{needs 132 bytes at offset 0, which is outside the allocation}}
  tma.cast %raw : !tma.ptr<i8> to !tma.view<33xf32 order [0]>
  return
}

// -----

// The struct takes 16 bytes. A pointer may be past the end until it is read.
!pair = !tma.ptr<tuple<i8, !tma.mbarrier>>
func.func @read_past_the_end() {
  %c1 = arith.constant 1 : index
  // expected-note @below {{the memory is from here}}
  %pairs = tma.alloc count 2 : !pair
  %last = tma.offset %pairs[%c1] : !pair
  tma.read %last : !pair
  %end = tma.offset %last[%c1] : !pair
  // expected-error @below {{needs 16 bytes at offset 32, which is outside the allocation}}
  tma.read %end : !pair
  return
}

// -----

tile.kernel @write_before_the_start_in_a_helper(%x: f32) {
  %back = arith.constant -1 : index
  // expected-note @below {{the memory is from here}}
  %table = tma.dynamic_shared : !tma.ptr<f32>
  tile.helper "put"(%table, %back, %x) : (!tma.ptr<f32>, index, f32) -> () {
  ^bb0(%start: !tma.ptr<f32>, %i: index, %value: f32):
    %before = tma.offset %start[%i] : !tma.ptr<f32>
    tma.elect group {
      // expected-error @below {{needs 4 bytes at offset -4, which is outside the allocation}}
      tma.write %value, %before : !tma.ptr<f32>
    }
    tile.helper_return
  }
}

// -----

func.func @offset_that_would_wrap() {
  %huge = arith.constant 0x4000000000000000 : index
  %table = tma.alloc : !tma.ptr<f32>
  // expected-error @below {{points outside shared memory}}
  tma.offset %table[%huge] : !tma.ptr<f32>
  return
}

// -----

func.func @size_of_a_copy(%table: !tma.ptr<f32>, %X: !llvm.ptr) {
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  tma.bulk_store %table to %X count %c4 : !tma.ptr<f32> to !llvm.ptr
  // expected-error @below {{needs a size that is a multiple of 16 bytes and not negative, but has 24}}
  tma.bulk_store %table to %X count %c6 : !tma.ptr<f32> to !llvm.ptr
  return
}

// -----

func.func @negative_size(%X: !llvm.ptr) {
  %bytes = arith.constant -16 : index
  // expected-error @below {{and not negative, but has -16}}
  tma.bulk_prefetch %X bytes %bytes : !llvm.ptr
  return
}

// -----

func.func @size_that_would_wrap(%table: !tma.ptr<f32>, %X: !llvm.ptr) {
  %huge = arith.constant 0x4000000000000000 : index
  // expected-error @below {{cannot copy 4611686018427387904 elements}}
  tma.bulk_store %table to %X count %huge : !tma.ptr<f32> to !llvm.ptr
  return
}

// -----

func.func @copy_past_the_end(%X: !llvm.ptr, %full: !tma.mbarrier) {
  %c8 = arith.constant 8 : index
  %c12 = arith.constant 12 : index
  // expected-note @below {{the memory is from here}}
  %table = tma.alloc count 8 : !tma.ptr<f32>
  tma.bulk_load %X to %table count %c8 signal %full : !llvm.ptr to !tma.ptr<f32>, !tma.mbarrier
  // expected-error @below {{needs 48 bytes at offset 0, which is outside the allocation}}
  tma.bulk_load %X to %table count %c12 signal %full : !llvm.ptr to !tma.ptr<f32>, !tma.mbarrier
  return
}

// -----

!theirs = !tma.cluster<!tma.ptr<f32>>
func.func @misaligned_send(%n: index, %full: !tma.cluster<!tma.mbarrier>) {
  %c1 = arith.constant 1 : index
  // expected-note @below {{the memory is from here}}
  %table = tma.alloc count 8 : !tma.ptr<f32>
  %theirs = tma.peer %table[%n] : !theirs
  %second = tma.offset %theirs[%c1] : !theirs
  // expected-error @below {{needs an address that is a multiple of 16 bytes, but is 4 past a multiple of 16}}
  tma.send %table to %second count %n signal %full : !theirs, !tma.cluster<!tma.mbarrier>
  return
}

// -----

!map = !tma.map<8x8xf32 order [0, 1]>
func.func @innermost_coordinate(%map: !map) {
  %c1 = arith.constant 1 : i32
  %back = arith.constant -4 : i32
  tma.prefetch %map[%back, %c1] : !map
  // expected-error @below {{needs an innermost coordinate that is a multiple of 16 bytes, but it is 4}}
  tma.prefetch %map[%c1, %back] : !map
  return
}

// -----

func.func @negative_store(%map: !tma.map<8xf32>, %view: !tma.view<8xf32>, %full: !tma.mbarrier) {
  %back = arith.constant -4 : i32
  tma.load %map[%back] to %view signal %full : !tma.map<8xf32>
  // expected-error @below {{cannot have a negative coordinate}}
  tma.store %view to %map[%back] : !tma.map<8xf32>
  return
}

// -----

!map = !tma.map<8x8xf16, im2col [0, 0] to [0, 0]>
func.func @im2col_offset(%map: !map, %i: i32) {
  %c255 = arith.constant 255 : i16
  %c256 = arith.constant 256 : i16
  tma.prefetch %map[%i, %i, %i, %i] offsets [%c255, %c255] : !map
  // expected-error @below {{needs offsets from 0 to 255, but has 256}}
  tma.prefetch %map[%i, %i, %i, %i] offsets [%c255, %c256] : !map
  return
}

// -----

tile.kernel @mask(%map: !tma.map<8xf32>, %i: i32) attributes {cluster = 2} {
  %both = arith.constant 3 : i16
  %third = arith.constant 4 : i16
  %view = tma.alloc : !tma.view<8xf32>
  %full = tma.alloc : !tma.mbarrier
  tma.elect group {
    tma.load %map[%i] to %view signal %full multicast %both : !tma.map<8xf32>
    // expected-error @below {{needs a mask of some of the cluster's 2 blocks, but has 4}}
    tma.load %map[%i] to %view signal %full multicast %third : !tma.map<8xf32>
  }
}

// -----

func.func @empty_mask(%map: !tma.map<8xf32>, %i: i32, %view: !tma.view<8xf32>, %full: !tma.mbarrier) {
  %all = arith.constant -1 : i16
  %none = arith.constant 0 : i16
  tma.load %map[%i] to %view signal %full multicast %all : !tma.map<8xf32>
  // expected-error @below {{needs a mask of some of the cluster's 16 blocks, but has 0}}
  tma.load %map[%i] to %view signal %full multicast %none : !tma.map<8xf32>
  return
}

// -----

tile.kernel @rank_in_a_role() attributes {cluster = 2} {
  %c2 = arith.constant 2 : index
  ring.specialize {
    ring.role "load" warps 4 captures(%rank = %c2 : index) {
      %c1 = arith.constant 1 : index
      %full = tma.alloc : !tma.mbarrier
      tma.peer %full[%c1] : !tma.cluster<!tma.mbarrier>
      // expected-error @below {{needs the rank of one of the cluster's 2 blocks, but has 2}}
      tma.peer %full[%rank] : !tma.cluster<!tma.mbarrier>
    }
  }
}

// -----

func.func @negative_rank(%full: !tma.mbarrier) {
  %rank = arith.constant -1 : index
  // expected-error @below {{needs the rank of one of the cluster's 16 blocks, but has -1}}
  tma.peer %full[%rank] : !tma.cluster<!tma.mbarrier>
  return
}

// -----

// A value that a loop changes is not its first value.
func.func @carried_values_are_unknown(%n: index) {
  %back = arith.constant -1 : index
  %c1 = arith.constant 1 : index
  %table = tma.alloc count 8 : !tma.ptr<f32>
  %before = tma.offset %table[%back] : !tma.ptr<f32>
  %last = scf.for %i = %back to %n step %c1 iter_args(%p = %before) -> !tma.ptr<f32> {
    %next = tma.offset %p[%c1] : !tma.ptr<f32>
    scf.yield %next : !tma.ptr<f32>
  }
  tma.read %last : !tma.ptr<f32>
  return
}

// -----

!columns = memref<?x?xf32, strided<[1, ?]>>
tile.kernel @coordinate_before_layouts(%A: !columns) {
  %c1 = arith.constant 1 : i32
  %c4 = arith.constant 4 : i32
  %map = tma.tensor_map %A : !columns -> !tma.map<8x8xf32>
  tma.elect group {
    tma.prefetch %map[%c4, %c1] : !tma.map<8x8xf32>
    // expected-error @below {{needs an innermost coordinate that is a multiple of 16 bytes, but it is 4}}
    tma.prefetch %map[%c1, %c4] : !tma.map<8x8xf32>
  }
}

// -----

func.func @part_of_a_view(%view: !tma.view<16x8xf32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  tma.slice %view[%c1] : !tma.view<16x8xf32> to !tma.view<8x8xf32>
  // expected-error @below {{needs an index from 0 to 1, but has 2}}
  tma.slice %view[%c2] : !tma.view<16x8xf32> to !tma.view<8x8xf32>
  return
}

// -----

func.func @expected_bytes(%full: !tma.mbarrier) {
  %most = arith.constant 1048575 : index
  %more = arith.constant 1048576 : index
  tma.expect %full bytes %most
  // expected-error @below {{needs bytes from 0 to 1048575, but has 1048576}}
  tma.expect %full bytes %more
  return
}

// -----

!theirs = !tma.cluster<!tma.view<8xf32>>
func.func @send_to_itself(%view: !tma.view<8xf32>, %full: !tma.cluster<!tma.mbarrier>) {
  %own = tma.to_cluster %view : !theirs
  // expected-error @below {{needs a destination in another block}}
  tma.send %view to %own signal %full : !theirs, !tma.cluster<!tma.mbarrier>
  return
}

// -----

!theirs = !tma.cluster<!tma.view<8xf32>>
func.func @two_receivers(%view: !tma.view<8xf32>, %full: !tma.mbarrier) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %theirs = tma.peer %view[%c0] : !theirs
  %signal = tma.peer %full[%c1] : !tma.cluster<!tma.mbarrier>
  // expected-error @below {{needs its destination and its mbarrier in one block, but they are in 0 and 1}}
  tma.send %view to %theirs signal %signal : !theirs, !tma.cluster<!tma.mbarrier>
  return
}

// -----

// The helper checks its index, so the read does not happen.
tile.kernel @guarded_access() {
  %c8 = arith.constant 8 : index
  %table = tma.alloc count 8 : !tma.ptr<f32>
  tile.helper "get"(%table, %c8) : (!tma.ptr<f32>, index) -> () {
  ^bb0(%start: !tma.ptr<f32>, %i: index):
    %size = arith.constant 8 : index
    %is_inside = arith.cmpi ult, %i, %size : index
    scf.if %is_inside {
      %element = tma.offset %start[%i] : !tma.ptr<f32>
      tma.read %element : !tma.ptr<f32>
    }
    tile.helper_return
  }
}

// -----

tile.kernel @past_local_memory() {
  %c4 = arith.constant 4 : index
  // expected-note @below {{the memory is from here}}
  %slots = tma.alloca count 4 : !tma.local<f32>
  %end = tma.offset %slots[%c4] : !tma.local<f32>
  // expected-error @below {{needs 4 bytes at offset 16, which is outside the allocation}}
  tma.read %end : !tma.local<f32>
}
