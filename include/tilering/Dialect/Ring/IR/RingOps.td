//===- RingOps.td - The ops of the ring dialect ------------*- tablegen -*-===//

#ifndef TILERING_DIALECT_RING_IR_RINGOPS_TD
#define TILERING_DIALECT_RING_IR_RINGOPS_TD

include "mlir/IR/OpAsmInterface.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "tilering/Dialect/Ring/IR/RingBase.td"
include "tilering/Dialect/Tile/IR/TileBase.td"
include "tilering/Dialect/Tma/IR/TmaBase.td"
include "tilering/Interfaces/ThreadGroup.td"

//===----------------------------------------------------------------------===//
// Rings and cursors
//===----------------------------------------------------------------------===//

def Ring_CreateOp : Ring_Op<"create", [HasParent<"tile::KernelOp">]> {
  let summary = "Creates a ring whose stages are all free";
  let description = [{
    ```mlir
    %ring = ring.create : !ring.ring<4 x [128x64xf16, 64x256xf16]>
    ```
  }];
  let results = (outs Res<Ring_RingType, "", [MemAlloc]>:$ring);
  let assemblyFormat = "attr-dict `:` qualified(type($ring))";
}

def Ring_StartOp : Ring_Op<"start", [Pure]> {
  let summary = "Returns the cursor at which each side of a ring begins";
  let description = [{
    ```mlir
    %start = ring.start : !ring.cursor<4>
    ```
  }];
  let results = (outs Ring_CursorType:$cursor);
  let assemblyFormat = "attr-dict `:` qualified(type($cursor))";
}

def Ring_AdvanceOp : Ring_Op<"advance", [Pure,
    AllTypesMatch<["cursor", "result"]>]> {
  let summary = "Moves a cursor forward";
  let description = [{
    Moves by `count` stages, back if that is negative, or else by one.

    ```mlir
    %next = ring.advance %at : !ring.cursor<4>
    %later = ring.advance %at by %count : !ring.cursor<4>
    ```
  }];
  let arguments = (ins Ring_CursorType:$cursor, Optional<Index>:$count);
  let results = (outs Ring_CursorType:$result);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$cursor), [{
      build($_builder, $_state, cursor.getType(), cursor, ::mlir::Value());
    }]>
  ];
  let assemblyFormat = [{
    $cursor (`by` $count^)? attr-dict `:` qualified(type($cursor))
  }];
  let hasFolder = 1;
}

//===----------------------------------------------------------------------===//
// The protocol
//===----------------------------------------------------------------------===//

// These ops order other threads' accesses to a stage, so beside their effect on
// the ring they act as though they read and wrote all memory.
class Ring_StageOp<string mnemonic, list<Trait> traits = []>
    : Ring_Op<mnemonic, traits # [
        MemoryEffects<[MemRead, MemWrite]>,
        TypesMatchWith<"cursor counts the ring's stages", "ring", "cursor",
          "CursorType::get($_self.getContext(), "
          "::llvm::cast<RingType>($_self).getCount())">]> {
  dag stageArguments = (ins Ring_RingType:$ring, Ring_CursorType:$cursor);
  let arguments = stageArguments;
  let assemblyFormat = [{
    $ring `[` $cursor `]` attr-dict `:` qualified(type($ring))
  }];
}

def Ring_AcquireOp : Ring_StageOp<"acquire", [InferTypeOpAdaptor]> {
  let summary = "Waits until a stage is free";
  let description = [{
    Returns views of the stage, which the producer may use until it commits.

    In a role that also consumes the ring, `ahead` promises that the stage is at
    most that many past the one that the role last waited for. This tells
    `--ring-overlap` how late a release may come.

    ```mlir
    %a, %b = ring.acquire %ring[%at] : !ring.ring<4 x [128x64xf16, 64x256xf16]>
    ```
  }];
  let arguments = !con(stageArguments,
    (ins OptionalAttr<ConfinedAttr<I64Attr, [IntPositive]>>:$ahead));
  let results = (outs Variadic<Tma_ViewType>:$views);
  let assemblyFormat = [{
    $ring `[` $cursor `]` (`ahead` $ahead^)? attr-dict `:` qualified(type($ring))
  }];
}

