//===- MmaTiling.cpp - How a product maps to hardware ---------------------===//

#include "tilering/Analysis/MmaTiling.h"

using namespace mlir;
using namespace tilering;

std::optional<StringRef> tilering::findWarpgroupObstacle(tile::MmaOp mma,
                                                         const Chip &chip) {
  ThreadGroupOpInterface group = getThreadGroup(mma);
  if (!chip.hasWarpgroupMma)
    return "the target has no wgmma";
  if (group.getFirstWarp() % warpsPerWarpgroup ||
      group.getNumWarps() % warpsPerWarpgroup)
    return "its warps are not whole warpgroups";
  if (mma.getType().getDimSize(0) % WarpgroupMmaTiling::instructionM)
    return "M is not a multiple of 64";
  for (Value operand : {mma.getLhs(), mma.getRhs()})
    if (!cast<tma::ViewType>(operand.getType()).getSwizzle())
      return "an operand is not swizzled";
  return std::nullopt;
}

WarpMmaTiling tilering::getWarpTiling(tile::MmaOp mma) {
  ArrayRef<int64_t> shape = mma.getType().getShape();
  return {shape[0], shape[1], getThreadGroup(mma).getNumWarps()};
}

WarpgroupMmaTiling tilering::getWarpgroupTiling(tile::MmaOp mma) {
  // A descriptor starts at a period of the swizzle: at every eighth column of a
  // K-major operand, but only at the panels of an N-major one.
  auto rhs = cast<tma::ViewType>(mma.getRhs().getType());
  int64_t granuleN = rhs.getOrder().front() == 0
                         ? swizzleRows
                         : rhs.getSwizzle() / rhs.getElementBytes();
  ArrayRef<int64_t> shape = mma.getType().getShape();
  return {shape[0], shape[1], getThreadGroup(mma).getNumWarps(), granuleN};
}

Layout tilering::getAccumulatorLayout(tile::MmaOp mma) {
  return mma.getUnit() == tile::MmaUnit::Warpgroup
             ? getWarpgroupTiling(mma).getAccumulator()
             : getWarpTiling(mma).getAccumulator();
}

bool tilering::feedsProduct(Value value) {
  return llvm::any_of(value.getUsers(), [](Operation *user) {
    return isa<tile::MmaOp>(user) ||
           (isa<tile::PermuteOp>(user) && feedsProduct(user->getResult(0)));
  });
}
