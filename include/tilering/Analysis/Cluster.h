//===- Cluster.h - What a kernel does with its peers ------------*- C++ -*-===//

#ifndef TILERING_ANALYSIS_CLUSTER_H
#define TILERING_ANALYSIS_CLUSTER_H

#include "tilering/Analysis/Memory.h"
#include "llvm/ADT/SetVector.h"

namespace tilering {

/// Returns an op whose meaning depends on the size of the cluster, or null.
mlir::Operation *findClusterOp(tile::KernelOp kernel);

/// Returns the roots of the memory that other blocks can reach.
llvm::SetVector<mlir::Value> findPeerRoots(tile::KernelOp kernel,
                                           MemoryRoots &roots);

} // namespace tilering

#endif // TILERING_ANALYSIS_CLUSTER_H
