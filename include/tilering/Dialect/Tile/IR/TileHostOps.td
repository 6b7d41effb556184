//===- TileHostOps.td - Ops around kernels -----------------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TILE_IR_TILEHOSTOPS_TD
#define TILERING_DIALECT_TILE_IR_TILEHOSTOPS_TD

include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "tilering/Dialect/Tile/IR/TileBase.td"

def Tile_ScopeOp : Tile_Op<"scope", [NoRegionArguments, RecursiveMemoryEffects,
    SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "Marks a part of a tensor program as one kernel";
  let description = [{
    The body runs as one thread block. What it reads from outside becomes the
    kernel's parameters, and what it yields its outputs. For a grid of blocks,
    write an `scf.forall`.

    ```mlir
    %y = tile.scope -> tensor<16x64xf32> {
      %negated = arith.negf %x : tensor<16x64xf32>
      tile.yield %negated : tensor<16x64xf32>
    }
    ```
  }];
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "(`->` type($results)^)? $region attr-dict";
  let hasRegionVerifier = 1;
}

def Tile_FusionOp : Tile_Op<"fusion", [AttrSizedOperandSegments,
    DestinationStyleOpInterface, IsolatedFromAbove, SingleBlock,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Computes arrays a tile at a time, with nothing stored between";
  let description = [{
    `--tile-fuse` makes this op. Its body has an argument for each operand, with
    a tensor in the place of a memref, and yields the new contents of the `outs`,
    which have one shape.

    They are computed in tiles of the shape `tile`. Along the dimensions in
    `loops`, the tiles share their reductions, so one block takes them all. A
    reduction takes `depth` terms in a step.

    ```mlir
    tile.fusion tile [8, 256] loops [] depth 1
        ins(%from : memref<?x?xf32>) outs(%to : memref<?x?xf32>) {
    ^body(%source: tensor<?x?xf32>, %old: tensor<?x?xf32>):
      tile.yield %source : tensor<?x?xf32>
    }
    ```
  }];
  let arguments = (ins
    ConfinedAttr<DenseI64ArrayAttr,
                 [DenseArrayStrictlyPositive<DenseI64ArrayAttr>]>:$tile_shape,
    DenseI64ArrayAttr:$loops,
    ConfinedAttr<I64Attr, [IntPositive]>:$depth,
    Variadic<AnyType>:$inputs,
    Variadic<AnyTypeOf<[AnyRankedTensor, AnyStridedMemRef]>>:$outputs);
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    `tile` $tile_shape `loops` $loops `depth` $depth
    (`ins` `(` $inputs^ `:` type($inputs) `)`)?
    `outs` `(` $outputs `:` type($outputs) `)` (`->` type($results)^)? $region
    attr-dict
  }];
  let hasFolder = 1;
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    ::mlir::MutableOperandRange getDpsInitsMutable() {
      return getOutputsMutable();
    }
    ::mlir::BlockArgument getArgumentFor(::mlir::OpOperand &operand) {
      return getBody()->getArgument(operand.getOperandNumber());
    }
  }];
}

def Tile_LaunchKernelOp : Tile_Op<"launch", [AttrSizedOperandSegments,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>,
    MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Launches a kernel from the host";
  let description = [{
    Each argument must have the type of its parameter, except that a parameter
    may leave sizes, strides and the offset dynamic. The `grid` is for a kernel
    without a `tile.grid`. Once the kernel is lowered, the op names its function
    in the `gpu.module`, which has the manifest.

    ```mlir
    tile.launch @scale(%x, %factor) grid(%blocks) : memref<?xf32>, f32
    ```
  }];
  let arguments = (ins
    SymbolRefAttr:$kernel,
    Arg<Variadic<AnyType>, "", [MemRead, MemWrite]>:$arguments,
    Variadic<Index>:$grid);
  let assemblyFormat = [{
    $kernel `(` $arguments `)` (`grid` `(` $grid^ `)`)? attr-dict
    (`:` type($arguments)^)?
  }];
}

#endif // TILERING_DIALECT_TILE_IR_TILEHOSTOPS_TD