def Ring_FillOp : Ring_Op<"fill", [AttrSizedOperandSegments,
    Tile_CopyOpInterface,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Starts to load a tile into a stage";
  let description = [{
    Starts to load a tile, as `tile.load` would, into a result of
    `ring.acquire`. Consumers see the stage once it is committed and the tile has
    landed. The producer itself must not touch that view.

    With `via cp_async` the producer's threads copy the tile. By default the copy
    engine does, except for the tiles that it would get wrong: those that need a
    padding other than zero, that cross the edge of a view inside its array, or
    whose rows do not start at a multiple of 16 bytes.

    A `multicast` fill is of a ring with `scope = cluster`, and of the same tile
    in both blocks. Each then loads half of it for both, if the copy engine gets
    every tile right and the view has contiguous halves.

    ```mlir
    ring.fill %a from %tiles[%m, %k] : !tile.partition<128x64, memref<?x?xf16>>
    ```
  }];
  let arguments = (ins
    Tma_ViewType:$tile,
    Tile_PartitionType:$partition,
    Variadic<Tile_Index>:$indices,
    Optional<AnyType>:$padding,
    DefaultValuedAttr<Tile_CopyEngine, "::tilering::tile::CopyEngine::Tma">:$via,
    OptionalAttr<Tma_Eviction>:$evict,
    UnitAttr:$multicast);
  let assemblyFormat = [{
    $tile `from` $partition `` custom<Indices>($indices, type($indices))
    (`pad` $padding^)? (`via` $via^)? (`multicast` $multicast^)?
    (`evict` $evict^)? attr-dict `:` qualified(type($partition))
    `` custom<ElementOf>(type($padding), ref($padding), ref(type($partition)))
    `` custom<ViewOf>(type($tile), ref(type($partition)))
  }];
  let hasVerifier = 1;
}

def Ring_CommitOp : Ring_StageOp<"commit"> {
  let summary = "Hands a stage to the consumers";
  let description = [{
    Publishes what the producer wrote and the fills that it started. It does not
    wait.

    ```mlir
    ring.commit %ring[%at] : !ring.ring<4 x [128x64xf16, 64x256xf16]>
    ```
  }];
}

def Ring_WaitOp : Ring_StageOp<"wait", [InferTypeOpAdaptor]> {
  let summary = "Waits until a stage is full";
  let description = [{
    Returns views of the stage, which the consumer may use until it releases.

    ```mlir
    %a, %b = ring.wait %ring[%at] : !ring.ring<4 x [128x64xf16, 64x256xf16]>
    ```
  }];
  let results = (outs Variadic<Tma_ViewType>:$views);
}

def Ring_ReleaseOp : Ring_StageOp<"release"> {
  let summary = "Hands a stage back to the producer";
  let description = [{
    Asynchronous products and stores that read the stage must have finished.
    The op does not wait.

    ```mlir
    ring.release %ring[%at] : !ring.ring<4 x [128x64xf16, 64x256xf16]>
    ```
  }];
}

defvar Ring_IsRelayed = PredOpTrait<"the ring has 'consumers = relay'", CPred<
    "::llvm::cast<RingType>($ring.getType()).getConsumers() == Consumers::Relay">>;

def Ring_TakeOp : Ring_StageOp<"take", [Ring_IsRelayed]> {
  let summary = "Waits for this instance's turn at a ring";
  let description = [{
    Returns once the instance before this one has passed the ring on, with the
    cursor that it gave. Instance 0 has the first turn, and follows the last.

    ```mlir
    %at = ring.take %ring : !ring.ring<4 x [64x64xf16], consumers = relay>
    ```
  }];
  let arguments = (ins Ring_RingType:$ring);
  let results = (outs Ring_CursorType:$cursor);
  let assemblyFormat = "$ring attr-dict `:` qualified(type($ring))";
}

