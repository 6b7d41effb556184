// RUN: tile-opt %s --convert-tma-to-nvvm --canonicalize --split-input-file \
// RUN:   --verify-diagnostics | FileCheck %s

!stages = !tma.stages<3 x [8x64xf16 order [1, 0] swizzle 128, mbarrier]>

// A stage of 1024 + 8 bytes is padded to 2048.
// CHECK-LABEL: @stage_is_address_arithmetic
tile.kernel @stage_is_address_arithmetic(%i: index)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK-DAG: %[[SYMBOL:.+]] = llvm.mlir.addressof @shared_memory : !llvm.ptr<3>
  // CHECK-DAG: %[[STRIDE:.+]] = arith.constant 2048 : i32
  // CHECK: %[[SHARED:.+]] = llvm.inline_asm "mov.b64 $0, $1;", "=l,l" %[[SYMBOL]]
  // CHECK: %[[BASE:.+]] = llvm.getelementptr %[[SHARED]][4096]
  // CHECK-NEXT: %[[INDEX:.+]] = arith.index_cast %i
  // CHECK-NEXT: %[[BYTES:.+]] = arith.muli %[[INDEX]], %[[STRIDE]]
  // CHECK-NEXT: %[[STAGE:.+]] = llvm.getelementptr %[[BASE]][%[[BYTES]]]
  // CHECK-NEXT: %[[FIELD:.+]] = llvm.getelementptr %[[STAGE]][1024]
  // CHECK-NEXT: nvvm.mbarrier.arrive %[[FIELD]] : !llvm.ptr<3>
  // CHECK-NOT: tma.
  %stages = tma.alloc offset 4096 : !stages
  %view, %full = tma.stage %stages[%i] : !stages
  tma.arrive %full
  tma.dealloc %stages : !stages
}

// CHECK-LABEL: @mbarriers
tile.kernel @mbarriers(%phase: i32) attributes {target = "sm_90a", warps = 4} {
  %full = tma.alloc offset 0 : !tma.mbarrier
  // CHECK: %[[WARP:.+]] = nvvm.shfl.sync
  // CHECK-NEXT: %[[FULL:.+]] = llvm.inline_asm
  // CHECK-NEXT: %[[IS_FIRST:.+]] = arith.cmpi eq, %[[WARP]], %c0_i32
  // CHECK-NEXT: scf.if %[[IS_FIRST]]
  // CHECK-NEXT:   %[[IS_ELECTED:.+]] = nvvm.elect.sync
  // CHECK-NEXT:   scf.if %[[IS_ELECTED]]
  // CHECK-NEXT:     nvvm.mbarrier.init %[[FULL]], %c5_i32
  tma.elect group {
    tma.init %full arrivals 5
  }
  // CHECK: nvvm.mbarrier.expect_tx %[[FULL]], %c128_i32
  tma.expect %full bytes 128
  // CHECK-NEXT: %[[IS_ELECTED:.+]] = nvvm.elect.sync
  // CHECK-NEXT: scf.if %[[IS_ELECTED]]
  // CHECK-NEXT:   nvvm.mbarrier.arrive.expect_tx %[[FULL]], %c256_i32
  tma.elect warp {
    tma.arrive %full expect 256
  }
  // CHECK: scf.while
  // CHECK-NEXT:   %[[IS_DONE:.+]] = nvvm.mbarrier.try_wait %[[FULL]], %phase
  // CHECK-NEXT:   %[[AGAIN:.+]] = arith.xori %[[IS_DONE]], %true
  // CHECK-NEXT:   scf.condition(%[[AGAIN]])
  tma.wait %full parity %phase
}

!view = !tma.view<8x128xf16 order [1, 0] swizzle 128>
!map = !tma.map<8x128xf16 order [1, 0] swizzle 128>

