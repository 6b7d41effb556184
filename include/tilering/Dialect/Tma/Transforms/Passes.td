//===- Passes.td - Passes of the tma dialect ---------------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TMA_TRANSFORMS_PASSES_TD
#define TILERING_DIALECT_TMA_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def TmaCheckPass : Pass<"tma-check", "::mlir::ModuleOp"> {
  let summary = "Checks what the verifier of one op cannot see";
  let description = [{
    Refuses, in any function:

    - a parameter of a kernel that holds a pointer to shared or local memory;
    - a peer's pointer that reaches `tma.from_generic_unchecked` as the block's
      own, through casts, arithmetic, aggregates, control flow and calls;
    - constants that break a rule of their op: a misaligned or overrun
      allocation, the size of a plain copy, a coordinate, an im2col offset, or a
      rank or a mask outside the cluster.
  }];
}

def TmaGuardClusterPass
    : Pass<"tma-guard-cluster", "::tilering::tile::KernelOp"> {
  let summary = "Keeps each block alive while its peers can reach it";
  let description = [{
    In a kernel that reaches other blocks, puts a `tma.sync cluster` before the
    first statement that does, so that they have started and initialized their
    mbarriers, and another at the end. It leaves out one that the kernel has
    already. Waits at mbarriers that a peer can signal get the cluster's scope.
    Halves of a barrier that are seen not to pair up are an error.
  }];
}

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
    accesses to memory within the kernel's body or one role are ordered, and that
    no sum is used before it is awaited. It checks each mbarrier's arrivals and
    bytes against the ops that bring them, and that no block ends while a peer can
    reach it. It finds these by other methods than the passes that it checks.
  }];
}

def TmaSetPtxVersionPass
    : Pass<"tma-set-ptx-version", "::mlir::ModuleOp"> {
  let summary = "Gives each gpu.module the oldest PTX ISA that it can have";
  let description = [{
    Finds the version that the chip of each `#nvvm.target` and the lowered ops
    need. A target without a `+ptx` feature gets that version. An op that needs a
    later one than the target names, or a later chip, is an error.
  }];
}

#endif // TILERING_DIALECT_TMA_TRANSFORMS_PASSES_TD
