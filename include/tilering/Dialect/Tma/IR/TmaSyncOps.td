//===- TmaSyncOps.td - Barriers and fences -----------------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TMA_IR_TMASYNCOPS_TD
#define TILERING_DIALECT_TMA_IR_TMASYNCOPS_TD

include "mlir/Interfaces/SideEffectInterfaces.td"
include "tilering/Dialect/Tma/IR/TmaBase.td"

//===----------------------------------------------------------------------===//
// mbarriers
//===----------------------------------------------------------------------===//

// An mbarrier counts both arrivals and bytes in 20 bits.
class Tma_Count<int min>
    : ConfinedAttr<I32Attr, [IntMinValue<min>, IntMaxValue<1048575>]>;

def Tma_InitOp : Tma_Op<"init", [Tma_IssuedByOneThread]> {
  let summary = "Initializes an mbarrier";
  let description = [{
    Starts phase 0. A phase completes after `arrivals` arrivals, once all the
    bytes that it expects have landed. One thread issues the op.

    ```mlir
    tma.init %full arrivals 1
    ```
  }];
  let arguments = (ins
    Arg<Tma_MBarrierType, "", [MemWrite]>:$mbarrier,
    Tma_Count<1>:$arrivals);
  let assemblyFormat = "$mbarrier `arrivals` $arrivals attr-dict";
}

def Tma_ExpectOp : Tma_Op<"expect"> {
  let summary = "Announces bytes to an mbarrier";
  let description = [{
    Makes the current phase wait for more bytes, a constant or an `index` below
    2^20, once for each thread that runs the op. The mbarrier may be a peer's.

    ```mlir
    tma.expect %full bytes 16384
    tma.expect %their_full bytes %n : !tma.cluster<!tma.mbarrier>
    ```
  }];
  let arguments = (ins
    Arg<Tma_AnyMBarrier, "", [MemRead, MemWrite]>:$mbarrier,
    Optional<Index>:$dynamicBytes,
    OptionalAttr<Tma_Count<1>>:$bytes);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$mbarrier, "int64_t":$bytes), [{
      build($_builder, $_state, mbarrier, /*dynamicBytes=*/{},
            $_builder.getI32IntegerAttr(bytes));
    }]>
  ];
  let assemblyFormat = [{
    $mbarrier `bytes` ($dynamicBytes^) : ($bytes)? attr-dict ``
    custom<MBarrier>(type($mbarrier))
  }];
  let hasVerifier = 1;
}

def Tma_ArriveOp : Tma_Op<"arrive", [Tma_OrdersMemory]> {
  let summary = "Arrives at an mbarrier";
  let description = [{
    Each thread that runs the op arrives once, after announcing `bytes` if they
    are given. An elected thread arrives on behalf of its warp or group: the
    earlier accesses of all those threads are ordered before the arrival. The
    mbarrier may be a peer's, and they are then released to the whole cluster.
    With `shared`, only those to the block's own shared memory are, which is much
    faster. With `relaxed` none is: a peer learns only that the products which the
    thread has awaited are over.

    ```mlir
    tma.arrive %full expect 49152
    tma.arrive %their_full : !tma.cluster<!tma.mbarrier>
    ```
  }];
  let arguments = (ins
    Arg<Tma_AnyMBarrier, "", [MemRead, MemWrite]>:$mbarrier,
    OptionalAttr<Tma_Count<1>>:$bytes,
    UnitAttr:$shared,
    UnitAttr:$relaxed);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$mbarrier), [{
      build($_builder, $_state, mbarrier, ::mlir::IntegerAttr());
    }]>
  ];
  let assemblyFormat = [{
    $mbarrier (`expect` $bytes^)? (`shared` $shared^)?
    (`relaxed` $relaxed^)? attr-dict `` custom<MBarrier>(type($mbarrier))
  }];
}

