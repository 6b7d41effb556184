//===- Casts.cpp - Conversions to and from floats -------------------------===//
//
// LLVM has no fp8 types. Such a value is an i8 here, so the functions below
// take its format separately.
//
//===----------------------------------------------------------------------===//

#include "ArithToNVVM/Patterns.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace tilering;
using arith::RoundingMode;
using LLVM::FCmpPredicate;

static bool isFp8(Type type) {
  return isa<Float8E4M3FNType, Float8E5M2Type>(type);
}

static Value emitBitcast(ImplicitLocOpBuilder &b, Type type, Value value) {
  return value.getType() == type ? value
                                 : LLVM::BitcastOp::create(b, type, value);
}

/// Converts to a type that holds every value of `from`.
static Value emitExtension(ImplicitLocOpBuilder &b, Value value, Type from,
                           Type to) {
  if (from == to)
    return value;
  if (!isFp8(from))
    return LLVM::FPExtOp::create(b, to, value);

  Value pair = emitBitcast(b, VectorType::get(2, b.getI8Type()),
                           LLVM::ZExtOp::create(b, b.getI16Type(), value));
  Value halves = NVVM::ConvertF8x2ToF16x2Op::create(
      b, VectorType::get(2, b.getF16Type()), pair, /*relu=*/false, from);
  Value half = LLVM::ExtractElementOp::create(
      b, halves, emitInteger(b, b.getI32Type(), 0));
  if (!to.isBF16())
    return emitExtension(b, half, half.getType(), to);
  return LLVM::FPTruncOp::create(
      b, to, LLVM::FPExtOp::create(b, b.getF32Type(), half));
}

/// Narrows f64 to f32 and sets the last bit if that was inexact, so that a
/// second rounding does not take the result for a tie.
static Value emitRoundToOdd(ImplicitLocOpBuilder &b, Value value) {
  Value narrow = emitIntrinsic(b, "llvm.nvvm.d2f.rz", b.getF32Type(), value);
  Value isInexact =
      LLVM::FCmpOp::create(b, FCmpPredicate::one, value,
                           LLVM::FPExtOp::create(b, value.getType(), narrow));
  Value bits = emitBitcast(b, b.getI32Type(), narrow);
  bits = LLVM::OrOp::create(b, bits,
                            LLVM::ZExtOp::create(b, bits.getType(), isInexact));
  return emitBitcast(b, b.getF32Type(), bits);
}

/// Narrows f32 or f64 to the nearest value, with ties to even.
static Value emitNearest(ImplicitLocOpBuilder &b, Value value, Type to) {
  if (!isFp8(to))
    return LLVM::FPTruncOp::create(b, to, value);
  if (value.getType().isF64())
    value = emitRoundToOdd(b, value);
  Value pair = NVVM::ConvertF32x2ToF8x2Op::create(
      b, b.getI16Type(), emitFloat(b, b.getF32Type(), 0), value,
      NVVM::FPRoundingMode::RN, NVVM::SaturationMode::SATFINITE,
      /*relu=*/false, to);
  Value code = LLVM::TruncOp::create(b, b.getI8Type(), pair);
  if (isa<Float8E4M3FNType>(to))
    return code;

  // The instruction turns infinity into the code just before it.
  Value isInfinite =
      LLVM::IsFPClass::create(b, b.getI1Type(), value, llvm::fcInf);
  return LLVM::AddOp::create(
      b, code, LLVM::ZExtOp::create(b, code.getType(), isInfinite));
}

/// Narrows f32 or f64 in any mode but to nearest even: the result is the
/// nearest value or one of its neighbours, whose codes differ from it by one.
static Value emitCorrected(ImplicitLocOpBuilder &b, Value value, FloatType to,
                           RoundingMode mode) {
  Type from = value.getType(), codeType = b.getIntegerType(to.getWidth());
  Value nearest = emitNearest(b, value, to);
  Value code = emitBitcast(b, codeType, nearest);
  auto magnitudeOf = [&](Value someCode) -> Value {
    Value narrow = emitBitcast(b, nearest.getType(), someCode);
    return LLVM::FAbsOp::create(b, emitExtension(b, narrow, to, from));
  };
  auto compare = [&](FCmpPredicate predicate, Value lhs, Value rhs) -> Value {
    return LLVM::FCmpOp::create(b, predicate, lhs, rhs);
  };
  Value exact = LLVM::FAbsOp::create(b, value), rounded = magnitudeOf(code);
  Value one = emitInteger(b, codeType, 1);

  Value isAbove = compare(FCmpPredicate::ogt, rounded, exact);
  Value inward = LLVM::SelectOp::create(
      b, isAbove, LLVM::SubOp::create(b, code, one), code);
  if (mode == RoundingMode::toward_zero)
    return emitBitcast(b, nearest.getType(), inward);

  Value isBelow = compare(FCmpPredicate::olt, rounded, exact);
  if (isFp8(to)) {
    double largest =
        APFloat::getLargest(to.getFloatSemantics()).convertToDouble();
    isBelow = LLVM::AndOp::create(
        b, isBelow,
        compare(FCmpPredicate::olt, rounded, emitFloat(b, from, largest)));
  }
  Value outward = LLVM::SelectOp::create(
      b, isBelow, LLVM::AddOp::create(b, code, one), code);

  if (mode == RoundingMode::to_nearest_away) {
    Value below = LLVM::FSubOp::create(b, exact, rounded);
    Value above = LLVM::FSubOp::create(b, magnitudeOf(outward), exact);
    code = LLVM::SelectOp::create(b, compare(FCmpPredicate::oeq, below, above),
                                  outward, code);
  } else {
    Value goesOutward = compare(
        mode == RoundingMode::upward ? FCmpPredicate::ogt : FCmpPredicate::olt,
        value, emitFloat(b, from, 0));
    code = LLVM::SelectOp::create(b, goesOutward, outward, inward);
  }
  return emitBitcast(b, nearest.getType(), code);
}

