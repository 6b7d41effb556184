//===- Passes.h - Passes of the ring dialect --------------------*- C++ -*-===//

#ifndef TILERING_DIALECT_RING_TRANSFORMS_PASSES_H
#define TILERING_DIALECT_RING_TRANSFORMS_PASSES_H

#include "mlir/Pass/Pass.h"
#include "tilering/Dialect/Ring/IR/Ring.h"

namespace tilering::ring {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tilering/Dialect/Ring/Transforms/Passes.h.inc"

} // namespace tilering::ring

#endif // TILERING_DIALECT_RING_TRANSFORMS_PASSES_H
