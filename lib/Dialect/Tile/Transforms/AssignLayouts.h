//===- AssignLayouts.h - The two halves of the pass -------------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_TILE_TRANSFORMS_ASSIGNLAYOUTS_H
#define TILERING_LIB_DIALECT_TILE_TRANSFORMS_ASSIGNLAYOUTS_H

#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering::tile {

/// Gives a layout to every view, and to the tiles of rings, stages and maps.
mlir::LogicalResult assignSharedLayouts(KernelOp kernel);

/// Picks the unit of every product and gives a layout to every tensor. Views
/// must have layouts.
mlir::LogicalResult assignRegisterLayouts(KernelOp kernel, const Chip &chip);

/// Calls `visit` on every result and block argument within `kernel`.
void forEachValue(KernelOp kernel, llvm::function_ref<void(mlir::Value)> visit);

} // namespace tilering::tile

#endif // TILERING_LIB_DIALECT_TILE_TRANSFORMS_ASSIGNLAYOUTS_H
