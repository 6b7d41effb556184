//===- FitHints.cpp - Hints that may not fit ------------------------------===//

#include "FitHints.h"

#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

/// What a thread needs for addresses and counters.
static constexpr int64_t spareRegisters = 40;

namespace {
/// A rough measure of what one block needs.
struct Demand {
  explicit Demand(KernelOp kernel);

  /// Allows for two of the largest tiles at a time.
  int64_t getRegisters(int64_t warps) const {
    return spareRegisters + 2 * largestTileBytes / 4 / (warps * threadsPerWarp);
  }
  /// Allows for two stages, and for one tile that changes warps.
  int64_t getSharedBytes() const { return 2 * stageBytes + largestTileBytes; }

  int64_t largestTileBytes = 0;
  int64_t stageBytes = 0;
  bool hasProducts = false;
};
} // namespace

static int64_t getBytes(RankedTensorType tile) {
  Type element = tile.getElementType();
  int64_t bits = element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
  return tile.getNumElements() * llvm::divideCeilSigned(bits, 8);
}

Demand::Demand(KernelOp kernel) {
  kernel.walk([&](MmaOp) { hasProducts = true; });
  kernel.walk([&](Operation *op) {
    for (Type type : op->getResultTypes())
      if (auto tile = dyn_cast<RankedTensorType>(type))
        largestTileBytes = std::max(largestTileBytes, getBytes(tile));
    if (auto load = dyn_cast<LoadOp>(op))
      if (hasProducts || load->getParentOfType<LoopLikeOpInterface>())
        stageBytes += getBytes(load.getType());
  });
}

static std::optional<int64_t> findCount(KernelOp kernel, StringRef name,
                                        const Chip &chip) {
  if (Attribute hint = findHint(kernel, name, chip.name))
    return cast<IntegerAttr>(hint).getInt();
  return std::nullopt;
}

int64_t tile::fitWarps(KernelOp kernel, const Chip &chip, int64_t fallback) {
  std::optional<int64_t> warps = findCount(kernel, "warps", chip);
  if (!warps || *warps > chip.maxWarpsPerBlock - warpsPerWarpgroup ||
      (*warps < fallback &&
       Demand(kernel).getRegisters(*warps) > chip.maxRegistersPerThread))
    return fallback;
  return *warps;
}

int64_t tile::fitOccupancy(KernelOp kernel, const Chip &chip, int64_t warps) {
  std::optional<int64_t> wanted = findCount(kernel, "occupancy", chip);
  if (!wanted)
    return 1;
  Demand demand(kernel);
  int64_t allWarps = warps + (demand.stageBytes ? warpsPerWarpgroup : 0);
  int64_t occupancy = std::min(
      {*wanted, chip.maxWarpsPerMultiprocessor / std::max(allWarps, int64_t{2}),
       chip.registersPerBlock /
           (allWarps * threadsPerWarp * demand.getRegisters(warps))});
  while (occupancy > 1 &&
         demand.getSharedBytes() > chip.getSharedBytes(occupancy))
    --occupancy;
  return std::max<int64_t>(occupancy, 1);
}
