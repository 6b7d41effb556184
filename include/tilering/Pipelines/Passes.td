//===- Passes.td - Passes that run other passes ------------*- tablegen -*-===//

#ifndef TILERING_PIPELINES_PASSES_TD
#define TILERING_PIPELINES_PASSES_TD

include "mlir/Pass/PassBase.td"

def FitStagesPass : Pass<"tile-fit-stages", "::mlir::ModuleOp"> {
  let summary = "Finds the most stages that fit in shared memory";
  let description = [{
    Sets the `stages` hint of each kernel that has none. It lowers copies of the
    kernel as far as their allocation, with fewer and fewer stages, so scratch
    buffers and reuse count as they really will.

    Blocks are not persistent by default if two stages, or those asked for, would
    then not fit. If not even one stage fits, the copies that can do without
    shared memory are left to threads, unless they name their engine. If that is
    not enough, a kernel without a `specialize` hint stays one role, whose rings
    share memory.
  }];
  let options = [
    Option<"remarks", "remarks", "bool", "false",
           "Name the copies that are left to threads">,
  ];
}

#endif // TILERING_PIPELINES_PASSES_TD
