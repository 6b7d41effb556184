// RUN: tile-opt %s --convert-tma-to-nvvm --canonicalize | FileCheck %s

!map = !tma.map<32xf32 order [0]>
!view = !tma.view<32xf32 order [0]>
!their_mbarrier = !tma.cluster<!tma.mbarrier>

// CHECK-LABEL: @cta_local(
func.func @cta_local(%map: !map, %i: i32, %view: !view, %full: !tma.mbarrier) {
  // CHECK: %[[POLICY:.+]] = {{.+}}createpolicy.fractional.L2::evict_first
  // CHECK-NEXT: nvvm.cp.async.bulk.tensor.shared.cluster.global %arg2, %arg0, %arg3, box[%arg1] l2_cache_hint = %[[POLICY]] {isCTAOnly = true} : !llvm.ptr<3>
  tma.load %map[%i] to %view signal %full evict first : !map
  return
}

// CHECK-LABEL: @multicast(
func.func @multicast(%map: !map, %i: i32, %view: !view, %full: !tma.mbarrier, %mask: i16) {
  // CHECK-NEXT: %[[ANY:.+]] = llvm.addrspacecast %arg2 : !llvm.ptr<3> to !llvm.ptr<7>
  // CHECK-NEXT: nvvm.cp.async.bulk.tensor.shared.cluster.global %[[ANY]], %arg0, %arg3, box[%arg1] multicast_mask = %arg4 : !llvm.ptr<7>
  tma.load %map[%i] to %view signal %full multicast %mask : !map
  return
}

// The mbarrier keeps the bits of its address in the cluster.
// CHECK-LABEL: @into_a_peer(
func.func @into_a_peer(%map: !map, %i: i32, %view: !tma.cluster<!view>, %full: !their_mbarrier) {
  // CHECK-NEXT: %[[BITS:.+]] = llvm.ptrtoint %arg3 : !llvm.ptr<7>
  // CHECK-NEXT: %[[FULL:.+]] = llvm.inttoptr %[[BITS]] : i64 to !llvm.ptr<3>
  // CHECK-NEXT: nvvm.cp.async.bulk.tensor.shared.cluster.global %arg2, %arg0, %[[FULL]], box[%arg1] : !llvm.ptr<7>
  tma.load %map[%i] to %view signal %full : !map -> cluster
  return
}

!images = !tma.map<8x128xf16 order [1, 0] swizzle 128, im2col [0, 0] to [0, 0]>
!pixels = !tma.view<8x128xf16 order [1, 0] swizzle 128>

// Each panel of channels is a box. Offsets, like coordinates, come innermost first.
// CHECK-LABEL: @im2col(
// CHECK-SAME: %[[N:[^:]+]]: i32, %[[H:[^:]+]]: i32, %[[W:[^:]+]]: i32, %[[C:[^:]+]]: i32, %[[R:[^:]+]]: i16, %[[S:[^:]+]]: i16
func.func @im2col(%n: i32, %h: i32, %w: i32, %c: i32, %r: i16, %s: i16, %map: !images,
                  %view: !pixels, %full: !tma.mbarrier) {
  // CHECK: shared.cluster.global {{.+}} box[%[[C]], %[[W]], %[[H]], %[[N]]] im2col[%[[S]], %[[R]]] {isCTAOnly = true, mode = #nvvm.tma_load_mode<im2col>}
  // CHECK-NEXT: %[[RIGHT:.+]] = arith.addi %[[C]], %c64_i32
  // CHECK-NEXT: %[[PANEL:.+]] = llvm.getelementptr %{{.+}}[1024]
  // CHECK-NEXT: shared.cluster.global %[[PANEL]], {{.+}} box[%[[RIGHT]], %[[W]], %[[H]], %[[N]]] im2col[%[[S]], %[[R]]]
  tma.load %map[%n, %h, %w, %c] offsets [%r, %s] to %view signal %full : !images
  // CHECK-NEXT: nvvm.cp.async.bulk.tensor.prefetch {{.+}} im2col[%[[S]], %[[R]]] {mode = #nvvm.tma_load_mode<im2col>}
  tma.prefetch %map[%n, %h, %w, %c] offsets [%r, %s] : !images
  // CHECK: nvvm.cp.async.bulk.tensor.global.shared.cta {{.+}} {mode = #nvvm.tma_store_mode<im2col>}
  tma.store %view to %map[%n, %h, %w, %c] : !images
  return
}

!unsigned = !tma.map<32xi32 order [0], unsigned>

// CHECK-LABEL: @groups(
func.func @groups(%map: !unsigned, %i: i32, %view: !tma.view<32xi32 order [0]>) {
  // CHECK-NEXT: nvvm.prefetch tensormap, %arg0
  tma.prefetch_map %map : !unsigned
  // CHECK-NEXT: nvvm.cp.async.bulk.tensor.reduce %arg0, %arg2, box[%arg1] {redKind = #nvvm.tma_redux_kind<max>}
  // CHECK-NEXT: nvvm.cp.async.bulk.commit.group
  tma.store %view to %map[%i] reduce umax : !unsigned
  // CHECK-NEXT: %[[POLICY:.+]] = {{.+}}createpolicy.fractional.L2::evict_last
  // CHECK-NEXT: nvvm.cp.async.bulk.tensor.global.shared.cta {{.+}} l2_cache_hint = %[[POLICY]]
  // CHECK-NEXT: nvvm.cp.async.bulk.tensor.reduce {{.+}}<inc>
  // CHECK-NEXT: nvvm.cp.async.bulk.commit.group
  tma.store_group {
    tma.store %view to %map[%i] evict last : !unsigned
    tma.store %view to %map[%i] reduce inc : !unsigned
  }
  // CHECK-NEXT: nvvm.cp.async.bulk.commit.group
  // CHECK-NEXT: nvvm.cp.async.bulk.wait_group 2 {read}
  tma.store_group {
  }
  tma.store_wait reads pending 2
  return
}

