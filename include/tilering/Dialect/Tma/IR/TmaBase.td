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
    The `tma` dialect describes pointers into shared memory, tensor maps, bulk
    copies, and the barriers and fences that order them. It needs neither of the
    other dialects: its ops may stand in a `tile.kernel` or in any function.

    A `!tma.ptr`, a view, an mbarrier or a set of stages always points into the
    block's own shared memory. Its type says so, which is what lets a load use
    the `.shared::cta` form. One that may point into another block is a
    `!tma.cluster`.

    Every thread of the enclosing kernel or role runs each op, unless the op is
    inside a `tma.elect`. An op that "one thread issues" must be inside a
    `tma.elect group` there; any other function may choose its thread itself.

    A program orders its copies by mbarriers and `tma.store_wait`. In a
    `tile.kernel` it may leave out `tma.sync` and `tma.proxy_fence` within one
    body or role: `--tma-insert-fences` adds those that are missing.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
  let useDefaultTypePrinterParser = 1;
}

class Tma_Type<string name, string typeMnemonic, list<Trait> traits = []>
    : TypeDef<Tma_Dialect, name, traits> {
  let mnemonic = typeMnemonic;
}

// A type whose values stand for shared memory, which no kernel can be passed.
def Tma_InSharedMemory : NativeTypeTrait<"InSharedMemory"> {
  let cppNamespace = "::tilering::tma";
}

class Tma_SharedType<string name, string typeMnemonic>
    : Tma_Type<name, typeMnemonic, [Tma_InSharedMemory]>;

def Tma_PointerType : Tma_SharedType<"Pointer", "ptr"> {
  let summary = "a pointer into the block's shared memory";
  let description = [{
    The elements are scalars, pointers of any kind, tensor maps, or tuples, LLVM
    structs and LLVM arrays of those. They are laid out as in CUDA C++, and
    every pointer takes 8 bytes.

    ```mlir
    !tma.ptr<f32>
    !tma.ptr<tuple<i8, !tma.mbarrier>>
    ```
  }];
  let parameters = (ins "::mlir::Type":$elementType);
  let assemblyFormat = "`<` $elementType `>`";
  let genVerifyDecl = 1;
}

def Tma_ClusterType : Tma_SharedType<"Cluster", "cluster"> {
  let summary = "a pointer into the shared memory of any block of the cluster";
  let description = [{
    Points to what its parameter, a `!tma.ptr`, a view or an mbarrier, points
    to, but perhaps in another block.

    ```mlir
    !tma.cluster<!tma.ptr<f32>>
    !tma.cluster<!tma.mbarrier>
    ```
  }];
  let parameters = (ins "::mlir::Type":$pointer);
  let builders = [
    TypeBuilderWithInferredContext<(ins "::mlir::Type":$pointer), [{
      return $_get(pointer.getContext(), pointer);
    }]>
  ];
  let assemblyFormat = "`<` $pointer `>`";
  let genVerifyDecl = 1;
}

def Tma_LocalType : Tma_Type<"Local", "local"> {
  let summary = "a pointer into a thread's own memory";
  let description = [{
    The elements are as for `!tma.ptr`. Pointers that are kept here keep their
    types.

    ```mlir
    !tma.local<!tma.ptr<f32>>
    ```
  }];
  let parameters = (ins "::mlir::Type":$elementType);
  let assemblyFormat = "`<` $elementType `>`";
  let genVerifyDecl = 1;
}

