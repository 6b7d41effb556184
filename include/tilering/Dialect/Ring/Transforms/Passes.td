//===- Passes.td - Passes of the ring dialect --------------*- tablegen -*-===//

#ifndef TILERING_DIALECT_RING_TRANSFORMS_PASSES_TD
#define TILERING_DIALECT_RING_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def RingSplitRolesPass
    : Pass<"ring-split-roles", "::tilering::tile::KernelOp"> {
  let summary = "Gives the producers of a sequential kernel their own warps";
  let description = [{
    Moves the producing side of every ring to a role "load" of four warps, and
    all else to a role "math", which gets the registers that "load" can spare.
    Each op with an effect has one owner. Ops without one, and loads from arrays
    that the kernel never writes, are cloned into the roles that need them.

    Writes to a shared buffer go to the role that reads it. If both do, "math"
    writes, between two barriers of the whole block.

    A kernel stays as it is if its `specialize` hint is false, if it
    synchronizes threads itself, if its loads depend on what it computes, or if
    a product would no longer fit its registers.
  }];
  let options = [
    Option<"remarks", "remarks", "bool", "false",
           "Explain why a kernel is not split">,
  ];
  let dependentDialects = ["::mlir::ub::UBDialect"];
}

def RingAlternatePass : Pass<"ring-alternate", "::tilering::tile::KernelOp"> {
  let summary = "Lets two halves of a role take the places of the grid in turn";
  let description = [{
    In a kernel with `persistent` and `pingpong`, the role that consumes the one
    ring becomes two instances of half the warps. Each computes every other place
    by itself, and has its epilogue while the other has the ring.
  }];
  let options = [
    Option<"remarks", "remarks", "bool", "false", "Explain the decision">,
  ];
}

def RingRunAheadPass : Pass<"ring-run-ahead", "::tilering::tile::KernelOp"> {
  let summary = "Starts loads early in a loop that feeds itself";
  let description = [{
    Where one loop both fills and consumes a ring, its first stages are filled
    before the loop, and each step ends by filling the stage of a later step.
    The indices of the loads must follow from the induction variable.
  }];
}

def RingOverlapPass : Pass<"ring-overlap", "::tilering::tile::KernelOp"> {
  let summary = "Leaves products and stores in flight across loop steps";
  let description = [{
    In a loop that accumulates one `warpgroup` product from a ring of two or more
    stages, each step starts its product and only then waits for the previous
    one and releases that one's stage. If it is a `warp` product, each step loads
    its first fragments before it multiplies the last ones of the step before.

    In a loop whose last product takes what is computed from an earlier one, that
    last product moves to the next step, and runs during that computation.

    A store `via tma` in a loop goes in `slices` through two buffers, and is
    awaited only when its buffer is next written.
  }];
}

def RingCheckPass : Pass<"ring-check", "::tilering::tile::KernelOp"> {
  let summary = "Proves that a schedule has no race and no hang";
  let description = [{
    Runs the roles together on symbolic sizes, and so covers every number of
    steps. Each side of a ring must open the stages in order, close each once, use
    a view only while it holds the stage, and release no stage that a product or a
    store may still read. Every wait must return, and every committed stage must
    be consumed. A shared buffer that one role writes and another touches must be
    ordered by a ring or a barrier.

    A fault that some launch comes to is an error, with notes that give such a
    launch and the shortest way there. What can be neither shown nor refuted is a
    warning. [Schedules](../schedules.md) gives the rules and the limits.
  }];
  let options = [
    Option<"remarks", "remarks", "bool", "false",
           "Say so when a schedule is proved">,
  ];
}

#endif // TILERING_DIALECT_RING_TRANSFORMS_PASSES_TD
