//===- AssignLayouts.h - The two halves of the pass -------------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_TILE_TRANSFORMS_ASSIGNLAYOUTS_H
#define TILERING_LIB_DIALECT_TILE_TRANSFORMS_ASSIGNLAYOUTS_H

#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering::tile {

/// Gives a layout to every view, and to the tiles of rings, stages and maps.
mlir::LogicalResult assignSharedLayouts(KernelOp kernel);

/// Picks the unit of every product and gives a layout to every tensor. Views
/// must have layouts.
mlir::LogicalResult assignRegisterLayouts(KernelOp kernel);

/// Makes `operand` a tile in `layout`, unless it is one: the same tile computed
/// again if that is cheap, and otherwise a conversion.
void convertOperand(mlir::OpOperand &operand, const Layout &layout);

/// Gives `result` the layout that its op produces, and its users a conversion.
/// Returns what they now use.
mlir::Value convertResult(mlir::OpResult result, const Layout &layout);

/// Gives a tensor a layout. If it is a constant, its value follows.
void setLayout(mlir::Value tensor, const Layout &layout);

/// Returns the layout of a source from which a broadcast or a permutation into
/// `result` moves no data.
template <typename RearrangeOp>
Layout getFreeSourceLayout(RearrangeOp op, const Layout &result) {
  return result.select(op.getSourceDims()).dropRepeatedRegisters();
}

/// Calls `visit` on every result and block argument within `kernel`.
void forEachValue(KernelOp kernel, llvm::function_ref<void(mlir::Value)> visit);

} // namespace tilering::tile

#endif // TILERING_LIB_DIALECT_TILE_TRANSFORMS_ASSIGNLAYOUTS_H