!table = !tma.ptr<i64>

// CHECK-LABEL: @plain_loads(
func.func @plain_loads(%X: !llvm.ptr<1>, %table: !table, %full: !tma.mbarrier, %mask: i16) {
  %c4 = arith.constant 4 : index
  // CHECK: nvvm.cp.async.bulk.shared.cluster.global %arg1, %arg0, %arg2, %c32_i32 : !llvm.ptr<3>, <1>
  tma.bulk_load %X to %table count %c4 signal %full : !llvm.ptr<1> to !table, !tma.mbarrier
  // CHECK: nvvm.cp.async.bulk.shared.cluster.global {{.+}} multicast_mask = %arg3 l2_cache_hint = %{{.+}} : !llvm.ptr<7>, <1>
  tma.bulk_load %X to %table count %c4 signal %full multicast %mask evict normal
      : !llvm.ptr<1> to !table, !tma.mbarrier
  // CHECK: %[[POLICY:.+]] = {{.+}}createpolicy.fractional.L2::evict_unchanged
  // CHECK-NEXT: nvvm.cp.async.bulk.prefetch %arg0, %c4_i32 l2_cache_hint = %[[POLICY]]
  tma.bulk_prefetch %X bytes %c4 evict unchanged : !llvm.ptr<1>
  return
}

// CHECK-LABEL: @plain_stores(
func.func @plain_stores(%X: memref<?xi64>, %i: index, %table: !table, %halves: !tma.ptr<bf16>,
                        %raw: !llvm.ptr) {
  %c8 = arith.constant 8 : index
  // CHECK: %[[ELEMENT:.+]] = llvm.getelementptr {{.+}}, i64
  // CHECK-NEXT: %[[GLOBAL:.+]] = llvm.addrspacecast %[[ELEMENT]] : !llvm.ptr to !llvm.ptr<1>
  // CHECK-NEXT: nvvm.cp.async.bulk.global.shared.cta %[[GLOBAL]], %arg2, %c64_i32
  // CHECK-NEXT: nvvm.cp.async.bulk.commit.group
  tma.bulk_store %table to %X[%i] count %c8 : !table to memref<?xi64>
  // CHECK: cp.reduce.async.bulk.global.shared::cta.bulk_group.min.s64
  // CHECK-NEXT: nvvm.cp.async.bulk.commit.group
  // CHECK: cp.reduce.async.bulk.global.shared::cta.bulk_group.min.u64
  // CHECK: cp.reduce.async.bulk.global.shared::cta.bulk_group.xor.b64
  // CHECK: cp.reduce.async.bulk.global.shared::cta.bulk_group.L2::cache_hint.add.noftz.bf16
  tma.bulk_store %table to %raw count %c8 reduce min : !table to !llvm.ptr
  tma.bulk_store %table to %raw count %c8 reduce umin : !table to !llvm.ptr
  tma.bulk_store %table to %raw count %c8 reduce xor : !table to !llvm.ptr
  tma.bulk_store %halves to %raw count %c8 reduce add evict first : !tma.ptr<bf16> to !llvm.ptr
  return
}

// CHECK-LABEL: @sends(
func.func @sends(%view: !view, %their_view: !tma.cluster<!view>, %full: !their_mbarrier,
                 %table: !table, %their_table: !tma.cluster<!table>, %n: index) {
  // CHECK: nvvm.cp.async.bulk.shared.cluster.shared.cta %arg1, %arg0, %{{.+}}, %c128_i32
  tma.send %view to %their_view signal %full : !tma.cluster<!view>, !their_mbarrier
  // CHECK: %[[BYTES:.+]] = arith.muli %{{.+}}, %c8_i32
  // CHECK: cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes.add.u64{{.+}}%[[BYTES]]
  // CHECK-NEXT: return
  tma.send %table to %their_table count %n signal %full reduce add
      : !tma.cluster<!table>, !their_mbarrier
  return
}

!stepped = !tma.map<303x32xf32 order [1, 0], steps [2, 1]>

// A box of 101 rows spans twice as many in the array.
// CHECK-LABEL: @steps(
func.func @steps(%map: !stepped, %row: i32, %column: i32) {
  // CHECK: nvvm.cp.async.bulk.tensor.prefetch %arg0, box[%arg2, %arg1]
  // CHECK-NEXT: %[[BELOW:.+]] = arith.addi %arg1, %c202_i32
  // CHECK-NEXT: nvvm.cp.async.bulk.tensor.prefetch %arg0, box[%arg2, %[[BELOW]]]
  tma.prefetch %map[%row, %column] : !stepped
  return
}
