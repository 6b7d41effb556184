//===- GarbageFlow.h - Carries garbage through arithmetic -------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_SANITIZER_GARBAGEFLOW_H
#define TILERING_LIB_SIM_SANITIZER_GARBAGEFLOW_H

#include "Sanitizer/Garbage.h"

namespace tilering::sim {

/// For an instruction that computes or moves, and is about to execute.
void flowThroughComputation(Warp &warp, const Instruction &instruction,
                            LaneMask lanes, WarpGarbage &garbage);

void flowThroughProduct(Warp &warp, const ProductIssue &issue,
                        const MemoryGarbage &memory, WarpGarbage &garbage);

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_SANITIZER_GARBAGEFLOW_H
