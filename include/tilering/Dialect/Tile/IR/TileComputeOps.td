//===- TileComputeOps.td - Products, reductions, scans -----*- tablegen -*-===//

#ifndef TILERING_DIALECT_TILE_IR_TILECOMPUTEOPS_TD
#define TILERING_DIALECT_TILE_IR_TILECOMPUTEOPS_TD

include "mlir/Dialect/LLVMIR/LLVMOpBase.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "tilering/Dialect/Tile/IR/TileBase.td"

def Tile_RoundedOp : Tile_Op<"rounded", [Pure, Elementwise,
    SameOperandsAndResultType]> {
  let summary = "Computes with a rounding that `arith` cannot express";
  let description = [{
    Applies `add`, `sub`, `mul`, `div`, `fma`, `sqrt`, `maximum`, `minimum`,
    `maxnum` or `minnum` to scalars or tiles of f32 or f64. The result is rounded
    `to` `nearest`, `zero`, `down` or `up`; an extremum is exact in every mode.

    The rest is for f32. With `flush`, subnormal operands and results become
    zeros of their sign. `div` and `sqrt` may be `approx`, and `div` also `full`:
    these are the instructions of PTX with those names.

    ```mlir
    %sum = tile.rounded add %a, %b to down flush : tensor<64xf32>
    ```
  }];
  let arguments = (ins
    Tile_RoundedKind:$kind,
    Variadic<AnyTypeOf<[F32, F64, StaticShapeTensorOf<[F32, F64]>]>>:$inputs,
    Tile_Rounding:$rounding,
    UnitAttr:$flush);
  let results = (outs
    AnyTypeOf<[F32, F64, StaticShapeTensorOf<[F32, F64]>]>:$result);
  let assemblyFormat = [{
    $kind $inputs `to` $rounding (`flush` $flush^)? attr-dict `:` type($result)
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    bool isExtremum() { return getKind() >= RoundedKind::Maximum; }
  }];
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

def Tile_MmaOp : Tile_Op<"mma", [AllTypesMatch<["accumulator", "result"]>,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Multiplies matrices";
  let description = [{
    Returns `lhs @ rhs + accumulator`, where `lhs` is MxK, `rhs` is KxN and the
    accumulator is MxN. The operands are tensors or views of shared memory. They
    have one element type, except that the two fp8 types may be mixed. The
    accumulator has their type or a wider one, of at least 16 bits. Integers are
    signed, and their sums wrap. An f16 or bf16 accumulator is widened to f32
    and rounded once.

    The tensor cores take these products, if M is a multiple of 16 and N of 8.
    Threads compute all others, by fused multiply-adds.

    | Operands | Sums | K is a multiple of |
    |---|---|---|
    | f16, bf16 | f32 | 16 |
    | f32, with `tf32` | f32 | 8 |
    | f8E4M3FN, f8E5M2 | f32 | 32 |
    | i8 | i32 | 32 |

    With `tf32`, operands of f32 lose the low 13 bits of their mantissas.
    Hopper's tensor cores sum fp8 products with fewer bits than f32 has, so they
    are left to sum only 128 of them at a time; `fast` leaves them the whole sum.

    `--tile-assign-layouts` records `by` which unit the product is computed:
    `thread`, `warp` for `mma.sync`, or `warpgroup` for `wgmma`. An `async`
    product is a `warpgroup` product that is only started. It reads its views,
    and its result may be only another product's accumulator, until a
    `tile.mma_wait` has seen it finish. Of `staggered` products with nothing but
    arithmetic between them, a role's first warpgroup starts all before its others
    start any.

    ```mlir
    %next = tile.mma %a, %b, %sum
        : tensor<128x64xf16>, tensor<64x256xf16> -> tensor<128x256xf32>
    ```

    ```mlir
    %next = tile.mma %a, %b, %sum tf32
        : tensor<64x32xf32>, tensor<32x64xf32> -> tensor<64x64xf32>
    ```
  }];
  let arguments = (ins
    Tile_TensorOrView:$lhs,
    Tile_TensorOrView:$rhs,
    AnyStaticShapeTensor:$accumulator,
    UnitAttr:$tf32,
    UnitAttr:$fast,
    OptionalAttr<Tile_MmaUnit>:$unit,
    UnitAttr:$async,
    UnitAttr:$staggered);
  let results = (outs AnyStaticShapeTensor:$result);
  let assemblyFormat = [{
    (`async` $async^)? $lhs `,` $rhs `,` $accumulator (`tf32` $tf32^)?
    (`fast` $fast^)? (`by` $unit^)? (`staggered` $staggered^)? attr-dict `:`
    type($lhs) `,` type($rhs) `->` type($result)
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// Returns K.
    int64_t getDepth();
    /// Returns the bytes of an element of either operand.
    int64_t getOperandBytes();
    /// Returns true if the types and the shape have a matrix instruction.
    bool suitsTensorCores();
    /// Returns true if `wgmma` may not keep the whole sum.
    bool needsPromotion();
  }];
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
    StaticShapeTensorOf<[F32, I32]>:$accumulator,
    ConfinedAttr<I64Attr, [IntNonNegative, IntMaxValue<7>]>:$pending);
  let results = (outs StaticShapeTensorOf<[F32, I32]>:$result);
  let assemblyFormat = [{
    $accumulator `pending` $pending attr-dict `:` type($result)
  }];
}