def Ring_PassOp : Ring_StageOp<"pass", [Ring_IsRelayed]> {
  let summary = "Ends this instance's turn at a ring";
  let description = [{
    The instance must have released its stages, and the cursor must be at the
    next. The op waits for no other instance.

    ```mlir
    ring.pass %ring[%at] : !ring.ring<4 x [64x64xf16], consumers = relay>
    ```
  }];
}

//===----------------------------------------------------------------------===//
// Roles
//===----------------------------------------------------------------------===//

def Ring_SpecializeOp : Ring_Op<"specialize", [HasParent<"tile::KernelOp">,
    NoRegionArguments, NoTerminator, RecursiveMemoryEffects, SingleBlock]> {
  let summary = "Divides the block's warps among roles";
  let description = [{
    The roles run at the same time, on consecutive warps in the order listed,
    and see all that the block wrote before. The op must be the last of its
    kernel, whose `warps` are those of all roles.

    ```mlir
    ring.specialize {
      ring.role "load" warps 4 registers 40 {
      }
      ring.role "math" warps 8 registers 232 {
      }
    }
    ```
  }];
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$region attr-dict";
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    ::llvm::SmallVector<RoleOp> getRoles();
    int64_t getNumWarps();
  }];
}

// A role takes warps and registers even if its body does nothing, so it has
// unknown effects and is never erased as dead.
def Ring_RoleOp : Ring_Op<"role", [HasParent<"SpecializeOp">, IsolatedFromAbove,
    NoTerminator, SingleBlock,
    DeclareOpInterfaceMethods<ThreadGroupOpInterface,
      ["getNumInstances", "getFirstWarp", "getFirstBarrier"]>]> {
  let summary = "The program of some of the block's warps";
  let description = [{
    Each of the `instances` has `warps` warps and runs the body on its own. The
    body sees only what it `captures`, which keeps other passes from moving
    tiles between roles. Tiles cannot be captured; they cross through a ring.

    With `registers`, each thread of the role changes to that many registers: a
    multiple of 8 from 24 to 256. All roles then need a count, and whole
    warpgroups.

    ```mlir
    ring.role "math" warps 4 instances 2 registers 232
        captures(%r = %ring : !ring.ring<4 x [64x64xf32], consumers = turns>) {
    }
    ```
  }];
  let arguments = (ins
    StrAttr:$name,
    ConfinedAttr<I64Attr, [IntPositive, IntMaxValue<32>]>:$warps,
    DefaultValuedAttr<
      ConfinedAttr<I64Attr, [IntPositive, IntMaxValue<32>]>, "1">:$instances,
    OptionalAttr<
      ConfinedAttr<I64Attr, [IntMinValue<24>, IntMaxValue<256>]>>:$registers,
    Variadic<AnyType>:$captures);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $name `warps` $warps (`instances` $instances^)? (`registers` $registers^)?
    `` custom<RoleBody>($captures, type($captures), $region) attr-dict
  }];
  let hasVerifier = 1;
  let hasCanonicalizeMethod = 1;
  let extraClassDeclaration = [{
    /// Returns the value by which the body knows `outer`, capturing it if it
    /// is not captured yet.
    ::mlir::BlockArgument capture(::mlir::Value outer);
  }];
}

def Ring_InstanceOp : Ring_Op<"instance", [Pure]> {
  let summary = "Returns which instance of its role this is";
  let description = [{
    ```mlir
    %instance = ring.instance
    ```
  }];
  let results = (outs Index:$instance);
  let assemblyFormat = "attr-dict";
  let hasVerifier = 1;
  let hasFolder = 1;
}

#endif // TILERING_DIALECT_RING_IR_RINGOPS_TD
