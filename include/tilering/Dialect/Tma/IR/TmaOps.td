//===- TmaOps.td - The ops of the tma dialect --------------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TMA_IR_TMAOPS_TD
#define TILERING_DIALECT_TMA_IR_TMAOPS_TD

include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Interfaces/ViewLikeInterface.td"
include "tilering/Dialect/Tma/IR/TmaBase.td"

// An op that orders the accesses of other threads acts as though it read and
// wrote all memory, so that no access moves across it.
defvar Tma_OrdersMemory = MemoryEffects<[MemRead, MemWrite]>;

//===----------------------------------------------------------------------===//
// Shared memory
//===----------------------------------------------------------------------===//

def Tma_Buffer : AnyTypeOf<[Tma_ViewType, Tma_MBarrierType, Tma_StagesType]>;

def Tma_AllocOp : Tma_Op<"alloc"> {
  let summary = "Allocates shared memory";
  let description = [{
    Returns uninitialized memory, the same for every thread that runs the op.
    `--tma-allocate` chooses its `offset` in the block's shared memory.

    A buffer that only threads and tensor cores use lives until its last use. An
    mbarrier lives until the kernel ends. A buffer that a role captures or the
    copy engine touches lives until its `tma.dealloc`, or else to the end.

    ```mlir
    %bias = tma.alloc : !tma.view<256xf32>
    %tiles = tma.alloc : !tma.stages<3 x [128x64xf16]>
    ```
  }];
  let arguments = (ins OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative]>>:$offset);
  let results = (outs Res<Tma_Buffer, "", [MemAlloc]>:$buffer);
  let builders = [
    OpBuilder<(ins "::mlir::Type":$type), [{
      build($_builder, $_state, type, ::mlir::IntegerAttr());
    }]>
  ];
  let assemblyFormat = "(`offset` $offset^)? attr-dict `:` type($buffer)";
}

def Tma_DeallocOp : Tma_Op<"dealloc"> {
  let summary = "Ends the life of a buffer";
  let description = [{
    Promises that no copy into or out of the buffer is in flight, and that no
    other role will touch it again. The kernel body or role that runs this op
    may then use the memory for its later buffers.

    ```mlir
    tma.dealloc %tiles : !tma.stages<3 x [128x64xf16]>
    ```
  }];
  let arguments = (ins Arg<Tma_Buffer, "", [MemFree]>:$buffer);
  let assemblyFormat = "$buffer attr-dict `:` type($buffer)";
}

def Tma_StageOp : Tma_Op<"stage", [Pure, InferTypeOpAdaptor]> {
  let summary = "Selects a stage";
  let description = [{
    Returns the fields of the stage at `base + index * stride`. An index past
    the last stage gives pointers that must not be used.

    ```mlir
    %a, %b = tma.stage %tiles[%i] : !tma.stages<4 x [128x64xf16, 64x256xf16]>
    ```
  }];
  let arguments = (ins Tma_StagesType:$stages, Index:$index);
  let results = (outs Variadic<AnyType>:$fields);
  let assemblyFormat = [{
    $stages `[` $index `]` attr-dict `:` qualified(type($stages))
  }];
}

def Tma_PermuteOp : Tma_Op<"permute", [Pure, InferTypeOpAdaptor,
    DeclareOpInterfaceMethods<ViewLikeOpInterface>]> {
  let summary = "Renumbers the dimensions of a view";
  let description = [{
    Returns a view of the same memory whose dimension `i` is the source's
    `permutation[i]`. No data moves.

    ```mlir
    %bt = tma.permute %b [1, 0] : !tma.view<256x64xf16>
    ```
  }];
  let arguments = (ins Tma_ViewType:$source, DenseI64ArrayAttr:$permutation);
  let results = (outs Tma_ViewType:$result);
  let assemblyFormat = [{
    $source $permutation attr-dict `:` qualified(type($source))
  }];
  let hasFolder = 1;
}

//===----------------------------------------------------------------------===//
// Copies
//===----------------------------------------------------------------------===//

