// RUN: tile-opt %s --split-input-file --verify-diagnostics

// expected-note @below {{prior use here}}
func.func @peers_destination(%theirs: !tma.cluster<!tma.view<8xf32>>, %full: !tma.mbarrier,
                             %map: !tma.map<8xf32>, %i: i32) {
  // expected-error @below {{use of value '%theirs' expects different type}}
  // expected-error @below {{is CTA-local, and needs this block's own view of the map's tile and mbarrier; a peer's need the cluster form, '-> cluster'}}
  tma.load %map[%i] to %theirs signal %full : !tma.map<8xf32>
  return
}

// -----

// expected-note @below {{prior use here}}
func.func @peers_mbarrier(%theirs: !tma.cluster<!tma.mbarrier>, %view: !tma.view<8xf32>,
                          %map: !tma.map<8xf32>, %i: i32) {
  // expected-error @below {{use of value '%theirs' expects different type}}
  // expected-error @below {{need the cluster form, '-> cluster'}}
  tma.load %map[%i] to %view signal %theirs : !tma.map<8xf32>
  return
}

// -----

!theirs = !tma.cluster<!tma.view<8xf32>>
func.func @peers_destination_in_generic_syntax(%map: !tma.map<8xf32>, %i: i32, %theirs: !theirs,
                                               %full: !tma.mbarrier) {
  // expected-error @below {{has a peer's destination but this block's own mbarrier; a CTA-local copy needs both to be its own, and the cluster form both to be '!tma.cluster' pointers into one block}}
  "tma.load"(%map, %i, %theirs, %full) <{operandSegmentSizes = array<i32: 1, 1, 0, 1, 1, 0>}>
      : (!tma.map<8xf32>, i32, !theirs, !tma.mbarrier) -> ()
  return
}

// -----

!theirs = !tma.cluster<!tma.mbarrier>
func.func @peers_mbarrier_in_generic_syntax(%map: !tma.map<8xf32>, %i: i32,
                                            %view: !tma.view<8xf32>, %theirs: !theirs) {
  // expected-error @below {{has a peer's mbarrier but this block's own destination; a CTA-local copy}}
  "tma.load"(%map, %i, %view, %theirs) <{operandSegmentSizes = array<i32: 1, 1, 0, 1, 1, 0>}>
      : (!tma.map<8xf32>, i32, !tma.view<8xf32>, !theirs) -> ()
  return
}

// -----

!theirs = !tma.cluster<!tma.mbarrier>
func.func @peers_mbarrier_in_a_plain_load(%X: !llvm.ptr, %own: !tma.ptr<f32>, %n: index,
                                          %theirs: !theirs) {
  // expected-error @below {{has a peer's mbarrier but this block's own destination}}
  tma.bulk_load %X to %own count %n signal %theirs : !llvm.ptr to !tma.ptr<f32>, !theirs
  return
}

// -----

!theirs = !tma.cluster<!tma.view<8xf32>>
func.func @own_mbarrier_in_a_send(%own: !tma.view<8xf32>, %theirs: !theirs, %full: !tma.mbarrier) {
  // expected-error @below {{has a peer's destination but this block's own mbarrier}}
  tma.send %own to %theirs signal %full : !theirs, !tma.mbarrier
  return
}

// -----

func.func @destination_of_another_map(%map: !tma.map<8xf32>, %i: i32, %view: !tma.view<4xf32>,
                                      %full: !tma.mbarrier) {
  // expected-error @below {{needs a destination with the map's tile}}
  "tma.load"(%map, %i, %view, %full) <{operandSegmentSizes = array<i32: 1, 1, 0, 1, 1, 0>}>
      : (!tma.map<8xf32>, i32, !tma.view<4xf32>, !tma.mbarrier) -> ()
  return
}

// -----

!map = !tma.map<8x8xf16, im2col [0] to [0]>
func.func @no_offsets(%map: !map, %i: i32, %view: !tma.view<8x8xf16>, %full: !tma.mbarrier) {
  // expected-error @below {{needs 1 offset, but has 0}}
  tma.load %map[%i, %i, %i] to %view signal %full : !map
  return
}

// -----

func.func @offsets_of_a_tiled_map(%map: !tma.map<8xf32>, %i: i32, %tap: i16) {
  // expected-error @below {{needs 0 offsets, but has 1}}
  tma.prefetch %map[%i] offsets [%tap] : !tma.map<8xf32>
  return
}

// -----

!map = !tma.map<8x8xf16, im2col [-1] to [0]>
func.func @store_before_the_array(%map: !map, %i: i32, %view: !tma.view<8x8xf16>) {
  // expected-error @below {{needs corners within the array: a first that is not negative, and a second that is not positive}}
  tma.store %view to %map[%i, %i, %i] : !map
  return
}

// -----

!map = !tma.map<8x8xf16, im2col [0] to [1]>
func.func @store_past_the_array(%map: !map, %i: i32, %view: !tma.view<8x8xf16>) {
  // expected-error @below {{needs corners within the array}}
  tma.store %view to %map[%i, %i, %i] : !map
  return
}

// -----

func.func @minimum_of_f32(%map: !tma.map<8xf32>, %i: i32, %view: !tma.view<8xf32>) {
  // expected-error @below {{cannot reduce 'f32' by 'min'}}
  tma.store %view to %map[%i] reduce min : !tma.map<8xf32>
  return
}

// -----

func.func @sum_of_f64(%map: !tma.map<8xf64>, %i: i32, %view: !tma.view<8xf64>) {
  // expected-error @below {{cannot reduce 'f64' by 'add'}}
  tma.store %view to %map[%i] reduce add : !tma.map<8xf64>
  return
}

// -----

