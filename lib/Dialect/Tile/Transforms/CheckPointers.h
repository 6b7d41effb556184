//===- CheckPointers.h - Limits of pointers and helpers ---------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_TILE_TRANSFORMS_CHECKPOINTERS_H
#define TILERING_LIB_DIALECT_TILE_TRANSFORMS_CHECKPOINTERS_H

#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering::tile {

/// Checks the ops that reach below tiles: helpers that stay functions, local
/// memory, and LLVM's loads and stores.
mlir::LogicalResult checkPointers(KernelOp kernel);

} // namespace tilering::tile

#endif // TILERING_LIB_DIALECT_TILE_TRANSFORMS_CHECKPOINTERS_H
