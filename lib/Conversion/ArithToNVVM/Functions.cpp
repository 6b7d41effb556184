//===- Functions.cpp - Precise mathematical functions ---------------------===//

#include "ArithToNVVM/Patterns.h"
#include "Common/TakePatterns.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace tilering;
using LLVM::ICmpPredicate;

static Value emitAbs(ImplicitLocOpBuilder &b, Value value) {
  return LLVM::AbsOp::create(b, value.getType(), value,
                             /*is_int_min_poison=*/false);
}

/// Raises `base` to the magnitude of `exponent` by repeated squaring. LLVM
/// unrolls the loop if the exponent is a constant.
template <typename MulOp>
static Value emitPower(RewriterBase &rewriter, ImplicitLocOpBuilder &b,
                       Value one, Value base, Value exponent) {
  SmallVector<Value> start = {one, base, emitAbs(b, exponent)};
  Block *before = b.getInsertionBlock();
  Block *after = rewriter.splitBlock(before, b.getInsertionPoint());
  Block *loop = b.createBlock(after, ValueRange(start).getTypes(),
                              SmallVector<Location>(start.size(), b.getLoc()));

  Value power = loop->getArgument(0), square = loop->getArgument(1),
        bits = loop->getArgument(2);
  Value isOdd = LLVM::TruncOp::create(b, b.getI1Type(), bits);
  power =
      LLVM::SelectOp::create(b, isOdd, MulOp::create(b, power, square), power);
  square = MulOp::create(b, square, square);
  bits = LLVM::LShrOp::create(b, bits, emitInteger(b, bits.getType(), 1));
  LLVM::CondBrOp::create(b, emitCompare(b, ICmpPredicate::ne, bits, 0), loop,
                         ValueRange{power, square, bits}, after, ValueRange());

  b.setInsertionPointToEnd(before);
  LLVM::BrOp::create(b, start, loop);
  b.setInsertionPointToStart(after);
  return power;
}

/// Gives a boolean, which can be neither one nor halved, room for both.
static Value emitWidenedBoolean(ImplicitLocOpBuilder &b, Value value) {
  return value.getType().isInteger(1)
             ? LLVM::SExtOp::create(b, b.getI32Type(), value)
             : value;
}

namespace {
struct LowerFloatPower : ConvertOpToLLVMPattern<math::FPowIOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(math::FPowIOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    Value exponent = emitWidenedBoolean(b, adaptor.getRhs());
    Value one = emitFloat(b, op.getType(), 1);
    Value power =
        emitPower<LLVM::FMulOp>(rewriter, b, one, adaptor.getLhs(), exponent);
    Value isNegative = emitCompare(b, ICmpPredicate::slt, exponent, 0);
    Value reciprocal = LLVM::FDivOp::create(b, one, power);
    rewriter.replaceOp(
        op, LLVM::SelectOp::create(b, isNegative, reciprocal, power));
    return success();
  }
};

struct LowerIntegerPower : ConvertOpToLLVMPattern<math::IPowIOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(math::IPowIOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    Value base = adaptor.getLhs();
    Value exponent = emitWidenedBoolean(b, adaptor.getRhs());
    Value power = emitPower<LLVM::MulOp>(
        rewriter, b, emitInteger(b, base.getType(), 1), base, exponent);
    // Only the reciprocals of 1 and -1 do not round to zero.
    Value isNegative = emitCompare(b, ICmpPredicate::slt, exponent, 0);
    Value vanishes = LLVM::AndOp::create(
        b, isNegative, emitCompare(b, ICmpPredicate::ne, emitAbs(b, base), 1));
    Value zero = emitInteger(b, base.getType(), 0);
    rewriter.replaceOp(op, LLVM::SelectOp::create(b, vanishes, zero, power));
    return success();
  }
};

struct LowerClamp : OpRewritePattern<math::ClampFOp> {
  using Base::Base;

  LogicalResult matchAndRewrite(math::ClampFOp op,
                                PatternRewriter &rewriter) const override {
    Value atMost = arith::MinimumFOp::create(
        rewriter, op.getLoc(), op.getValue(), op.getMax(), op.getFastmath());
    rewriter.replaceOpWithNewOp<arith::MaximumFOp>(op, atMost, op.getMin(),
                                                   op.getFastmath());
    return success();
  }
};

