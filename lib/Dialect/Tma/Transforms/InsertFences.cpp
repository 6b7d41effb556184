//===- InsertFences.cpp - Barriers and proxy fences -----------------------===//
//
// A forward dataflow analysis over each kernel body or role. Its state is the
// earlier accesses that some thread of the group may not see yet, each with how
// far it has been ordered. Paths meet at the lesser progress. Where an op
// conflicts with such an access, the missing steps are inserted before it.
//
//===----------------------------------------------------------------------===//

#include "mlir/Interfaces/LoopLikeInterface.h"
#include "tilering/Analysis/Cluster.h"
#include "tilering/Dialect/Ring/IR/Ring.h"
#include "tilering/Dialect/Tma/Transforms/Passes.h"
#include "llvm/ADT/MapVector.h"

namespace tilering::tma {
#define GEN_PASS_DEF_TMAINSERTFENCESPASS
#include "tilering/Dialect/Tma/Transforms/Passes.h.inc"
} // namespace tilering::tma

using namespace mlir;
using namespace tilering;
using namespace tilering::tma;

namespace {
/// The threads before whose later accesses an access is ordered.
enum class Reach : uint8_t { None, Thread, Warp, Group };

struct Progress {
  bool operator==(const Progress &) const = default;

  /// The reach for accesses by threads, and for those by the async proxy. Both
  /// are `None` while the access is itself an unfinished copy or product.
  Reach generic = Reach::Thread;
  Reach async = Reach::None;
  /// Whether an arrival at one of its guards has since handed the memory over.
  bool isSignalled = false;
};

struct Pending {
  bool operator==(const Pending &) const = default;

  bool isWrite;
  Progress progress;
};

/// The accesses that are not fully ordered yet, by op and root.
using State = DenseMap<std::pair<Operation *, Value>, Pending>;

/// The steps to insert.
struct Demand {
  void require(const Progress &progress, Reach reach, bool isAsync) {
    if ((isAsync ? progress.async : progress.generic) >= reach)
      return;
    fence |= isAsync && progress.async == Reach::None;
    sync = std::max(sync, reach);
  }

  bool fence = false;
  Reach sync = Reach::Thread;
};

class FenceInserter {
public:
  explicit FenceInserter(tile::KernelOp kernel);
  void visit(Block &block, State &state);

private:
  void visit(Operation *op, State &state);
  void visitLoop(Operation *loop, State &state);
  void visitElection(ElectOp elect, State &state);

  void demandForAccess(Operation *op, const State &state, Reach reach,
                       Demand &demand);
  void demandForHandover(ArriveOp arrive, State &state, Reach reach,
                         Demand &demand);
  bool isGuardedBy(Value root, Value mbarrier);
  void fenceFetchedTiles(WaitOp wait);
  void recordElectedWait(WaitOp wait, State &state);

  void record(Operation *op, State &state);
  void satisfy(const Demand &demand, Operation *next, State &state);

  MemoryRoots roots;
  /// The roots whose memory the async proxy touches, under any name.
  DenseSet<Value> asyncRoots;
  /// The roots that an mbarrier or another role may be waiting for.
  SetVector<Value> exchangedRoots;
  /// Pairs of a root and a guard: the mbarriers that a load into it signals.
  DenseSet<std::pair<Value, Value>> guards;
  DenseSet<Value> loadedRoots;
  /// For each guard, the fields of its stages that loads signal.
  DenseMap<Value, uint64_t> signalledFields;
  /// The same for the fetches whose tiles the async proxy goes on to touch.
  DenseMap<Value, uint64_t> fetchedFields;
  /// The arrays that the kernel writes.
  DenseSet<Value> writtenArrays;
  /// For each root, the op under whose name all reads by threads are kept.
  DenseMap<Value, Operation *> firstReaders;
  /// For each loop, the meet of all the states that have reached its head.
  DenseMap<Operation *, State> loopHeads;
  /// What a fence must cover.
  Memory touchedByThreads = Memory::Block;
  /// The threads that run the ops being visited.
  Reach width = Reach::Group;
};
} // namespace

static Reach getReach(Scope scope) {
  return scope == Scope::Warp ? Reach::Warp : Reach::Group;
}

static constexpr uint64_t anyField = UINT64_MAX;

/// Returns a bit for each field of a stage that `mbarrier` may be.
static uint64_t getFieldMask(Value mbarrier) {
  if (!mbarrier.getDefiningOp<StageOp>())
    return anyField;
  return uint64_t{1} << (cast<OpResult>(mbarrier).getResultNumber() % 64);
}

