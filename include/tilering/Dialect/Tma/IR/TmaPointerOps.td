//===- TmaPointerOps.td - Pointers and their carriers ------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TMA_IR_TMAPOINTEROPS_TD
#define TILERING_DIALECT_TMA_IR_TMAPOINTEROPS_TD

include "mlir/Dialect/LLVMIR/LLVMOpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Interfaces/ViewLikeInterface.td"
include "tilering/Dialect/Tma/IR/TmaBase.td"

//===----------------------------------------------------------------------===//
// Origins
//===----------------------------------------------------------------------===//

defvar Tma_Offset = OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative]>>;
defvar Tma_Length = OptionalAttr<
    ConfinedAttr<I64Attr, [IntPositive, IntMaxValue<1048576>]>>;

def Tma_AllocOp : Tma_Op<"alloc"> {
  let summary = "Allocates shared memory of a static size";
  let description = [{
    Returns uninitialized memory, the same for every thread that runs the op. A
    `!tma.ptr` gets `count` elements, or one, at a multiple of 16 bytes. `align`
    asks for a larger power of two, up to 1024.

    In a `tile.kernel`, `--tma-allocate` chooses the `offset` in the block's
    shared memory. A buffer that only threads and tensor cores use lives until
    its last use. One that a role captures or the copy engine touches lives
    until its `tma.dealloc`, or else to the end. One that holds an mbarrier,
    that a peer can reach, or whose pointer goes into an aggregate, memory or an
    integer lives through the whole kernel. In any other function, the op is a
    static `.shared` variable.

    ```mlir
    %bias = tma.alloc : !tma.view<256xf32>
    %tiles = tma.alloc : !tma.stages<3 x [128x64xf16]>
    %bytes = tma.alloc count 4096 align 128 : !tma.ptr<i8>
    ```
  }];
  let arguments = (ins
    Tma_Length:$count,
    OptionalAttr<
      ConfinedAttr<I64Attr, [IntPowerOf2, IntMaxValue<1024>]>>:$align,
    Tma_Offset:$offset);
  let results = (outs Res<Tma_BlockPointer, "", [MemAlloc]>:$buffer);
  let builders = [
    OpBuilder<(ins "::mlir::Type":$type), [{
      $_state.addTypes(type);
    }]>
  ];
  let assemblyFormat = [{
    (`count` $count^)? (`align` $align^)? (`offset` $offset^)? attr-dict `:`
    type($buffer)
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// Views must have layouts.
    int64_t getNumBytes();
    int64_t getAlignment();

    /// Returns the bytes from one instance's copy of the buffer to the next.
    /// Each instance of a role has its own copy of what the role allocates.
    int64_t getInstanceStride() {
      return ::llvm::alignTo(getNumBytes(), getAlignment());
    }
  }];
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
  let arguments = (ins Arg<Tma_BlockPointer, "", [MemFree]>:$buffer);
  let assemblyFormat = "$buffer attr-dict `:` type($buffer)";
}

def Tma_DynamicSharedOp : Tma_Op<"dynamic_shared", [Pure]> {
  let summary = "Points into the shared memory that the launch adds";
  let description = [{
    Returns a pointer `bytes` past the start of that memory, which is a multiple
    of 1024. The result must be aligned for its type. A `tile.kernel` gives the
    size by `tile.reserve_shared`, and `--tma-allocate` records as `base` where
    its own buffers end.

    ```mlir
    %table = tma.dynamic_shared : !tma.ptr<f32>
    %full = tma.dynamic_shared[%bytes] : !tma.mbarrier
    ```
  }];
  let arguments = (ins Optional<Index>:$bytes, Tma_Offset:$base);
  let results = (outs Tma_BlockPointer:$result);
  let assemblyFormat = [{
    (`` `[` $bytes^ `]`)? (`base` $base^)? attr-dict `:` type($result)
  }];
  let hasVerifier = 1;
}

def Tma_AllocaOp : Tma_Op<"alloca"> {
  let summary = "Allocates an array in each thread's own memory";
  let description = [{
    Returns `count` uninitialized elements, or one. They last until the function
    returns, and are the same each time that a loop comes to the op.

    ```mlir
    %slots = tma.alloca count 4 : !tma.local<!tma.ptr<f32>>
    ```
  }];
  let arguments = (ins Tma_Length:$count);
  let results = (outs Res<Tma_LocalType, "", [MemAlloc]>:$result);
  let assemblyFormat = [{
    (`count` $count^)? attr-dict `:` qualified(type($result))
  }];
}

//===----------------------------------------------------------------------===//
// Derived pointers
//===----------------------------------------------------------------------===//

class Tma_DeriveOp<string mnemonic, list<Trait> traits = []>
    : Tma_Op<mnemonic, !listconcat([Pure, ViewLikeOpInterface], traits)> {
  let extraClassDeclaration = [{
    ::mlir::Value getViewSource() { return getSource(); }
  }];
}

