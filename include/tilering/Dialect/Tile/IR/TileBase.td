//===- TileBase.td - The tile dialect and its types --------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TILE_IR_TILEBASE_TD
#define TILERING_DIALECT_TILE_IR_TILEBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/TensorEncoding.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "tilering/Dialect/Tile/IR/TileEnums.td"
include "tilering/Dialect/Tile/IR/TileInterfaces.td"
include "tilering/Dialect/Tma/IR/TmaBase.td"

def Tile_Dialect : Dialect {
  let name = "tile";
  let cppNamespace = "::tilering::tile";
  let summary = "What one thread block computes, in program order";
  let description = [{
    A kernel in the `tile` dialect is a sequential program without threads,
    barriers or stages. Tiles are builtin tensors of static shape, so `arith`
    and `scf` work on them. Arrays in global memory are strided memrefs, shared
    buffers come from `tma.alloc`, and `gpu.block_id` tells blocks apart.

    | Attribute | On | Meaning |
    |---|---|---|
    | `tile.alignment = 16` | An array argument | Its address is a multiple of that many bytes, which the launch checks. |
    | `tile.target_hints = {default = {occupancy = 2}, sm_90 = {warps = 8}}` | A kernel, a load or a store | Hints by architecture, which yield to the kernel's own and are lowered or dropped where they do not fit. A kernel heeds `warps` and `occupancy`, and a copy `tma = false`. Others are only kept. |
    | `tile.unpadded` | A load or a gather | The program does not rely on what elements outside read as. |
    | `tile.block_scope` | An atomic | It need be atomic only within its block. |
    | `tile.strided` | A partition | It was written as a strided view, whose steps are its tile's extents. |
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::tilering::tma::TmaDialect",
  ];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let hasConstantMaterializer = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
}

def Tile_LayoutAttr : AttrDef<Tile_Dialect, "Layout",
    [DeclareAttrInterfaceMethods<VerifiableTensorEncoding>]> {
  let mnemonic = "layout";
  let summary = "which thread holds which element of a tile";
  let description = [{
    The encoding that `--tile-assign-layouts` gives to a tensor. `registers`,
    `lanes` and `warps` give, for each low bit of that index, the element of
    the `atom` that the bit selects; those of the set bits combine by exclusive
    or. The rest of each index is read as the `digits`, least significant first.
    A digit places that many blocks `along` a dimension or, without one, repeats
    a block.

    ```mlir
    // 96 elements over one warp: lane l holds l, l + 32 and l + 64.
    #tile.layout<atom [32] lanes [[1], [2], [4], [8], [16]]
                 digits [3 registers along 0]>
    ```
  }];
  let parameters = (ins
    AttrParameter<"::tilering::Layout", "", "const ::tilering::Layout &">:$value);
  let hasCustomAssemblyFormat = 1;
}

def Tile_PartitionType : TypeDef<Tile_Dialect, "Partition"> {
  let mnemonic = "partition";
  let summary = "an array cut into equal tiles";
  let description = [{
    An array in global memory, seen as a grid of tiles of the given shape. The
    last tile along a dimension may reach past the array's end.

    ```mlir
    !tile.partition<128x64, memref<?x?xf16, strided<[?, 1]>>>
    ```
  }];
  let parameters = (ins
    ArrayRefParameter<"int64_t">:$tileShape,
    "::mlir::MemRefType":$array);
  let assemblyFormat = "`<` custom<Shape>($tileShape) `,` $array `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    int64_t getRank() const { return getTileShape().size(); }
    /// Returns the type of one tile, without a layout.
    ::mlir::RankedTensorType getTileType() const;
  }];
}

def Tile_TokenType : TypeDef<Tile_Dialect, "Token"> {
  let mnemonic = "token";
  let summary = "stands for accesses that others can be ordered after";
  let description = [{
    A token has no value at run time. See `tile.ordered`.
  }];
}

def Tile_TensorOrView : AnyTypeOf<[AnyStaticShapeTensor, Tma_ViewType]>;
def Tile_ScalarOrTensor
    : AnyTypeOf<[AnySignlessIntegerOrIndex, AnyFloat, AnyStaticShapeTensor]>;

// An index of a copy, a gather, a scatter or an atomic.
def Tile_Index : AnyTypeOf<[Index, StaticShapeTensorOf<[I32, I64, Index]>,
                            Tma_ViewType]>;

// The operand and the syntax of `ScratchOpInterface`.
defvar Tile_Scratch =
    (ins Arg<Optional<Tma_ViewType>, "", [MemRead, MemWrite]>:$scratch);
defvar Tile_ScratchFormat =
    " (`through` `(` $scratch^ `:` qualified(type($scratch)) `)`)? ";

class Tile_Op<string mnemonic, list<Trait> traits = []>
    : Op<Tile_Dialect, mnemonic, traits>;

#endif // TILERING_DIALECT_TILE_IR_TILEBASE_TD
