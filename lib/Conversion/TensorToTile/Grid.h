//===- Grid.h - Grids of any rank -------------------------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_TENSORTOTILE_GRID_H
#define TILERING_LIB_CONVERSION_TENSORTOTILE_GRID_H

#include "mlir/IR/Builders.h"

namespace tilering::fusion {

/// Emits the `tile.grid` of `counts` blocks, and returns the block's position
/// along each. The dimensions in `own`, at most two, get the first axes, so
/// that the schedule can tell what neighbours share. All others share the next.
llvm::SmallVector<mlir::Value> emitGrid(mlir::ImplicitLocOpBuilder &b,
                                        llvm::ArrayRef<mlir::Value> counts,
                                        llvm::ArrayRef<unsigned> own);

} // namespace tilering::fusion

#endif // TILERING_LIB_CONVERSION_TENSORTOTILE_GRID_H
