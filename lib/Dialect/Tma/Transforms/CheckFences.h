//===- CheckFences.h - Checks of ordering -----------------------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_TMA_TRANSFORMS_CHECKFENCES_H
#define TILERING_LIB_DIALECT_TMA_TRANSFORMS_CHECKFENCES_H

#include "tilering/Analysis/Memory.h"

namespace tilering::tma {

/// Checks that, within the kernel's body and each role, conflicting accesses to
/// memory are ordered, and that no sum is used before it is awaited.
mlir::LogicalResult checkFences(tile::KernelOp kernel, MemoryRoots &roots);

} // namespace tilering::tma

#endif // TILERING_LIB_DIALECT_TMA_TRANSFORMS_CHECKFENCES_H