template <typename OpT, llvm::FPClassTest classes>
struct LowerClassTest : ConvertOpToLLVMPattern<OpT> {
  using ConvertOpToLLVMPattern<OpT>::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(OpT op, typename OpT::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    if (!isa<FloatType>(adaptor.getOperand().getType()))
      return rewriter.notifyMatchFailure(op, "is on a type that LLVM lacks");
    rewriter.replaceOpWithNewOp<LLVM::IsFPClass>(op, op.getType(),
                                                 adaptor.getOperand(), classes);
    return success();
  }
};

/// Without their sign, the normal values of a format are one range of codes.
struct LowerFp8IsNormal : ConvertOpToLLVMPattern<math::IsNormalOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(math::IsNormalOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Value code = adaptor.getOperand();
    if (!code.getType().isInteger(8))
      return rewriter.notifyMatchFailure(op, "is not on fp8");
    const llvm::fltSemantics &format =
        cast<FloatType>(op.getOperand().getType()).getFloatSemantics();
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    code = LLVM::AndOp::create(b, code, emitInteger(b, code.getType(), 0x7F));
    auto compare = [&](ICmpPredicate predicate, const APFloat &bound) {
      return emitCompare(b, predicate, code,
                         bound.bitcastToAPInt().getZExtValue());
    };
    Value isLargeEnough =
        compare(ICmpPredicate::uge, APFloat::getSmallestNormalized(format));
    rewriter.replaceOpWithNewOp<LLVM::AndOp>(
        op, isLargeEnough,
        compare(ICmpPredicate::ule, APFloat::getLargest(format)));
    return success();
  }
};

/// Drops the flags, under which LLVM would keep only 20 bits of an f64.
struct LowerSquareRoot : ConvertOpToLLVMPattern<math::SqrtOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(math::SqrtOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    rewriter.replaceOpWithNewOp<LLVM::SqrtOp>(op, adaptor.getOperand());
    return success();
  }
};
} // namespace

void tilering::populateFunctionPatterns(const LLVMTypeConverter &converter,
                                        RewritePatternSet &patterns) {
  MLIRContext *context = patterns.getContext();
  patterns.add<LowerClamp>(context);
  patterns
      .add<LowerClassTest<math::IsFiniteOp, llvm::fcFinite>,
           LowerClassTest<math::IsInfOp, llvm::fcInf>,
           LowerClassTest<math::IsNaNOp, llvm::fcNan>,
           LowerClassTest<math::IsNormalOp, llvm::fcNormal>, LowerFloatPower,
           LowerFp8IsNormal, LowerIntegerPower, LowerSquareRoot>(converter);

  // A kernel that needs only these does not pay for loading libdevice.
  RewritePatternSet intrinsics(context);
  populateMathToLLVMConversionPatterns(converter, intrinsics);
  takePatternsFor<math::AbsFOp, math::AbsIOp, math::CeilOp, math::CopySignOp,
                  math::CountLeadingZerosOp, math::CountTrailingZerosOp,
                  math::CtPopOp, math::FloorOp, math::FmaOp, math::RoundEvenOp,
                  math::RoundOp, math::TruncOp>(patterns,
                                                std::move(intrinsics));

  RewritePatternSet calls(context);
  populateLibDeviceConversionPatterns(converter, calls, libdeviceBenefit);
  takePatternsFor<arith::RemFOp, math::AcosOp, math::AcoshOp, math::AsinOp,
                  math::AsinhOp, math::Atan2Op, math::AtanOp, math::AtanhOp,
                  math::CbrtOp, math::CosOp, math::CoshOp, math::ErfOp,
                  math::ErfcOp, math::Exp2Op, math::ExpM1Op, math::ExpOp,
                  math::Log10Op, math::Log1pOp, math::Log2Op, math::LogOp,
                  math::PowFOp, math::RsqrtOp, math::SinOp, math::SincosOp,
                  math::SinhOp, math::TanOp, math::TanhOp>(patterns,
                                                           std::move(calls));
}
