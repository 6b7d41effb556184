//===- Scopes.cpp - Scopes as grids of one block --------------------------===//

#include "TensorToTile/Scopes.h"

#include "Common/HostFunctions.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace tilering;

static bool isInside(Operation *op, Value value) {
  return op->isAncestor(value.getParentBlock()->getParentOp());
}

/// Returns the use of the first tensor in the chain of updates that gives the
/// value of `use`.
static OpOperand *findFirstUpdate(tile::ScopeOp scope, OpOperand *use) {
  while (isInside(scope, use->get())) {
    OpOperand *before = getUpdated(cast<OpResult>(use->get()));
    if (!before)
      break;
    use = before;
  }
  return use;
}

/// Moves what computes the integer `value` out of `scope`.
static LogicalResult hoist(RewriterBase &rewriter, tile::ScopeOp scope,
                           Value value) {
  if (!isInside(scope, value))
    return success();
  Operation *op = value.getDefiningOp();
  if (!value.getType().isIntOrIndex() || op->getNumRegions() ||
      !isMemoryEffectFree(op) || isa<tensor::ExtractOp>(op))
    return failure();
  for (Value operand : op->getOperands())
    if (failed(hoist(rewriter, scope, operand)))
      return failure();
  rewriter.moveOpBefore(op, scope);
  return success();
}

/// Returns a new tensor, before `scope`, with the shape of `value`.
static FailureOr<Value> createOutput(RewriterBase &rewriter,
                                     tile::ScopeOp scope, Value value) {
  auto type = cast<RankedTensorType>(value.getType());
  SmallVector<Value> sizes;
  for (int64_t dim : llvm::seq(type.getRank())) {
    if (!type.isDynamicDim(dim))
      continue;
    rewriter.setInsertionPoint(value.getDefiningOp());
    ReifiedRankedShapedTypeDims shapes;
    if (failed(reifyResultShapes(rewriter, value.getDefiningOp(), shapes)))
      return failure();
    sizes.push_back(getValueOrCreateConstantIndexOp(
        rewriter, value.getLoc(),
        shapes[cast<OpResult>(value).getResultNumber()][dim]));
    if (failed(hoist(rewriter, scope, sizes.back())))
      return failure();
  }
  rewriter.setInsertionPoint(scope);
  return tensor::EmptyOp::create(rewriter, value.getLoc(), type, sizes)
      .getResult();
}

/// Fills cost less to repeat than to pass, and their memory is no output.
static void repeatFills(RewriterBase &rewriter, tile::ScopeOp scope) {
  SetVector<Value> used;
  getUsedValuesDefinedAbove(scope.getRegion(), used);
  rewriter.setInsertionPointToStart(scope.getBody());
  for (Value value : used) {
    auto fill = value.getDefiningOp<linalg::FillOp>();
    auto empty =
        (fill ? fill.getOutputs()[0] : value).getDefiningOp<tensor::EmptyOp>();
    if (!empty)
      continue;
    Value own = rewriter.clone(*empty)->getResult(0);
    if (fill)
      own =
          linalg::FillOp::create(rewriter, fill.getLoc(), fill.getInputs(), own)
              .getResult(0);
    replaceAllUsesInRegionWith(value, own, scope.getRegion());
  }
}

/// Returns true if `original` is a slice of the tensor that takes `result`.
static bool returnsToItsPlace(Value result, Value original) {
  auto slice = original.getDefiningOp<tensor::ExtractSliceOp>();
  return slice && llvm::any_of(result.getUsers(), [&](Operation *user) {
           auto insert = dyn_cast<tensor::InsertSliceOp>(user);
           return insert && insert.getDest() == slice.getSource();
         });
}

static void hoistSlice(RewriterBase &rewriter, tile::ScopeOp scope,
                       Operation *slice) {
  if (scope->isAncestor(slice) &&
      llvm::all_of(slice->getOperands(), [&](Value operand) {
        return succeeded(hoist(rewriter, scope, operand));
      }))
    rewriter.moveOpBefore(slice, scope);
}

LogicalResult fusion::convertToForall(RewriterBase &rewriter,
                                      tile::ScopeOp scope) {
  Operation *yield = scope.getBody()->getTerminator();
  repeatFills(rewriter, scope);
  SmallVector<Value> outputs;
  for (OpOperand &yielded : yield->getOpOperands()) {
    OpOperand *first = findFirstUpdate(scope, &yielded);
    if (returnsToItsPlace(scope.getResult(yielded.getOperandNumber()),
                          first->get()))
      hoistSlice(rewriter, scope, first->get().getDefiningOp());
    if (!isInside(scope, first->get())) {
      outputs.push_back(first->get());
      continue;
    }
    FailureOr<Value> output = createOutput(rewriter, scope, first->get());
    if (failed(output))
      return scope.emitOpError() << "has a result whose shape the host cannot "
                                    "compute: number "
                                 << yielded.getOperandNumber();
    outputs.push_back(*output);
    if (first->get().getDefiningOp<tensor::EmptyOp>())
      first->set(*output);
  }

  Location loc = scope.getLoc();
  rewriter.setInsertionPoint(scope);
  auto forall = scf::ForallOp::create(
      rewriter, loc, ArrayRef<OpFoldResult>{rewriter.getIndexAttr(1)}, outputs,
      /*mapping=*/std::nullopt);
  rewriter.inlineBlockBefore(scope.getBody(), forall.getTerminator());
  // The one block sees each output as it was until it writes there.
  for (auto [output, shared] :
       llvm::zip_equal(outputs, forall.getRegionOutArgs()))
    replaceAllUsesInRegionWith(output, shared, forall.getRegion());

  for (auto [value, shared] :
       llvm::zip_equal(yield->getOperands(), forall.getRegionOutArgs())) {
    rewriter.setInsertionPoint(yield);
    SmallVector<OpFoldResult> sizes =
        tensor::getMixedSizes(rewriter, loc, shared);
    rewriter.setInsertionPointToEnd(forall.getTerminator().getBody());
    tensor::ParallelInsertSliceOp::create(
        rewriter, loc, value, shared,
        SmallVector<OpFoldResult>(sizes.size(), rewriter.getIndexAttr(0)),
        sizes,
        SmallVector<OpFoldResult>(sizes.size(), rewriter.getIndexAttr(1)));
  }
  rewriter.eraseOp(yield);
  rewriter.replaceOp(scope, forall);
  return success();
}
