//===- Slices.cpp - Views that upstream can read --------------------------===//

#include "TensorToTile/Slices.h"

#include "mlir/IR/PatternMatch.h"
#include "tilering/Analysis/ArrayWindow.h"

using namespace mlir;
using namespace tilering;

FailureOr<Value> fusion::dropByCollapsing(RewriterBase &rewriter,
                                          memref::SubViewOp op) {
  SmallVector<OpFoldResult> sizes = op.getMixedSizes();
  llvm::SmallBitVector dropped = findDroppedDims(op);
  if (dropped.none() ||
      std::cmp_equal(dropped.count(), llvm::count_if(sizes, isOneInteger)))
    return failure();

  // A group has the stride of its last dimension that is not of size 1, or else
  // of its first.
  SmallVector<ReassociationIndices> groups(1);
  for (int dim : llvm::seq<int>(sizes.size())) {
    if (!dropped[dim] && dim != dropped.find_first_unset())
      groups.emplace_back();
    groups.back().push_back(dim);
  }
  rewriter.setInsertionPoint(op);
  Location loc = op.getLoc();
  Value whole = memref::SubViewOp::create(rewriter, loc, op.getSource(),
                                          op.getMixedOffsets(), sizes,
                                          op.getMixedStrides());
  Value view = memref::CollapseShapeOp::create(rewriter, loc, whole, groups);
  if (!memref::CastOp::areCastCompatible(view.getType(), op.getType())) {
    rewriter.eraseOp(view.getDefiningOp());
    rewriter.eraseOp(whole.getDefiningOp());
    return failure();
  }
  view = rewriter.createOrFold<memref::CastOp>(loc, op.getType(), view);
  rewriter.replaceOp(op, view);
  return view;
}