/// Returns the intrinsic for a directed rounding, if there is one.
static std::optional<StringRef> findTruncation(Type from, Type to,
                                               RoundingMode mode) {
  if (to.isF32() && mode == RoundingMode::downward)
    return "llvm.nvvm.d2f.rm";
  if (to.isF32() && mode == RoundingMode::upward)
    return "llvm.nvvm.d2f.rp";
  if (mode != RoundingMode::toward_zero)
    return std::nullopt;
  if (to.isF32())
    return "llvm.nvvm.d2f.rz";
  if (from.isF32() && to.isF16())
    return "llvm.nvvm.f2f16.rz";
  if (from.isF32() && to.isBF16())
    return "llvm.nvvm.f2bf16.rz";
  return std::nullopt;
}

namespace {
struct LowerExtension : ConvertOpToLLVMPattern<arith::ExtFOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(arith::ExtFOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    rewriter.replaceOp(op, emitExtension(b, adaptor.getIn(),
                                         op.getIn().getType(), op.getType()));
    return success();
  }
};

/// Upstream's pattern passes the rounding mode to LLVM, whose NVPTX back end
/// rounds to nearest without a word.
struct LowerTruncation : ConvertOpToLLVMPattern<arith::TruncFOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(arith::TruncFOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    auto to = dyn_cast<FloatType>(op.getType());
    if (!to)
      return rewriter.notifyMatchFailure(op, "is not on a scalar");
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    Value value = adaptor.getIn();
    if (!value.getType().isF64())
      value = emitExtension(b, value, value.getType(), b.getF32Type());

    RoundingMode mode =
        op.getRoundingmode().value_or(RoundingMode::to_nearest_even);
    if (mode == RoundingMode::to_nearest_even)
      value = emitNearest(b, value, to);
    else if (auto intrinsic = findTruncation(value.getType(), to, mode))
      value = emitIntrinsic(b, *intrinsic, to, value);
    else
      value = emitCorrected(b, value, to, mode);
    rewriter.replaceOp(op, value);
    return success();
  }
};

/// Saturates, where LLVM's plain conversions would give poison.
template <typename OpT>
struct LowerFloatToInteger : ConvertOpToLLVMPattern<OpT> {
  using ConvertOpToLLVMPattern<OpT>::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(OpT op, typename OpT::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    constexpr bool isSigned = std::is_same_v<OpT, arith::FPToSIOp>;
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    Value value = adaptor.getIn();
    // LLVM's NVPTX back end gets every conversion to i1 wrong.
    if (op.getType().isInteger(1)) {
      rewriter.replaceOpWithNewOp<LLVM::FCmpOp>(
          op, isSigned ? FCmpPredicate::ole : FCmpPredicate::oge, value,
          emitFloat(b, value.getType(), isSigned ? -1 : 1));
      return success();
    }

    StringRef name = isSigned ? "llvm.fptosi.sat" : "llvm.fptoui.sat";
    // Only between these types does a bare `cvt` also take NaN to zero.
    if (value.getType().isF32() && op.getType().isInteger(32))
      name = isSigned ? "llvm.nvvm.f2i.rz" : "llvm.nvvm.f2ui.rz";
    rewriter.replaceOp(op, emitIntrinsic(b, name, op.getType(), value));
    return success();
  }
};

/// LLVM's NVPTX back end would turn a signed `true` into +1 in bf16.
struct LowerSignedBoolean : ConvertOpToLLVMPattern<arith::SIToFPOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(arith::SIToFPOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    if (!op.getIn().getType().isInteger(1))
      return rewriter.notifyMatchFailure(op, "is not of a boolean");
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    Value minusOne = emitFloat(b, op.getType(), -1);
    Value zero = emitFloat(b, op.getType(), 0);
    rewriter.replaceOpWithNewOp<LLVM::SelectOp>(op, adaptor.getIn(), minusOne,
                                                zero);
    return success();
  }
};
} // namespace

void tilering::populateCastPatterns(const LLVMTypeConverter &converter,
                                    RewritePatternSet &patterns) {
  patterns.add<LowerExtension, LowerFloatToInteger<arith::FPToSIOp>,
               LowerFloatToInteger<arith::FPToUIOp>, LowerSignedBoolean,
               LowerTruncation>(converter, overrideBenefit);
}
