//===- CheckResources.cpp - A second opinion ------------------------------===//
//
// The allocator reasons about intervals, and this pass about pairs of buffers.
//
//===----------------------------------------------------------------------===//

#include "CheckFences.h"
#include "CheckSignals.h"

#include "tilering/Analysis/Cluster.h"
#include "tilering/Dialect/Ring/IR/Ring.h"
#include "tilering/Dialect/Tma/Transforms/Passes.h"

namespace tilering::tma {
#define GEN_PASS_DEF_TMACHECKRESOURCESPASS
#include "tilering/Dialect/Tma/Transforms/Passes.h.inc"
} // namespace tilering::tma

using namespace mlir;
using namespace tilering;
using namespace tilering::tma;

//===----------------------------------------------------------------------===//
// Budgets
//===----------------------------------------------------------------------===//

static LogicalResult checkSharedMemory(tile::KernelOp kernel, const Chip &chip,
                                       ArrayRef<AllocOp> allocs) {
  uint64_t bytes = kernel.getSharedBytes().value_or(0);
  for (AllocOp alloc : allocs) {
    std::optional<uint64_t> offset = alloc.getOffset();
    int64_t alignment = alloc.getAlignment();
    if (!offset || *offset % alignment || *offset + getFootprint(alloc) > bytes)
      return alloc.emitOpError()
             << "needs an offset that is a multiple of " << alignment
             << " and leaves it within the kernel's " << bytes << " bytes";
  }
  WalkResult result = kernel.walk([&](DynamicSharedOp op) -> WalkResult {
    if (op.getBase() == bytes && bytes % maxAlignment == 0)
      return success();
    return op.emitOpError()
           << "needs a base that is a multiple of " << maxAlignment
           << " and follows the kernel's " << bytes << " bytes";
  });
  if (result.wasInterrupted())
    return failure();

  int64_t occupancy = kernel.getBlocksPerMultiprocessor();
  uint64_t available = chip.getSharedBytes(occupancy);
  if (bytes <= available)
    return success();

  InFlightDiagnostic error = kernel.emitError()
                             << "kernel needs " << bytes
                             << " bytes of shared memory, but " << chip.name
                             << " has " << available << " available";
  if (occupancy > 1)
    error << " to each of " << occupancy << " blocks";
  error << "; use fewer stages or smaller tiles";
  for (AllocOp alloc : allocs) {
    // A few large buffers explain the need better than all of them.
    if (static_cast<uint64_t>(getFootprint(alloc)) < bytes / 8)
      continue;
    Diagnostic &note = error.attachNote(alloc.getLoc());
    if (auto stages = dyn_cast<StagesType>(alloc.getType()))
      note << stages.getCount() << " stages take " << getFootprint(alloc)
           << " bytes";
    else
      note << "a buffer takes " << getFootprint(alloc) << " bytes";
  }
  return error;
}

static LogicalResult checkRoles(ring::SpecializeOp specialize,
                                const Chip &chip) {
  int64_t barriers = 1, registers = 0;
  for (ring::RoleOp role : specialize.getRoles()) {
    barriers += role.getNumInstances();
    registers += role.getRegisters().value_or(0) * role.getNumInstances() *
                 role.getNumWarps() * threadsPerWarp;
  }
  if (barriers > chip.namedBarriers)
    return specialize.emitOpError()
           << "needs " << barriers << " named barriers, one for the block and "
           << "one for each instance of a role, but there are "
           << chip.namedBarriers;

  int64_t warps = specialize.getNumWarps();
  int64_t entry = chip.getEntryRegisters(
      warps, cast<tile::KernelOp>(specialize->getParentOp())
                 .getBlocksPerMultiprocessor());
  if (registers > entry * warps * threadsPerWarp)
    return specialize.emitOpError()
           << "roles need " << registers << " registers, but the block has "
           << entry * warps * threadsPerWarp << " (" << warps * threadsPerWarp
           << " threads with " << entry << " each)";
  return success();
}

//===----------------------------------------------------------------------===//
// Overlap
//===----------------------------------------------------------------------===//

namespace {
struct Usage {
  AllocOp alloc;
  SmallVector<Operation *> ops;
  DeallocOp dealloc;
  bool isReachedByPeers;
};
} // namespace