def Tma_ViewType : Tma_SharedType<"View", "view"> {
  let summary = "a tile in the block's shared memory";
  let description = [{
    A pointer to a tile of rank 1 to 5. `order` lists the dimensions from the
    innermost outward. With `swizzle`, the tile is cut along its innermost
    dimension into panels of that many bytes (32, 64 or 128), each swizzled as
    the copy engine does it; the second dimension in the order must then be a
    multiple of 8. Without it the tile is dense.

    A view without an `order` has no layout yet, and `--tile-assign-layouts`
    chooses one. A view needs its layout written out where it is in an aggregate
    or in memory, and where it becomes or comes from another kind of pointer.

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

def Tma_MBarrierType : Tma_SharedType<"MBarrier", "mbarrier"> {
  let summary = "an mbarrier in the block's shared memory";
}

def Tma_StagesType : Tma_SharedType<"Stages", "stages"> {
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
    a tile that is too large for one box takes several copies. These options may
    follow the tile:

    | Option | Meaning |
    |---|---|
    | `batch [...]` | The dimensions of the array that the tile lacks, in increasing order |
    | `im2col [...] to [...]` | The corners of an im2col map, for each spatial dimension |
    | `steps [...]` | Takes every n-th element, for n from 1 to 8: along each dimension of the tile, where the innermost needs 1, or along each spatial one |
    | `pad nan` | Floats outside the array read as NaN, not as zero |
    | `unsigned` | Reductions take the `i32` or `i64` elements as unsigned |
    | `promote N` | The L2 cache fetches 0 (no promotion), 64, 128 (the default) or 256 bytes at a time |

    An im2col map is of an array of images, with a batch dimension, one to three
    spatial ones and then the channels, as in NHWC. Its tile is up to 1024 pixels
    by some channels. The pixels are those that a filter's first tap visits, in
    row-major order through the images. Along a spatial dimension of `size`,
    that tap goes from the first corner to `size - 1` plus the second corner. So
    a convolution has `-padding` to `padding - dilation * (taps - 1)`. Corners
    are signed numbers of 16, 8 or 5 bits, for one, two or three dimensions.

    ```mlir
    !tma.map<128x64xf16 order [1, 0] swizzle 128>
    !tma.map<128x64xf16, batch [0, 1], pad nan>
    !tma.map<128x64xf16, im2col [-1, -1] to [-1, -1], steps [2, 2]>
    ```
  }];
  let parameters = (ins "ViewType":$view, "MapOptions":$options);
  let builders = [
    TypeBuilderWithInferredContext<(ins "ViewType":$view,
                                        "const MapOptions &":$options), [{
      return $_get(view.getContext(), view, options);
    }]>
  ];
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// Returns the spatial dimensions of an im2col map, or else 0.
    int64_t getSpatialRank() const;
    bool isIm2col() const { return getSpatialRank() > 0; }
    int64_t getArrayRank() const;

    /// Returns, for each dimension of the tile, the array's that it is. Pixels
    /// count as the innermost spatial dimension.
    ::llvm::SmallVector<int64_t> getTileDims() const;

    /// Returns the step along each dimension of the array.
    ::llvm::SmallVector<int64_t> getArraySteps() const;

    /// Returns the dimensions of the array in the order of the descriptor,
    /// innermost first. The view must have a layout.
    ::llvm::SmallVector<int64_t> getArrayOrder() const;

    /// Returns the part of the tile that one instruction moves. The view must
    /// have a layout.
    ::tilering::Coordinates getBox() const;
  }];
}

//===----------------------------------------------------------------------===//
// Constraints and traits
//===----------------------------------------------------------------------===//

def Tma_BlockPointer : AnyTypeOf<
    [Tma_PointerType, Tma_ViewType, Tma_MBarrierType, Tma_StagesType],
    "a pointer, view, mbarrier or stages in the block's own shared memory">;

def Tma_SharedPointer : AnyTypeOf<[Tma_BlockPointer, Tma_ClusterType],
    "a pointer, view, mbarrier or stages in shared memory">;

// One kind of pointer, in this block or in the cluster.
class Tma_InAnyBlock<string cppType, string summary> : Type<
    CPred<"::llvm::isa<" # cppType # ">(::tilering::tma::dropCluster($_self))">,
    summary # " in this block or in the cluster">;

def Tma_AnyPointer : Tma_InAnyBlock<"PointerType", "a '!tma.ptr'">;
def Tma_AnyView : Tma_InAnyBlock<"ViewType", "a view">;
def Tma_AnyMBarrier : Tma_InAnyBlock<"MBarrierType", "an mbarrier">;

// An op that orders the accesses of other threads acts as though it read and
// wrote all memory, so that no access moves across it.
defvar Tma_OrdersMemory = MemoryEffects<[MemRead, MemWrite]>;

def Tma_IssuedByOneThread : NativeOpTrait<"IssuedByOneThread"> {
  let cppNamespace = "::tilering::tma";
}

class Tma_Op<string mnemonic, list<Trait> traits = []>
    : Op<Tma_Dialect, mnemonic, traits>;

#endif // TILERING_DIALECT_TMA_IR_TMABASE_TD