def Tma_TensorMapOp : Tma_Op<"tensor_map", [Pure,
    DeclareOpInterfaceMethods<ViewLikeOpInterface>]> {
  let summary = "Describes an array to the copy engine";
  let description = [{
    The array must be an argument of the kernel: the launch encodes the map on
    the host, checks the rules that depend on addresses, sizes and strides, and
    passes it as a constant. The array must have the tile's element type and
    dimensions, besides the map's batch, and a stride of 1 in the tile's
    innermost dimension.

    ```mlir
    %map = tma.tensor_map %A : memref<?x?xf16> -> !tma.map<128x64xf16>
    ```
  }];
  let arguments = (ins AnyStridedMemRef:$array);
  let results = (outs Tma_MapType:$map);
  let assemblyFormat = [{
    $array attr-dict `:` type($array) `->` qualified(type($map))
  }];
  let hasVerifier = 1;
}

class Tma_CopyOp<string mnemonic> : Tma_Op<mnemonic, [
    TypesMatchWith<"view has the map's tile", "map", "view",
                   "::llvm::cast<MapType>($_self).getView()">]> {
  let hasVerifier = 1;
}

def Tma_LoadOp : Tma_CopyOp<"load"> {
  let summary = "Starts a copy into shared memory";
  let description = [{
    Copies the tile whose first element is at `coordinates`; the innermost must
    be a multiple of 16 bytes. Elements outside the array read as zero. One
    thread issues the copy, so the op must be in a `tma.elect group`.

    The whole tile's bytes are credited to the mbarrier. The view must not be
    touched until a `tma.wait` has seen that phase complete.

    ```mlir
    tma.load %map[%row, %column] to %a signal %full : !tma.map<128x64xf16>
    ```
  }];
  let arguments = (ins
    Arg<Tma_MapType, "", [MemRead]>:$map,
    Variadic<I32>:$coordinates,
    Arg<Tma_ViewType, "", [MemWrite]>:$view,
    Arg<Tma_MBarrierType, "", [MemRead, MemWrite]>:$mbarrier);
  let assemblyFormat = [{
    $map `[` $coordinates `]` `to` $view `signal` $mbarrier attr-dict `:`
    qualified(type($map))
  }];
}

def Tma_StoreOp : Tma_CopyOp<"store"> {
  let summary = "Starts a copy out of shared memory";
  let description = [{
    Copies the view to the tile whose first element is at `coordinates`; the
    innermost must be a multiple of 16 bytes. Elements outside the array are
    skipped. One thread issues the copy, so the op must be in a
    `tma.elect group`.

    Each store is a bulk group of its own. The view must not be written until a
    `tma.store_wait` has seen that group finish.

    ```mlir
    tma.store %c to %map[%row, %column] : !tma.map<128x256xf16>
    ```
  }];
  let arguments = (ins
    Arg<Tma_ViewType, "", [MemRead]>:$view,
    Arg<Tma_MapType, "", [MemWrite]>:$map,
    Variadic<I32>:$coordinates);
  let assemblyFormat = [{
    $view `to` $map `[` $coordinates `]` attr-dict `:` qualified(type($map))
  }];
}

