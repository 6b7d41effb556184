//===- TileValueOps.td - Computing with tiles --------------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TILE_IR_TILEVALUEOPS_TD
#define TILERING_DIALECT_TILE_IR_TILEVALUEOPS_TD

include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "tilering/Dialect/Tile/IR/TileBase.td"
include "tilering/Dialect/Tma/IR/TmaBase.td"

def Tile_MmaOperand
    : AnyTypeOf<[StaticShapeTensorOf<[F16, BF16]>, Tma_ViewType]>;

def Tile_MmaOp : Tile_Op<"mma", [AllTypesMatch<["accumulator", "result"]>,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Multiplies matrices on the tensor cores";
  let description = [{
    Returns `lhs @ rhs + accumulator`, where `lhs` is MxK, `rhs` is KxN and the
    accumulator is MxN. The operands are tensors or views of shared memory, both
    of f16 or both of bf16; sums are in f32. M and K must be multiples of 16, and
    N of 8.

    `--tile-assign-layouts` records `by` which unit the product is issued:
    `warp` for `mma.sync`, or `warpgroup` for `wgmma`. An `async` product is a
    `warpgroup` product of views that is only started. It reads them, and its
    result may feed only another product, until a `tile.mma_wait` has seen it
    finish.

    ```mlir
    %next = tile.mma %a, %b, %sum
        : tensor<128x64xf16>, tensor<64x256xf16> -> tensor<128x256xf32>
    ```
  }];
  let arguments = (ins
    Tile_MmaOperand:$lhs,
    Tile_MmaOperand:$rhs,
    StaticShapeTensorOf<[F32]>:$accumulator,
    OptionalAttr<Tile_MmaUnit>:$unit,
    UnitAttr:$async);
  let results = (outs StaticShapeTensorOf<[F32]>:$result);
  let assemblyFormat = [{
    (`async` $async^)? $lhs `,` $rhs `,` $accumulator (`by` $unit^)? attr-dict
    `:` type($lhs) `,` type($rhs) `->` type($result)
  }];
  let hasVerifier = 1;
}

def Tile_MmaWaitOp : Tile_Op<"mma_wait", [
    AllTypesMatch<["accumulator", "result"]>,
    MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Waits for asynchronous products";
  let description = [{
    Waits until at most the latest `pending` products are unfinished. The
    accumulator passes through, so that no use of it can move above the wait.

    ```mlir
    %done = tile.mma_wait %next pending 0 : tensor<128x256xf32>
    ```
  }];
  let arguments = (ins
    StaticShapeTensorOf<[F32]>:$accumulator,
    ConfinedAttr<I64Attr, [IntNonNegative, IntMaxValue<7>]>:$pending);
  let results = (outs StaticShapeTensorOf<[F32]>:$result);
  let assemblyFormat = [{
    $accumulator `pending` $pending attr-dict `:` type($result)
  }];
}

class Tile_RearrangeOp<string mnemonic>
    : Tile_Op<mnemonic, [Pure, SameOperandsAndResultElementType]> {
  let results = (outs AnyStaticShapeTensor:$result);
  let hasVerifier = 1;
  let hasFolder = 1;
  let extraClassDeclaration = [{
    /// Returns, for each dimension of the source, the result's that it becomes.
    ::llvm::SmallVector<int64_t> getSourceDims();
  }];
}

def Tile_BroadcastOp : Tile_RearrangeOp<"broadcast"> {
  let summary = "Repeats a tile along new dimensions";
  let description = [{
    `dims` lists, in increasing order, the dimensions of the result that the
    source lacks.

    ```mlir
    %rows = tile.broadcast %bias along [0] : tensor<256xf32> -> tensor<128x256xf32>
    ```
  }];
  let arguments = (ins
    AnyStaticShapeTensor:$source,
    ConfinedAttr<DenseI64ArrayAttr,
                 [DenseArrayStrictlySorted<DenseI64ArrayAttr>]>:$dims);
  let assemblyFormat = [{
    $source `along` $dims attr-dict `:` type($source) `->` type($result)
  }];
}

def Tile_PermuteOp : Tile_RearrangeOp<"permute"> {
  let summary = "Reorders the dimensions of a tile";
  let description = [{
    Dimension `i` of the result is the source's `permutation[i]`. Permuting a
    loaded tile on its way to a product costs nothing.

    ```mlir
    %bt = tile.permute %b [1, 0] : tensor<256x64xf16> -> tensor<64x256xf16>
    ```
  }];
  let arguments = (ins
    AnyStaticShapeTensor:$source,
    DenseI64ArrayAttr:$permutation);
  let assemblyFormat = [{
    $source $permutation attr-dict `:` type($source) `->` type($result)
  }];
}

def Tile_ConvertOp : Tile_RearrangeOp<"convert"> {
  let summary = "Changes the layout of a tile";
  let description = [{
    The only way for a tile to change its layout. Elements that change threads
    go through shared memory.

    ```mlir
    %y = tile.convert %x : tensor<64x64xf32, #from> -> tensor<64x64xf32, #to>
    ```
  }];
  let arguments = (ins AnyStaticShapeTensor:$source);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($result)";
}

#endif // TILERING_DIALECT_TILE_IR_TILEVALUEOPS_TD
