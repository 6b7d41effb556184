//===- TmaCopyOps.td - The work of the copy engine ---------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TMA_IR_TMACOPYOPS_TD
#define TILERING_DIALECT_TMA_IR_TMACOPYOPS_TD

include "mlir/Dialect/LLVMIR/LLVMOpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Interfaces/ViewLikeInterface.td"
include "tilering/Dialect/Tma/IR/TmaBase.td"
include "tilering/Dialect/Tma/IR/TmaInterfaces.td"

class Tma_CopyOp<string mnemonic, list<Trait> traits = []>
    : Tma_Op<mnemonic, !listconcat(traits, [Tma_IssuedByOneThread])> {
  let hasVerifier = 1;
}

// A prefetch changes only this, which keeps it from being dead code.
def Tma_CacheResource : Resource<"::tilering::tma::CacheResource">;
defvar Tma_Prefetches = MemoryEffects<[MemWrite<Tma_CacheResource>]>;

//===----------------------------------------------------------------------===//
// Tensor copies
//===----------------------------------------------------------------------===//

def Tma_TensorMapOp : Tma_Op<"tensor_map", [Pure,
    DeclareOpInterfaceMethods<ViewLikeOpInterface>]> {
  let summary = "Describes an array to the copy engine";
  let description = [{
    The array must be an argument of a `tile.kernel`: the launch encodes the map
    on the host, checks the rules that depend on addresses, sizes and strides,
    and passes it as a constant. Any other kernel takes pointers to its maps.
    The array must have the tile's element type, the map's dimensions, and a
    stride of 1 in the tile's innermost dimension.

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

def Tma_LoadOp : Tma_CopyOp<"load", [AttrSizedOperandSegments,
    Tma_SignallingCopyOpInterface]> {
  let summary = "Starts a tensor copy into shared memory";
  let description = [{
    Copies the tile whose first element is at `coordinates`; the innermost must
    be a multiple of 16 bytes. Elements outside the array read as the map's
    padding. With an im2col map, the coordinates are those of the first pixel,
    and the unsigned `offsets` move every pixel to another tap of the filter.
    They have as many bits as the corners.

    One thread issues the copy. The whole tile's bytes are credited to the
    mbarrier, and the view must not be touched until a `tma.wait` has seen that
    phase complete. `evict` says how soon the data leaves the L2 cache.

    The load is CTA-local unless it takes the cluster form, in one of two ways.
    The destination and the mbarrier may be `!tma.cluster` pointers into one
    block, which `-> cluster` says. Or `multicast` has a bit for the rank of each
    block that gets the tile and the bytes, at these same places.

    ```mlir
    tma.load %map[%row, %column] to %a signal %full : !tma.map<128x64xf16>
    tma.load %map[%row, %column] to %a signal %full multicast %mask evict first
        : !tma.map<128x64xf16>
    tma.load %map[%row, %column] to %their_a signal %their_full
        : !tma.map<128x64xf16> -> cluster
    ```
  }];
  let arguments = (ins
    Arg<Tma_MapType, "", [MemRead]>:$map,
    Variadic<I32>:$coordinates,
    Variadic<I16>:$offsets,
    Arg<Tma_AnyView, "", [MemWrite]>:$destination,
    Arg<Tma_AnyMBarrier, "", [MemRead, MemWrite]>:$mbarrier,
    Optional<I16>:$multicast,
    OptionalAttr<Tma_Eviction>:$evict);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$map, "::mlir::ValueRange":$coordinates,
                   "::mlir::Value":$destination, "::mlir::Value":$mbarrier), [{
      build($_builder, $_state, map, coordinates, /*offsets=*/{}, destination,
            mbarrier, /*multicast=*/{}, /*evict=*/{});
    }]>
  ];
  let assemblyFormat = [{
    $map `[` $coordinates `]` (`offsets` ` ` `[` $offsets^ `]`)?
    `to` $destination `signal` $mbarrier (`multicast` $multicast^)?
    (`evict` $evict^)? attr-dict `:` qualified(type($map)) ``
    custom<LoadForm>(ref(type($map)), ref($destination), ref($mbarrier),
                     type($destination), type($mbarrier))
  }];
}

def Tma_StoreOp : Tma_CopyOp<"store", [Tma_GroupedCopyOpInterface,
    TypesMatchWith<"view has the map's tile", "map", "view",
                   "::llvm::cast<MapType>($_self).getView()">]> {
  let summary = "Starts a tensor copy out of shared memory";
  let description = [{
    Copies the view to the tile whose first element is at `coordinates`. None
    may be negative, and the innermost must be a multiple of 16 bytes. Elements
    outside the array are skipped. The corners of an im2col map must lie within
    the array. One thread issues the copy. The view must not be written until a
    `tma.store_wait` has seen the copy's group finish.

    With `reduce`, each element is combined atomically with the array's:

    | Reduction | Elements |
    |---|---|
    | `add` | `f16`, `bf16`, `f32`, `i32`; `i64` in an `unsigned` map |
    | `min`, `max` | `f16`, `bf16`; `i32` and `i64` in a map that is not `unsigned` |
    | `umin`, `umax` | `i32` and `i64` in an `unsigned` map |
    | `inc`, `dec`, which wrap at the view's element | `i32` in an `unsigned` map |
    | `and`, `or`, `xor` | `i32`, `i64` |

    ```mlir
    tma.store %c to %map[%row, %column] : !tma.map<128x256xf16>
    tma.store %c to %map[%row, %column] reduce add : !tma.map<128x256xf16>
    ```
  }];
  let arguments = (ins
    Arg<Tma_ViewType, "", [MemRead]>:$view,
    Arg<Tma_MapType, "", [MemWrite]>:$map,
    Variadic<I32>:$coordinates,
    OptionalAttr<Tma_Reduction>:$reduce,
    OptionalAttr<Tma_Eviction>:$evict);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$view, "::mlir::Value":$map,
                   "::mlir::ValueRange":$coordinates), [{
      build($_builder, $_state, view, map, coordinates, /*reduce=*/{},
            /*evict=*/{});
    }]>
  ];
  let assemblyFormat = [{
    $view `to` $map `[` $coordinates `]` (`reduce` $reduce^)? (`evict` $evict^)?
    attr-dict `:` qualified(type($map))
  }];
}

