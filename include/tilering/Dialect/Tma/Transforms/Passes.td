//===- Passes.td - Passes of the tma dialect ---------------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TMA_TRANSFORMS_PASSES_TD
#define TILERING_DIALECT_TMA_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def TmaAllocatePass : Pass<"tma-allocate", "::tilering::tile::KernelOp"> {
  let summary = "Places buffers in shared memory";
  let description = [{
    Gives each `tma.alloc` an aligned offset, and the kernel the peak as
    `shared_bytes`. Buffers that are never live at once share memory. Views must
    have layouts.
  }];
}

def TmaInsertFencesPass
    : Pass<"tma-insert-fences", "::tilering::tile::KernelOp"> {
  let summary = "Adds the barriers and fences that program order needs";
  let description = [{
    Within the kernel's body or one role, puts a `tma.sync` between accesses by
    different threads that conflict, and a `tma.proxy_fence` before it where the
    later access is by the copy engine or `wgmma`. Before an arrival it orders
    the accesses that the arrival hands over. It runs after `--tma-allocate`, so
    that it also covers the reuse of memory.
  }];
}

def TmaCheckResourcesPass
    : Pass<"tma-check-resources", "::tilering::tile::KernelOp"> {
  let summary = "Checks allocation, fences and the block's budgets";
  let description = [{
    Checks that the kernel fits the target's shared memory, warps, barriers and
    registers, that buffers which overlap are never live at once, that conflicting
    accesses to memory within the kernel's body or one role are ordered,
    and that no sum is used before it is awaited. It finds these by other
    methods than the passes that it checks.
  }];
}

#endif // TILERING_DIALECT_TMA_TRANSFORMS_PASSES_TD