/// Returns true if `into` changed.
static bool meet(State &into, const State &other) {
  bool changed = false;
  for (const auto &[key, pending] : other) {
    auto [entry, isNew] = into.try_emplace(key, pending);
    Progress &progress = entry->second.progress;
    Progress met{std::min(progress.generic, pending.progress.generic),
                 std::min(progress.async, pending.progress.async),
                 progress.isSignalled && pending.progress.isSignalled};
    changed |= isNew || std::exchange(progress, met) != met;
  }
  return changed;
}

static void applyFence(State &state) {
  for (auto &[key, pending] : state)
    if (pending.progress.generic != Reach::None)
      pending.progress.async = std::max(pending.progress.async, Reach::Thread);
}

static void applySync(State &state, Reach reach) {
  for (auto entry = state.begin(); entry != state.end(); ++entry) {
    Progress &progress = entry->second.progress;
    for (Reach *current : {&progress.generic, &progress.async})
      if (*current != Reach::None)
        *current = std::max(*current, reach);
    if (progress.generic == Reach::Group && progress.async == Reach::Group)
      state.erase(entry);
  }
}

/// Records that `wait` has shown the threads within `reach` the end of accesses
/// by ops of type `OpT`: of all of them, or only of some.
template <typename OpT>
static void applyCompletion(State &state, Operation *wait, Reach reach,
                            bool isTotal) {
  SmallVector<std::pair<Operation *, Value>> unfinished;
  for (const auto &[key, pending] : state)
    if (isa<OpT>(key.first) && pending.progress.generic == Reach::None)
      unfinished.push_back(key);
  for (const auto &key : unfinished) {
    if (isTotal)
      state.erase(key);
    state[{wait, key.second}] = {/*isWrite=*/false, {reach, reach}};
  }
}

static void applyStoreWait(State &state, StoreWaitOp wait) {
  applyCompletion<GroupedCopyOpInterface>(state, wait, Reach::Thread,
                                          wait.getPending() == 0);
}

FenceInserter::FenceInserter(tile::KernelOp kernel) {
  SetVector<Value> touchedAsync;
  llvm::MapVector<Value, ThreadGroupOpInterface> firstGroup;
  exchangedRoots = findPeerRoots(kernel, roots);
  kernel.walk([&](Operation *op) {
    if (isa<ReadOp, ToGenericOp, WriteOp>(op) &&
        isa<ClusterType>(op->getOperands().back().getType()))
      touchedByThreads = Memory::Cluster;
    for (auto [root, isWrite] : roots.getAccesses(op)) {
      if (isGlobal(root) && isWrite)
        writtenArrays.insert(root);
      if (!isGlobal(root) && usesAsyncProxy(op))
        touchedAsync.insert(root);
      ThreadGroupOpInterface group = getThreadGroup(op);
      bool isOutside = root.getDefiningOp<DynamicSharedOp>() ||
                       !group->isAncestor(root.getParentBlock()->getParentOp());
      if (firstGroup.try_emplace(root, group).first->second != group ||
          (group.getNumInstances() > 1 && isOutside))
        exchangedRoots.insert(root);
    }
  });
  for (Value root : firstGroup.keys())
    if (llvm::any_of(touchedAsync,
                     [&](Value other) { return shareMemory(root, other); }))
      asyncRoots.insert(root);

  kernel.walk([&](Operation *op) {
    std::optional<SignalledCopy> copy = getSignalledCopy(op);
    if (!copy)
      return;
    for (Value root : roots.get(copy->view)) {
      loadedRoots.insert(root);
      exchangedRoots.insert(root);
      for (Value guard : roots.get(copy->mbarrier)) {
        guards.insert({root, guard});
        signalledFields[guard] |= getFieldMask(copy->mbarrier);
        if (!usesAsyncProxy(op) && asyncRoots.contains(root))
          fetchedFields[guard] |= getFieldMask(copy->mbarrier);
      }
    }
  });
  exchangedRoots.remove_if([&](Value root) {
    return isGlobal(root) ? !writtenArrays.contains(root)
                          : root.getDefiningOp<AllocaOp>() ||
                                (root.getDefiningOp<AllocOp>() &&
                                 isa<MBarrierType>(root.getType()));
  });
}

bool FenceInserter::isGuardedBy(Value root, Value mbarrier) {
  return llvm::all_of(roots.get(mbarrier), [&](Value guard) {
    return guards.contains({root, guard});
  });
}

