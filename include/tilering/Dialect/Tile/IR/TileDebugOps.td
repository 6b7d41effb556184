//===- TileDebugOps.td - Printing and asserting ------------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TILE_IR_TILEDEBUGOPS_TD
#define TILERING_DIALECT_TILE_IR_TILEDEBUGOPS_TD

include "tilering/Dialect/Tile/IR/TileBase.td"

def Tile_HostResource : Resource<"::tilering::tile::HostResource">;

class Tile_DebugOp<string mnemonic>
    : Tile_Op<mnemonic, [MemoryEffects<[MemWrite<Tile_HostResource>]>]>;

def Tile_PrintOp : Tile_DebugOp<"print"> {
  let summary = "Prints a label and a value";
  let description = [{
    Each block prints one line, such as `(2, 0, 0) steps = 5`, or for a tile one
    line for each element in row-major order, such as `(2, 0, 0) x[1, 3] = 0.5`.
    The lines of different blocks may be interleaved.

    ```mlir
    tile.print "reached the epilogue"
    tile.print "x", %x : tensor<4x8xf32>
    ```
  }];
  let arguments = (ins StrAttr:$label, Optional<Tile_ScalarOrTensor>:$value);
  let assemblyFormat = "$label (`,` $value^ `:` type($value))? attr-dict";
}

def Tile_AssertOp : Tile_DebugOp<"assert"> {
  let summary = "Stops the kernel unless a condition holds";
  let description = [{
    If the condition, or any element of it, is false, the launch ends in a fault
    that gives the message and the op's place in the source. That takes a call,
    and ptxas serializes the `wgmma` instructions of a kernel that has one. A
    `quiet` assertion only traps.

    ```mlir
    tile.assert %finite, "the scores overflowed" : tensor<64x64xi1>
    ```
  }];
  let arguments = (ins
    AnyTypeOf<[I1, StaticShapeTensorOf<[I1]>]>:$condition,
    StrAttr:$message,
    UnitAttr:$quiet);
  let assemblyFormat = [{
    (`quiet` $quiet^)? $condition `,` $message attr-dict `:` type($condition)
  }];
}

#endif // TILERING_DIALECT_TILE_IR_TILEDEBUGOPS_TD
