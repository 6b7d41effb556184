//===- RingBase.td - The ring dialect and its types --------*- tablegen -*-===//

#ifndef TILERING_DIALECT_RING_IR_RINGBASE_TD
#define TILERING_DIALECT_RING_IR_RINGBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "tilering/Dialect/Ring/IR/RingEnums.td"
include "tilering/Dialect/Tma/IR/TmaBase.td"

def Ring_Dialect : Dialect {
  let name = "ring";
  let cppNamespace = "::tilering::ring";
  let summary = "Who produces, who consumes, and how far ahead";
  let description = [{
    A ring is a queue of stages in shared memory. Its producer acquires a stage,
    fills it and commits it. Its consumers wait for the stage, read it and
    release it. Each side visits the stages in order, and names the one that it
    means by a cursor. The two sides may be roles of a `ring.specialize`, or one
    sequential program.

    Every committed stage must be consumed. Once a sole consumer has released
    its last stage, its later buffers may take the ring's memory.
  }];
  let dependentDialects = ["::tilering::tile::TileDialect"];
  let useDefaultTypePrinterParser = 1;
  let hasConstantMaterializer = 1;
}

def Ring_RingType : TypeDef<Ring_Dialect, "Ring", [Tma_InSharedMemory]> {
  let mnemonic = "ring";
  let summary = "a ring of stages";
  let description = [{
    Each stage holds the listed tiles, which are written as in `!tma.view`.

    With `consumers = all`, the default, every consumer waits for and releases
    every stage. With `consumers = turns`, the instances of one role take the
    stages in turn. With `consumers = relay` they take any number at a time,
    between a `ring.take` and a `ring.pass`.

    With `scope = cluster`, a stage is free once the consumers of both blocks of
    a cluster have released it, so that fills can be `multicast`. The blocks must
    then run the same ops of all rings.

    ```mlir
    !ring.ring<4 x [128x64xf16, 64x256xf16]>
    !ring.ring<4 x [64x64xf32], consumers = turns>
    ```
  }];
  let parameters = (ins
    "int64_t":$count,
    ArrayRefParameter<"::mlir::Type">:$fields,
    DefaultValuedParameter<"Consumers", "Consumers::All">:$consumers,
    DefaultValuedParameter<"Scope", "Scope::Block">:$scope);
  let assemblyFormat = [{
    `<` custom<Stages>($count, $fields) (`,` struct($consumers, $scope)^)? `>`
  }];
  let genVerifyDecl = 1;
}

def Ring_CursorType : TypeDef<Ring_Dialect, "Cursor"> {
  let mnemonic = "cursor";
  let summary = "a place in a ring";
  let description = [{
    The index of a stage in a ring of `count` stages, with the parity of the
    laps that came before.

    ```mlir
    !ring.cursor<4>
    ```
  }];
  let parameters = (ins "int64_t":$count);
  let assemblyFormat = "`<` $count `>`";
  let genVerifyDecl = 1;
}

class Ring_Op<string mnemonic, list<Trait> traits = []>
    : Op<Ring_Dialect, mnemonic, traits>;

#endif // TILERING_DIALECT_RING_IR_RINGBASE_TD
