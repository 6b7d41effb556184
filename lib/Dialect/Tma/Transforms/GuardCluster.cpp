//===- GuardCluster.cpp - Blocks that wait for peers ----------------------===//
//
// A block's shared memory exists only while the block runs. The barriers that
// this pass adds stand at the top level of the kernel or of its roles, which
// every thread of the cluster comes to.
//
//===----------------------------------------------------------------------===//

#include "tilering/Analysis/Cluster.h"
#include "tilering/Dialect/Ring/IR/Ring.h"
#include "tilering/Dialect/Tma/Transforms/Passes.h"

namespace tilering::tma {
#define GEN_PASS_DEF_TMAGUARDCLUSTERPASS
#include "tilering/Dialect/Tma/Transforms/Passes.h.inc"
} // namespace tilering::tma

using namespace mlir;
using namespace tilering;
using namespace tilering::tma;

/// Returns the first op in `statement`, itself included, that `matches`.
static Operation *findOp(Operation &statement,
                         function_ref<bool(Operation *)> matches) {
  Operation *found = nullptr;
  statement.walk([&](Operation *op) -> WalkResult {
    found = matches(op) ? op : nullptr;
    return failure(found != nullptr);
  });
  return found;
}

namespace {
/// The first half of a barrier, where the second has not followed yet.
enum class Arrival : uint8_t { None, AfterInits, BeforeInit, OnSomePaths };

/// What holds on all the paths to an op.
struct Progress {
  bool hasArrived() const {
    return arrival == Arrival::AfterInits || arrival == Arrival::BeforeInit;
  }

  Progress meet(const Progress &other) const {
    return {isReady && other.isReady, hasArrived() == other.hasArrived()
                                          ? std::max(arrival, other.arrival)
                                          : Arrival::OnSomePaths};
  }

  /// Whether a barrier has followed the start, and every init that peers need.
  bool isReady = false;
  Arrival arrival = Arrival::None;
};

class ClusterGuard {
public:
  explicit ClusterGuard(tile::KernelOp kernel)
      : kernel(kernel), peerRoots(findPeerRoots(kernel, roots)) {}

  LogicalResult run();

private:
  bool isReachedByPeers(Value pointer);
  bool touchesPeer(Operation *op);
  Operation *findInit(Operation &statement);
  static LogicalResult visitBarrier(Operation *op, Progress &progress);
  LogicalResult visit(Operation *op, Progress &progress);
  LogicalResult guardStart();
  bool endsAlone(Block &body);

  tile::KernelOp kernel;
  MemoryRoots roots;
  SetVector<Value> peerRoots;
  /// The first op that was seen to touch a peer which may not be ready.
  Operation *earlyAccess = nullptr;
};
} // namespace

bool ClusterGuard::isReachedByPeers(Value pointer) {
  return llvm::any_of(roots.get(pointer),
                      [&](Value root) { return peerRoots.contains(root); });
}

Operation *ClusterGuard::findInit(Operation &statement) {
  return findOp(statement, [&](Operation *op) {
    return isa<InitOp>(op) && isReachedByPeers(op->getOperand(0));
  });
}

bool ClusterGuard::touchesPeer(Operation *op) {
  if (op->getNumRegions() || isMemoryEffectFree(op))
    return false;
  // A generic pointer does not say whose memory it points into.
  return reachesPeers(op) || llvm::any_of(op->getOperands(), [&](Value value) {
           return isa<ClusterType, LLVM::LLVMPointerType>(value.getType()) &&
                  isReachedByPeers(value);
         });
}

LogicalResult ClusterGuard::visitBarrier(Operation *op, Progress &progress) {
  bool waitsOnly = isa<ClusterWaitOp>(op);
  if (waitsOnly && progress.arrival == Arrival::None)
    return op->emitOpError("follows no 'tma.cluster_arrive'");
  if (!waitsOnly && progress.hasArrived())
    return op->emitOpError("arrives again before 'tma.cluster_wait'");
  if (isa<ClusterArriveOp>(op)) {
    progress.arrival = Arrival::AfterInits;
    return success();
  }
  progress.isReady |= !waitsOnly || progress.arrival == Arrival::AfterInits;
  progress.arrival = Arrival::None;
  return success();
}

