//===- MmaTiling.h - How a product maps to hardware -------------*- C++ -*-===//

#ifndef TILERING_ANALYSIS_MMATILING_H
#define TILERING_ANALYSIS_MMATILING_H

#include "tilering/Dialect/Tile/IR/Tile.h"
#include "tilering/Layout/RegisterLayouts.h"

namespace tilering {

/// Returns true if a product uses `value`, perhaps permuted.
bool feedsProduct(mlir::Value value);

/// What ptxas needs for a matrix instruction besides its results.
inline constexpr int64_t mmaOverheadRegisters = 32;

/// Returns the most registers that the results of one `wgmma` may take. ptxas
/// measures them against the count that the block starts with.
int64_t getMaxResultRegisters(tile::MmaOp mma);

/// Returns the registers that each thread which runs `op` may use.
int64_t getAvailableRegisters(mlir::Operation *op);

/// Returns why the threads that run `mma` cannot issue `wgmma` for its shape,
/// or nothing if they can.
std::optional<llvm::StringRef> findThreadObstacle(tile::MmaOp mma);

/// The same, also for those of its operands that are views with layouts.
std::optional<llvm::StringRef> findWarpgroupObstacle(tile::MmaOp mma);

/// Returns the dimension of an operand that its product sums over.
inline int64_t getKDim(mlir::OpOperand &operand) {
  return 1 - operand.getOperandNumber();
}

/// Returns true if `operand` is a view that `wgmma` would have to transpose,
/// which it can only for elements of 16 bits.
bool needsTransposition(mlir::OpOperand &operand);

/// Returns the tiling that the accumulator's layout is of, or else the one with
/// that `share`.
WarpMmaTiling
getWarpTiling(tile::MmaOp mma,
              WarpMmaTiling::Share share = WarpMmaTiling::Share::Square);
WarpgroupMmaTiling getWarpgroupTiling(tile::MmaOp mma);

/// Returns the layout that the tensor cores need of `operand` in registers.
Layout getOperandLayout(mlir::OpOperand &operand);

} // namespace tilering

#endif // TILERING_ANALYSIS_MMATILING_H
