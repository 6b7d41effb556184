//===- InsertFences.cpp - Barriers and proxy fences -----------------------===//
//
// A forward dataflow analysis over each kernel body or role. Its state is the
// earlier accesses that some thread of the group may not see yet, each with how
// far it has been ordered. Paths meet at the lesser progress. Where an op
// conflicts with such an access, the missing steps are inserted before it.
//
//===----------------------------------------------------------------------===//

#include "mlir/Interfaces/LoopLikeInterface.h"
#include "tilering/Analysis/Memory.h"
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
  /// Whether an arrival has since handed the memory over.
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
  void demandForHandover(State &state, Reach reach, bool skipSignalled,
                         Demand &demand);
  void record(Operation *op, State &state);
  void satisfy(const Demand &demand, Operation *next, State &state);

  MemoryRoots roots;
  /// The roots whose memory the async proxy touches, under any name.
  DenseSet<Value> asyncRoots;
  /// The roots that an mbarrier or another role may be waiting for.
  DenseSet<Value> exchangedRoots;
  /// The arrays that the kernel writes.
  DenseSet<Value> writtenArrays;
  /// For each loop, the meet of all the states that have reached its head.
  DenseMap<Operation *, State> loopHeads;
  /// The threads that run the ops being visited.
  Reach width = Reach::Group;
};
} // namespace

static Reach getReach(Scope scope) {
  return scope == Scope::Warp ? Reach::Warp : Reach::Group;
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

/// Marks the unfinished accesses of ops of type `OpT` as known to `reach`.
template <typename OpT>
static void applyCompletion(State &state, Reach reach) {
  for (auto &[key, pending] : state)
    if (isa<OpT>(key.first) && pending.progress.generic == Reach::None)
      pending.progress.generic = pending.progress.async = reach;
}

FenceInserter::FenceInserter(tile::KernelOp kernel) {
  SetVector<Value> touchedAsync;
  llvm::MapVector<Value, ThreadGroupOpInterface> firstGroup;
  kernel.walk([&](Operation *op) {
    for (auto [root, isWrite] : roots.getAccesses(op)) {
      if (isa<BlockArgument>(root)) {
        if (isWrite)
          writtenArrays.insert(root);
        continue;
      }
      ThreadGroupOpInterface group = getThreadGroup(op);
      if (usesAsyncProxy(op))
        touchedAsync.insert(root);
      if (firstGroup.try_emplace(root, group).first->second != group ||
          (isa<LoadOp>(op) && isWrite) ||
          (group.getNumInstances() > 1 &&
           getThreadGroup(root.getDefiningOp()) != group))
        exchangedRoots.insert(root);
    }
  });
  for (Value root : firstGroup.keys())
    if (llvm::any_of(touchedAsync,
                     [&](Value other) { return shareMemory(root, other); }))
      asyncRoots.insert(root);
}

void FenceInserter::demandForAccess(Operation *op, const State &state,
                                    Reach reach, Demand &demand) {
  for (auto [root, isWrite] : roots.getAccesses(op)) {
    bool isArray = isa<BlockArgument>(root);
    for (const auto &[key, earlier] : state) {
      if ((!isWrite && !earlier.isWrite) || !shareMemory(root, key.second) ||
          earlier.progress.generic == Reach::None)
        continue;
      // When a write runs again, each thread writes the same places.
      if (key.first == op && isWrite && earlier.isWrite)
        continue;
      // Each mbarrier is initialized once, and is atomic from then on.
      if (isa<InitOp>(op) && isa<InitOp>(key.first))
        continue;
      if (isa<ArriveOp, ExpectOp, WaitOp>(op) && !isa<InitOp>(key.first))
        continue;
      // The mbarriers order a refill after what an arrival handed over.
      if (isa<LoadOp>(op) && root == key.second && earlier.progress.isSignalled)
        continue;
      demand.require(earlier.progress, reach, usesAsyncProxy(op) && !isArray);
    }
  }
}

void FenceInserter::demandForHandover(State &state, Reach reach,
                                      bool skipSignalled, Demand &demand) {
  for (auto &[key, earlier] : state) {
    Progress &progress = earlier.progress;
    if (!exchangedRoots.contains(key.second) || isa<InitOp>(key.first) ||
        (skipSignalled && progress.isSignalled))
      continue;
    if (progress.generic != Reach::None) {
      demand.require(progress, reach, /*isAsync=*/false);
      demand.require(progress, reach, /*isAsync=*/true);
    }
    progress.isSignalled = true;
  }
}

void FenceInserter::record(Operation *op, State &state) {
  // Threads wait for a load, and for each other's arrivals, on the mbarrier.
  if (isa<LoadOp, ArriveOp, ExpectOp, WaitOp>(op))
    return;
  for (auto [root, isWrite] : roots.getAccesses(op)) {
    if (isa<BlockArgument>(root) &&
        (!writtenArrays.contains(root) || usesAsyncProxy(op)))
      continue;
    Progress progress;
    if (outlastsIssue(op))
      progress.generic = Reach::None;
    else if (usesAsyncProxy(op)) // A warp waits for its product as one.
      progress.generic = progress.async = Reach::Warp;
    else if (!asyncRoots.contains(root))
      progress.async = Reach::Group;
    state[{op, root}] = {isWrite, progress};
  }
}

void FenceInserter::satisfy(const Demand &demand, Operation *next,
                            State &state) {
  ImplicitLocOpBuilder b(next->getLoc(), next);
  if (demand.fence) {
    ProxyFenceOp::create(b);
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
  bool waitsForStores = false;
  elect.walk([&](Operation *op) {
    demandForAccess(op, state, Reach::Group, demand);
    if (auto arrive = dyn_cast<ArriveOp>(op))
      demandForHandover(state, getReach(elect.getScope()),
                        /*skipSignalled=*/arrive.getBytes().has_value(),
                        demand);
    waitsForStores |= isa<StoreWaitOp>(op);
  });
  satisfy(demand, elect, state);
  if (waitsForStores)
    applyCompletion<StoreOp>(state, Reach::Thread);

  State own;
  width = Reach::Thread;
  visit(*elect.getBody(), own);
  width = Reach::Group;
  meet(state, own);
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
  if (op->getNumRegions()) {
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
  if (isa<ArriveOp>(op) || (sync && sync.getScope() == Scope::Block))
    demandForHandover(state, Reach::Thread, /*skipSignalled=*/false, demand);
  satisfy(demand, op, state);

  record(op, state);
  if (sync)
    applySync(state, getReach(sync.getScope()));
  else if (isa<ProxyFenceOp>(op))
    applyFence(state);
  else if (isa<StoreWaitOp>(op))
    applyCompletion<StoreOp>(state, Reach::Thread);
  else if (auto wait = dyn_cast<tile::MmaWaitOp>(op);
           wait && !wait.getPending())
    applyCompletion<tile::MmaOp>(state, Reach::Warp);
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
