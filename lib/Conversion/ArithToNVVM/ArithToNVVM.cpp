//===- ArithToNVVM.cpp - Scalar arithmetic on the chip --------------------===//

#include "ArithToNVVM/Patterns.h"
#include "Dialect/Tile/Transforms/Arithmetic.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "tilering/Conversion/Patterns.h"

using namespace mlir;
using namespace tilering;

/// Returns whether the chip performs `op` on f16 and bf16.
static bool hasHalfInstruction(Operation *op) {
  if (isa<math::MathDialect>(op->getDialect()))
    return isa<math::AbsFOp, math::ClampFOp, math::CopySignOp, math::FmaOp>(op);
  return !isa<arith::DivFOp, arith::FPToSIOp, arith::FPToUIOp, arith::RemFOp>(
      op);
}

namespace {
struct PromoteNarrowFloats : RewritePattern {
  explicit PromoteNarrowFloats(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), promotionBenefit, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    if (!tile::isPromotable(op, /*width=*/8) &&
        (!tile::isPromotable(op, /*width=*/16) || hasHalfInstruction(op)))
      return rewriter.notifyMatchFailure(op, "needs no wider type");
    tile::promote(rewriter, op);
    return success();
  }
};
} // namespace

void tilering::populateArithToNVVMPatterns(const LLVMTypeConverter &converter,
                                           RewritePatternSet &patterns) {
  patterns.add<PromoteNarrowFloats>(patterns.getContext());
  populateApproximationPatterns(converter, patterns);
  populateCastPatterns(converter, patterns);
  populateFunctionPatterns(converter, patterns);
  populateIntegerPatterns(converter, patterns);
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
}
