// RUN: tile-opt %s --convert-tile-to-nvvm | FileCheck %s

#lanes = #tile.layout<atom [32] lanes [[1], [2], [4], [8], [16]] warps [[0]]>
!single = !tile.partition<32, memref<?xf32>>

// CHECK-LABEL: @edges_are_masked
tile.kernel @edges_are_masked(%X: memref<?xf32>, %i: index)
    attributes {target = "sm_90a", warps = 2} {
  %tiles = tile.partition %X : !single
  // CHECK: %[[WARP:.+]] = nvvm.shfl.sync
  // CHECK: %{{.+}}, %{{.+}}, %[[SIZE:.+]], %{{.+}} = memref.extract_strided_metadata %X
  // CHECK: %[[LEFT:.+]] = arith.subi %[[SIZE]]
  // CHECK-NEXT: %[[INSIDE:.+]] = arith.minui %[[LEFT]], %c32
  // CHECK-NEXT: %[[EXTENT:.+]] = arith.index_castui %[[INSIDE]]
  // CHECK: %[[ZERO:.+]] = arith.constant 0.0
  // CHECK: %[[ROOM:.+]] = arith.subi %[[EXTENT]]
  // CHECK-NEXT: %[[IS_INSIDE:.+]] = arith.cmpi sgt, %[[ROOM]], %c0_i32
  // CHECK: %[[PADDING:.+]] = llvm.bitcast %[[ZERO]]
  // CHECK: "@$1 ld.global.u32 {$0}, [$2];", "=r,b,l,0,~{memory}" %[[IS_INSIDE]], %{{.+}}, %[[PADDING]]
  %x = tile.load %tiles[%i] via threads : !single, tensor<32xf32, #lanes>

  // Both warps hold the tile, but only the first stores it.
  // CHECK: %[[COPY:.+]] = arith.andi %[[WARP]], %c1_i32
  // CHECK: %[[IS_OWNER:.+]] = arith.cmpi eq, %[[COPY]], %c0_i32
  // CHECK-NEXT: scf.if %[[IS_OWNER]]
  // CHECK:   %[[IS_INSIDE:.+]] = arith.cmpi sgt
  // CHECK:   "@$0 st.global.u32 [$1], {$2};", "b,l,r,~{memory}" %[[IS_INSIDE]]
  tile.store %x, %tiles[%i] via threads : !single, tensor<32xf32, #lanes>
}

#runs = #tile.layout<atom [128] registers [[1], [2]] lanes [[4], [8], [16], [32], [64]]>
!tiles = !tile.partition<128, memref<?xf32>>

// CHECK-LABEL: @vectors_if_aligned
tile.kernel @vectors_if_aligned(%X: memref<?xf32>, %i: index)
    attributes {target = "sm_90a", warps = 1} {
  %tiles = tile.partition %X : !tiles
  // CHECK: %[[ADDRESS:.+]] = llvm.ptrtoint
  // CHECK-NEXT: %[[BITS:.+]] = arith.ori %{{.+}}, %[[ADDRESS]]
  // CHECK: %[[LOW_BITS:.+]] = arith.andi %[[BITS]], %c15_i32
  // CHECK: %[[IS_ALIGNED:.+]] = arith.cmpi eq, %[[LOW_BITS]], %c0_i32
  // CHECK-NEXT: scf.if %[[IS_ALIGNED]]
  // CHECK: ld.global.v4.u32
  // CHECK-NOT: ld.global
  // CHECK: } else {
  // CHECK-COUNT-4: ld.global.u32
  %x = tile.load %tiles[%i] via threads : !tiles, tensor<128xf32, #runs>
  // CHECK: st.global.v4.u32
  // CHECK-NOT: st.global
  // CHECK: } else {
  // CHECK-COUNT-4: st.global.u32
  tile.store %x, %tiles[%i] via threads : !tiles, tensor<128xf32, #runs>
}

!sparse = memref<?xf32, strided<[?]>>
!sparse_tiles = !tile.partition<128, !sparse>

// CHECK-LABEL: @no_vectors_without_dense_rows
tile.kernel @no_vectors_without_dense_rows(%X: !sparse, %i: index)
    attributes {target = "sm_90a", warps = 1} {
  // CHECK-NOT: scf.if
  // CHECK-COUNT-4: ld.global.u32
  %tiles = tile.partition %X : !sparse_tiles
  %x = tile.load %tiles[%i] via threads : !sparse_tiles, tensor<128xf32, #runs>
}

#pairs = #tile.layout<atom [64] registers [[1]] lanes [[2], [4], [8], [16], [32]]>
!halves = !tile.partition<64, memref<?xf16>>

