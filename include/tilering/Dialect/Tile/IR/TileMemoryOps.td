//===- TileMemoryOps.td - Global and shared memory ---------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TILE_IR_TILEMEMORYOPS_TD
#define TILERING_DIALECT_TILE_IR_TILEMEMORYOPS_TD

include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/ViewLikeInterface.td"
include "tilering/Dialect/Tile/IR/TileBase.td"

//===----------------------------------------------------------------------===//
// Tiles of global memory
//===----------------------------------------------------------------------===//

def Tile_PartitionOp : Tile_Op<"partition", [Pure,
    DeclareOpInterfaceMethods<ViewLikeOpInterface>,
    TypesMatchWith<"array has the partition's type", "partition", "array",
                   "::llvm::cast<PartitionType>($_self).getArray()">]> {
  let summary = "Cuts an array into tiles";
  let description = [{
    The array is an argument, or a `memref.subview` of one: a view at any offset,
    with any sizes and steps. Tiles are then counted from the view's first
    element, and what lies outside the view is outside the array.

    ```mlir
    %tiles = tile.partition %A : !tile.partition<128x64, memref<?x?xf16>>
    ```
  }];
  let arguments = (ins AnyStridedMemRef:$array);
  let results = (outs Tile_PartitionType:$partition);
  let assemblyFormat = "$array attr-dict `:` qualified(type($partition))";
}

def Tile_CountOp : Tile_Op<"count", [Pure]> {
  let summary = "Counts the tiles along a dimension";
  let description = [{
    Returns the array's size divided by the tile's, rounded up.

    ```mlir
    %steps = tile.count %tiles along 1 : !tile.partition<128x64, memref<?x?xf16>>
    ```
  }];
  let arguments = (ins Tile_PartitionType:$partition, I64Attr:$dim);
  let results = (outs Index:$count);
  let assemblyFormat = [{
    $partition `along` $dim attr-dict `:` qualified(type($partition))
  }];
  let hasVerifier = 1;
  let hasFolder = 1;
}

def Tile_LoadOp : Tile_Op<"load", [AttrSizedOperandSegments,
    Tile_CopyOpInterface,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Loads a tile from global memory";
  let description = [{
    Indices count tiles. Elements outside the array read as the scalar `pad`, or
    else as zero. The result may leave out dimensions in which the partition's
    tiles have an extent of 1. Its type is written only if it does, or has a
    layout.

    An index may instead be a tensor or a view of rank 1 that lists, in elements,
    the position of each slice along that dimension. This gathers rows; a
    position outside the array, such as -1, masks its row.

    `via` says what moves the data: `tma` or `cp_async` into a ring, or
    `threads` into their registers. Without it, `--tile-plan-copies` decides.
    The hint `stages` overrides the kernel's for this load's ring, and `evict`
    says how soon what TMA reads leaves the L2 cache. `multicast` is as for
    `ring.fill`.

    ```mlir
    %a = tile.load %tiles[%m, %k] : !tile.partition<128x64, memref<?x?xf16>>
    ```

    ```mlir
    %x = tile.load %tiles[%batch, %i] pad %minus_infinity
        : !tile.partition<1x1024, memref<?x?xf32>>, tensor<1024xf32>
    ```

    ```mlir
    %a = tile.load %tiles[%rows : tensor<128xi32>, %k] {stages = 3}
        : !tile.partition<128x64, memref<?x?xf16>>
    ```
  }];
  let arguments = (ins
    Tile_PartitionType:$partition,
    Variadic<Tile_Index>:$indices,
    Optional<AnyType>:$padding,
    OptionalAttr<Tile_CopyEngine>:$via,
    OptionalAttr<ConfinedAttr<I64Attr, [IntPositive, IntMaxValue<65536>]>>:$stages,
    OptionalAttr<Tma_Eviction>:$evict,
    UnitAttr:$multicast);
  let results = (outs AnyStaticShapeTensor:$tile);
  let assemblyFormat = [{
    $partition `` custom<Indices>($indices, type($indices)) (`pad` $padding^)?
    (`via` $via^)? (`multicast` $multicast^)? (`evict` $evict^)? attr-dict `:`
    qualified(type($partition))
    `` custom<ElementOf>(type($padding), ref($padding), ref(type($partition)))
    `` custom<TileOf>(type($tile), ref(type($partition)))
  }];
}

