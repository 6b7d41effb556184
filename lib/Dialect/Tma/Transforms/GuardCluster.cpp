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
class ClusterGuard {
public:
  explicit ClusterGuard(tile::KernelOp kernel)
      : kernel(kernel), peerRoots(findPeerRoots(kernel, roots)) {}

  LogicalResult run();

private:
  bool isReachedByPeers(Value pointer);
  bool touchesPeer(Operation *op);
  LogicalResult guardStart();
  bool endsAlone(Block &body);

  tile::KernelOp kernel;
  MemoryRoots roots;
  SetVector<Value> peerRoots;
};
} // namespace

bool ClusterGuard::isReachedByPeers(Value pointer) {
  return llvm::any_of(roots.get(pointer),
                      [&](Value root) { return peerRoots.contains(root); });
}

bool ClusterGuard::touchesPeer(Operation *op) {
  if (isMemoryEffectFree(op) || op->getNumRegions())
    return false;
  // A generic pointer does not say whose memory it points into.
  return reachesPeers(op) || llvm::any_of(op->getOperands(), [&](Value value) {
           return isa<ClusterType, LLVM::LLVMPointerType>(value.getType()) &&
                  isReachedByPeers(value);
         });
}

LogicalResult ClusterGuard::guardStart() {
  // Whether a barrier has completed since the start and the latest init, and
  // whether one is half done.
  bool isReady = false, hasArrived = false;
  for (Operation &statement : *kernel.getBody()) {
    if (isa<ClusterArriveOp>(statement)) {
      hasArrived = true;
      continue;
    }
    if (findOp(statement, isClusterBarrier)) {
      isReady = true;
      hasArrived = false;
      continue;
    }
    Operation *init = findOp(statement, [&](Operation *op) {
      return isa<InitOp>(op) && isReachedByPeers(op->getOperand(0));
    });
    isReady &= !init;
    Operation *access =
        findOp(statement, [&](Operation *op) { return touchesPeer(op); });
    if (!access || isReady)
      continue;
    if (hasArrived)
      return access->emitOpError("reaches a peer before 'tma.cluster_wait'");
    if (init) {
      InFlightDiagnostic error = access->emitOpError(
          "needs a 'tma.sync cluster' after the peers initialize their "
          "mbarriers");
      error.attachNote(init->getLoc()) << "one is initialized here";
      return error;
    }
    ImplicitLocOpBuilder b(access->getLoc(), &statement);
    SyncOp::create(b, Scope::Cluster);
    isReady = true;
  }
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
  if (peerRoots.empty())
    return success();
  if (failed(guardStart()))
    return failure();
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