// CHECK-LABEL: @short_pairs_are_vectors_only_in_stores
tile.kernel @short_pairs_are_vectors_only_in_stores(%X: memref<?xf16>, %i: index)
    attributes {target = "sm_90a", warps = 1} {
  // CHECK-NOT: scf.if
  // CHECK-COUNT-2: ld.global.u16
  // CHECK: st.global.u32
  // CHECK: } else {
  // CHECK-COUNT-2: st.global.u16
  %tiles = tile.partition %X : !halves
  %x = tile.load %tiles[%i] via threads : !halves, tensor<64xf16, #pairs>
  tile.store %x, %tiles[%i] via threads : !halves, tensor<64xf16, #pairs>
}

!view = !tma.view<128xf32 order [0]>

// CHECK-LABEL: @fetch
tile.kernel @fetch(%X: memref<?xf32>, %i: index) attributes {target = "sm_90a", warps = 1} {
  // CHECK: scf.if
  // CHECK:   scf.for
  // CHECK:     %[[BYTES:.+]] = arith.select %{{.+}}, %c16_i32{{.*}}, %c0_i32
  // CHECK-NEXT: nvvm.cp.async.shared.global %{{.+}}, %{{.+}}, 16, cache = cg, %[[BYTES]]
  // CHECK-NEXT: }
  // CHECK:   nvvm.cp.async.mbarrier.arrive %{{[0-9]+}} : !llvm.ptr<3>
  // CHECK-NEXT: } else {
  // CHECK:   scf.for
  // CHECK-COUNT-4: ld.global.u32
  // CHECK:     llvm.store {{.+}} {alignment = 16 : i64}
  // CHECK-NOT: cp.async
  // CHECK: tma.sync warp
  %tiles = tile.partition %X : !tiles
  %view = tma.alloc offset 0 : !view
  %full = tma.alloc offset 512 : !tma.mbarrier
  tile.fetch %tiles[%i] to %view signal %full : !tiles, !view
}

// CHECK-LABEL: @fetch_with_padding
tile.kernel @fetch_with_padding(%X: memref<?xf32>, %i: index, %pad: f32)
    attributes {target = "sm_90a", warps = 1} {
  // CHECK: nvvm.cp.async.shared.global %[[TARGET:[0-9]+]], %{{.+}}, 16, cache = cg, %c16_i32
  // CHECK-NEXT: } else {
  // CHECK: llvm.insertelement %pad
  // CHECK: llvm.store %{{.+}}, %[[TARGET]]
  // CHECK: nvvm.cp.async.mbarrier.arrive
  %tiles = tile.partition %X : !tiles
  %view = tma.alloc offset 0 : !view
  %full = tma.alloc offset 512 : !tma.mbarrier
  tile.fetch %tiles[%i] pad %pad to %view signal %full : !tiles, !view
}

!odd = !tile.partition<33, memref<?xf32>>
!odd_halves = !tile.partition<33, memref<?xf16>>

// `cp.async` moves at least a word.
// CHECK-LABEL: @fetch_single_elements
tile.kernel @fetch_single_elements(%X: memref<?xf32>, %Y: memref<?xf16>, %i: index)
    attributes {target = "sm_90a", warps = 1} {
  %words = tile.partition %X : !odd
  %halves = tile.partition %Y : !odd_halves
  %wide = tma.alloc offset 0 : !tma.view<33xf32 order [0]>
  %narrow = tma.alloc offset 256 : !tma.view<33xf16 order [0]>
  %full = tma.alloc offset 512 : !tma.mbarrier
  // CHECK-NOT: scf.if
  // CHECK: nvvm.cp.async.shared.global %{{.+}}, %{{.+}}, 4, cache = ca
  // CHECK: tma.sync warp
  tile.fetch %words[%i] to %wide signal %full : !odd, !tma.view<33xf32 order [0]>
  // CHECK-NOT: cp.async
  // CHECK: ld.global.u16
  // CHECK-NOT: cp.async
  // CHECK: tma.sync warp
  tile.fetch %halves[%i] to %narrow signal %full : !odd_halves, !tma.view<33xf16 order [0]>
}

// CHECK-LABEL: @a_role_outlives_its_fetches
tile.kernel @a_role_outlives_its_fetches(%X: memref<?xf32>, %i: index)
    attributes {target = "sm_90a", warps = 2} {
  ring.specialize {
    // CHECK: ring.role "load"
    // CHECK: tma.sync warp
    // CHECK-NEXT: nvvm.cp.async.commit.group
    // CHECK-NEXT: nvvm.cp.async.wait.group 0
    // CHECK-NEXT: }
    ring.role "load" warps 1 captures(%X = %X : memref<?xf32>, %i = %i : index) {
      %tiles = tile.partition %X : !tiles
      %view = tma.alloc offset 0 : !view
      %full = tma.alloc offset 512 : !tma.mbarrier
      tile.fetch %tiles[%i] to %view signal %full : !tiles, !view
    }
    // CHECK-NEXT: ring.role "math"
    // CHECK-NEXT: }
    ring.role "math" warps 1 {}
  }
}
