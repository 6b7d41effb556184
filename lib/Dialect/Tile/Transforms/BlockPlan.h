//===- BlockPlan.h - How blocks share the grid ------------------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_TILE_TRANSFORMS_BLOCKPLAN_H
#define TILERING_LIB_DIALECT_TILE_TRANSFORMS_BLOCKPLAN_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering::tile {

/// What the hints, the cost model and the kernel's form allow.
struct BlockPlan {
  /// The copies of `kernel` must be planned.
  static BlockPlan make(KernelOp kernel);

  bool changesAnything() const {
    return isPersistent || band || pairAxis || maxParts > 1;
  }

  bool isPersistent = false;
  std::optional<int64_t> band;

  /// The statement after which a block may stop, having changed nothing yet.
  mlir::scf::ForOp mainLoop;

  /// The axis along which two places share a cluster, and the loads of the main
  /// loop that both need.
  std::optional<unsigned> pairAxis;
  llvm::SmallVector<LoadOp> sharedLoads;

  /// The main loop's sum may have so many parts, of at least so many steps.
  int64_t maxParts = 1, minPartSteps = 1;
};

} // namespace tilering::tile

#endif // TILERING_LIB_DIALECT_TILE_TRANSFORMS_BLOCKPLAN_H