def Tma_PrefetchOp : Tma_CopyOp<"prefetch", [AttrSizedOperandSegments,
    Tma_Prefetches]> {
  let summary = "Brings a tile into the L2 cache";
  let description = [{
    The operands are as for `tma.load`. One thread issues the prefetch, and
    nothing waits for it.

    ```mlir
    tma.prefetch %map[%row, %column] evict last : !tma.map<128x64xf16>
    ```
  }];
  let arguments = (ins
    Tma_MapType:$map,
    Variadic<I32>:$coordinates,
    Variadic<I16>:$offsets,
    OptionalAttr<Tma_Eviction>:$evict);
  let assemblyFormat = [{
    $map `[` $coordinates `]` (`offsets` ` ` `[` $offsets^ `]`)?
    (`evict` $evict^)? attr-dict `:` qualified(type($map))
  }];
}

def Tma_PrefetchMapOp : Tma_Op<"prefetch_map", [Tma_IssuedByOneThread,
    Tma_Prefetches]> {
  let summary = "Brings a tensor map into the cache";
  let description = [{
    Hides the time that the first copy would take to read the descriptor. One
    thread issues it.

    ```mlir
    tma.prefetch_map %map : !tma.map<128x64xf16>
    ```
  }];
  let arguments = (ins Tma_MapType:$map);
  let assemblyFormat = "$map attr-dict `:` qualified(type($map))";
}

//===----------------------------------------------------------------------===//
// Plain copies
//===----------------------------------------------------------------------===//

def Tma_Global : AnyTypeOf<[AnyStridedMemRef, LLVM_PointerInAddressSpace<0>,
                            LLVM_PointerInAddressSpace<1>]>;

def Tma_BulkLoadOp : Tma_CopyOp<"bulk_load", [AttrSizedOperandSegments,
    Tma_SignallingCopyOpInterface]> {
  let summary = "Starts a plain copy into shared memory";
  let description = [{
    Copies `count` consecutive elements from global memory: from the element of
    a memref at `indices`, or from an LLVM pointer without indices. The size and
    both addresses must be multiples of 16 bytes, and nothing is masked. All else
    is as for `tma.load`.

    ```mlir
    tma.bulk_load %X[%i] to %table count %n signal %full
        : memref<?xf32> to !tma.ptr<f32>, !tma.mbarrier
    ```
  }];
  let arguments = (ins
    Arg<Tma_Global, "", [MemRead]>:$array,
    Variadic<Index>:$indices,
    Arg<Tma_AnyPointer, "", [MemWrite]>:$destination,
    Index:$count,
    Arg<Tma_AnyMBarrier, "", [MemRead, MemWrite]>:$mbarrier,
    Optional<I16>:$multicast,
    OptionalAttr<Tma_Eviction>:$evict);
  let assemblyFormat = [{
    $array (`[` $indices^ `]`)? `to` $destination `count` $count
    `signal` $mbarrier (`multicast` $multicast^)? (`evict` $evict^)? attr-dict
    `:` type($array) `to` type($destination) `,` type($mbarrier)
  }];
}

