//===- TileTokenOps.td - Ordering by tokens ----------------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TILE_IR_TILETOKENOPS_TD
#define TILERING_DIALECT_TILE_IR_TILETOKENOPS_TD

include "tilering/Dialect/Tile/IR/TileBase.td"

def Tile_TokenOp : Tile_Op<"token", [Commutative,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Makes a token, or joins several";
  let description = [{
    The result stands for all that the operands stand for. One without operands
    is a new token, which is not merged with others.

    ```mlir
    %start = tile.token
    %both = tile.token after %loaded, %stored
    ```
  }];
  let arguments = (ins Variadic<Tile_TokenType>:$after);
  let results = (outs Tile_TokenType:$token);
  let assemblyFormat = "(`after` $after^)? attr-dict";
}

def Tile_OrderedOp : Tile_Op<"ordered", [NoRegionArguments,
    RecursiveMemoryEffects, SingleBlock]> {
  let summary = "Orders an access by tokens instead of by program order";
  let description = [{
    Runs one load, store, gather, scatter, atomic or print, and returns its
    result, if any, and a token. The access follows those that the token `after`
    stands for, and the new token stands for all of these and the access itself.

    The access is ordered only by tokens: two that touch one element, of which
    one writes, race unless a chain of tokens leads from one to the other.
    Program order satisfies every such chain, and `--tile-prepare` chooses it.

    ```mlir
    %x, %loaded = tile.ordered after %start {
      tile.load %tiles[%i] : !tile.partition<128, memref<?xf32>>
    }
    %stored = tile.ordered after %loaded {
      tile.store %x, %tiles[%j] : !tile.partition<128, memref<?xf32>>
    }
    ```
  }];
  let arguments = (ins Optional<Tile_TokenType>:$after);
  let results = (outs Variadic<AnyType>:$values, Tile_TokenType:$token);
  let regions = (region SizedRegion<1>:$region);
  let skipDefaultBuilders = 1;
  let builders = [
    // Moves `access`, which has no uses yet, into the op.
    OpBuilder<(ins "::mlir::Operation *":$access, "::mlir::Value":$after)>
  ];
  let assemblyFormat = [{
    (`after` $after^)? custom<Access>($region, type($values)) attr-dict
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    ::mlir::Operation *getAccess() { return &getBody()->front(); }
  }];
}

#endif // TILERING_DIALECT_TILE_IR_TILETOKENOPS_TD
