//===- TmaOps.cpp - The ops of the tma dialect ----------------------------===//

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/PatternMatch.h"
#include "tilering/Dialect/Tma/IR/Tma.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tma;

#define GET_OP_CLASSES
#include "tilering/Dialect/Tma/IR/TmaOps.cpp.inc"

//===----------------------------------------------------------------------===//
// Shared memory
//===----------------------------------------------------------------------===//

LogicalResult StageOp::inferReturnTypes(MLIRContext *, std::optional<Location>,
                                        Adaptor adaptor,
                                        SmallVectorImpl<Type> &types) {
  auto stages = dyn_cast<StagesType>(adaptor.getStages().getType());
  if (!stages)
    return failure();
  llvm::append_range(types, stages.getFields());
  return success();
}

LogicalResult PermuteOp::inferReturnTypes(MLIRContext *,
                                          std::optional<Location> loc,
                                          Adaptor adaptor,
                                          SmallVectorImpl<Type> &types) {
  auto source = dyn_cast<ViewType>(adaptor.getSource().getType());
  ArrayRef<int64_t> permutation = adaptor.getPermutation();
  if (!source || std::ssize(permutation) != source.getRank() ||
      !isPermutationVector(permutation))
    return emitOptionalError(loc, "permutation must list each dimension once");
  types.push_back(source.permute(permutation));
  return success();
}

Value PermuteOp::getViewSource() { return getSource(); }

OpFoldResult PermuteOp::fold(FoldAdaptor) {
  if (isIdentityPermutation(getPermutation()))
    return getSource();
  auto inner = getSource().getDefiningOp<PermuteOp>();
  if (!inner)
    return {};
  setPermutation(applyPermutation(inner.getPermutation(), getPermutation()));
  getSourceMutable().assign(inner.getSource());
  return getResult();
}

//===----------------------------------------------------------------------===//
// Copies and mbarriers
//===----------------------------------------------------------------------===//

Value TensorMapOp::getViewSource() { return getArray(); }

LogicalResult TensorMapOp::verify() {
  MemRefType array = getArray().getType();
  ViewType view = getType().getView();
  if (array.getRank() != getType().getArrayRank() ||
      array.getElementType() != view.getElementType())
    return emitOpError("is not possible: the array and the tile differ in rank "
                       "or element type");
  if (std::optional<std::string> obstacle =
          findTensorMapObstacle(array, view, getType().getTileDims()))
    return emitOpError() << "is not possible: " << *obstacle;
  return success();
}

LogicalResult tma::verifyRunsInAllThreads(Operation *op) {
  if (op->getParentOfType<ElectOp>())
    return op->emitOpError("needs all threads, but is run by one");
  return success();
}

static LogicalResult verifyRunsInOneThread(Operation *op) {
  auto elect = op->getParentOfType<ElectOp>();
  if (!elect || elect.getScope() != Scope::Group)
    return op->emitOpError("must be inside a 'tma.elect group'");
  return success();
}

template <typename CopyOp>
static LogicalResult verifyCopy(CopyOp op) {
  int64_t rank = op.getMap().getType().getArrayRank();
  if (std::ssize(op.getCoordinates()) != rank)
    return op.emitOpError()
           << "needs " << rank << (rank == 1 ? " coordinate" : " coordinates")
           << ", but has " << op.getCoordinates().size();
  return verifyRunsInOneThread(op);
}

LogicalResult LoadOp::verify() { return verifyCopy(*this); }
LogicalResult StoreOp::verify() { return verifyCopy(*this); }
LogicalResult StoreWaitOp::verify() { return verifyRunsInOneThread(*this); }
LogicalResult InitOp::verify() { return verifyRunsInOneThread(*this); }

//===----------------------------------------------------------------------===//
// Threads
//===----------------------------------------------------------------------===//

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
  if (getScope() == Scope::Block)
    return emitOpError("scope must be 'warp' or 'group'");
  if (!getThreadGroup(*this))
    return emitOpError("must be inside a kernel");

  WalkResult result = getBody()->walk([&](Operation *op) {
    if (!isa<ElectOp, SyncOp>(op) &&
        llvm::none_of(op->getOperandTypes(), llvm::IsaPred<TensorType>) &&
        llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>))
      return WalkResult::advance();
    op->emitOpError("needs all threads, but is run by one").attachNote(getLoc())
        << "elected here";
    return WalkResult::interrupt();
  });
  return failure(result.wasInterrupted());
}

/// Merges an election with an equal one that only computation precedes.
LogicalResult ElectOp::canonicalize(ElectOp op, PatternRewriter &rewriter) {
  Operation *before = op->getPrevNode();
  while (before && isMemoryEffectFree(before))
    before = before->getPrevNode();
  auto previous = dyn_cast_or_null<ElectOp>(before);
  if (!previous || previous.getScope() != op.getScope())
    return rewriter.notifyMatchFailure(op, "follows no equal election");
  rewriter.inlineBlockBefore(previous.getBody(), op.getBody(),
                             op.getBody()->begin());
  rewriter.eraseOp(previous);
  return success();
}

LogicalResult SyncOp::verify() {
  if (!getThreadGroup(*this))
    return emitOpError("must be inside a kernel");
  return success();
}
