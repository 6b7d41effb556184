//===- CheckSignals.h - Counts of arrivals and bytes ------------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_TMA_TRANSFORMS_CHECKSIGNALS_H
#define TILERING_LIB_DIALECT_TMA_TRANSFORMS_CHECKSIGNALS_H

#include "tilering/Analysis/Memory.h"

namespace tilering::tma {

/// Checks that the phases of each mbarrier can get the arrivals and the bytes
/// that they wait for, and that no block ends while a peer can signal it.
mlir::LogicalResult checkSignals(tile::KernelOp kernel, MemoryRoots &roots);

} // namespace tilering::tma

#endif // TILERING_LIB_DIALECT_TMA_TRANSFORMS_CHECKSIGNALS_H
