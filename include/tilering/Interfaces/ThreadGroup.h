//===- ThreadGroup.h - Ops that own a group of warps ------------*- C++ -*-===//

#ifndef TILERING_INTERFACES_THREADGROUP_H
#define TILERING_INTERFACES_THREADGROUP_H

#include "mlir/IR/OpDefinition.h"

#include "tilering/Interfaces/ThreadGroup.h.inc"

namespace tilering {

/// Returns the op whose warps run `op`, or null.
inline ThreadGroupOpInterface getThreadGroup(mlir::Operation *op) {
  return op->getParentOfType<ThreadGroupOpInterface>();
}

} // namespace tilering

#endif // TILERING_INTERFACES_THREADGROUP_H
