//===- Passes.h - Passes of the tile dialect --------------------*- C++ -*-===//

#ifndef TILERING_DIALECT_TILE_TRANSFORMS_PASSES_H
#define TILERING_DIALECT_TILE_TRANSFORMS_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering::tile {

/// Replaces every `func.call` in `functions`, or reports why it cannot.
mlir::LogicalResult inlineCalls(mlir::ModuleOp module,
                                llvm::ArrayRef<mlir::Operation *> functions);

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tilering/Dialect/Tile/Transforms/Passes.h.inc"

} // namespace tilering::tile

#endif // TILERING_DIALECT_TILE_TRANSFORMS_PASSES_H
