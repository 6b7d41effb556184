//===- RingUses.cpp - The ops that work on a ring -------------------------===//

#include "tilering/Analysis/RingUses.h"

#include "tilering/Analysis/ArrayWindow.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::ring;

static LogicalResult collect(Value ring, RingUses &uses) {
  for (OpOperand &use : ring.getUses()) {
    Operation *user = use.getOwner();
    if (auto role = dyn_cast<RoleOp>(user)) {
      if (failed(collect(role.getBody()->getArgument(use.getOperandNumber()),
                         uses)))
        return failure();
      continue;
    }
    if (!isa<AcquireOp, CommitOp, WaitOp, ReleaseOp, TakeOp, PassOp>(user))
      return user->emitOpError("cannot pass a ring on; only a capture can");
    if (failed(tma::verifyRunsInAllThreads(user)))
      return failure();

    TypeSwitch<Operation *>(user)
        .Case([&](AcquireOp op) { uses.acquires.push_back(op); })
        .Case([&](CommitOp op) { uses.commits.push_back(op); })
        .Case([&](WaitOp op) { uses.waits.push_back(op); })
        .Case([&](ReleaseOp op) { uses.releases.push_back(op); })
        .Case([&](TakeOp op) { uses.takes.push_back(op); })
        .Case([&](PassOp op) { uses.passes.push_back(op); });
    (isa<AcquireOp, CommitOp>(user) ? uses.producers : uses.consumers)
        .insert(getThreadGroup(user));
  }
  return success();
}

FailureOr<RingUses> RingUses::get(CreateOp ring) {
  RingUses uses;
  if (failed(collect(ring, uses)))
    return failure();
  return uses;
}

bool tilering::needsThreads(FillOp fill) {
  std::optional<ArrayWindow> window = ArrayWindow::get(fill.getPartition());
  return fill.getVia() != tile::CopyEngine::Tma || !window ||
         !suitsEveryTile(fill, *window);
}

CommitOp tilering::getAdjacentCommit(AcquireOp acquire) {
  Operation *op = acquire->getNextNode();
  while (op && (isa<FillOp>(op) || isMemoryEffectFree(op)))
    op = op->getNextNode();
  auto commit = dyn_cast_or_null<CommitOp>(op);
  if (commit && commit.getRing() == acquire.getRing() &&
      commit.getCursor() == acquire.getCursor())
    return commit;
  return nullptr;
}