void FenceInserter::demandForAccess(Operation *op, const State &state,
                                    Reach reach, Demand &demand) {
  for (auto [root, isWrite] : roots.getAccesses(op)) {
    bool isArray = isGlobal(root);
    for (const auto &[key, earlier] : state) {
      if ((!isWrite && !earlier.isWrite) || !shareMemory(root, key.second) ||
          earlier.progress.generic == Reach::None)
        continue;
      if (key.first == op && earlier.isWrite && mayRepeatFreely(op))
        continue;
      // Each mbarrier is initialized once, and is atomic from then on.
      if (isa<InitOp>(op) && isa<InitOp>(key.first))
        continue;
      if (isa<ArriveOp, ExpectOp, WaitOp>(op) && !isa<InitOp>(key.first))
        continue;
      // The mbarriers order a refill after what an arrival handed over.
      if (getSignalledCopy(op) && root == key.second &&
          earlier.progress.isSignalled)
        continue;
      // The thread that waited is the one that issues copies.
      if (isa<GroupedCopyOpInterface, SignallingCopyOpInterface>(op) &&
          isa<WaitOp>(key.first))
        continue;
      demand.require(earlier.progress, reach, usesAsyncProxy(op) && !isArray);
    }
  }
}

/// Orders what `arrive`, or else a barrier of the block or the cluster, hands
/// over.
void FenceInserter::demandForHandover(ArriveOp arrive, State &state,
                                      Reach reach, Demand &demand) {
  // An arrival that announces bytes opens a refill and releases nothing.
  bool isRefill = arrive && arrive.getBytes();
  for (auto &[key, earlier] : state) {
    Progress &progress = earlier.progress;
    if (!exchangedRoots.contains(key.second) ||
        isa<InitOp, WaitOp>(key.first) || progress.generic == Reach::None ||
        (isRefill && progress.isSignalled))
      continue;
    demand.require(progress, reach, /*isAsync=*/false);
    demand.require(progress, reach, /*isAsync=*/true);
    if (arrive && !isRefill && isGuardedBy(key.second, arrive.getMbarrier()))
      progress.isSignalled = true;
  }
}

/// Threads that copy by `cp.async` cannot fence what has not landed, so those
/// that have waited for it do.
void FenceInserter::fenceFetchedTiles(WaitOp wait) {
  auto next = dyn_cast_or_null<ProxyFenceOp>(wait->getNextNode());
  if ((next && next.coversSharedMemory()) ||
      llvm::none_of(roots.get(wait.getMbarrier()), [&](Value guard) {
        return fetchedFields.lookup(guard) & getFieldMask(wait.getMbarrier());
      }))
    return;
  ImplicitLocOpBuilder b(wait.getLoc(), wait.getContext());
  b.setInsertionPointAfter(wait);
  ProxyFenceOp::create(b);
}

/// What one thread has waited for is, to the others, an access by that thread.
void FenceInserter::recordElectedWait(WaitOp wait, State &state) {
  // Of a pair of mbarriers, the one that no load signals tells only that
  // reads of the loaded memory have ended.
  bool isWrite = llvm::any_of(roots.get(wait.getMbarrier()), [&](Value root) {
    return signalledFields.lookup_or(root, anyField) &
           getFieldMask(wait.getMbarrier());
  });
  for (Value root : exchangedRoots)
    if (!loadedRoots.contains(root) || isGuardedBy(root, wait.getMbarrier()))
      state[{wait, root}] = {isWrite || !loadedRoots.contains(root),
                             {Reach::Thread, Reach::Thread}};
}

void FenceInserter::record(Operation *op, State &state) {
  // Threads wait for a load, and for each other's arrivals, on the mbarrier.
  if (isa<SignallingCopyOpInterface, ArriveOp, ExpectOp, WaitOp>(op))
    return;
  auto fetch = dyn_cast<tile::FetchOp>(op);
  for (auto [root, isWrite] : roots.getAccesses(op)) {
    if (isGlobal(root) && (!writtenArrays.contains(root) || usesAsyncProxy(op)))
      continue;
    if (root.getDefiningOp<AllocaOp>()) // No other thread can see it.
      continue;
    // A fetch has read its lists of rows by the time that it returns.
    if (fetch &&
        (isWrite || llvm::is_contained(roots.get(fetch.getMbarrier()), root)))
      continue;
    Progress progress;
    if (outlastsIssue(op) && !fetch)
      progress.generic = Reach::None;
    else if (usesAsyncProxy(op)) // A warp waits for its product as one.
      progress.generic = progress.async = Reach::Warp;
    else if (!asyncRoots.contains(root))
      progress.async = Reach::Group;
    // A thread's latest read is the least ordered, so one entry serves for all,
    // except that of an op whose write then replaces it.
    Operation *entry =
        isWrite || usesAsyncProxy(op) || isa<tile::ScratchOpInterface>(op)
            ? op
            : firstReaders.try_emplace(root, op).first->second;
    state[{entry, root}] = {isWrite, progress};
  }
}

