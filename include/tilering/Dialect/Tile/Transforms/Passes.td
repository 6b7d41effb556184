//===- Passes.td - Passes of the tile dialect --------------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TILE_TRANSFORMS_PASSES_TD
#define TILERING_DIALECT_TILE_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def TileInlinePass : Pass<"tile-inline", "::mlir::ModuleOp"> {
  let summary = "Replaces the calls in kernels with the helpers' bodies";
  let description = [{
    A helper is a `func.func` of one block. Each op keeps its own location and
    gains that of the call. Recursion is an error, and so is a kernel that would
    grow past 1,048,576 ops. The functions stay in the module.

    Where the call or the function says `no_inline`, the body goes into a
    `tile.helper`.
  }];
}

def TilePreparePass : Pass<"tile-prepare", "::tilering::tile::KernelOp"> {
  let summary = "Checks that a kernel can be lowered, and records its target";
  let description = [{
    Refuses ops and types that later passes cannot lower, replaces each
    aggregate argument with its fields, and replaces the order of tokens with
    program order. Records the target, the number of warps and what fits of
    `tile.target_hints` on the kernel, where those passes read them. The options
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

def TileSimplifyPass : Pass<"tile-simplify", "::tilering::tile::KernelOp"> {
  let summary = "Leaves later passes one form of each thing";
  let description = [{
    A reshape that only drops or adds unit dimensions joins the load or the store
    next to it. Scalar stores and atomics become those of tiles of one element,
    and 16-bit floating-point sums become f32. An assumption that the launch
    cannot check becomes an assertion.
  }];
  let dependentDialects = [
    "::mlir::memref::MemRefDialect",
    "::mlir::tensor::TensorDialect",
  ];
}

def TileFoldScalesPass
    : Pass<"tile-fold-scales", "::tilering::tile::KernelOp"> {
  let summary = "Moves positive factors past masks and maxima";
  let description = [{
    A product of a tile and a positive constant that may `contract` moves past
    selects and maxima, which changes no bit. The difference from a maximum that
    `exp2` takes is then one fused multiply-add.
  }];
}

def TileSkipMasksPass : Pass<"tile-skip-masks", "::tilering::tile::KernelOp"> {
  let summary = "Masks a tile only in the steps that need it";
  let description = [{
    In a loop with a product, a select of tiles whose condition compares
    positions and scalars goes under a test of scalars alone, which passes it by
    whenever every element would take the same side.
  }];
  let dependentDialects = ["::mlir::scf::SCFDialect"];
}

def TileKeepTilesPass : Pass<"tile-keep-tiles", "::tilering::tile::KernelOp"> {
  let summary = "Loads once what several loops would each load";
  let description = [{
    Where loops without a product go over the same row of tiles one after
    another, the first `keep` tiles are all loaded before the first loop, and stay
    in registers. A row of at most that many is read in one pass.

    Such a kernel does without TMA by default, and any kernel of simple loops
    without a product does without roles.
  }];
  let dependentDialects = [
    "::mlir::memref::MemRefDialect",
    "::mlir::tensor::TensorDialect",
  ];
}

def TileMergeStepsPass
    : Pass<"tile-merge-steps", "::tilering::tile::KernelOp"> {
  let summary = "Makes one deep product of several shallow ones";
  let description = [{
    A loop that does nothing but sum the products of all the tiles along a row
    of one array and a column of another gets tiles that are `merge` times as
    deep. The terms keep their order.
  }];
}

def TileScheduleBlocksPass
    : Pass<"tile-schedule-blocks", "::tilering::tile::KernelOp"> {
  let summary = "Decides which block runs which place of the grid, and when";
  let description = [{
    Rewrites the sequential program for a grid of one dimension, as the hints
    `persistent`, `band`, `multicast` and `split` or their defaults say. The
    launch picks the number of blocks, of parts and of blocks in a cluster, so one
    code serves all sizes.

    A kernel stays as it is if it has clusters of its own, any op of `ring` or
    `tma`, or an atomic that is not relaxed.
  }];
  let options = [
    Option<"remarks", "remarks", "bool", "false", "Explain each decision">,
  ];
  let dependentDialects = [
    "::mlir::gpu::GPUDialect",
    "::mlir::scf::SCFDialect",
  ];
}

def TileAddVariantsPass : Pass<"tile-add-variants", "::mlir::ModuleOp"> {
  let summary = "Adds kernels for the arrays that the copy engine cannot take";
  let description = [{
    Only the launch can tell whether an array's address and strides suit TMA. So
    each kernel for which `--tile-plan-copies` would choose it is followed by a
    copy with the hint `tma = false`, which the launch falls back on.
  }];
}

def TilePlanCopiesPass
    : Pass<"tile-plan-copies", "::tilering::tile::KernelOp"> {
  let summary = "Decides what moves each tile";
  let description = [{
    Sets `via` on each load and store. A load goes through a ring if it gains
    from that, by feeding a product or by being in a loop, and if no store or
    atomic forbids it to run ahead. The copy engine is chosen where the types
    allow a tensor map; what they leave open, the launch checks. Other rings are
    fed by `cp.async`.
  }];
  let options = [
    Option<"remarks", "remarks", "bool", "false", "Explain each decision">,
  ];
}

def TileStagePass : Pass<"tile-stage", "::tilering::tile::KernelOp"> {
  let summary = "Puts tiles in shared memory where an op needs them there";
  let description = [{
    Operands of products, tiles that the copy engine stores, lists of rows and
    printed tiles each pass through a buffer. An operand stays in registers if it
    is computed from a product or from a stage, and its unit can take it there.

    Once tensors have layouts, the pass also gives a buffer to each op whose
    elements must change warps.
  }];
  let dependentDialects = [
    "::mlir::gpu::GPUDialect",
    "::mlir::scf::SCFDialect",
  ];
}

def TileAssignLayoutsPass
    : Pass<"tile-assign-layouts", "::tilering::tile::KernelOp"> {
  let summary = "Gives every view and every tensor a layout";
  let description = [{
    A view takes the order of the array that the copy engine moves it to or
    from, and the widest swizzle that fits. A product picks its unit, which
    fixes the layout of its accumulator. That layout spreads through elementwise
    ops, control flow, reductions and rearrangements. The remaining tensors get
    layouts that coalesce their loads and stores. Where layouts disagree, a tile
    that follows from positions alone is computed again, and any other gets a
    `tile.convert`. Layouts in the input are kept.

    The operands of products must be as `--tile-stage` leaves them.
  }];
}

#endif // TILERING_DIALECT_TILE_TRANSFORMS_PASSES_TD