def Tile_StoreOp : Tile_Op<"store", [Tile_CopyOpInterface,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Stores a tile to global memory";
  let description = [{
    The indices and the tile's type are as for `tile.load`, and the positions in
    a list must differ. Elements outside the array are skipped. The source is a
    tensor or a view of shared memory, and goes `via tma` or `via threads`.
    `evict` is as for `tile.load`.

    An `async` store is a store of a view `via tma` that is only started: it is
    complete, and the view free, after a `tma.store_wait`.

    ```mlir
    tile.store %c, %tiles[%m, %n] : !tile.partition<128x256, memref<?x?xf16>>
    ```
  }];
  let arguments = (ins
    Tile_TensorOrView:$tile,
    Tile_PartitionType:$partition,
    Variadic<Tile_Index>:$indices,
    OptionalAttr<Tile_CopyEngine>:$via,
    UnitAttr:$async,
    OptionalAttr<Tma_Eviction>:$evict);
  let assemblyFormat = [{
    (`async` $async^)? $tile `,` $partition
    `` custom<Indices>($indices, type($indices)) (`via` $via^)?
    (`evict` $evict^)? attr-dict `:` qualified(type($partition))
    `` custom<TileOf>(type($tile), ref(type($partition)))
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    ::mlir::Value getPadding() { return nullptr; }
  }];
}

def Tile_FetchOp : Tile_Op<"fetch", [AttrSizedOperandSegments,
    Tile_CopyOpInterface,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Has threads start a copy into shared memory";
  let description = [{
    Copies the tile that `tile.load` would load. The threads use `cp.async` where
    its rows are aligned, and else plain loads. Each warp must then arrive at the
    mbarrier, whose phase does not complete before the tile has landed. The view
    must not be touched until a `tma.wait` has seen that.

    ```mlir
    tile.fetch %tiles[%m, %k] to %a signal %full
        : !tile.partition<128x64, memref<?x?xf16>>, !tma.view<128x64xf16>
    ```
  }];
  let arguments = (ins
    Tile_PartitionType:$partition,
    Variadic<Tile_Index>:$indices,
    Optional<AnyType>:$padding,
    Tma_ViewType:$tile,
    Tma_MBarrierType:$mbarrier);
  let assemblyFormat = [{
    $partition `` custom<Indices>($indices, type($indices)) (`pad` $padding^)?
    `to` $tile `signal` $mbarrier attr-dict `:` qualified(type($partition))
    `` custom<ElementOf>(type($padding), ref($padding), ref(type($partition)))
    `,` qualified(type($tile))
  }];
}

//===----------------------------------------------------------------------===//
// Elements of global memory
//===----------------------------------------------------------------------===//

class Tile_MaskLike<string tile> : OptionalTypesMatchWith<
  "mask has an i1 for each element", tile, "mask",
  "::tilering::tile::withElementType($_self, "
  "::mlir::IntegerType::get($_ctxt, 1))">;

class Tile_ElementAccessOp<string mnemonic, string tile, list<Trait> traits = []>
    : Tile_Op<mnemonic, traits # [AttrSizedOperandSegments, Tile_MaskLike<tile>]> {
  string place = [{
    $array `` custom<Indices>($indices, type($indices)) (`mask` $mask^)?
  }];
  let hasVerifier = 1;
}

def Tile_GatherOp : Tile_ElementAccessOp<"gather", "tile"> {
  let summary = "Loads each element from a place of its own";
  let description = [{
    Indices count elements. Each is an `index`, or a tile of the result's shape.
    An element whose mask is false, or whose place is outside the array, reads
    as the scalar `pad`, or else as zero.

    ```mlir
    %x = tile.gather %table[%rows : tensor<64xi32>, %column] mask %wanted
        : memref<?x?xf32> -> tensor<64xf32>
    ```
  }];
  let arguments = (ins
    Arg<AnyStridedMemRef, "", [MemRead]>:$array,
    Variadic<Tile_Index>:$indices,
    Optional<AnyType>:$mask,
    Optional<AnyType>:$padding);
  let results = (outs AnyStaticShapeTensor:$tile);
  let assemblyFormat = place # [{
    (`pad` $padding^)? attr-dict `:` type($array)
    `` custom<ElementOf>(type($padding), ref($padding), ref(type($array)))
    `->` type($tile)
  }];
}

def Tile_ScatterOp : Tile_ElementAccessOp<"scatter", "tile"> {
  let summary = "Stores each element to a place of its own";
  let description = [{
    The indices are as for `tile.gather`. An element whose mask is false, or
    whose place is outside the array, is skipped. Of different elements that
    have one place, any may be the one that stays.

    ```mlir
    tile.scatter %x, %table[%rows : tensor<64xi32>, %column] mask %wanted
        : tensor<64xf32>, memref<?x?xf32>
    ```
  }];
  let arguments = (ins
    AnyStaticShapeTensor:$tile,
    Arg<AnyStridedMemRef, "", [MemWrite]>:$array,
    Variadic<Tile_Index>:$indices,
    Optional<AnyType>:$mask);
  let assemblyFormat = "$tile `,`" # place # [{
    attr-dict `:` type($tile) `,` type($array)
  }];
}

