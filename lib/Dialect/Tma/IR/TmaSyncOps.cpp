//===- TmaSyncOps.cpp - Barriers and fences -------------------------------===//

#include "mlir/IR/PatternMatch.h"
#include "tilering/Dialect/Tma/IR/Tma.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tma;

LogicalResult tma::verifyRunsInAllThreads(Operation *op) {
  if (op->getParentOfType<ElectOp>())
    return op->emitOpError("needs all threads, but is run by one");
  return success();
}

LogicalResult tma::verifyRunsInOneThread(Operation *op) {
  auto elect = op->getParentOfType<ElectOp>();
  if (getThreadGroup(op) && (!elect || elect.getScope() != Scope::Group))
    return op->emitOpError("must be inside a 'tma.elect group'");
  return success();
}

bool tma::isClusterBarrier(Operation *op) {
  auto sync = dyn_cast<SyncOp>(op);
  return sync ? sync.getScope() == Scope::Cluster
              : isa<ClusterArriveOp, ClusterWaitOp>(op);
}

LogicalResult ExpectOp::verify() {
  if (getBytes().has_value() == (getDynamicBytes() != nullptr))
    return emitOpError("needs either constant or dynamic bytes");
  return success();
}

void ElectOp::build(OpBuilder &builder, OperationState &state, Scope scope,
                    function_ref<void()> buildBody) {
  state.getOrAddProperties<Properties>().setScope(
      ScopeAttr::get(builder.getContext(), scope));
  OpBuilder::InsertionGuard guard(builder);
  builder.createBlock(state.addRegion());
  if (buildBody)
    buildBody();
}

LogicalResult ElectOp::verifyRegions() {
  if (getScope() != Scope::Warp && getScope() != Scope::Group)
    return emitOpError("scope must be 'warp' or 'group'");

  WalkResult result = getBody()->walk([&](Operation *op) {
    if (!isa<ClusterArriveOp, ClusterWaitOp, ElectOp, SyncOp>(op) &&
        llvm::none_of(op->getOperandTypes(), llvm::IsaPred<TensorType>) &&
        llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>))
      return WalkResult::advance();
    op->emitOpError("needs all threads, but is run by one").attachNote(getLoc())
        << "elected here";
    return WalkResult::interrupt();
  });
  return failure(result.wasInterrupted());
}

/// Returns true if a barrier of the cluster may have to stand between `first`
/// and `second`.
static bool mayNeedBarrier(ElectOp first, ElectOp second) {
  auto holds = [](ElectOp elect, function_ref<bool(Operation *)> matches) {
    return elect
        .walk([&](Operation *op) -> WalkResult { return failure(matches(op)); })
        .wasInterrupted();
  };
  return holds(second,
               [](Operation *op) {
                 return reachesPeers(op) ||
                        llvm::any_of(
                            op->getOperandTypes(),
                            llvm::IsaPred<ClusterType, LLVM::LLVMPointerType>);
               }) &&
         holds(first, llvm::IsaPred<InitOp>);
}

/// Merges an election with an equal one that only computation precedes.
LogicalResult ElectOp::canonicalize(ElectOp op, PatternRewriter &rewriter) {
  Operation *before = op->getPrevNode();
  while (before && isMemoryEffectFree(before))
    before = before->getPrevNode();
  auto previous = dyn_cast_or_null<ElectOp>(before);
  if (!previous || previous.getScope() != op.getScope())
    return rewriter.notifyMatchFailure(op, "follows no equal election");
  if (mayNeedBarrier(previous, op))
    return rewriter.notifyMatchFailure(op, "may reach a peer after an init");
  rewriter.inlineBlockBefore(previous.getBody(), op.getBody(),
                             op.getBody()->begin());
  rewriter.eraseOp(previous);
  return success();
}