def Tma_ElementPointer : AnyTypeOf<[Tma_AnyPointer, Tma_LocalType]>;

def Tma_OffsetOp : Tma_DeriveOp<"offset",
    [AllTypesMatch<["source", "result"]>]> {
  let summary = "Moves a pointer by some elements";
  let description = [{
    The result has the type of the source. `index` may be negative.

    ```mlir
    %element = tma.offset %table[%i] : !tma.ptr<f32>
    ```
  }];
  let arguments = (ins Tma_ElementPointer:$source, Index:$index);
  let results = (outs Tma_ElementPointer:$result);
  let assemblyFormat = "$source `[` $index `]` attr-dict `:` type($source)";
}

def Tma_ByteOffsetOp : Tma_DeriveOp<"byte_offset",
    [AllTypesMatch<["source", "result"]>]> {
  let summary = "Moves a pointer by some bytes";
  let description = [{
    The result has the type of the source, and must be aligned for it. `bytes`
    may be negative.

    ```mlir
    %next = tma.byte_offset %full[%bytes] : !tma.mbarrier
    ```
  }];
  let arguments = (ins Tma_SharedPointer:$source, Index:$bytes);
  let results = (outs Tma_SharedPointer:$result);
  let assemblyFormat = "$source `[` $bytes `]` attr-dict `:` type($source)";
  let hasVerifier = 1;
}

