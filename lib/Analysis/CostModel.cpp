//===- CostModel.cpp - The defaults of the hints --------------------------===//

#include "tilering/Analysis/CostModel.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Analysis/Scratch.h"

#include <numeric>

using namespace mlir;
using namespace tilering;

static int64_t getSharedBytes(tile::KernelOp kernel) {
  return kernel.requireChip()->getSharedBytes(
      kernel.getBlocksPerMultiprocessor());
}

/// Two slices take at most a sixth of shared memory.
static int64_t getMaxSliceBytes(tile::KernelOp kernel) {
  return llvm::bit_floor<uint64_t>(getSharedBytes(kernel) / 12);
}

int64_t cost::getBytes(tile::LoadOp load) {
  return load.getType().getNumElements() *
         getStorageBytes(load.getType().getElementType());
}

bool cost::onlyStreams(tile::KernelOp kernel) {
  return !holds(kernel, [&](Operation *op) {
    Operation *parent = op->getParentOp();
    if (isa<tile::LoadOp>(op) && parent != kernel)
      return !isa<scf::ForOp>(parent) || parent->getParentOp() != kernel;
    return isa<tile::MmaOp>(op);
  });
}

int64_t cost::getMaxStages(tile::KernelOp kernel) {
  // More would only keep other blocks off the multiprocessor.
  return holds(kernel, llvm::IsaPred<tile::MmaOp>) ? 16 : 4;
}

bool cost::outrunsCache(ArrayRef<tile::LoadOp> loads,
                        ArrayRef<tile::MmaOp> products) {
  // Of one multiprocessor in one clock, with all the others at work too.
  constexpr int64_t cacheBytes = 32;
  constexpr int64_t multiplyAddsOfBytes = 4096;
  int64_t clocks = 0;
  for (tile::MmaOp mma : products)
    clocks += mma.getType().getNumElements() * mma.getDepth() *
              mma.getOperandBytes() / multiplyAddsOfBytes;
  return llvm::sum_of(llvm::map_range(loads, getBytes)) > clocks * cacheBytes;
}

int64_t cost::getMergedSteps(tile::MmaOp product, int64_t stepBytes) {
  constexpr int64_t widestSwizzle = 128, minStages = 4;
  auto kernel = product->getParentOfType<tile::KernelOp>();
  if (kernel.getMerge() || kernel.getStages())
    return kernel.getMerge().value_or(1);
  // What the kernel takes for itself may leave no room for deeper stages.
  if (holds(kernel, llvm::IsaPred<tile::ReserveSharedOp, tma::AllocOp>))
    return 1;
  int64_t room = getSharedBytes(kernel) - 2 * getMaxSliceBytes(kernel);
  int64_t steps =
      std::min(widestSwizzle / (product.getDepth() * product.getOperandBytes()),
               room / (minStages * stepBytes));
  return llvm::bit_floor<uint64_t>(std::max<int64_t>(steps, 1));
}

int64_t cost::getSlices(tile::KernelOp kernel, int64_t bytes) {
  constexpr int64_t maxSlices = 16;
  return kernel.getSlices().value_or(std::min(
      llvm::divideCeilSigned(bytes, getMaxSliceBytes(kernel)), maxSlices));
}

int64_t cost::getKeptSteps(tile::KernelOp kernel, int64_t elements) {
  constexpr int64_t maxSteps = 8;
  // The tiles take at most a quarter of a thread's registers.
  int64_t registers =
      kernel.requireChip()->getEntryRegisters(
          kernel.getNumWarps(), kernel.getBlocksPerMultiprocessor()) /
      4;
  int64_t threads = kernel.getNumWarps() * threadsPerWarp;
  // Threads share only the factors that a tile has in common with their number.
  int64_t perThread = elements / std::gcd(elements, threads);
  return kernel.getKeep().value_or(std::min(registers / perThread, maxSteps));
}
