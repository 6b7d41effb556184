//===- Tidy.cpp - Removes what translating left over ----------------------===//

#include "Tidy.h"

#include "Shapes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::importer;

/// Returns true if `op` gives the same number when its operands are wider.
static bool cannotWrap(Operation *op) {
  // A wide division is slow, unless its divisor is constant.
  if (isa<arith::CeilDivSIOp, arith::DivSIOp, arith::FloorDivSIOp>(op))
    return getConstantIntValue(op->getOperand(1)) > 0;
  return isa<arith::MaxSIOp, arith::MinSIOp>(op);
}

/// The translation narrows an `index` only where it is known to fit, so to
/// widen it again gives the same number.
static LogicalResult widen(arith::IndexCastOp cast, PatternRewriter &rewriter) {
  Operation *op = cast.getIn().getDefiningOp();
  if (!cast.getType().isIndex() || !op)
    return rewriter.notifyMatchFailure(cast, "widens no result");
  ImplicitLocOpBuilder b(op->getLoc(), rewriter);
  auto toIndex = [&](Value value) {
    return emitIntegerCast(b, value, cast.getType());
  };
  if (isa<arith::ExtSIOp, arith::IndexCastOp>(op)) {
    rewriter.replaceOp(cast, toIndex(op->getOperand(0)));
    return success();
  }
  // A shared op is left, or else each path to it would get a copy.
  auto isNarrow = [](Value operand) {
    Operation *source = operand.getDefiningOp();
    return source && !isa<arith::ConstantOp, arith::IndexCastOp>(source);
  };
  if (!cannotWrap(op) || llvm::count_if(op->getOperands(), isNarrow) > 1)
    return rewriter.notifyMatchFailure(cast, "may wrap, or is shared");
  auto operands = llvm::map_to_vector(op->getOperands(), toIndex);
  rewriter.replaceOp(cast, rewriter.create(op->getLoc(),
                                           op->getName().getIdentifier(),
                                           operands, cast.getType()));
  return success();
}

static LogicalResult dropSignOfSize(tile::AssumeOp assume,
                                    PatternRewriter &rewriter) {
  auto compare = assume.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!compare || compare.getPredicate() != arith::CmpIPredicate::sge ||
      !compare.getLhs().getDefiningOp<memref::DimOp>() ||
      !isZeroInteger(compare.getRhs()))
    return rewriter.notifyMatchFailure(assume,
                                       "says more than every size does");
  rewriter.eraseOp(assume);
  return success();
}

/// A front end states a fact again for each view that it makes.
static void dropRepeatedFacts(tile::KernelOp kernel) {
  DenseMap<Value, tile::AssumeOp> earlier;
  kernel.walk<WalkOrder::PreOrder>([&](tile::AssumeOp assume) {
    tile::AssumeOp &known = earlier[assume.getCondition()];
    if (known && known->getBlock()->findAncestorOpInBlock(*assume))
      assume.erase();
    else
      known = assume;
    return WalkResult::skip();
  });
}

void importer::tidy(tile::KernelOp kernel) {
  MLIRContext *context = kernel.getContext();
  RewritePatternSet patterns(context);
  patterns.add(dropSignOfSize).add(widen);
  scf::ForOp::getCanonicalizationPatterns(patterns, context);
  scf::IfOp::getCanonicalizationPatterns(patterns, context);
  scf::WhileOp::getCanonicalizationPatterns(patterns, context);
  tile::AssumeOp::getCanonicalizationPatterns(patterns, context);
  // The kernel is right whether or not this comes to rest.
  (void)applyPatternsGreedily(kernel, std::move(patterns));

  IRRewriter rewriter(context);
  DominanceInfo dominance(kernel);
  eliminateCommonSubExpressions(rewriter, dominance, kernel);
  dropRepeatedFacts(kernel);
}
