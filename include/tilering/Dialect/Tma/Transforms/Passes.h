//===- Passes.h - Passes of the tma dialect ---------------------*- C++ -*-===//

#ifndef TILERING_DIALECT_TMA_TRANSFORMS_PASSES_H
#define TILERING_DIALECT_TMA_TRANSFORMS_PASSES_H

#include "mlir/Pass/Pass.h"
#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering::tma {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tilering/Dialect/Tma/Transforms/Passes.h.inc"

} // namespace tilering::tma

#endif // TILERING_DIALECT_TMA_TRANSFORMS_PASSES_H