def Tma_BulkStoreOp : Tma_CopyOp<"bulk_store", [Tma_GroupedCopyOpInterface]> {
  let summary = "Starts a plain copy out of shared memory";
  let description = [{
    The reverse of `tma.bulk_load`, which ends as a `tma.store` does. It has the
    same reductions without need of an `unsigned` map, and also adds `f64`.

    ```mlir
    tma.bulk_store %table to %X[%i] count %n reduce add
        : !tma.ptr<f32> to memref<?xf32>
    ```
  }];
  let arguments = (ins
    Arg<Tma_PointerType, "", [MemRead]>:$source,
    Arg<Tma_Global, "", [MemWrite]>:$array,
    Variadic<Index>:$indices,
    Index:$count,
    OptionalAttr<Tma_Reduction>:$reduce,
    OptionalAttr<Tma_Eviction>:$evict);
  let assemblyFormat = [{
    $source `to` $array (`[` $indices^ `]`)? `count` $count (`reduce` $reduce^)?
    (`evict` $evict^)? attr-dict `:` qualified(type($source)) `to` type($array)
  }];
}

def Tma_BulkPrefetchOp : Tma_CopyOp<"bulk_prefetch", [Tma_Prefetches]> {
  let summary = "Brings consecutive bytes into the L2 cache";
  let description = [{
    The source is as for `tma.bulk_load`. One thread issues the prefetch, and
    nothing waits for it.

    ```mlir
    tma.bulk_prefetch %X[%i] bytes %n : memref<?xf32>
    ```
  }];
  let arguments = (ins
    Tma_Global:$array,
    Variadic<Index>:$indices,
    Index:$bytes,
    OptionalAttr<Tma_Eviction>:$evict);
  let assemblyFormat = [{
    $array (`[` $indices^ `]`)? `bytes` $bytes (`evict` $evict^)? attr-dict `:`
    type($array)
  }];
}

def Tma_SendOp : Tma_CopyOp<"send", [Tma_SignallingCopyOpInterface,
    TypesMatchWith<"destination points to the same in the cluster",
                   "destination", "source",
                   "::tilering::tma::dropCluster($_self)">]> {
  let summary = "Starts a copy into another block";
  let description = [{
    Copies a whole view, or `count` elements of a pointer, and credits the bytes
    to an mbarrier of the receiving block, which must not be this one. The size
    and both addresses must be multiples of 16 bytes. One thread issues the copy.
    Only the receiver learns of its end, and must tell the sender before that
    writes the source again.

    The reductions of `tma.store` apply to `i32`, and `add` also to `i64`.

    ```mlir
    tma.send %a to %their_a signal %their_full
        : !tma.cluster<!tma.view<128x64xf16>>, !tma.cluster<!tma.mbarrier>
    ```
  }];
  let arguments = (ins
    Arg<AnyTypeOf<[Tma_PointerType, Tma_ViewType]>, "", [MemRead]>:$source,
    Arg<Tma_ClusterType, "", [MemWrite]>:$destination,
    Optional<Index>:$count,
    Arg<Tma_AnyMBarrier, "", [MemRead, MemWrite]>:$mbarrier,
    OptionalAttr<Tma_Reduction>:$reduce);
  let assemblyFormat = [{
    $source `to` $destination (`count` $count^)? `signal` $mbarrier
    (`reduce` $reduce^)? attr-dict `:` qualified(type($destination)) `,`
    type($mbarrier)
  }];
}

//===----------------------------------------------------------------------===//
// Bulk groups
//===----------------------------------------------------------------------===//

def Tma_StoreGroupOp : Tma_Op<"store_group", [NoRegionArguments, NoTerminator,
    MemoryEffects<[MemWrite]>, RecursiveMemoryEffects, SingleBlock,
    Tma_IssuedByOneThread]> {
  let summary = "Makes one bulk group of several stores";
  let description = [{
    The stores in the region are one group, even if there are none. Any other
    store is a group of its own. The region must hold no other group and no
    `tma.store_wait`.

    ```mlir
    tma.store_group {
      tma.store %c to %map[%row, %column] : !tma.map<128x256xf16>
      tma.store %c to %map[%column, %row] : !tma.map<128x256xf16>
    }
    ```
  }];
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$region attr-dict";
  let hasRegionVerifier = 1;
}

def Tma_StoreWaitOp : Tma_Op<"store_wait", [Tma_IssuedByOneThread,
    Tma_OrdersMemory]> {
  let summary = "Waits for this thread's stores";
  let description = [{
    Waits until all but the latest `pending` groups that this thread has issued
    are complete. With `reads`, it waits only until they have read their sources,
    which may then be written again.

    ```mlir
    tma.store_wait
    tma.store_wait reads pending 1
    ```
  }];
  let arguments = (ins
    UnitAttr:$reads,
    DefaultValuedAttr<ConfinedAttr<I32Attr, [IntNonNegative, IntMaxValue<63>]>,
                      "0">:$pending);
  let builders = [OpBuilder<(ins), [{}]>];
  let assemblyFormat = "(`reads` $reads^)? (`pending` $pending^)? attr-dict";
}

#endif // TILERING_DIALECT_TMA_IR_TMACOPYOPS_TD