def Tile_JoinOp : Tile_Op<"join", [AllTypesMatch<["partial", "total"]>,
    MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Adds up partial sums from several blocks";
  let description = [{
    The `parts` blocks that work on the sum number `sum` each give their `part`,
    counted from 0. The block that comes last gets true, and the total of all
    parts in their order. The others get false and no total; none waits.

    A kernel has at most one join. It numbers its sums from 0 to at most 1023,
    and makes room for them by `tile.reserve_parts`.

    ```mlir
    %total, %last = tile.join %partial as %part of %parts to %sum
        : tensor<128x256xf32>
    ```
  }];
  let arguments = (ins
    StaticShapeTensorOf<[F32, I32]>:$partial,
    I32:$part,
    I32:$parts,
    I32:$sum,
    Optional<LLVM_PointerInAddressSpace<1>>:$workspace);
  let results = (outs StaticShapeTensorOf<[F32, I32]>:$total, I1:$last);
  let assemblyFormat = [{
    $partial `as` $part `of` $parts `to` $sum (`in` $workspace^)? attr-dict `:`
    type($partial)
  }];
  let extraClassDeclaration = [{
    static constexpr int64_t maxSums = 1024;
    /// The workspace starts with a counter for each sum, and the parts follow.
    static constexpr int64_t counterBytes = maxSums * sizeof(int32_t);

    /// Returns the bytes of one part, once the tile has a layout.
    int64_t getPartBytes();
  }];
}

//===----------------------------------------------------------------------===//
// Reductions and scans
//===----------------------------------------------------------------------===//

class Tile_CombineOp<string mnemonic> : Tile_Op<mnemonic, [
    AttrSizedOperandSegments, SingleBlock, Tile_ScratchOpInterface]> {
  dag combineArguments = !con(
    (ins Variadic<AnyStaticShapeTensor>:$sources, I64Attr:$dim), Tile_Scratch);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$combiner);
  let hasRegionVerifier = 1;
}

def Tile_ReduceOp : Tile_CombineOp<"reduce"> {
  let summary = "Combines the elements along a dimension";
  let description = [{
    The sources have one shape, and there is a result for each. It lacks the
    dimension `dim`, and is a scalar if that was the only one.

    The combiner takes one element of each source, then another of each, and
    yields their combination. It holds only ops on scalars that have no effects
    and no regions, or calls of helpers that hold such ops. It must be
    associative and commutative: the order in which it is applied is fixed for a
    compiled kernel, but is otherwise not defined.

    ```mlir
    %sums = tile.reduce %x along 1 : tensor<64x128xf32> -> tensor<64xf32>
        with (%a: f32, %b: f32) {
      %sum = arith.addf %a, %b : f32
      tile.yield %sum : f32
    }
    ```

    ```mlir
    %max, %at = tile.reduce %x, %positions along 0
        : tensor<256xf32>, tensor<256xi32> -> f32, i32
        with (%a: f32, %i: i32, %b: f32, %j: i32) {
      %larger = arith.maximumf %a, %b : f32
      %above = arith.cmpf ogt, %a, %b : f32
      %tied = arith.cmpf oeq, %a, %b : f32
      %winner = arith.select %above, %i, %j : i32
      %first = arith.minsi %i, %j : i32
      %position = arith.select %tied, %first, %winner : i32
      tile.yield %larger, %position : f32, i32
    }
    ```
  }];
  let arguments = combineArguments;
  let assemblyFormat = !strconcat("$sources `along` $dim", Tile_ScratchFormat, [{
    attr-dict `:` type($sources) `->` type($results) custom<Combiner>($combiner)
  }]);
}

def Tile_ScanOp : Tile_CombineOp<"scan"> {
  let summary = "Combines each element with all before it along a dimension";
  let description = [{
    An inclusive scan, from the last element to the first with `reverse`. The
    results have the types of the sources. The combiner is as for `tile.reduce`,
    but need not be commutative: its first arguments are the ones that the scan
    meets first.

    ```mlir
    %running = tile.scan %x along 1 : tensor<8x256xi32> with (%a: i32, %b: i32) {
      %sum = arith.addi %a, %b : i32
      tile.yield %sum : i32
    }
    ```
  }];
  let arguments = !con(combineArguments, (ins UnitAttr:$reverse));
  let assemblyFormat = !strconcat("$sources `along` $dim (`reverse` $reverse^)?",
    Tile_ScratchFormat, [{
    attr-dict `:` type($sources) `` custom<SameTypes>(type($results), ref(type($sources)))
    custom<Combiner>($combiner)
  }]);
}

def Tile_YieldOp : Tile_Op<"yield", [Pure, Terminator,
    ParentOneOf<["FusionOp", "OrderedOp", "ReduceOp", "ScanOp", "ScopeOp"]>]> {
  let summary = "Ends a combiner, a scope, a fusion or an ordered access";
  let description = [{
    In a combiner, gives one element for each source of the reduction or the scan.
  }];
  let arguments = (ins Variadic<AnyType>:$values);
  let builders = [OpBuilder<(ins), [{}]>];
  let assemblyFormat = "$values attr-dict (`:` type($values)^)?";
}

#endif // TILERING_DIALECT_TILE_IR_TILECOMPUTEOPS_TD
