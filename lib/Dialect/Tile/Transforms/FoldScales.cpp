//===- FoldScales.cpp - Factors past masks and maxima ---------------------===//
//
// Rounding keeps the order of numbers, so a positive factor commutes with a
// maximum exactly. It also keeps infinities, which masks hide elements with.
//
//===----------------------------------------------------------------------===//

#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "tilering/Dialect/Tile/Transforms/Passes.h"

namespace tilering::tile {
#define GEN_PASS_DEF_TILEFOLDSCALESPASS
#include "tilering/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tilering::tile

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

namespace {
/// `tile * factor`, for a constant factor that is positive and finite.
struct Scaled {
  static std::optional<Scaled> match(Value value);

  /// Returns `value`, a tile or a scalar, times the factor.
  Value scale(OpBuilder &builder, Value value) const;

  arith::MulFOp op;
  Value tile;
  APFloat factor;
};
} // namespace

static bool mayContract(arith::FastMathFlags flags) {
  return bitEnumContainsAll(flags, arith::FastMathFlags::contract);
}

std::optional<Scaled> Scaled::match(Value value) {
  auto op = value.getDefiningOp<arith::MulFOp>();
  APFloat factor(0.0);
  if (!op || !mayContract(op.getFastmath()) ||
      !matchPattern(op.getRhs(), m_ConstantFloat(&factor)) ||
      !factor.isNormal() || factor.isNegative())
    return std::nullopt;
  return Scaled{op, op.getLhs(), factor};
}

Value Scaled::scale(OpBuilder &builder, Value value) const {
  TypedAttr constant =
      builder.getFloatAttr(getElementTypeOrSelf(value), factor);
  if (auto type = dyn_cast<ShapedType>(value.getType()))
    constant = DenseElementsAttr::get(type, Attribute(constant));
  // The product may now meet the infinities of a mask.
  arith::MulFOp like = op;
  return arith::MulFOp::create(
      builder, like.getLoc(), value,
      arith::ConstantOp::create(builder, like.getLoc(), constant),
      bitEnumClear(like.getFastmath(), arith::FastMathFlags::ninf));
}

///   select(mask, x * c, infinity)  ->  select(mask, x, infinity) * c
static LogicalResult scaleAfterMask(arith::SelectOp select,
                                    PatternRewriter &rewriter) {
  for (unsigned side : {1, 2}) {
    std::optional<Scaled> scaled = Scaled::match(select->getOperand(side));
    APFloat hidden(0.0);
    if (!scaled || !scaled->op->hasOneUse() ||
        !matchPattern(select->getOperand(3 - side), m_ConstantFloat(&hidden)) ||
        !hidden.isInfinity())
      continue;
    Operation *unscaled = rewriter.clone(*select);
    rewriter.modifyOpInPlace(unscaled,
                             [&] { unscaled->setOperand(side, scaled->tile); });
    rewriter.replaceOp(select, scaled->scale(rewriter, unscaled->getResult(0)));
    return success();
  }
  return rewriter.notifyMatchFailure(select, "hides no scaled tile");
}

static bool takesMaximum(ReduceOp reduce) {
  Block &body = *reduce.getBody();
  Operation &op = body.front();
  return reduce.getSources().size() == 1 &&
         isa<arith::MaximumFOp, arith::MaxNumFOp>(op) &&
         llvm::is_contained(op.getOperands(), body.getArgument(0)) &&
         llvm::is_contained(op.getOperands(), body.getArgument(1)) &&
         body.getTerminator()->getOperand(0) == op.getResult(0);
}

///   max(x * c)  ->  max(x) * c
static LogicalResult scaleAfterMaximum(ReduceOp reduce,
                                       PatternRewriter &rewriter) {
  std::optional<Scaled> scaled = Scaled::match(reduce.getSources().front());
  if (!scaled || !takesMaximum(reduce))
    return rewriter.notifyMatchFailure(reduce,
                                       "is no maximum of a scaled tile");
  Operation *unscaled = rewriter.clone(*reduce);
  rewriter.modifyOpInPlace(unscaled,
                           [&] { unscaled->setOperand(0, scaled->tile); });
  rewriter.replaceOp(reduce, scaled->scale(rewriter, unscaled->getResult(0)));
  return success();
}

namespace {
struct FoldScalesPass : tile::impl::TileFoldScalesPassBase<FoldScalesPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(scaleAfterMask).add(scaleAfterMaximum);
    // The kernel is right after each rewrite, so the driver may stop anywhere.
    (void)applyPatternsGreedily(getOperation(), std::move(patterns));
  }
};
} // namespace
