//===- TileShapeOps.td - Making and rearranging tiles ------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TILE_IR_TILESHAPEOPS_TD
#define TILERING_DIALECT_TILE_IR_TILESHAPEOPS_TD

include "mlir/Interfaces/InferTypeOpInterface.td"
include "tilering/Dialect/Tile/IR/TileBase.td"

def Tile_IotaOp : Tile_Op<"iota", [Pure]> {
  let summary = "Makes a tile of positions";
  let description = [{
    Each element is its own position along `dim`, wrapped to the element type.

    ```mlir
    %columns = tile.iota along 1 : tensor<64x128xi32>
    ```
  }];
  let arguments = (ins I64Attr:$dim);
  let results = (outs StaticShapeTensorOf<[AnySignlessIntegerOrIndex]>:$result);
  let assemblyFormat = "`along` $dim attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Tile_SameElements : AllElementTypesMatch<["source", "result"]>;

class Tile_RearrangeOp<string mnemonic, list<Trait> traits>
    : Tile_Op<mnemonic, traits # [Tile_SameElements]> {
  let results = (outs AnyStaticShapeTensor:$result);
  let hasVerifier = 1;
  let hasFolder = 1;
}

class Tile_MapDimsOp<string mnemonic> : Tile_RearrangeOp<mnemonic, [Pure]> {
  let extraClassDeclaration = [{
    /// Returns, for each dimension of the source, the result's that it becomes.
    ::llvm::SmallVector<int64_t> getSourceDims();
  }];
}

def Tile_BroadcastOp : Tile_MapDimsOp<"broadcast"> {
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

def Tile_PermuteOp : Tile_MapDimsOp<"permute"> {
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

class Tile_MoveOp<string mnemonic>
    : Tile_RearrangeOp<mnemonic, [Tile_ScratchOpInterface]> {
  let arguments = !con((ins AnyStaticShapeTensor:$source), Tile_Scratch);
  let builders = [
    OpBuilder<(ins "::mlir::Type":$type, "::mlir::Value":$source), [{
      build($_builder, $_state, type, source, ::mlir::Value());
    }]>
  ];
  let assemblyFormat = !strconcat("$source", Tile_ScratchFormat,
    "attr-dict `:` type($source) `->` type($result)");
}

def Tile_ReshapeOp : Tile_MoveOp<"reshape"> {
  let summary = "Gives a tile another shape";
  let description = [{
    The elements keep their row-major order.

    ```mlir
    %pairs = tile.reshape %x : tensor<64x128xf32> -> tensor<64x64x2xf32>
    ```
  }];
}

def Tile_ConvertOp : Tile_MoveOp<"convert"> {
  let summary = "Changes the layout of a tile";
  let description = [{
    The only way for a tile to change its layout. It renames registers if it
    can, and else shuffles them between lanes. If that does not serve either,
    `--tile-stage` gives it a buffer to pass the tile `through`, without bank
    conflicts.

    ```mlir
    %y = tile.convert %x : tensor<64x64xf32, #from> -> tensor<64x64xf32, #to>
    ```
  }];
}

def Tile_ExtractOp : Tile_Op<"extract", [AttrSizedOperandSegments,
    Tile_SameElements, Tile_ScratchOpInterface]> {
  let summary = "Takes a part of a tile";
  let description = [{
    Returns the part, of the source's rank, whose first element is at `offsets`;
    or that element, if the result is a scalar. Each offset is first clamped so
    that the part lies within the source.

    ```mlir
    %half = tile.extract %x[%c0, %c64] : tensor<64x128xf32> -> tensor<64x64xf32>
    %corner = tile.extract %x[%c0, %c0] : tensor<64x128xf32> -> f32
    ```
  }];
  let arguments = !con(
    (ins AnyStaticShapeTensor:$source, Variadic<Index>:$offsets), Tile_Scratch);
  let results = (outs AnyType:$result);
  let assemblyFormat = !strconcat("$source `[` $offsets `]`", Tile_ScratchFormat,
    "attr-dict `:` type($source) `->` type($result)");
  let hasVerifier = 1;
  let hasFolder = 1;
  let extraClassDeclaration = [{
    /// Returns the extents of the part, which for a scalar are all 1.
    ::tilering::Coordinates getExtents();
    /// Returns the clamped offsets, if they are constant.
    std::optional<::tilering::Coordinates> getConstantOffsets();
  }];
}

def Tile_ConcatOp : Tile_Op<"concat", [AttrSizedOperandSegments,
    Tile_ScratchOpInterface]> {
  let summary = "Joins tiles along a dimension";
  let description = [{
    The sources have the result's element type, and its extents along all other
    dimensions.

    ```mlir
    %both = tile.concat %x, %y along 1
        : tensor<64x64xf32>, tensor<64x32xf32> -> tensor<64x96xf32>
    ```
  }];
  let arguments = !con(
    (ins Variadic<AnyStaticShapeTensor>:$sources, I64Attr:$dim), Tile_Scratch);
  let results = (outs AnyStaticShapeTensor:$result);
  let assemblyFormat = !strconcat("$sources `along` $dim", Tile_ScratchFormat,
    "attr-dict `:` type($sources) `->` type($result)");
  let hasVerifier = 1;
}

#endif // TILERING_DIALECT_TILE_IR_TILESHAPEOPS_TD
