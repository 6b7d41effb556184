//===- CheckFences.cpp - Checks of ordering -------------------------------===//
//
// Fences are inserted by a dataflow analysis, and checked here by a search
// along the paths from each access.
//
//===----------------------------------------------------------------------===//

#include "CheckFences.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tilering/Dialect/Ring/IR/Ring.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tma;

namespace {
/// Follows every path from one access to a buffer.
class PathSearch {
public:
  PathSearch(Operation *source, Access access, MemoryRoots &roots,
             const MemoryUses &uses)
      : source(source), access(access), roots(roots), uses(uses) {}

  LogicalResult run();

private:
  /// What has happened on a path since the access.
  enum Event : unsigned {
    Fenced = 1,
    Synced = 2,
    Released = 4,
    Unfinished = 8
  };

  void enter(Block &block, unsigned events);
  void leave(Operation *op, unsigned events);
  void leave(Block &block, unsigned events);
  void reach(Operation *op, unsigned events);
  void goOn(Operation *op, unsigned events);
  LogicalResult visit(Operation *op, unsigned events);
  bool isUnordered(Operation *op, const Access &other, unsigned events) const;
  bool runsInSameThread(Operation *op) const;
  bool isRelease(Operation *op) const;

  Operation *source;
  Access access;
  MemoryRoots &roots;
  const MemoryUses &uses;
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

/// Returns true if `op` arrives at mbarriers that loads into the buffer use.
bool PathSearch::isRelease(Operation *op) const {
  auto arrive = dyn_cast<ArriveOp>(op);
  return arrive && !arrive.getBytes() &&
         llvm::any_of(uses.getWriters(access.root), [&](Operation *writer) {
           std::optional<SignalledCopy> copy = getSignalledCopy(writer);
           return copy &&
                  roots.get(copy->mbarrier) == roots.get(arrive.getMbarrier());
         });
}

bool PathSearch::isUnordered(Operation *op, const Access &other,
                             unsigned events) const {
  if (!(access.isWrite || other.isWrite) ||
      (op == source && mayRepeatFreely(op)) || (events & Unfinished) ||
      !shareMemory(access.root, other.root))
    return false;
  if (isa<InitOp>(source) ? isa<InitOp>(op)
                          : isa<ArriveOp, ExpectOp, WaitOp>(op))
    return false;
  // What a fetch has written, and a wait has seen, lacks only a proxy fence.
  if (isa<WaitOp>(source))
    return usesAsyncProxy(op) && !other.isWrite && other.root == access.root;
  bool isRefill = getSignalledCopy(op) && other.root == access.root;
  if (!usesAsyncProxy(op))
    return !(events & Synced) && !runsInSameThread(op) &&
           !(isRefill && (events & Released));
  // A path with a fence and then a barrier has ended, so only these are left.
  return !(events & Fenced) ||
         !(runsInSameThread(op) || (isRefill && (events & Released)));
}

LogicalResult PathSearch::visit(Operation *op, unsigned events) {
  for (const Access &other : roots.getAccesses(op)) {
    // The search from a later read of the buffer covers the rest of this path.
    if (isa<memref::LoadOp, tile::GatherOp, tile::LoadOp, tile::ReadOp,
            tile::ReadElementOp>(op) &&
        other.root == access.root && !access.isWrite &&
        !usesAsyncProxy(source) && !op->getParentOfType<ElectOp>())
      return success();
    if (!isUnordered(op, other, events))
      continue;
    InFlightDiagnostic error =
        op->emitOpError("needs ")
        << (isa<WaitOp>(source)  ? "a proxy fence"
            : usesAsyncProxy(op) ? "a proxy fence and a barrier"
                                 : "a barrier")
        << " after an earlier access to its memory";
    error.attachNote(source->getLoc()) << "that access is here";
    return error;
  }

  // Only from its wait on can a copy or a product be ordered by a barrier.
  if (events & Unfinished) {
    std::optional<int64_t> pending;
    if (!isa<GroupedCopyOpInterface>(source))
      pending = getPendingProducts(op);
    else if (auto wait = dyn_cast<StoreWaitOp>(op))
      pending = wait.getPending();
    if (pending)
      leave(op, Fenced);
    if (pending != 0)
      goOn(op, events);
    return success();
  }

  auto fence = dyn_cast<ProxyFenceOp>(op);
  bool isFence = fence && fence.coversSharedMemory();
  if (isFence && isa<WaitOp>(source) &&
      op->getParentOfType<ElectOp>() == source->getParentOfType<ElectOp>())
    return success();
  if (isFence && (!op->getParentOfType<ElectOp>() || runsInSameThread(op)))
    events |= Fenced;
  if (isRelease(op))
    events |= Released;
  if (auto sync = dyn_cast<SyncOp>(op);
      sync && sync.getScope() != Scope::Warp) {
    if (events & Fenced)
      return success();
    events |= Synced;
  }

  goOn(op, events);
  return success();
}

void PathSearch::goOn(Operation *op, unsigned events) {
  if (auto specialize = dyn_cast<ring::SpecializeOp>(op)) {
    for (ring::RoleOp role : specialize.getRoles())
      enter(*role.getBody(), events);
    return;
  }
  if (!isControlFlow(op))
    return leave(op, events);
  bool maySkip = isa<scf::ForOp>(op);
  for (Region &region : op->getRegions()) {
    if (region.empty())
      maySkip = true;
    else
      enter(region.front(), events);
  }
  if (maySkip)
    leave(op, events);
}

LogicalResult PathSearch::run() {
  unsigned events = 0;
  if (usesAsyncProxy(source))
    events = outlastsIssue(source) ? Unfinished : Fenced;
  else if (isGlobal(access.root)) // Only threads touch the array.
    events = Fenced;
  leave(source, events);
  size_t visited = 0; // Visits add to `reached`.
  while (visited < reached.size())
    if (auto [op, events] = reached[visited++]; failed(visit(op, events)))
      return failure();
  return success();
}

/// Checks that only another product or a wait receives the sum of `mma`.
static LogicalResult checkUnfinishedSum(tile::MmaOp mma) {
  SetVector<Value> sums;
  sums.insert(mma);
  for (size_t next = 0; next < sums.size(); ++next) {
    for (OpOperand &use : sums[next].getUses()) {
      Operation *user = use.getOwner();
      auto product = dyn_cast<tile::MmaOp>(user);
      if (isa<tile::MmaWaitOp>(user) ||
          (product && usesAsyncProxy(user) &&
           &use == &product.getAccumulatorMutable()))
        continue;
      auto branch = dyn_cast<RegionBranchOpInterface>(
          user->hasTrait<OpTrait::IsTerminator>() ? user->getParentOp() : user);
      if (!branch) {
        InFlightDiagnostic error =
            user->emitOpError("uses a sum that no 'tile.mma_wait' has awaited");
        error.attachNote(mma.getLoc()) << "its product starts here";
        return error;
      }
      RegionBranchSuccessorMapping forwarded;
      branch.getSuccessorOperandInputMapping(forwarded);
      sums.insert_range(forwarded.lookup(&use));
    }
  }
  return success();
}

/// Returns true if it is for barriers to order `access` before later ones.
static bool needsBarriers(Operation *op, const Access &access,
                          MemoryRoots &roots, const MemoryUses &uses) {
  if (isGlobal(access.root))
    return !usesAsyncProxy(op) && !uses.getWriters(access.root).empty();
  // Of a fetch, only the reads of its lists are not ordered by its mbarrier.
  if (auto fetch = dyn_cast<tile::FetchOp>(op))
    return !access.isWrite &&
           !llvm::is_contained(roots.get(fetch.getMbarrier()), access.root);
  return isa_and_nonnull<AllocOp, DynamicSharedOp>(access.root.getDefiningOp());
}

/// Checks the paths from `wait` for each fetch that may signal its mbarrier.
static LogicalResult checkFetchedTiles(WaitOp wait, MemoryRoots &roots,
                                       const MemoryUses &uses) {
  SetVector<Value> tiles;
  for (Value mbarrier : roots.get(wait.getMbarrier()))
    for (Operation *writer : uses.getWriters(mbarrier))
      if (auto fetch = dyn_cast<tile::FetchOp>(writer))
        tiles.insert_range(roots.get(fetch.getTile()));
  return success(llvm::all_of(tiles, [&](Value root) {
    return succeeded(
        PathSearch(wait, {root, /*isWrite=*/true}, roots, uses).run());
  }));
}

LogicalResult tma::checkFences(tile::KernelOp kernel, MemoryRoots &roots) {
  MemoryUses uses(kernel, roots);
  WalkResult result = kernel.walk([&](Operation *op) -> WalkResult {
    if (auto wait = dyn_cast<WaitOp>(op))
      return checkFetchedTiles(wait, roots, uses);
    // The program orders these itself, by mbarriers.
    if (isa<ArriveOp, ExpectOp, SignallingCopyOpInterface>(op))
      return success();
    if (auto mma = dyn_cast<tile::MmaOp>(op);
        mma && mma.getAsync() && failed(checkUnfinishedSum(mma)))
      return failure();
    for (const Access &access : roots.getAccesses(op))
      if (needsBarriers(op, access, roots, uses) &&
          failed(PathSearch(op, access, roots, uses).run()))
        return failure();
    return success();
  });
  return failure(result.wasInterrupted());
}
