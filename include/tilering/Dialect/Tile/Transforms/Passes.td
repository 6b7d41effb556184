//===- Passes.td - Passes of the tile dialect --------------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TILE_TRANSFORMS_PASSES_TD
#define TILERING_DIALECT_TILE_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def TilePreparePass : Pass<"tile-prepare", "::tilering::tile::KernelOp"> {
  let summary = "Checks that a kernel can be lowered, and records its target";
  let description = [{
    Refuses ops and types that later passes cannot lower. Records the target and
    the number of warps on the kernel, where those passes read them. The options
    override the kernel's hints.
  }];
  let options = [
    Option<"target", "target", "std::string", "\"sm_90a\"", "The chip">,
    Option<"stages", "stages", "unsigned", "0",
           "Stages per ring, or 0 to leave the hint">,
    Option<"warpSpecialize", "warp-specialize", "bool", "true",
           "Whether loads may get warps of their own">,
  ];
}

def TilePlanCopiesPass
    : Pass<"tile-plan-copies", "::tilering::tile::KernelOp"> {
  let summary = "Decides which loads and stores use the copy engine";
  let description = [{
    Sets `via` on each load and store. The copy engine is chosen where the types
    allow a tensor map and no other access to the array needs ordering against
    it; what the types leave open, the launch checks. A load must also gain from
    it, by feeding a product or by being in a loop.
  }];
  let options = [
    Option<"remarks", "remarks", "bool", "false", "Explain each decision">,
  ];
}

def TileStagePass : Pass<"tile-stage", "::tilering::tile::KernelOp"> {
  let summary = "Puts tiles in shared memory where an op needs them there";
  let description = [{
    Operands of products, tiles that the copy engine stores, and tiles whose
    elements change threads in a `tile.convert` each pass through a buffer.
  }];
}

def TileAssignLayoutsPass
    : Pass<"tile-assign-layouts", "::tilering::tile::KernelOp"> {
  let summary = "Gives every view and every tensor a layout";
  let description = [{
    A view takes the order of the array that the copy engine moves it to or
    from, and the widest swizzle that fits. A product picks its unit, which
    fixes the layout of its accumulator. That layout spreads through elementwise
    ops, control flow, broadcasts and permutations. The remaining tensors get
    layouts that coalesce their loads and stores, and `tile.convert` joins
    layouts that disagree. Layouts in the input are kept.

    The operands of products must be views, as `--tile-stage` leaves them.
  }];
}

#endif // TILERING_DIALECT_TILE_TRANSFORMS_PASSES_TD