def Tma_WaitOp : Tma_Op<"wait", [Tma_OrdersMemory]> {
  let summary = "Waits for a phase of an mbarrier";
  let description = [{
    Waits until the latest completed phase has the given parity, 0 or 1. A new
    mbarrier counts as having completed a phase of parity 1. Parity tells only
    neighbouring phases apart, so a thread must not fall two phases behind.

    A thread can wait only at its own block's mbarriers. With `cluster` it also
    sees what other blocks did before they signalled; `--tma-guard-cluster` adds
    that wherever they can. With `shared` as well it sees only what they did to
    shared memory, and keeps the L1 cache.

    ```mlir
    tma.wait %full parity %phase
    ```
  }];
  let arguments = (ins
    Arg<Tma_MBarrierType, "", [MemRead]>:$mbarrier,
    I32:$parity,
    UnitAttr:$cluster,
    UnitAttr:$shared);
  let assemblyFormat = [{
    $mbarrier `parity` $parity (`cluster` $cluster^)? (`shared` $shared^)?
    attr-dict
  }];
}

//===----------------------------------------------------------------------===//
// Threads
//===----------------------------------------------------------------------===//

def Tma_ElectOp : Tma_Op<"elect", [NoRegionArguments, NoTerminator,
    RecursiveMemoryEffects, SingleBlock]> {
  let summary = "Runs a region in one thread";
  let description = [{
    One thread of each `warp`, or of the whole `group` (the role, or else the
    block), runs the region; it is always the same thread. The others go on
    without waiting. The region must hold no tile, no barrier of threads and no
    other election, since those need all threads.

    ```mlir
    tma.elect warp {
      tma.arrive %empty
    }
    ```
  }];
  let arguments = (ins Tma_Scope:$scope);
  let regions = (region SizedRegion<1>:$region);
  let skipDefaultBuilders = 1;
  let builders = [
    OpBuilder<(ins "Scope":$scope,
      CArg<"::llvm::function_ref<void()>", "nullptr">:$buildBody)>
  ];
  let assemblyFormat = "$scope $region attr-dict";
  let hasRegionVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

def Tma_SyncOp : Tma_Op<"sync", [Tma_OrdersMemory]> {
  let summary = "A barrier among threads";
  let description = [{
    Waits for all threads of the `warp`, of the `group` (the role, or else the
    block), of the `block` or of the `cluster`, and orders their earlier accesses
    before their later ones. Every role must take part in the last two.

    ```mlir
    tma.sync group
    ```
  }];
  let arguments = (ins Tma_Scope:$scope);
  let assemblyFormat = "$scope attr-dict";
}

def Tma_ClusterArriveOp : Tma_Op<"cluster_arrive", [Tma_OrdersMemory]> {
  let summary = "The first half of a barrier of the cluster";
  let description = [{
    Releases the thread's earlier accesses and goes on. Each thread must run
    `tma.cluster_wait` before it arrives again or ends.

    ```mlir
    tma.cluster_arrive
    ```
  }];
  let assemblyFormat = "attr-dict";
}

def Tma_ClusterWaitOp : Tma_Op<"cluster_wait", [Tma_OrdersMemory]> {
  let summary = "The second half of a barrier of the cluster";
  let description = [{
    Waits until all threads of the cluster have run `tma.cluster_arrive`, and
    sees what they did before.

    ```mlir
    tma.cluster_wait
    ```
  }];
  let assemblyFormat = "attr-dict";
}

def Tma_ProxyFenceOp : Tma_Op<"proxy_fence", [Tma_OrdersMemory]> {
  let summary = "Orders a thread's accesses before asynchronous ones";
  let description = [{
    The copy engine and `wgmma` reach memory by another path than threads do.
    This fence orders the earlier accesses of the thread that runs it before
    later accesses by that path. Each thread that touched the memory fences,
    then the threads synchronize, and then the copy is issued.

    The fence covers the shared memory of the `block`, which is the default, or
    of the `cluster`, or `global` memory, or `all` of these.

    ```mlir
    tma.proxy_fence
    tma.proxy_fence of global
    ```
  }];
  let arguments = (ins DefaultValuedAttr<Tma_Memory, "Memory::Block">:$memory);
  let assemblyFormat = "(`of` $memory^)? attr-dict";
  let extraClassDeclaration = [{
    bool coversSharedMemory() { return getMemory() != Memory::Global; }
  }];
}

#endif // TILERING_DIALECT_TMA_IR_TMASYNCOPS_TD