def Tma_CastOp : Tma_DeriveOp<"cast"> {
  let summary = "Changes what a pointer points to";
  let description = [{
    Both types are the block's own, or both are the cluster's. The address must
    be aligned for the result: to its elements, to 8 bytes for an mbarrier, to
    128 for a dense view, and to 8 times the swizzle for another.

    ```mlir
    %tile = tma.cast %raw : !tma.ptr<i8> to !tma.view<8x32xf32 order [1, 0]>
    ```
  }];
  let arguments = (ins Tma_SharedPointer:$source);
  let results = (outs Tma_SharedPointer:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `to` type($result)";
  let hasVerifier = 1;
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

def Tma_SliceOp : Tma_DeriveOp<"slice"> {
  let summary = "Selects one of the equal parts of a view";
  let description = [{
    The result is smaller than the source along one dimension, and is part
    number `index` along that. Each part must be contiguous: the dimension is the
    outermost in the order, or the innermost if the view has several panels.

    ```mlir
    %half = tma.slice %b[%rank] : !tma.view<64x256xf16> to !tma.view<64x128xf16>
    ```
  }];
  let arguments = (ins Tma_ViewType:$source, Index:$index);
  let results = (outs Tma_ViewType:$result);
  let assemblyFormat = [{
    $source `[` $index `]` attr-dict `:` qualified(type($source)) `to`
    qualified(type($result))
  }];
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Address spaces
//===----------------------------------------------------------------------===//

def Tma_Mappable : AnyTypeOf<[Tma_PointerType, Tma_ViewType, Tma_MBarrierType],
    "a pointer, view or mbarrier in the block's own shared memory">;

class Tma_ToClusterBase<string mnemonic> : Tma_DeriveOp<mnemonic, [
    TypesMatchWith<"result points to the same in the cluster", "result",
                   "source", "::tilering::tma::dropCluster($_self)">]> {
  let results = (outs Tma_ClusterType:$result);
}

def Tma_PeerOp : Tma_ToClusterBase<"peer"> {
  let summary = "Points to the same place in another block";
  let description = [{
    `rank` is that block's place in the cluster, and may be this block's own.
    The block must be running whenever the pointer is used.

    ```mlir
    %theirs = tma.peer %empty[%rank] : !tma.cluster<!tma.mbarrier>
    ```
  }];
  let arguments = (ins Tma_Mappable:$source, Index:$rank);
  let assemblyFormat = [{
    $source `[` $rank `]` attr-dict `:` qualified(type($result))
  }];
}

def Tma_ToClusterOp : Tma_ToClusterBase<"to_cluster"> {
  let summary = "Forgets that a pointer is the block's own";
  let description = [{
    The result points to the same memory. Copies to it take the cluster form.

    ```mlir
    %any = tma.to_cluster %full : !tma.cluster<!tma.mbarrier>
    ```
  }];
  let arguments = (ins Tma_Mappable:$source);
  let assemblyFormat = "$source attr-dict `:` qualified(type($result))";
}

def Tma_ToGenericOp : Tma_DeriveOp<"to_generic"> {
  let summary = "Converts a pointer to a generic one";
  let description = [{
    The result is an `!llvm.ptr`.

    ```mlir
    %generic = tma.to_generic %table : !tma.ptr<f32>
    ```
  }];
  let arguments = (ins Tma_SharedPointer:$source);
  let results = (outs LLVM_PointerInAddressSpace<0>:$result);
  let assemblyFormat = "$source attr-dict `:` type($source)";
  let hasVerifier = 1;
}

def Tma_FromGenericUncheckedOp : Tma_DeriveOp<"from_generic_unchecked"> {
  let summary = "Takes a generic pointer for a shared one, on trust";
  let description = [{
    The program promises that the pointer is in the memory that the result's
    type says, and aligned as for `tma.cast`. No instruction checks this.
    `--tma-check` refuses a peer's pointer that it can follow here, and the
    simulator stops at the first use of any other.

    The result may also be a tensor map, for a kernel that gets its descriptors
    as grid constants. The descriptor must then be encoded as the type says.

    ```mlir
    %own = tma.from_generic_unchecked %generic : !tma.ptr<f32>
    ```
  }];
  let arguments = (ins LLVM_PointerInAddressSpace<0>:$source);
  let results = (outs AnyTypeOf<[Tma_SharedPointer, Tma_MapType]>:$result);
  let assemblyFormat = "$source attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Tma_AddressOp : Tma_Op<"address", [Pure]> {
  let summary = "Returns the 32-bit address of a pointer";
  let description = [{
    This is the number that PTX takes as a `.shared::cta` or a
    `.shared::cluster` address.

    ```mlir
    %address = tma.address %table : !tma.ptr<f32>
    ```
  }];
  let arguments = (ins Tma_SharedPointer:$source);
  let results = (outs I32:$result);
  let assemblyFormat = "$source attr-dict `:` type($source)";
}

//===----------------------------------------------------------------------===//
// Values in memory and in aggregates
//===----------------------------------------------------------------------===//

defvar Tma_HoldsValue = TypesMatchWith<"value is an element of the pointer",
    "pointer", "value", "::tilering::tma::getPointeeType($_self)">;

def Tma_ReadOp : Tma_Op<"read", [Tma_HoldsValue]> {
  let summary = "Reads one element";
  let description = [{
    Each thread that runs the op reads for itself.

    ```mlir
    %value = tma.read %table : !tma.ptr<f32>
    ```
  }];
  let arguments = (ins Arg<Tma_ElementPointer, "", [MemRead]>:$pointer);
  let results = (outs AnyType:$value);
  let assemblyFormat = "$pointer attr-dict `:` type($pointer)";
}

def Tma_WriteOp : Tma_Op<"write", [Tma_HoldsValue]> {
  let summary = "Writes one element";
  let description = [{
    One thread issues a write to shared memory.

    ```mlir
    tma.write %factor, %table : !tma.ptr<f32>
    ```
  }];
  let arguments = (ins
    AnyType:$value,
    Arg<Tma_ElementPointer, "", [MemWrite]>:$pointer);
  let assemblyFormat = "$value `,` $pointer attr-dict `:` type($pointer)";
  let hasVerifier = 1;
}

def Tma_Aggregate : Type<CPred<"::tilering::tma::isAggregate($_self)">,
    "a tuple, an LLVM struct or an LLVM array">;

defvar Tma_HoldsFields = RangedTypesMatchWith<"fields are the aggregate's",
    "aggregate", "fields", "::tilering::tma::getFieldTypes($_self)">;

def Tma_PackOp : Tma_Op<"pack", [Pure, Tma_HoldsFields]> {
  let summary = "Makes a tuple, a struct or an array";
  let description = [{
    Unlike `llvm.insertvalue`, this takes the pointers of this dialect. Fields
    are what a `!tma.ptr` can point to, or memrefs. Structs may be packed. An
    aggregate has at most 4096 fields at all its levels, and 64 levels.

    ```mlir
    %pair = tma.pack(%table, %factor) : !llvm.struct<(!tma.ptr<f32>, f32)>
    ```
  }];
  let arguments = (ins Variadic<AnyType>:$fields);
  let results = (outs Tma_Aggregate:$aggregate);
  let assemblyFormat = "`` `(` $fields `)` attr-dict `:` type($aggregate)";
  let hasVerifier = 1;
}

def Tma_UnpackOp : Tma_Op<"unpack", [Pure, Tma_HoldsFields]> {
  let summary = "Returns the fields of a tuple, a struct or an array";
  let description = [{
    This undoes `tma.pack`.

    ```mlir
    %pointer, %number = tma.unpack %both : tuple<!tma.ptr<f32>, i8>
    ```
  }];
  let arguments = (ins Tma_Aggregate:$aggregate);
  let results = (outs Variadic<AnyType>:$fields);
  let assemblyFormat = "$aggregate attr-dict `:` type($aggregate)";
  let hasVerifier = 1;
  let hasFolder = 1;
}

#endif // TILERING_DIALECT_TMA_IR_TMAPOINTEROPS_TD