LogicalResult ClusterGuard::visit(Operation *op, Progress &progress) {
  if (isClusterBarrier(op))
    return visitBarrier(op, progress);
  // In a loop, the previous trip's init comes first.
  if (!op->getNumRegions() || isa<LoopLikeOpInterface>(op)) {
    if (findInit(*op)) {
      progress.isReady = false;
      if (progress.hasArrived())
        progress.arrival = Arrival::BeforeInit;
    }
  }
  if (!progress.isReady && !earlyAccess && touchesPeer(op))
    earlyAccess = op;

  std::optional<Progress> end;
  if (isa<LoopLikeOpInterface>(op))
    end = progress;
  for (Region &region : op->getRegions()) {
    Progress current = progress;
    for (Operation &nested : region.getOps()) {
      if (isa<ring::RoleOp>(nested))
        current = progress;
      if (failed(visit(&nested, current)))
        return failure();
    }
    end = end ? end->meet(current) : current;
  }
  progress = end.value_or(progress);
  return success();
}

LogicalResult ClusterGuard::guardStart() {
  Progress progress;
  for (Operation &statement : *kernel.getBody()) {
    Progress before = progress;
    if (failed(visit(&statement, progress)))
      return failure();
    if (!earlyAccess)
      continue;
    if (before.arrival != Arrival::None)
      return earlyAccess->emitOpError(
          "reaches a peer before 'tma.cluster_wait'");

    ImplicitLocOpBuilder b(std::exchange(earlyAccess, nullptr)->getLoc(),
                           &statement);
    SyncOp::create(b, Scope::Cluster);
    progress = {.isReady = true};
    if (failed(visit(&statement, progress)))
      return failure();
    if (earlyAccess) {
      InFlightDiagnostic error = earlyAccess->emitOpError(
          "needs a 'tma.sync cluster' after the peers initialize their "
          "mbarriers");
      error.attachNote(findInit(statement)->getLoc())
          << "one is initialized here";
      return error;
    }
  }
  if (progress.hasArrived())
    return kernel.emitError("kernel ends between 'tma.cluster_arrive' and "
                            "'tma.cluster_wait'");
  return success();
}

/// Returns true if a barrier of the cluster follows all that `body` does with
/// its peers. A wait counts, since a peer may be the source of its bytes.
bool ClusterGuard::endsAlone(Block &body) {
  // What follows an arrival is not covered by the barrier's second half.
  bool hasWaited = false;
  for (Operation &statement : llvm::reverse(body)) {
    if (isa<ClusterWaitOp>(statement))
      hasWaited = true;
    else if (isClusterBarrier(&statement))
      return hasWaited || isa<SyncOp>(statement);
    else if (findOp(statement, [&](Operation *op) {
               return touchesPeer(op) ||
                      (isa<WaitOp>(op) && isReachedByPeers(op->getOperand(0)));
             }))
      return false;
  }
  return false;
}

LogicalResult ClusterGuard::run() {
  if (!findClusterOp(kernel))
    return success();
  if (failed(guardStart()))
    return failure();
  if (peerRoots.empty())
    return success();
  kernel.walk([&](WaitOp wait) {
    if (isReachedByPeers(wait.getMbarrier()))
      wait.setCluster(true);
  });

  SmallVector<Block *> bodies = {kernel.getBody()};
  if (ring::SpecializeOp specialize = ring::getSpecialization(kernel))
    bodies = llvm::map_to_vector(specialize.getRoles(), [](ring::RoleOp role) {
      return role.getBody();
    });
  if (llvm::all_of(bodies, [&](Block *body) { return endsAlone(*body); }))
    return success();
  for (Block *body : bodies) {
    ImplicitLocOpBuilder b(kernel.getLoc(), body,
                           body->without_terminator().end());
    SyncOp::create(b, Scope::Cluster);
  }
  return success();
}

namespace {
struct GuardClusterPass : tma::impl::TmaGuardClusterPassBase<GuardClusterPass> {
  void runOnOperation() override {
    if (failed(ClusterGuard(getOperation()).run()))
      signalPassFailure();
  }
};
} // namespace