def Tile_AtomicOp : Tile_ElementAccessOp<"atomic", "value", [
    AllTypesMatch<["value", "old"]>,
    OptionalTypesMatchWith<"expected has the value's type", "value", "expected",
                           "$_self">,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    Tile_ScratchOpInterface]> {
  let summary = "Updates elements of global memory atomically";
  let description = [{
    Combines each element of a tile, or one scalar for the whole block, with the
    array's, and returns what was there. The indices and the mask are as for
    `tile.scatter`; a skipped element returns zero. An `exchange` with `expect`
    takes place only where the array has the expected bits.

    | Kind | Elements |
    |---|---|
    | `add` | i32, i64, f16, bf16, f32 (with denormals flushed to zero), f64 |
    | `min`, `max`, `exchange` | i32 and i64 (signed), f32 and f64 (a number wins over NaN) |
    | `umin`, `umax`, `and`, `or`, `xor` | i32, i64 |

    By default the update is `relaxed`. With `release` or `acq_rel`, a block
    that sees it also sees all that this block did before. With `acquire` or
    `acq_rel`, this block sees afterwards all that the blocks whose updates it
    read had released.

    ```mlir
    %old = tile.atomic add %x, %sums[%rows : tensor<64xi32>] mask %wanted
        : tensor<64xf32>, memref<?xf32>
    ```

    ```mlir
    %owner = tile.atomic exchange %me, %locks[%i] expect %nobody order acquire
        : i32, memref<?xi32>
    ```
  }];
  let arguments = !con((ins
    Tile_AtomicKind:$kind,
    Tile_ScalarOrTensor:$value,
    AnyStridedMemRef:$array,
    Variadic<Tile_Index>:$indices,
    Optional<AnyType>:$mask,
    Optional<AnyType>:$expected,
    DefaultValuedAttr<Tile_MemoryOrder, "MemoryOrder::Relaxed">:$order),
    (ins Optional<Tma_ViewType>:$scratch));
  let results = (outs Tile_ScalarOrTensor:$old);
  let assemblyFormat = !strconcat("$kind $value `,`", place, [{
    (`expect` $expected^)? (`order` $order^)?
  }], Tile_ScratchFormat, "attr-dict `:` type($value) `,` type($array)");
  let extraClassDeclaration = [{
    bool acquires() {
      return getOrder() == MemoryOrder::Acquire ||
             getOrder() == MemoryOrder::AcquireRelease;
    }
    bool releases() {
      return getOrder() == MemoryOrder::Release ||
             getOrder() == MemoryOrder::AcquireRelease;
    }
  }];
}

//===----------------------------------------------------------------------===//
// Shared memory
//===----------------------------------------------------------------------===//

def Tile_ReadOp : Tile_Op<"read"> {
  let summary = "Reads a tile from shared memory";
  let description = [{
    ```mlir
    %bias = tile.read %buffer : !tma.view<256xf32>
    ```
  }];
  let arguments = (ins Arg<Tma_ViewType, "", [MemRead]>:$view);
  let results = (outs AnyStaticShapeTensor:$tile);
  let assemblyFormat = [{
    $view attr-dict `:` qualified(type($view))
    `` custom<TileOf>(type($tile), ref(type($view)))
  }];
  let hasVerifier = 1;
}

def Tile_ReadElementOp : Tile_Op<"read_element", [
    TypesMatchWith<"result is an element of the view", "view", "element",
      "::llvm::cast<::tilering::tma::ViewType>($_self).getElementType()">]> {
  let summary = "Reads one element from shared memory";
  let description = [{
    The indices must lie within the view.

    ```mlir
    %block = tile.read_element %table[%k] : !tma.view<64xi32>
    ```
  }];
  let arguments = (ins
    Arg<Tma_ViewType, "", [MemRead]>:$view,
    Variadic<Index>:$indices);
  let results = (outs AnyType:$element);
  let assemblyFormat = [{
    $view `[` $indices `]` attr-dict `:` qualified(type($view))
  }];
  let hasVerifier = 1;
}

def Tile_WriteOp : Tile_Op<"write"> {
  let summary = "Writes a tile to shared memory";
  let description = [{
    Later reads in the program see the tile, whichever threads make them.

    ```mlir
    tile.write %bias, %buffer : !tma.view<256xf32>
    ```
  }];
  let arguments = (ins
    AnyStaticShapeTensor:$tile,
    Arg<Tma_ViewType, "", [MemWrite]>:$view);
  let assemblyFormat = [{
    $tile `,` $view attr-dict `:` qualified(type($view))
    `` custom<TileOf>(type($tile), ref(type($view)))
  }];
  let hasVerifier = 1;
}

#endif // TILERING_DIALECT_TILE_IR_TILEMEMORYOPS_TD
