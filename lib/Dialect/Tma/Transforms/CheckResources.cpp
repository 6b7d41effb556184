//===- CheckResources.cpp - A second opinion ------------------------------===//
//
// The allocator reasons about intervals, and this pass about pairs of buffers.
// Fences are inserted by a dataflow analysis, and checked here by a search
// along the paths from each access.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tilering/Analysis/Memory.h"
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
    int64_t alignment = getAlignment(alloc.getType());
    if (!offset || *offset % alignment || *offset + getFootprint(alloc) > bytes)
      return alloc.emitOpError()
             << "needs an offset that is a multiple of " << alignment
             << " and leaves it within the kernel's " << bytes << " bytes";
  }
  if (bytes <= static_cast<uint64_t>(chip.sharedBytesPerBlock))
    return success();

  InFlightDiagnostic error = kernel.emitError()
                             << "kernel needs " << bytes
                             << " bytes of shared memory, but " << chip.name
                             << " has " << chip.sharedBytesPerBlock
                             << " available; use fewer stages or smaller tiles";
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
  int64_t entry = chip.getEntryRegisters(warps);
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
  if (holdsMBarrier(AllocOp(first.alloc).getType()))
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

  SmallVector<Usage> earlier;
  for (AllocOp alloc : allocs) {
    Usage usage{alloc, llvm::to_vector(uses.getReaders(alloc)),
                deallocs.lookup(alloc)};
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

//===----------------------------------------------------------------------===//
// Fences
//===----------------------------------------------------------------------===//

namespace {
/// Follows every path from one access by threads to a buffer.
class PathSearch {
public:
  PathSearch(Operation *source, Access access, MemoryRoots &roots)
      : source(source), access(access), roots(roots) {}

  LogicalResult run();

private:
  /// What has happened on a path since the access.
  enum Event : unsigned { Fenced = 1, Synced = 2, Arrived = 4 };

  void enter(Block &block, unsigned events);
  void leave(Operation *op, unsigned events);
  void leave(Block &block, unsigned events);
  void reach(Operation *op, unsigned events);
  LogicalResult visit(Operation *op, unsigned events);
  bool isUnordered(Operation *op, const Access &other, unsigned events) const;
  bool runsInSameThread(Operation *op) const;

  Operation *source;
  Access access;
  MemoryRoots &roots;
  SetVector<std::pair<Operation *, unsigned>> reached;
};
} // namespace

void PathSearch::reach(Operation *op, unsigned events) {
  reached.insert({op, events});
}

void PathSearch::enter(Block &block, unsigned events) {
  if (block.empty())
    return leave(block, events);
  reach(&block.front(), events);
}

void PathSearch::leave(Operation *op, unsigned events) {
  if (Operation *next = op->getNextNode())
    return reach(next, events);
  leave(*op->getBlock(), events);
}

void PathSearch::leave(Block &block, unsigned events) {
  Operation *parent = block.getParentOp();
  if (isa<ThreadGroupOpInterface>(parent))
    return;
  if (isa<LoopLikeOpInterface>(parent))
    for (Region &region : parent->getRegions())
      enter(region.front(), events);
  leave(parent, events);
}

bool PathSearch::runsInSameThread(Operation *op) const {
  auto elect = source->getParentOfType<ElectOp>();
  return elect && elect->isAncestor(op);
}

bool PathSearch::isUnordered(Operation *op, const Access &other,
                             unsigned events) const {
  if (!(access.isWrite || other.isWrite) || op == source ||
      !shareMemory(access.root, other.root))
    return false;
  if (isa<InitOp>(source) ? isa<InitOp>(op)
                          : isa<ArriveOp, ExpectOp, WaitOp>(op))
    return false;
  if (!usesAsyncProxy(op))
    return !(events & Synced) && !runsInSameThread(op);
  // A path with a fence and then a barrier has ended, so only these are left.
  bool isRefill = isa<LoadOp>(op) && other.root == access.root;
  return !(events & Fenced) ||
         !(runsInSameThread(op) || (isRefill && (events & Arrived)));
}

LogicalResult PathSearch::visit(Operation *op, unsigned events) {
  for (const Access &other : roots.getAccesses(op)) {
    if (!isUnordered(op, other, events))
      continue;
    InFlightDiagnostic error =
        op->emitOpError("needs ")
        << (usesAsyncProxy(op) ? "a proxy fence and a barrier" : "a barrier")
        << " after an earlier access to its memory";
    error.attachNote(source->getLoc()) << "that access is here";
    return error;
  }

  if (isa<ProxyFenceOp>(op) &&
      (!op->getParentOfType<ElectOp>() || runsInSameThread(op)))
    events |= Fenced;
  if (isa<ArriveOp>(op))
    events |= Arrived;
  if (auto sync = dyn_cast<SyncOp>(op);
      sync && sync.getScope() != Scope::Warp) {
    if (events & Fenced)
      return success();
    events |= Synced;
  }

  if (auto specialize = dyn_cast<ring::SpecializeOp>(op)) {
    for (ring::RoleOp role : specialize.getRoles())
      enter(*role.getBody(), events);
    return success();
  }
  bool maySkip = op->getNumRegions() == 0 || isa<scf::ForOp>(op);
  for (Region &region : op->getRegions()) {
    if (region.empty())
      maySkip = true;
    else
      enter(region.front(), events);
  }
  if (maySkip)
    leave(op, events);
  return success();
}

LogicalResult PathSearch::run() {
  leave(source, 0);
  for (size_t next = 0; next < reached.size(); ++next)
    if (auto [op, events] = reached[next]; failed(visit(op, events)))
      return failure();
  return success();
}

static LogicalResult checkFences(tile::KernelOp kernel, MemoryRoots &roots) {
  WalkResult result = kernel.walk([&](Operation *op) -> WalkResult {
    if (usesAsyncProxy(op) || isa<ArriveOp, ExpectOp, WaitOp>(op))
      return success();
    for (const Access &access : roots.getAccesses(op))
      if (access.root.getDefiningOp<AllocOp>() &&
          failed(PathSearch(op, access, roots).run()))
        return failure();
    return success();
  });
  return failure(result.wasInterrupted());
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
        failed(checkFences(kernel, roots)))
      signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
