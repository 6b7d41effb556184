//===- MmaTiling.cpp - How a product maps to hardware ---------------------===//

#include "tilering/Analysis/MmaTiling.h"

#include "tilering/Dialect/Ring/IR/Ring.h"

using namespace mlir;
using namespace tilering;

int64_t tilering::getMaxResultRegisters(tile::MmaOp mma) {
  auto kernel = mma->getParentOfType<tile::KernelOp>();
  return kernel.requireChip()->getEntryRegisters(
             kernel.getNumWarps(), kernel.getBlocksPerMultiprocessor()) -
         mmaOverheadRegisters;
}

int64_t tilering::getAvailableRegisters(Operation *op) {
  if (auto role = op->getParentOfType<ring::RoleOp>();
      role && role.getRegisters())
    return *role.getRegisters();
  auto kernel = op->getParentOfType<tile::KernelOp>();
  return kernel.requireChip()->getEntryRegisters(
      kernel.getNumWarps(), kernel.getBlocksPerMultiprocessor());
}

std::optional<StringRef> tilering::findThreadObstacle(tile::MmaOp mma) {
  ThreadGroupOpInterface group = getThreadGroup(mma);
  if (!mma->getParentOfType<tile::KernelOp>().requireChip()->hasWarpgroupMma)
    return "the target has no wgmma";
  if (group.getFirstWarp() % warpsPerWarpgroup ||
      group.getNumWarps() % warpsPerWarpgroup)
    return "its warps are not whole warpgroups";
  if (mma.getType().getDimSize(0) % WarpgroupMmaTiling::instructionM)
    return "M is not a multiple of 64";
  // The widest panel of an operand cannot be cut.
  constexpr int64_t panelRegisters = 32;
  if (getMaxResultRegisters(mma) < panelRegisters)
    return "its threads have too few registers";
  return std::nullopt;
}

std::optional<StringRef> tilering::findWarpgroupObstacle(tile::MmaOp mma) {
  if (std::optional<StringRef> obstacle = findThreadObstacle(mma))
    return obstacle;
  for (OpOperand &operand : mma->getOpOperands().take_front(2)) {
    auto view = dyn_cast<tma::ViewType>(operand.get().getType());
    if (view && view.hasLayout() && !view.getSwizzle())
      return "an operand is not swizzled";
    if (needsTransposition(operand))
      return "an operand is not K-major, and not of 16 bits";
  }
  return std::nullopt;
}

bool tilering::needsTransposition(OpOperand &operand) {
  auto view = dyn_cast<tma::ViewType>(operand.get().getType());
  return view && view.hasLayout() && view.getElementBytes() != 2 &&
         view.getOrder().front() != getKDim(operand);
}

WarpMmaTiling tilering::getWarpTiling(tile::MmaOp mma,
                                      WarpMmaTiling::Share share) {
  auto getTiling = [&](WarpMmaTiling::Share each) {
    ArrayRef<int64_t> shape = mma.getType().getShape();
    return WarpMmaTiling(shape[0], shape[1], getThreadGroup(mma).getNumWarps(),
                         each);
  };
  using enum WarpMmaTiling::Share;
  if (const Layout *layout = tile::getLayout(mma.getType()))
    for (WarpMmaTiling tiling : {getTiling(Square), getTiling(Rows)})
      if (tiling.getAccumulator() == *layout)
        return tiling;
  return getTiling(share);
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

Layout tilering::getOperandLayout(OpOperand &operand) {
  auto mma = cast<tile::MmaOp>(operand.getOwner());
  int64_t k = mma.getDepth(), bytes = mma.getOperandBytes();
  if (mma.getUnit() == tile::MmaUnit::Warpgroup)
    return getWarpgroupTiling(mma).getLhs(k, bytes);
  WarpMmaTiling tiling = getWarpTiling(mma);
  return operand.getOperandNumber() == 0 ? tiling.getLhs(k, bytes)
                                         : tiling.getRhs(k, bytes);
}

bool tilering::feedsProduct(Value value) {
  return llvm::any_of(value.getUses(), [](OpOperand &use) {
    Operation *user = use.getOwner();
    return (isa<tile::MmaOp>(user) && use.getOperandNumber() < 2) ||
           (isa<tile::PermuteOp>(user) && feedsProduct(user->getResult(0)));
  });
}
