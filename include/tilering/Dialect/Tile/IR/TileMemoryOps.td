//===- TileMemoryOps.td - Global and shared memory ---------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TILE_IR_TILEMEMORYOPS_TD
#define TILERING_DIALECT_TILE_IR_TILEMEMORYOPS_TD

include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Interfaces/ViewLikeInterface.td"
include "tilering/Dialect/Tile/IR/TileBase.td"
include "tilering/Dialect/Tma/IR/TmaBase.td"

def Tile_PartitionOp : Tile_Op<"partition", [Pure,
    DeclareOpInterfaceMethods<ViewLikeOpInterface>,
    TypesMatchWith<"array has the partition's type", "partition", "array",
                   "::llvm::cast<PartitionType>($_self).getArray()">]> {
  let summary = "Cuts an array into tiles";
  let description = [{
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

def Tile_LoadOp : Tile_Op<"load"> {
  let summary = "Loads a tile from global memory";
  let description = [{
    Indices count tiles. Elements outside the array read as zero.

    `via` says whether the copy engine or the threads move the data. Without
    it, `--tile-plan-copies` decides. The result's type is written only when it
    has a layout.

    ```mlir
    %a = tile.load %tiles[%m, %k] : !tile.partition<128x64, memref<?x?xf16>>
    ```
  }];
  let arguments = (ins
    Arg<Tile_PartitionType, "", [MemRead]>:$partition,
    Variadic<Index>:$indices,
    OptionalAttr<Tile_CopyEngine>:$via);
  let results = (outs AnyStaticShapeTensor:$tile);
  let assemblyFormat = [{
    $partition `[` $indices `]` (`via` $via^)? attr-dict `:`
    qualified(type($partition))
    `` custom<TileOf>(type($tile), ref(type($partition)))
  }];
  let hasVerifier = 1;
}

def Tile_StoreOp : Tile_Op<"store",
    [DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Stores a tile to global memory";
  let description = [{
    Indices count tiles. Elements outside the array are skipped. The source is
    a tensor or a view of shared memory, and `via` is as for `tile.load`.

    An `async` store is a store of a view `via tma` that is only started: it is
    complete, and the view free, after a `tma.store_wait`.

    ```mlir
    tile.store %c, %tiles[%m, %n] : !tile.partition<128x256, memref<?x?xf16>>
    ```
  }];
  let arguments = (ins
    AnyTypeOf<[AnyStaticShapeTensor, Tma_ViewType]>:$tile,
    Tile_PartitionType:$partition,
    Variadic<Index>:$indices,
    OptionalAttr<Tile_CopyEngine>:$via,
    UnitAttr:$async);
  let assemblyFormat = [{
    (`async` $async^)? $tile `,` $partition `[` $indices `]` (`via` $via^)?
    attr-dict `:` qualified(type($partition))
    `` custom<TileOf>(type($tile), ref(type($partition)))
  }];
  let hasVerifier = 1;
}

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
