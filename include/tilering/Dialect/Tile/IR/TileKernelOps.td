//===- TileKernelOps.td - Kernels and their launch ---------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TILE_IR_TILEKERNELOPS_TD
#define TILERING_DIALECT_TILE_IR_TILEKERNELOPS_TD

include "mlir/IR/OpAsmInterface.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "tilering/Dialect/Tile/IR/TileBase.td"
include "tilering/Interfaces/ThreadGroup.td"

class Tile_Count<int max> : ConfinedAttr<I64Attr, [IntPositive, IntMaxValue<max>]>;

def Tile_KernelOp : Tile_Op<"kernel", [FunctionOpInterface, IsolatedFromAbove,
    SingleBlockImplicitTerminator<"ReturnOp">, ThreadGroupOpInterface,
    DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmBlockArgumentNames"]>]> {
  let summary = "A program for one thread block";
  let description = [{
    Arguments are scalars, strided memrefs, generic and global LLVM pointers, and
    tuples, LLVM structs and LLVM arrays of those; outputs are arguments too. A
    launch passes an aggregate field by field. The names are kept for its
    messages. An array that the kernel writes must not overlap another argument,
    which the launch checks.

    These attributes are hints. They may reorder floating-point sums, and change
    no result otherwise.

    | Hint | Meaning | Default |
    |---|---|---|
    | `warps` | The warps that compute. Specialization adds four that load. | 4; 8 for a tile of over 8192 elements; 12 for a product of 192 rows |
    | `stages` | How many steps of a loop may be in shared memory at once. | The most that fit: up to 16 with a product, and else 4 |
    | `specialize` | Whether loads get warps of their own. | Yes, but for simple loops without a product |
    | `tma` | Whether the compiler may choose the copy engine. | Yes, unless `keep` holds tiles |
    | `occupancy` | The blocks among which a multiprocessor's registers and shared memory are divided. | 1 |
    | `cluster` | The blocks along x in a cluster, for grids that divide into them. A kernel that deals with its peers needs it, and such a grid. | 1 |

    The defaults of the rest come from the [cost model](../performance.md#the-cost-model).

    | Hint | Meaning |
    |---|---|
    | `persistent` | Whether a block stays, and runs the program for one place in the grid after another. |
    | `multiprocessors` | The most multiprocessors that the schedule counts on. |
    | `band` | The places along x that run before the next along y. |
    | `multicast` | Whether pairs of blocks share the loads of the tiles that both need. |
    | `split` | The blocks among which the steps of a sum of products are divided. |
    | `batch_invariant` | If true, the order of a block's sums does not depend on the size of the grid. It overrides `split`. |
    | `merge` | The steps of a sum of products that become one. |
    | `overlap` | Whether products stay in flight while other work goes on. |
    | `pingpong` | Whether the warpgroups take turns at the tensor cores: for whole places of the grid where there is one ring, and within each step where products are chained. |
    | `slices` | The parts in which a loop stores a tile by TMA. |
    | `keep` | The steps whose tiles stay in registers, for later loops that load them again. |
    | `early_launch` | Whether the kernel may start, and wait, while the one before it in the stream ends. |

    The pipeline records `target`, `variant_of`, `shared_bytes` and `manifest`.

    ```mlir
    tile.kernel @scale(%X: memref<?xf32>, %factor: f32) attributes {warps = 4} {
    }
    ```
  }];
  let arguments = (ins
    SymbolNameAttr:$sym_name,
    TypeAttrOf<FunctionType>:$function_type,
    OptionalAttr<StrArrayAttr>:$arg_names,
    OptionalAttr<DictArrayAttr>:$arg_attrs,
    OptionalAttr<DictArrayAttr>:$res_attrs,
    OptionalAttr<Tile_Count<32>>:$warps,
    OptionalAttr<Tile_Count<65536>>:$stages,
    OptionalAttr<BoolAttr>:$specialize,
    OptionalAttr<BoolAttr>:$tma,
    OptionalAttr<Tile_Count<32>>:$occupancy,
    OptionalAttr<Tile_Count<8>>:$cluster,
    OptionalAttr<BoolAttr>:$persistent,
    OptionalAttr<Tile_Count<65536>>:$multiprocessors,
    OptionalAttr<Tile_Count<65536>>:$band,
    OptionalAttr<BoolAttr>:$multicast,
    OptionalAttr<Tile_Count<64>>:$split,
    OptionalAttr<BoolAttr>:$batch_invariant,
    OptionalAttr<Tile_Count<8>>:$merge,
    OptionalAttr<BoolAttr>:$overlap,
    OptionalAttr<BoolAttr>:$pingpong,
    OptionalAttr<Tile_Count<16>>:$slices,
    OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative, IntMaxValue<32>]>>:$keep,
    OptionalAttr<BoolAttr>:$early_launch,
    OptionalAttr<StrAttr>:$target,
    OptionalAttr<StrAttr>:$variant_of,
    OptionalAttr<I64Attr>:$shared_bytes,
    OptionalAttr<StrAttr>:$manifest);
  let regions = (region SizedRegion<1>:$region);
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    using ::mlir::OpTrait::SingleBlock<KernelOp>::getBody;

    ::mlir::Region *getCallableRegion() { return &getRegion(); }
    ::llvm::ArrayRef<::mlir::Type> getArgumentTypes() {
      return getFunctionType().getInputs();
    }
    ::llvm::ArrayRef<::mlir::Type> getResultTypes() { return {}; }

    int64_t getNumWarps() { return getWarps().value_or(0); }
    int64_t getClusterSize() { return getCluster().value_or(1); }

    /// Returns the blocks that must fit a multiprocessor.
    int64_t getBlocksPerMultiprocessor() { return getOccupancy().value_or(1); }

    /// Returns the name that the source gave to an argument.
    std::string getArgumentName(unsigned index);

    /// Returns the chip that `--tile-prepare` recorded. Emits an error and
    /// returns null if that pass has not run.
    const ::tilering::Chip *requireChip();
  }];
}