/// Returns true if `first` is done before `second` starts, in every step of any
/// loop that is not around both `allocs`.
static bool runsBefore(Operation *first, Operation *second,
                       std::array<Operation *, 2> allocs) {
  Operation *common = first->getParentOp();
  while (!common->isProperAncestor(second))
    common = common->getParentOp();
  if (isa<ring::SpecializeOp>(common) ||
      (getThreadGroup(first) == getThreadGroup(second) &&
       getThreadGroup(first).getNumInstances() > 1))
    return false;
  for (Operation *op = common; !isa<tile::KernelOp>(op); op = op->getParentOp())
    if (isa<LoopLikeOpInterface>(op) &&
        !(op->isAncestor(allocs[0]) && op->isAncestor(allocs[1])))
      return false;

  for (Region &region : common->getRegions()) {
    Operation *statement = region.findAncestorOpInRegion(*first);
    Operation *other = region.findAncestorOpInRegion(*second);
    if (statement || other)
      return !other || (statement && statement->isBeforeInBlock(other));
  }
  llvm_unreachable("the common ancestor holds both ops");
}

static bool endsBefore(const Usage &first, const Usage &second) {
  if (holdsMBarrier(AllocOp(first.alloc).getType()) || first.isReachedByPeers ||
      second.isReachedByPeers || llvm::any_of(first.ops, llvm::IsaPred<InitOp>))
    return false;
  SmallVector<Operation *> lastUses;
  for (Operation *op : first.ops) {
    // Only the promise of a dealloc covers other roles and copies in flight.
    bool isElsewhere =
        first.dealloc && getThreadGroup(op) != getThreadGroup(first.dealloc);
    if (outlastsIssue(op) && !first.dealloc)
      return false;
    if (!isElsewhere)
      lastUses.push_back(op);
  }
  if (first.dealloc)
    lastUses.push_back(first.dealloc);
  return llvm::all_of(lastUses, [&](Operation *use) {
    return llvm::all_of(second.ops, [&](Operation *next) {
      return use != next && runsBefore(use, next, {first.alloc, second.alloc});
    });
  });
}

static LogicalResult checkOverlap(tile::KernelOp kernel, MemoryRoots &roots,
                                  ArrayRef<AllocOp> allocs) {
  MemoryUses uses(kernel, roots);
  DenseMap<Value, DeallocOp> deallocs;
  kernel.walk([&](DeallocOp dealloc) {
    if (SmallVector<Value, 1> freed = roots.get(dealloc.getBuffer());
        freed.size() == 1)
      deallocs[freed.front()] = dealloc;
  });

  SetVector<Value> peerRoots = findPeerRoots(kernel, roots);
  SmallVector<Usage> earlier;
  for (AllocOp alloc : allocs) {
    Usage usage{alloc, llvm::to_vector(uses.getReaders(alloc)),
                deallocs.lookup(alloc), peerRoots.contains(alloc)};
    llvm::append_range(usage.ops, uses.getWriters(alloc));
    if (usage.ops.empty())
      continue;
    for (Usage &other : earlier) {
      if (!shareMemory(alloc, other.alloc) || endsBefore(other, usage) ||
          endsBefore(usage, other))
        continue;
      InFlightDiagnostic error =
          alloc.emitOpError("overlaps a buffer that is live at the same time");
      error.attachNote(other.alloc.getLoc()) << "that buffer is here";
      return error;
    }
    earlier.push_back(std::move(usage));
  }
  return success();
}

namespace {
struct CheckResourcesPass
    : tma::impl::TmaCheckResourcesPassBase<CheckResourcesPass> {
  void runOnOperation() override {
    tile::KernelOp kernel = getOperation();
    const Chip *chip = kernel.requireChip();
    ring::SpecializeOp specialize = ring::getSpecialization(kernel);
    SmallVector<AllocOp> allocs;
    kernel.walk([&](AllocOp alloc) { allocs.push_back(alloc); });
    MemoryRoots roots;
    if (!chip || failed(requireLayouts(kernel)) ||
        failed(checkSharedMemory(kernel, *chip, allocs)) ||
        (specialize && failed(checkRoles(specialize, *chip))) ||
        failed(checkOverlap(kernel, roots, allocs)) ||
        failed(checkFences(kernel, roots)) ||
        failed(checkSignals(kernel, roots)))
      signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
