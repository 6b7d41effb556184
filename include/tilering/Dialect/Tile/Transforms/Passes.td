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
    Refuses ops and types that later passes cannot lower, and replaces each
    aggregate argument with its fields. Records the target and the number of
    warps on the kernel, where those passes read them. The options override the
    kernel's hints.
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