def Tile_ReturnOp : Tile_Op<"return", [HasParent<"KernelOp">, Pure, ReturnLike,
    Terminator]> {
  let summary = "Ends a kernel";
  let description = "The implicit terminator of `tile.kernel`.";
  let assemblyFormat = "attr-dict";
}

def Tile_LaunchResource : Resource<"::tilering::tile::LaunchResource">;

class Tile_LaunchOp<string mnemonic> : Tile_Op<mnemonic, [
    HasParent<"KernelOp">, MemoryEffects<[MemWrite<Tile_LaunchResource>]>]>;

def Tile_GridOp : Tile_LaunchOp<"grid"> {
  let summary = "Says how many blocks to launch";
  let description = [{
    Gives the grid along x, y and z. The launch computes it on the host, so it
    must follow from integer arguments and the sizes of arrays, by `index`
    arithmetic. A kernel without this op takes its grid from the caller.

    ```mlir
    tile.grid %rows, %columns
    ```
  }];
  let arguments = (ins Variadic<Index>:$extents);
  let assemblyFormat = "$extents attr-dict";
  let hasVerifier = 1;
}

def Tile_ReserveSharedOp : Tile_LaunchOp<"reserve_shared"> {
  let summary = "Says how much shared memory the launch adds";
  let description = [{
    Gives the size of the memory that `tma.dynamic_shared` points into. The
    launch computes it as for `tile.grid`, and refuses more than the device has.

    ```mlir
    tile.reserve_shared %bytes
    ```
  }];
  let arguments = (ins Index:$bytes);
  let assemblyFormat = "$bytes attr-dict";
}

def Tile_ClusterSizeOp : Tile_LaunchOp<"cluster_size"> {
  let summary = "Says how many blocks along x make a cluster";
  let description = [{
    Lets the size depend on the arguments, up to the hint `cluster`. The launch
    computes it as for `tile.grid`, and `gpu.cluster_dim_blocks` returns it.

    ```mlir
    tile.cluster_size %blocks
    ```
  }];
  let arguments = (ins Index:$blocks);
  let assemblyFormat = "$blocks attr-dict";
}

def Tile_ReservePartsOp : Tile_LaunchOp<"reserve_parts"> {
  let summary = "Says how many partial sums the workspace holds";
  let description = [{
    Makes room for the parts of all the sums of a `tile.join`. The launch
    computes their number as for `tile.grid`. If it is 0 there is no workspace.

    ```mlir
    tile.reserve_parts %count
    ```
  }];
  let arguments = (ins Index:$count);
  let assemblyFormat = "$count attr-dict";
}

def Tile_SupplyOp : Tile_LaunchOp<"supply"> {
  let summary = "Has the launch compute a value for the kernel";
  let description = [{
    The launch computes the value as for `tile.grid`, and `tile.supplied` gives
    it to the running kernel.

    ```mlir
    tile.supply "tiles" = %tiles
    ```
  }];
  let arguments = (ins StrAttr:$name, Index:$value);
  let assemblyFormat = "$name `=` $value attr-dict";
}