void FenceInserter::satisfy(const Demand &demand, Operation *next,
                            State &state) {
  ImplicitLocOpBuilder b(next->getLoc(), next);
  if (demand.fence) {
    ProxyFenceOp::create(b, touchedByThreads);
    applyFence(state);
  }
  if (demand.sync > Reach::Thread) {
    SyncOp::create(b, demand.sync == Reach::Warp ? Scope::Warp : Scope::Group);
    applySync(state, demand.sync);
  }
}

void FenceInserter::visitLoop(Operation *loop, State &state) {
  // What the loop needs of earlier accesses is better done once, before it.
  Demand demand;
  loop->walk([&](Operation *op) { demandForAccess(op, state, width, demand); });
  satisfy(demand, loop, state);

  bool changed = !loopHeads.contains(loop);
  changed |= meet(loopHeads[loop], state);
  while (std::exchange(changed, false)) {
    for (Region &region : loop->getRegions()) {
      State end = loopHeads[loop];
      visit(region.front(), end);
      changed |= meet(loopHeads[loop], end);
    }
  }
  state = loopHeads[loop];
}

void FenceInserter::visitElection(ElectOp elect, State &state) {
  // All the threads order their accesses before one of them acts on them.
  Demand demand;
  SmallVector<StoreWaitOp> storeWaits;
  elect.walk([&](Operation *op) {
    demandForAccess(op, state, Reach::Group, demand);
    if (auto arrive = dyn_cast<ArriveOp>(op))
      demandForHandover(arrive, state, getReach(elect.getScope()), demand);
    if (auto wait = dyn_cast<StoreWaitOp>(op))
      storeWaits.push_back(wait);
  });
  satisfy(demand, elect, state);
  for (StoreWaitOp wait : storeWaits)
    applyStoreWait(state, wait);

  State own;
  width = Reach::Thread;
  visit(*elect.getBody(), own);
  width = Reach::Group;
  meet(state, own);
  elect.walk([&](WaitOp wait) { recordElectedWait(wait, state); });
}

void FenceInserter::visit(Operation *op, State &state) {
  if (isa<LoopLikeOpInterface>(op))
    return visitLoop(op, state);
  if (auto elect = dyn_cast<ElectOp>(op))
    return visitElection(elect, state);

  Demand demand;
  if (auto specialize = dyn_cast<ring::SpecializeOp>(op)) {
    for (const Pending &pending : state.values())
      for (bool isAsync : {false, true})
        demand.require(pending.progress, Reach::Group, isAsync);
    satisfy(demand, op, state);
    for (ring::RoleOp role : specialize.getRoles()) {
      State empty;
      visit(*role.getBody(), empty);
    }
    return;
  }
  if (isControlFlow(op)) {
    State entry = std::exchange(state, State());
    for (Region &region : op->getRegions()) {
      State end = entry;
      if (!region.empty())
        visit(region.front(), end);
      meet(state, end);
    }
    return;
  }

  auto sync = dyn_cast<SyncOp>(op);
  demandForAccess(op, state, width, demand);
  if (isa<ArriveOp, ClusterArriveOp>(op) ||
      (sync && sync.getScope() >= Scope::Block))
    demandForHandover(dyn_cast<ArriveOp>(op), state, Reach::Thread, demand);
  satisfy(demand, op, state);

  record(op, state);
  if (sync)
    applySync(state, getReach(sync.getScope()));
  else if (auto wait = dyn_cast<WaitOp>(op))
    fenceFetchedTiles(wait);
  else if (auto fence = dyn_cast<ProxyFenceOp>(op);
           fence && fence.coversSharedMemory())
    applyFence(state);
  else if (auto storeWait = dyn_cast<StoreWaitOp>(op))
    applyStoreWait(state, storeWait);
  else if (std::optional<int64_t> pending = getPendingProducts(op))
    applyCompletion<tile::MmaOp>(state, op, Reach::Warp, *pending == 0);
}

void FenceInserter::visit(Block &block, State &state) {
  for (Operation &op : block)
    visit(&op, state);
}

namespace {
struct InsertFencesPass : tma::impl::TmaInsertFencesPassBase<InsertFencesPass> {
  void runOnOperation() override {
    if (failed(requireLayouts(getOperation())))
      return signalPassFailure();
    State state;
    FenceInserter(getOperation()).visit(*getOperation().getBody(), state);
  }
};
} // namespace
