// Outside a tile.kernel, a function chooses the issuing thread itself.

// RUN: tile-opt %s --verify-roundtrip | FileCheck %s

// Options are printed in one order, and the default promotion not at all.
// CHECK-LABEL: @map_options
// CHECK-SAME: !tma.map<8x8xf16, batch [0], steps [2, 1], pad nan, promote 0>
// CHECK-SAME: !tma.map<8xi64, unsigned, promote 256>
// CHECK-SAME: !tma.map<8xi32>
// CHECK-SAME: !tma.map<8x8xf16, im2col [-1, 0] to [1, -2], steps [2, 3], promote 64>
func.func private @map_options(
    !tma.map<8x8xf16, promote 0, pad nan, steps [2, 1], batch [0]>,
    !tma.map<8xi64, unsigned, promote 256>,
    !tma.map<8xi32, promote 128>,
    !tma.map<8x8xf16, im2col [-1, 0] to [1, -2], steps [2, 3], promote 64>)

!map = !tma.map<64xf32>
!view = !tma.view<64xf32>
!their_view = !tma.cluster<!view>
!their_mbarrier = !tma.cluster<!tma.mbarrier>

// CHECK-LABEL: @tensor_copies
func.func @tensor_copies(%map: !map, %i: i32, %view: !view, %full: !tma.mbarrier, %mask: i16,
                         %their_view: !their_view, %their_full: !their_mbarrier) {
  // CHECK-NEXT: tma.load %arg0[%arg1] to %arg2 signal %arg3 evict first : !tma.map<64xf32>{{$}}
  // CHECK-NEXT: tma.load %arg0[%arg1] to %arg2 signal %arg3 multicast %arg4 evict normal : !tma.map<64xf32>{{$}}
  // CHECK-NEXT: tma.load %arg0[%arg1] to %arg5 signal %arg6 : !tma.map<64xf32> -> cluster
  tma.load %map[%i] to %view signal %full evict first : !map
  tma.load %map[%i] to %view signal %full multicast %mask evict normal : !map
  tma.load %map[%i] to %their_view signal %their_full : !map -> cluster
  // CHECK-NEXT: tma.store_group {
  // CHECK-NEXT:   tma.store %arg2 to %arg0[%arg1] reduce add evict last : !tma.map<64xf32>
  // CHECK-NEXT: }
  tma.store_group {
    tma.store %view to %map[%i] reduce add evict last : !map
  }
  // CHECK-NEXT: tma.prefetch %arg0[%arg1] : !tma.map<64xf32>
  // CHECK-NEXT: tma.prefetch %arg0[%arg1] evict unchanged : !tma.map<64xf32>
  // CHECK-NEXT: tma.prefetch_map %arg0 : !tma.map<64xf32>
  tma.prefetch %map[%i] : !map
  tma.prefetch %map[%i] evict unchanged : !map
  tma.prefetch_map %map : !map
  // CHECK-NEXT: tma.store_wait reads{{$}}
  // CHECK-NEXT: tma.store_wait pending 63
  // CHECK-NEXT: tma.store_wait reads pending 1
  tma.store_wait reads pending 0
  tma.store_wait pending 63
  tma.store_wait reads pending 1
  return
}

!images = !tma.map<8x8xf16, im2col [0] to [0]>

// CHECK-LABEL: @im2col
func.func @im2col(%map: !images, %i: i32, %tap: i16, %view: !tma.view<8x8xf16>,
                  %full: !tma.mbarrier) {
  // CHECK-NEXT: tma.load %arg0[%arg1, %arg1, %arg1] offsets [%arg2] to %arg3 signal %arg4 :
  // CHECK-NEXT: tma.prefetch %arg0[%arg1, %arg1, %arg1] offsets [%arg2] :
  // CHECK-NEXT: tma.store %arg3 to %arg0[%arg1, %arg1, %arg1] :
  tma.load %map[%i, %i, %i] offsets [%tap] to %view signal %full : !images
  tma.prefetch %map[%i, %i, %i] offsets [%tap] : !images
  tma.store %view to %map[%i, %i, %i] : !images
  return
}

!signed = !tma.map<8xi32>
!unsigned = !tma.map<8xi32, unsigned>

// CHECK-LABEL: @reductions
func.func @reductions(%signed: !signed, %unsigned: !unsigned, %view: !tma.view<8xi32>, %i: i32) {
  // CHECK-NEXT: reduce min :
  // CHECK-NEXT: reduce max :
  // CHECK-NEXT: reduce and :
  // CHECK-NEXT: reduce or :
  tma.store %view to %signed[%i] reduce min : !signed
  tma.store %view to %signed[%i] reduce max : !signed
  tma.store %view to %signed[%i] reduce and : !signed
  tma.store %view to %signed[%i] reduce or : !signed
  // CHECK-NEXT: reduce umin :
  // CHECK-NEXT: reduce umax :
  // CHECK-NEXT: reduce inc :
  // CHECK-NEXT: reduce dec :
  // CHECK-NEXT: reduce xor :
  tma.store %view to %unsigned[%i] reduce umin : !unsigned
  tma.store %view to %unsigned[%i] reduce umax : !unsigned
  tma.store %view to %unsigned[%i] reduce inc : !unsigned
  tma.store %view to %unsigned[%i] reduce dec : !unsigned
  tma.store %view to %unsigned[%i] reduce xor : !unsigned
  return
}

