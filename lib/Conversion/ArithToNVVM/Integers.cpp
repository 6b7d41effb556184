//===- Integers.cpp - Integer ops without undefined behavior --------------===//
//
// Every element of a tile is computed, padding included, so a correct kernel
// can divide by zero. LLVM could then delete the code around the division,
// barriers and all.
//
//===----------------------------------------------------------------------===//

#include "ArithToNVVM/Patterns.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace tilering;
using LLVM::ICmpPredicate;

namespace {
/// Divides by one wherever LLVM leaves the result undefined.
template <typename OpT, typename LLVMOp>
struct LowerDivision : ConvertOpToLLVMPattern<OpT> {
  using ConvertOpToLLVMPattern<OpT>::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(OpT op, typename OpT::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    constexpr bool isSigned =
        llvm::is_one_of<OpT, arith::DivSIOp, arith::RemSIOp>::value;
    Value lhs = adaptor.getLhs(), rhs = adaptor.getRhs();
    APInt constant;
    if (matchPattern(rhs, m_ConstantInt(&constant)) && !constant.isZero() &&
        !constant.isAllOnes())
      return rewriter.notifyMatchFailure(op, "is always defined");

    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    Type type = lhs.getType();
    // A signed boolean cannot be one.
    if (type.isInteger(1)) {
      constexpr bool isQuotient =
          llvm::is_one_of<OpT, arith::DivSIOp, arith::DivUIOp>::value;
      rewriter.replaceOp(op, isQuotient ? lhs : emitInteger(b, type, 0));
      return success();
    }

    Value isUndefined = emitCompare(b, ICmpPredicate::eq, rhs, 0);
    if (isSigned) {
      Value isLeast = emitCompare(b, ICmpPredicate::eq, lhs,
                                  llvm::minIntN(type.getIntOrFloatBitWidth()));
      Value overflows = LLVM::AndOp::create(
          b, isLeast, emitCompare(b, ICmpPredicate::eq, rhs, -1));
      isUndefined = LLVM::OrOp::create(b, isUndefined, overflows);
    }
    rewriter.replaceOpWithNewOp<LLVMOp>(
        op, lhs,
        LLVM::SelectOp::create(b, isUndefined, emitInteger(b, type, 1), rhs));
    return success();
  }
};

/// Takes the distance modulo the width, where LLVM would give poison.
template <typename OpT, typename LLVMOp>
struct LowerShift : ConvertOpToLLVMPattern<OpT> {
  using ConvertOpToLLVMPattern<OpT>::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(OpT op, typename OpT::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Value distance = adaptor.getRhs();
    unsigned width = distance.getType().getIntOrFloatBitWidth();
    APInt constant;
    if (matchPattern(distance, m_ConstantInt(&constant)) && constant.ult(width))
      return rewriter.notifyMatchFailure(op, "is always defined");

    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    rewriter.replaceOpWithNewOp<LLVMOp>(
        op, adaptor.getLhs(),
        LLVM::URemOp::create(b, distance,
                             emitInteger(b, distance.getType(), width)));
    return success();
  }
};

/// Upstream's pattern forgets to convert `index`.
struct LowerAddWithCarry : ConvertOpToLLVMPattern<arith::AddUIExtendedOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(arith::AddUIExtendedOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    Value sum = LLVM::AddOp::create(b, adaptor.getLhs(), adaptor.getRhs());
    Value carry =
        LLVM::ICmpOp::create(b, ICmpPredicate::ult, sum, adaptor.getLhs());
    rewriter.replaceOp(op, {sum, carry});
    return success();
  }
};
} // namespace

void tilering::populateIntegerPatterns(const LLVMTypeConverter &converter,
                                       RewritePatternSet &patterns) {
  patterns.add<LowerAddWithCarry, LowerDivision<arith::DivSIOp, LLVM::SDivOp>,
               LowerDivision<arith::DivUIOp, LLVM::UDivOp>,
               LowerDivision<arith::RemSIOp, LLVM::SRemOp>,
               LowerDivision<arith::RemUIOp, LLVM::URemOp>,
               LowerShift<arith::ShLIOp, LLVM::ShlOp>,
               LowerShift<arith::ShRSIOp, LLVM::AShrOp>,
               LowerShift<arith::ShRUIOp, LLVM::LShrOp>>(converter,
                                                         overrideBenefit);
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
}