// The tile takes two boxes, whose coordinates come innermost first. The load's
// destination is in address space 3, which selects `.shared::cta`.
// CHECK-LABEL: @copies
tile.kernel @copies(%map: !map, %row: i32, %column: i32)
    attributes {target = "sm_90a", warps = 4} {
  // CHECK: %[[VIEW:.+]] = llvm.inline_asm "mov.b64
  // CHECK: %[[FULL:.+]] = llvm.getelementptr %[[VIEW]][2048]
  %view = tma.alloc offset 0 : !view
  %full = tma.alloc offset 2048 : !tma.mbarrier
  tma.elect group {
    // CHECK: nvvm.cp.async.bulk.tensor.shared.cluster.global %[[VIEW]], %{{.+}}, %[[FULL]], box[%column, %row] {isCTAOnly = true} : !llvm.ptr<3>
    // CHECK-NEXT: %[[RIGHT:.+]] = arith.addi %column, %c64_i32
    // CHECK-NEXT: %[[PANEL:.+]] = llvm.getelementptr %[[VIEW]][1024]
    // CHECK-NEXT: nvvm.cp.async.bulk.tensor.shared.cluster.global %[[PANEL]], %{{.+}}, %[[FULL]], box[%[[RIGHT]], %row] {isCTAOnly = true}
    tma.load %map[%row, %column] to %view signal %full : !map
    // CHECK-COUNT-2: nvvm.cp.async.bulk.tensor.global.shared.cta
    // CHECK-NEXT: nvvm.cp.async.bulk.commit.group
    tma.store %view to %map[%row, %column] : !map
    // CHECK-NEXT: nvvm.cp.async.bulk.wait_group 0{{$}}
    tma.store_wait
  }
}

!batched = !tma.map<8x128xf16 order [1, 0] swizzle 128, batch [0, 2]>

// The descriptor has the tile's dimensions first, and then the batch.
// CHECK-LABEL: @batches
tile.kernel @batches(%map: !batched, %outer: i32, %row: i32, %inner: i32, %column: i32)
    attributes {target = "sm_90a", warps = 4} {
  %view = tma.alloc offset 0 : !view
  tma.elect group {
    // CHECK: nvvm.cp.async.bulk.tensor.global.shared.cta {{.+}} box[%column, %row, %inner, %outer]
    // CHECK-NEXT: %[[RIGHT:.+]] = arith.addi %column, %c64_i32
    // CHECK: nvvm.cp.async.bulk.tensor.global.shared.cta {{.+}} box[%[[RIGHT]], %row, %inner, %outer]
    tma.store %view to %map[%outer, %row, %inner, %column] : !batched
  }
}

// CHECK-LABEL: @barrier_of_the_kernel
tile.kernel @barrier_of_the_kernel() attributes {target = "sm_90a", warps = 4} {
  // CHECK: "llvm.nvvm.barrier.cta.sync{{.*}}.count"(%c0_i32, %c128_i32)
  tma.sync group
}

// Only part of the block runs each of these, so none may be `.aligned`.
// CHECK-LABEL: @barriers_in_roles
tile.kernel @barriers_in_roles() attributes {target = "sm_90a", warps = 6} {
  ring.specialize {
    // CHECK: ring.role "load"
    // CHECK: nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.shared>, space = #nvvm.shared_space<cta>}
    // CHECK-NEXT: nvvm.bar.warp.sync %c-1_i32
    // CHECK-NEXT: "llvm.nvvm.barrier.cta.sync.count"(%c1_i32, %c64_i32)
    // CHECK-NEXT: "llvm.nvvm.barrier.cta.sync.count"(%c0_i32, %c192_i32)
    ring.role "load" warps 2 {
      tma.proxy_fence
      tma.sync warp
      tma.sync group
      tma.sync block
    }
    // Each instance has its own barrier, and its own copy of a buffer.
    // CHECK: ring.role "math"
    // CHECK: %[[INSTANCE:.+]] = arith.divui %{{.+}}, %c2_i32
    // CHECK: %[[ID:.+]] = arith.addi %[[INSTANCE]], %c2_i32
    // CHECK-NEXT: "llvm.nvvm.barrier.cta.sync.count"(%[[ID]], %c64_i32)
    // CHECK-NEXT: %[[BYTES:.+]] = arith.muli %[[INSTANCE]], %c8_i32
    // CHECK-NEXT: %[[OWN:.+]] = llvm.getelementptr %{{.+}}[%[[BYTES]]]
    // CHECK-NEXT: nvvm.mbarrier.arrive %[[OWN]]
    ring.role "math" warps 2 instances 2 {
      tma.sync group
      %own = tma.alloc offset 0 : !tma.mbarrier
      tma.arrive %own
    }
  }
}

// CHECK: llvm.mlir.global external @shared_memory() {addr_space = 3 : i32, alignment = 1024 : i64}

// -----

// CHECK-LABEL: @no_shared_memory
tile.kernel @no_shared_memory() attributes {target = "sm_90a", warps = 4} {
  // CHECK-NOT: llvm.mlir.global
}

// -----

tile.kernel @not_allocated() attributes {target = "sm_90a", warps = 4} {
  // expected-error @below {{has no offset; run --tma-allocate first}}
  %full = tma.alloc : !tma.mbarrier
}