!array = memref<?x?xf64>
!table = !tma.ptr<f64>

// CHECK-LABEL: @plain_copies
func.func @plain_copies(%X: !array, %raw: !llvm.ptr<1>, %n: index, %table: !table,
                        %full: !tma.mbarrier, %mask: i16, %theirs: !tma.cluster<!table>,
                        %their_full: !their_mbarrier) {
  // CHECK-NEXT: tma.bulk_load %arg0[%arg2, %arg2] to %arg3 count %arg2 signal %arg4 multicast %arg5 evict first : memref<?x?xf64> to !tma.ptr<f64>, !tma.mbarrier
  // CHECK-NEXT: tma.bulk_load %arg1 to %arg6 count %arg2 signal %arg7 : !llvm.ptr<1> to !tma.cluster<!tma.ptr<f64>>, !tma.cluster<!tma.mbarrier>
  tma.bulk_load %X[%n, %n] to %table count %n signal %full multicast %mask evict first
      : !array to !table, !tma.mbarrier
  tma.bulk_load %raw to %theirs count %n signal %their_full
      : !llvm.ptr<1> to !tma.cluster<!table>, !their_mbarrier
  // CHECK-NEXT: tma.bulk_store %arg3 to %arg0[%arg2, %arg2] count %arg2 reduce add evict last : !tma.ptr<f64> to memref<?x?xf64>
  // CHECK-NEXT: tma.bulk_store %arg3 to %arg1 count %arg2 : !tma.ptr<f64> to !llvm.ptr<1>
  tma.bulk_store %table to %X[%n, %n] count %n reduce add evict last : !table to !array
  tma.bulk_store %table to %raw count %n : !table to !llvm.ptr<1>
  // CHECK-NEXT: tma.bulk_prefetch %arg0[%arg2, %arg2] bytes %arg2 evict last : memref<?x?xf64>
  // CHECK-NEXT: tma.bulk_prefetch %arg1 bytes %arg2 : !llvm.ptr<1>
  tma.bulk_prefetch %X[%n, %n] bytes %n evict last : !array
  tma.bulk_prefetch %raw bytes %n : !llvm.ptr<1>
  return
}

// CHECK-LABEL: @sends
func.func @sends(%view: !view, %their_view: !their_view, %full: !their_mbarrier, %n: index,
                 %words: !tma.ptr<i64>, %their_words: !tma.cluster<!tma.ptr<i64>>) {
  // CHECK-NEXT: tma.send %arg0 to %arg1 signal %arg2 : !tma.cluster<!tma.view<64xf32>>, !tma.cluster<!tma.mbarrier>
  // CHECK-NEXT: tma.send %arg4 to %arg5 count %arg3 signal %arg2 reduce add : !tma.cluster<!tma.ptr<i64>>,
  tma.send %view to %their_view signal %full : !their_view, !their_mbarrier
  tma.send %words to %their_words count %n signal %full reduce add
      : !tma.cluster<!tma.ptr<i64>>, !their_mbarrier
  return
}

// CHECK-LABEL: @cluster_ordering
func.func @cluster_ordering(%full: !tma.mbarrier, %theirs: !their_mbarrier, %n: index, %phase: i32) {
  // CHECK-NEXT: tma.expect %arg0 bytes %arg2{{$}}
  // CHECK-NEXT: tma.expect %arg1 bytes 16 : !tma.cluster<!tma.mbarrier>
  // CHECK-NEXT: tma.arrive %arg1 : !tma.cluster<!tma.mbarrier>
  // CHECK-NEXT: tma.arrive %arg1 expect 16 : !tma.cluster<!tma.mbarrier>
  // CHECK-NEXT: tma.wait %arg0 parity %arg3 cluster
  tma.expect %full bytes %n
  tma.expect %theirs bytes 16 : !their_mbarrier
  tma.arrive %theirs : !their_mbarrier
  tma.arrive %theirs expect 16 : !their_mbarrier
  tma.wait %full parity %phase cluster
  // CHECK-NEXT: tma.sync cluster
  // CHECK-NEXT: tma.cluster_arrive
  // CHECK-NEXT: tma.cluster_wait
  tma.sync cluster
  tma.cluster_arrive
  tma.cluster_wait
  // CHECK-NEXT: tma.proxy_fence{{$}}
  // CHECK-NEXT: tma.proxy_fence of cluster
  // CHECK-NEXT: tma.proxy_fence of global
  // CHECK-NEXT: tma.proxy_fence of all
  tma.proxy_fence of block
  tma.proxy_fence of cluster
  tma.proxy_fence of global
  tma.proxy_fence of all
  return
}