def Tile_SuppliedOp : Tile_Op<"supplied", [Pure]> {
  let summary = "Returns a value that the launch has computed";
  let description = [{
    The kernel must have one `tile.supply` of that name.

    ```mlir
    %tiles = tile.supplied "tiles"
    ```
  }];
  let arguments = (ins StrAttr:$name);
  let results = (outs Index:$value);
  let assemblyFormat = "$name attr-dict";
}

def Tile_MultiprocessorsOp : Tile_Op<"multiprocessors", [Pure]> {
  let summary = "Returns how many multiprocessors the device has";
  let description = [{
    Only the launch knows this, so the result is for `tile.grid` and its like.

    ```mlir
    %blocks = tile.multiprocessors
    ```
  }];
  let results = (outs Index:$count);
  let assemblyFormat = "attr-dict";
}

def Tile_GivenGridOp : Tile_Op<"given_grid", [Pure]> {
  let summary = "Returns an extent of the grid that the caller gives";
  let description = [{
    Lets a `tile.grid` follow from the caller's. Only the launch knows it.

    ```mlir
    %columns = tile.given_grid along 1
    ```
  }];
  let arguments = (ins
    ConfinedAttr<I64Attr, [IntNonNegative, IntMaxValue<2>]>:$dim);
  let results = (outs Index:$extent);
  let assemblyFormat = "`along` $dim attr-dict";
}

def Tile_SameSizeOp : Tile_LaunchOp<"same_size"> {
  let summary = "Requires two arrays to agree in a dimension";
  let description = [{
    The launch refuses arguments whose sizes along these dimensions differ.

    ```mlir
    tile.same_size %A[1], %B[0] : memref<?x?xf16>, memref<?x?xf16>
    ```
  }];
  let arguments = (ins
    AnyStridedMemRef:$lhs, I64Attr:$lhsDim,
    AnyStridedMemRef:$rhs, I64Attr:$rhsDim);
  let assemblyFormat = [{
    $lhs `[` $lhsDim `]` `,` $rhs `[` $rhsDim `]` attr-dict `:`
    type($lhs) `,` type($rhs)
  }];
  let hasVerifier = 1;
}

def Tile_AssumeOp : Tile_Op<"assume",
    [MemoryEffects<[MemWrite<Tile_LaunchResource>]>]> {
  let summary = "States a fact that the compiler may rely on";
  let description = [{
    Bounds reach LLVM, which drops the comparisons that they decide and narrows
    divisions. Divisibility, written as a remainder that is equal to zero, lets
    TMA store to a view: one whose rows start at a multiple of 16 bytes, and
    whose sizes are multiples of the tile's or reach the array's end.

    The fact is checked. If it is an `arith.cmpi`, outside all control flow, of
    values that the host can compute as for `tile.grid`, the launch refuses
    arguments that break it and gives the message as the reason. Any other fact
    is checked by the kernel, as by `tile.assert`, which is `quiet` if the kernel
    may use `wgmma`. A tile of conditions states each of them.

    ```mlir
    tile.assume %fits, "the table holds at most 64 steps"
    ```
  }];
  let arguments = (ins
    AnyTypeOf<[I1, StaticShapeTensorOf<[I1]>]>:$condition,
    StrAttr:$message);
  let assemblyFormat = [{
    $condition `,` $message attr-dict `` custom<ConditionType>(type($condition))
  }];
  let hasCanonicalizeMethod = 1;
}

def Tile_HelperOp : Tile_Op<"helper", [IsolatedFromAbove,
    RecursiveMemoryEffects, SingleBlock,
    DeclareOpInterfaceMethods<RegionBranchOpInterface,
      ["getEntrySuccessorOperands"]>]> {
  let summary = "A call that stays a call, with the callee's body in place";
  let description = [{
    `--tile-inline` makes this of a call that says `no_inline`. Allocation and
    the fences see the body like any other code, and `--convert-kernel-to-llvm`
    makes it a function again.

    ```mlir
    %twice = tile.helper "double"(%factor) : (f32) -> f32 {
    ^bb0(%x: f32):
      %sum = arith.addf %x, %x : f32
      tile.helper_return %sum : f32
    }
    ```
  }];
  let arguments = (ins StrAttr:$callee, Variadic<AnyType>:$arguments);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $results)
    $region
  }];
}

def Tile_HelperReturnOp : Tile_Op<"helper_return", [HasParent<"HelperOp">, Pure,
    ReturnLike, Terminator]> {
  let summary = "Ends a helper";
  let description = "Gives the results of a `tile.helper`.";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

#endif // TILERING_DIALECT_TILE_IR_TILEKERNELOPS_TD