func.func @signed_sum_of_i64(%map: !tma.map<8xi64>, %i: i32, %view: !tma.view<8xi64>) {
  // expected-error @below {{needs a map that is 'unsigned' to reduce 'i64' by 'add'}}
  tma.store %view to %map[%i] reduce add : !tma.map<8xi64>
  return
}

// -----

func.func @signed_increment(%map: !tma.map<8xi32>, %i: i32, %view: !tma.view<8xi32>) {
  // expected-error @below {{needs a map that is 'unsigned' to reduce 'i32' by 'inc'}}
  tma.store %view to %map[%i] reduce inc : !tma.map<8xi32>
  return
}

// -----

func.func @unsigned_maximum(%map: !tma.map<8xi32, unsigned>, %i: i32, %view: !tma.view<8xi32>) {
  // expected-error @below {{needs a map that is not 'unsigned' to reduce 'i32' by 'max'}}
  tma.store %view to %map[%i] reduce max : !tma.map<8xi32, unsigned>
  return
}

// -----

func.func @plain_increment_of_i64(%words: !tma.ptr<i64>, %X: !llvm.ptr, %n: index) {
  // expected-error @below {{cannot reduce 'i64' by 'inc'}}
  tma.bulk_store %words to %X count %n reduce inc : !tma.ptr<i64> to !llvm.ptr
  return
}

// -----

func.func @index_of_a_pointer(%X: !llvm.ptr, %n: index) {
  // expected-error @below {{needs 0 coordinates, but has 1}}
  tma.bulk_prefetch %X[%n] bytes %n : !llvm.ptr
  return
}

// -----

func.func @elements_apart(%X: memref<?xf32, strided<[2]>>, %n: index) {
  // expected-error @below {{needs an array of scalars in the default memory space whose last dimension has a stride of 1}}
  tma.bulk_prefetch %X[%n] bytes %n : memref<?xf32, strided<[2]>>
  return
}

// -----

func.func @array_in_shared_memory(%X: memref<?xf32, 3>, %n: index) {
  // expected-error @below {{needs an array of scalars in the default memory space}}
  tma.bulk_prefetch %X[%n] bytes %n : memref<?xf32, 3>
  return
}

// -----

func.func @other_elements(%table: !tma.ptr<f32>, %X: memref<?xi32>, %n: index) {
  // expected-error @below {{needs an array of 'f32', not of 'i32'}}
  tma.bulk_store %table to %X[%n] count %n : !tma.ptr<f32> to memref<?xi32>
  return
}

// -----

!theirs = !tma.cluster<!tma.ptr<f32>>
!full = !tma.cluster<!tma.mbarrier>
func.func @send_without_count(%own: !tma.ptr<f32>, %theirs: !theirs, %full: !full) {
  // expected-error @below {{needs a 'count' for a pointer, and none for a view}}
  tma.send %own to %theirs signal %full : !theirs, !full
  return
}

// -----

!theirs = !tma.cluster<!tma.view<6xf32>>
!full = !tma.cluster<!tma.mbarrier>
func.func @send_of_odd_bytes(%own: !tma.view<6xf32>, %theirs: !theirs, %full: !full) {
  // expected-error @below {{needs a multiple of 16 bytes, but has 24}}
  tma.send %own to %theirs signal %full : !theirs, !full
  return
}

// -----

!theirs = !tma.cluster<!tma.view<8xi64>>
!full = !tma.cluster<!tma.mbarrier>
func.func @send_reduces_i64_only_by_sum(%own: !tma.view<8xi64>, %theirs: !theirs, %full: !full) {
  // expected-error @below {{cannot reduce 'i64' by 'xor'}}
  tma.send %own to %theirs signal %full reduce xor : !theirs, !full
  return
}

// -----

func.func @nested_groups() {
  // expected-note @below {{that group is here}}
  tma.store_group {
    // expected-error @below {{'tma.store_group' op cannot be inside a bulk group}}
    tma.store_group {
    }
  }
  return
}

// -----

func.func @wait_in_a_group() {
  // expected-note @below {{that group is here}}
  tma.store_group {
    // expected-error @below {{'tma.store_wait' op cannot be inside a bulk group}}
    tma.store_wait
  }
  return
}

// -----

func.func @too_many_pending() {
  // expected-error @below {{attribute 'pending' failed to satisfy constraint}}
  tma.store_wait pending 64
  return
}

// -----

tile.kernel @prefetch_by_all_threads(%X: !llvm.ptr, %n: index) {
  // expected-error @below {{must be inside a 'tma.elect group'}}
  tma.bulk_prefetch %X bytes %n : !llvm.ptr
}

// -----

func.func @expect_without_bytes(%full: !tma.mbarrier) {
  // expected-error @below {{needs either constant or dynamic bytes}}
  "tma.expect"(%full) : (!tma.mbarrier) -> ()
  return
}

// -----

func.func @wait_at_a_peer(%theirs: !tma.cluster<!tma.mbarrier>, %phase: i32) {
  // expected-error @below {{operand #0 must be an mbarrier in the block's shared memory}}
  "tma.wait"(%theirs, %phase) : (!tma.cluster<!tma.mbarrier>, i32) -> ()
  return
}

// -----

func.func @elect_in_the_cluster() {
  // expected-error @below {{scope must be 'warp' or 'group'}}
  tma.elect cluster {
  }
  return
}

// -----

func.func @elected_cluster_barrier() {
  // expected-note @below {{elected here}}
  tma.elect warp {
    // expected-error @below {{needs all threads, but is run by one}}
    tma.cluster_arrive
  }
  return
}

// -----

func.func @load_without_a_map(%view: !tma.view<8xf32>, %full: !tma.mbarrier, %i: i32) {
  // expected-error @below {{needs a '!tma.map'}}
  tma.load %view[%i] to %view signal %full : !tma.view<8xf32>
  return
}
