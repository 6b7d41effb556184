//===- MmaTiling.h - How a product maps to hardware -------------*- C++ -*-===//
//
// The functions that take a product need its operands as views with layouts.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_ANALYSIS_MMATILING_H
#define TILERING_ANALYSIS_MMATILING_H

#include "tilering/Dialect/Tile/IR/Tile.h"
#include "tilering/Layout/RegisterLayouts.h"

namespace tilering {

/// Returns true if a product uses `value`, perhaps permuted.
bool feedsProduct(mlir::Value value);

/// Returns why warpgroups cannot issue `mma` on `chip`, or nothing if they can.
std::optional<llvm::StringRef> findWarpgroupObstacle(tile::MmaOp mma,
                                                     const Chip &chip);

WarpMmaTiling getWarpTiling(tile::MmaOp mma);
WarpgroupMmaTiling getWarpgroupTiling(tile::MmaOp mma);

/// Returns the layout that the unit of `mma` needs of its accumulator.
Layout getAccumulatorLayout(tile::MmaOp mma);

} // namespace tilering

#endif // TILERING_ANALYSIS_MMATILING_H
