// What upstream's passes may do with pointers, prefetches and aggregates.

// RUN: tile-opt %s --cse --canonicalize | FileCheck %s

// CHECK-LABEL: @prefetches_and_barriers_stay
func.func @prefetches_and_barriers_stay(%map: !tma.map<8xf32>, %i: i32, %X: !llvm.ptr, %n: index) {
  // CHECK-NEXT: tma.prefetch %
  // CHECK-NEXT: tma.prefetch_map
  // CHECK-NEXT: tma.bulk_prefetch
  // CHECK-NEXT: tma.cluster_arrive
  // CHECK-NEXT: tma.cluster_wait
  tma.prefetch %map[%i] : !tma.map<8xf32>
  tma.prefetch_map %map : !tma.map<8xf32>
  tma.bulk_prefetch %X bytes %n : !llvm.ptr
  tma.cluster_arrive
  tma.cluster_wait
  return
}

// A group counts toward `pending` even if it has no stores.
// CHECK-LABEL: @empty_groups_stay
func.func @empty_groups_stay() {
  // CHECK-NEXT: tma.store_group
  tma.store_group {
  }
  tma.store_wait pending 1
  return
}

// CHECK-LABEL: @unused_pointers_and_reads_go
func.func @unused_pointers_and_reads_go(%i: index) {
  // CHECK-NEXT: return
  %start = tma.dynamic_shared : !tma.ptr<f32>
  %moved = tma.offset %start[%i] : !tma.ptr<f32>
  %theirs = tma.peer %moved[%i] : !tma.cluster<!tma.ptr<f32>>
  %value = tma.read %theirs : !tma.cluster<!tma.ptr<f32>>
  %generic = tma.to_generic %start : !tma.ptr<f32>
  %own = tma.from_generic_unchecked %generic : !tma.ptr<f32>
  %address = tma.address %own : !tma.ptr<f32>
  %slots = tma.alloca : !tma.local<f32>
  return
}

// CHECK-LABEL: @local_arrays_do_not_merge
func.func @local_arrays_do_not_merge() -> (!tma.local<f32>, !tma.local<f32>) {
  // CHECK-NEXT: tma.alloca
  // CHECK-NEXT: tma.alloca
  %first = tma.alloca : !tma.local<f32>
  %second = tma.alloca : !tma.local<f32>
  return %first, %second : !tma.local<f32>, !tma.local<f32>
}

// CHECK-LABEL: @reads_merge_until_a_write
func.func @reads_merge_until_a_write(%table: !tma.ptr<f32>, %x: f32, %X: !llvm.ptr, %n: index,
                                     %full: !tma.mbarrier) -> (f32, f32, f32, f32, f32) {
  // CHECK-NEXT: %[[FIRST:.+]] = tma.read
  // CHECK-NEXT: tma.write
  // CHECK-NEXT: %[[WRITTEN:.+]] = tma.read
  // CHECK-NEXT: tma.bulk_load
  // CHECK-NEXT: %[[LOADED:.+]] = tma.read
  // CHECK-NEXT: tma.cluster_wait
  // CHECK-NEXT: %[[SEEN:.+]] = tma.read
  // CHECK-NEXT: return %[[FIRST]], %[[FIRST]], %[[WRITTEN]], %[[LOADED]], %[[SEEN]]
  %0 = tma.read %table : !tma.ptr<f32>
  %1 = tma.read %table : !tma.ptr<f32>
  tma.write %x, %table : !tma.ptr<f32>
  %2 = tma.read %table : !tma.ptr<f32>
  tma.bulk_load %X to %table count %n signal %full : !llvm.ptr to !tma.ptr<f32>, !tma.mbarrier
  %3 = tma.read %table : !tma.ptr<f32>
  tma.cluster_wait
  %4 = tma.read %table : !tma.ptr<f32>
  return %0, %1, %2, %3, %4 : f32, f32, f32, f32, f32
}

// CHECK-LABEL: @unpack_of_a_pack
func.func @unpack_of_a_pack(%table: !tma.ptr<f32>, %flag: i8) -> (i8, !tma.ptr<f32>) {
  // CHECK-NEXT: return %arg1, %arg0
  %both = tma.pack(%table, %flag) : tuple<!tma.ptr<f32>, i8>
  %pointer, %number = tma.unpack %both : tuple<!tma.ptr<f32>, i8>
  %empty = tma.pack() : tuple<>
  tma.unpack %empty : tuple<>
  return %number, %pointer : i8, !tma.ptr<f32>
}