def Tma_StoreWaitOp : Tma_Op<"store_wait", [Tma_OrdersMemory]> {
  let summary = "Waits for this thread's stores";
  let description = [{
    Waits until all the stores that this thread has issued are complete. It
    must be in a `tma.elect group`, as they were.

    ```mlir
    tma.store_wait
    ```
  }];
  let assemblyFormat = "attr-dict";
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// mbarriers
//===----------------------------------------------------------------------===//

// An mbarrier counts both arrivals and bytes in 20 bits.
class Tma_Count<int min>
    : ConfinedAttr<I32Attr, [IntMinValue<min>, IntMaxValue<1048575>]>;

def Tma_InitOp : Tma_Op<"init"> {
  let summary = "Initializes an mbarrier";
  let description = [{
    Starts phase 0. A phase completes after `arrivals` arrivals, once all the
    bytes that it expects have landed. The op must be in a `tma.elect group`.

    ```mlir
    tma.init %full arrivals 1
    ```
  }];
  let arguments = (ins
    Arg<Tma_MBarrierType, "", [MemWrite]>:$mbarrier,
    Tma_Count<1>:$arrivals);
  let assemblyFormat = "$mbarrier `arrivals` $arrivals attr-dict";
  let hasVerifier = 1;
}

def Tma_ExpectOp : Tma_Op<"expect"> {
  let summary = "Announces bytes to an mbarrier";
  let description = [{
    Makes the current phase wait for `bytes` more bytes, once for each thread
    that runs the op.

    ```mlir
    tma.expect %full bytes 16384
    ```
  }];
  let arguments = (ins
    Arg<Tma_MBarrierType, "", [MemRead, MemWrite]>:$mbarrier,
    Tma_Count<1>:$bytes);
  let assemblyFormat = "$mbarrier `bytes` $bytes attr-dict";
}

def Tma_ArriveOp : Tma_Op<"arrive", [Tma_OrdersMemory]> {
  let summary = "Arrives at an mbarrier";
  let description = [{
    Each thread that runs the op arrives once, after announcing `bytes` if they
    are given. An elected thread arrives on behalf of its warp or group: the
    earlier accesses of all those threads are ordered before the arrival.

    ```mlir
    tma.arrive %full expect 49152
    tma.arrive %empty
    ```
  }];
  let arguments = (ins
    Arg<Tma_MBarrierType, "", [MemRead, MemWrite]>:$mbarrier,
    OptionalAttr<Tma_Count<1>>:$bytes);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$mbarrier), [{
      build($_builder, $_state, mbarrier, ::mlir::IntegerAttr());
    }]>
  ];
  let assemblyFormat = "$mbarrier (`expect` $bytes^)? attr-dict";
}

def Tma_WaitOp : Tma_Op<"wait", [Tma_OrdersMemory]> {
  let summary = "Waits for a phase of an mbarrier";
  let description = [{
    Waits until the latest completed phase has the given parity, 0 or 1. A new
    mbarrier counts as having completed a phase of parity 1. Parity tells only
    neighbouring phases apart, so a thread must not fall two phases behind.

    ```mlir
    tma.wait %full parity %phase
    ```
  }];
  let arguments = (ins
    Arg<Tma_MBarrierType, "", [MemRead]>:$mbarrier,
    I32:$parity);
  let assemblyFormat = "$mbarrier `parity` $parity attr-dict";
}

//===----------------------------------------------------------------------===//
// Threads
//===----------------------------------------------------------------------===//

def Tma_ElectOp : Tma_Op<"elect", [NoRegionArguments, NoTerminator,
    RecursiveMemoryEffects, SingleBlock]> {
  let summary = "Runs a region in one thread";
  let description = [{
    One thread of each `warp`, or of the whole `group` (the kernel body or the
    role), runs the region; it is always the same thread. The others go on
    without waiting. The region must hold no tile, no `tma.sync` and no other
    election, since those need all threads.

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
    Waits for all threads of the `warp`, of the `group` (the kernel body or the
    role) or of the `block`, and orders their earlier accesses before their
    later ones. Every role must take part in a `block` barrier.

    ```mlir
    tma.sync group
    ```
  }];
  let arguments = (ins Tma_Scope:$scope);
  let assemblyFormat = "$scope attr-dict";
  let hasVerifier = 1;
}

def Tma_ProxyFenceOp : Tma_Op<"proxy_fence", [Tma_OrdersMemory]> {
  let summary = "Orders a thread's accesses before asynchronous ones";
  let description = [{
    The copy engine and `wgmma` reach shared memory by another path than
    threads do. This fence orders the earlier accesses of the thread that runs
    it before later accesses by that path. Each thread that touched the memory
    fences, then the threads synchronize, and then the copy is issued.

    ```mlir
    tma.proxy_fence
    ```
  }];
  let assemblyFormat = "attr-dict";
}

#endif // TILERING_DIALECT_TMA_IR_TMAOPS_TD
