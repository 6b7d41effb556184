// Barriers of the cluster, and barriers in functions that are no tile.kernel.

// RUN: tile-opt %s --convert-tma-to-nvvm --canonicalize | FileCheck %s

!theirs = !tma.cluster<!tma.mbarrier>

// CHECK-LABEL: @mbarriers(
func.func @mbarriers(%own: !tma.mbarrier, %theirs: !theirs, %n: index, %phase: i32) {
  // CHECK: %[[BYTES:.+]] = arith.index_cast %arg2 : index to i32
  // CHECK-NEXT: nvvm.mbarrier.expect_tx %arg0, %[[BYTES]] : !llvm.ptr<3>
  tma.expect %own bytes %n
  // CHECK-NEXT: nvvm.mbarrier.expect_tx %arg1, %c16_i32 {scope = #nvvm.mem_scope<cluster>} : !llvm.ptr<7>
  // CHECK-NEXT: nvvm.mbarrier.arrive %arg1 {scope = #nvvm.mem_scope<cluster>} : !llvm.ptr<7>
  // CHECK-NEXT: nvvm.mbarrier.arrive.expect_tx %arg1, %c16_i32 {scope = #nvvm.mem_scope<cluster>} : !llvm.ptr<7>
  tma.expect %theirs bytes 16 : !theirs
  tma.arrive %theirs : !theirs
  tma.arrive %theirs expect 16 : !theirs
  // CHECK: nvvm.mbarrier.try_wait %arg0, %arg3 {scope = #nvvm.mem_scope<cluster>}
  tma.wait %own parity %phase cluster
  return
}

// None is `.aligned`, since the threads may come from different places.
// CHECK-LABEL: @barriers(
llvm.func @barriers() {
  // CHECK: "llvm.nvvm.barrier.cta.sync.all"(%c0_i32)
  // CHECK-NEXT: "llvm.nvvm.barrier.cta.sync.all"(%c0_i32)
  tma.sync group
  tma.sync block
  // CHECK-NEXT: nvvm.cluster.arrive{{$}}
  // CHECK-NEXT: nvvm.cluster.wait{{$}}
  tma.sync cluster
  // CHECK-NEXT: nvvm.cluster.arrive{{$}}
  // CHECK-NEXT: nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.shared>, space = #nvvm.shared_space<cluster>}
  // CHECK-NEXT: nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.global>}
  // CHECK-NEXT: nvvm.fence.proxy {kind = #nvvm.proxy_kind<async>}
  // CHECK-NEXT: nvvm.cluster.wait{{$}}
  tma.cluster_arrive
  tma.proxy_fence of cluster
  tma.proxy_fence of global
  tma.proxy_fence of all
  tma.cluster_wait
  llvm.return
}

gpu.module @device {
  // The block may have three dimensions.
  // CHECK-LABEL: @election(
  gpu.func @election() kernel {
    // CHECK-DAG: nvvm.read.ptx.sreg.tid.z
    // CHECK-DAG: nvvm.read.ptx.sreg.tid.y
    // CHECK-DAG: nvvm.read.ptx.sreg.tid.x
    // CHECK: %[[WARP:.+]] = arith.divui %{{.+}}, %c32_i32
    // CHECK-NEXT: %[[IS_FIRST:.+]] = arith.cmpi eq, %[[WARP]], %c0_i32
    // CHECK-NEXT: scf.if %[[IS_FIRST]]
    // CHECK-NEXT:   nvvm.elect.sync
    tma.elect group {
      tma.store_wait
    }
    gpu.return
  }
}

// A helper belongs to the role that calls it.
// CHECK-LABEL: @helper_in_a_role(
tile.kernel @helper_in_a_role() attributes {target = "sm_90a", warps = 6} {
  ring.specialize {
    ring.role "load" warps 2 {
    }
    ring.role "math" warps 4 {
      // CHECK: tile.helper "sync"
      // CHECK: "llvm.nvvm.barrier.cta.sync.count"(%c2_i32, %c128_i32)
      tile.helper "sync"() : () -> () {
        tma.sync group
        tile.helper_return
      }
    }
  }
}
