//===- TmaBase.td - The tma dialect and its types ----------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TMA_IR_TMABASE_TD
#define TILERING_DIALECT_TMA_IR_TMABASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "tilering/Dialect/Tma/IR/TmaEnums.td"

def Tma_Dialect : Dialect {
  let name = "tma";
  let cppNamespace = "::tilering::tma";
  let summary = "The copy engine and shared memory";
  let description = [{
    The `tma` dialect describes tensor maps, tiles and mbarriers in shared
    memory, bulk copies, and the barriers and fences that order them.

    Every thread of the enclosing kernel or role runs each op, unless the op is
    inside a `tma.elect`. A view, an mbarrier or a set of stages always points
    into the block's own shared memory. Its type says so, which is what lets a
    load use the `.shared::cta` form.

    A program orders its copies by mbarriers and `tma.store_wait`. It may leave
    out `tma.sync` and `tma.proxy_fence` within one kernel body or role:
    `--tma-insert-fences` adds those that are missing.
  }];
  let useDefaultTypePrinterParser = 1;
}

class Tma_Type<string name, string typeMnemonic> : TypeDef<Tma_Dialect, name> {
  let mnemonic = typeMnemonic;
}

def Tma_ViewType : Tma_Type<"View", "view"> {
  let summary = "a tile in the block's shared memory";
  let description = [{
    A pointer to a tile of rank 1 to 5. `order` lists the dimensions from the
    innermost outward. With `swizzle`, the tile is cut along its innermost
    dimension into panels of that many bytes (32, 64 or 128), each swizzled as
    the copy engine does it; the second dimension in the order must then be a
    multiple of 8. Without it the tile is dense.

    A view without an `order` has no layout yet, and `--tile-assign-layouts`
    chooses one.

    ```mlir
    !tma.view<128x64xf16>
    !tma.view<128x64xf16 order [1, 0] swizzle 128>
    ```
  }];
  let parameters = (ins
    ArrayRefParameter<"int64_t">:$shape,
    "::mlir::Type":$elementType,
    ArrayRefParameter<"int64_t">:$order,
    "int64_t":$swizzle);
  let builders = [
    TypeBuilderWithInferredContext<(ins "::mlir::ShapedType":$tile), [{
      return $_get(tile.getContext(), tile.getShape(), tile.getElementType(),
                   ::llvm::ArrayRef<int64_t>(), 0);
    }]>
  ];
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    int64_t getRank() const { return getShape().size(); }
    int64_t getElementBytes() const;
    int64_t getNumBytes() const;
    bool hasLayout() const { return !getOrder().empty(); }

    /// Returns the same tile in `order`, with the widest swizzle that fits.
    ViewType withOrder(::llvm::ArrayRef<int64_t> order) const;

    /// Returns the view of the same memory whose dimension `i` is this one's
    /// `permutation[i]`.
    ViewType permute(::llvm::ArrayRef<int64_t> permutation) const;

    /// Describes the tile to the layout algebra. The view must have a layout.
    ::tilering::SharedTile getSharedTile() const;
  }];
}

def Tma_MBarrierType : Tma_Type<"MBarrier", "mbarrier"> {
  let summary = "an mbarrier in the block's shared memory";
}

def Tma_StagesType : Tma_Type<"Stages", "stages"> {
  let summary = "equal stages in the block's shared memory";
  let description = [{
    A pointer to `count` stages, each of which holds the same tiles and
    mbarriers. Fields and stages are padded so that every field of every stage
    is aligned.

    ```mlir
    !tma.stages<4 x [128x64xf16, 64x256xf16]>
    !tma.stages<4 x [mbarrier, mbarrier]>
    ```
  }];
  let parameters = (ins
    "int64_t":$count,
    ArrayRefParameter<"::mlir::Type">:$fields);
  let assemblyFormat = "`<` custom<Stages>($count, $fields) `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// Returns where a field starts in its stage. Views must have layouts.
    int64_t getFieldOffset(unsigned field) const;
    /// Returns the bytes from one stage to the next. Views must have layouts.
    int64_t getStride() const;
  }];
}

def Tma_MapType : Tma_Type<"Map", "map"> {
  let summary = "a tensor map";
  let description = [{
    A descriptor with which the copy engine moves tiles between an array in
    global memory and views of the given type. The box follows from that type:
    a tile that is too large for one box takes several copies. `batch` lists, in
    increasing order, the dimensions of the array that the tile lacks.

    ```mlir
    !tma.map<128x64xf16 order [1, 0] swizzle 128>
    !tma.map<128x64xf16, batch [0, 1]>
    ```
  }];
  let parameters = (ins
    "ViewType":$view,
    OptionalArrayRefParameter<"int64_t">:$batch);
  let assemblyFormat = [{
    `<` custom<Tile>($view) (`,` `batch` ` ` `[` $batch^ `]`)? `>`
  }];
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    int64_t getArrayRank() const;

    /// Returns, for each dimension of the tile, the array's that it is.
    ::llvm::SmallVector<int64_t> getTileDims() const;

    /// Returns the dimensions of the array in the order of the descriptor,
    /// innermost first. The view must have a layout.
    ::llvm::SmallVector<int64_t> getArrayOrder() const;
  }];
}

class Tma_Op<string mnemonic, list<Trait> traits = []>
    : Op<Tma_Dialect, mnemonic, traits>;

#endif // TILERING_DIALECT_TMA_IR_TMABASE_TD
