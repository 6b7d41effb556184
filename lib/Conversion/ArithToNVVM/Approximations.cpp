//===- Approximations.cpp - Functions under fast-math flags ---------------===//
//
// These use the forms that flush subnormal numbers, since ptxas surrounds the
// others with a comparison and two multiplications.
//
//===----------------------------------------------------------------------===//

#include "ArithToNVVM/Patterns.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <numbers>

using namespace mlir;
using namespace tilering;

namespace {
/// Emits the special-function instructions on f32.
class Approximator {
public:
  Approximator(Location loc, OpBuilder &builder) : b(loc, builder) {}

  Value emit(arith::DivFOp, Value x, Value y) { return divide(x, y); }
  Value emit(math::CosOp, Value x) { return cos(x); }
  Value emit(math::Exp2Op, Value x) { return exp2(x); }
  Value emit(math::ExpOp, Value x) {
    return exp2(scale(x, std::numbers::log2e));
  }
  Value emit(math::Log10Op, Value x) {
    return scale(log2(x), std::numbers::ln2 / std::numbers::ln10);
  }
  Value emit(math::Log2Op, Value x) { return log2(x); }
  Value emit(math::LogOp, Value x) { return scale(log2(x), std::numbers::ln2); }
  Value emit(math::PowFOp, Value x, Value y) {
    return exp2(LLVM::FMulOp::create(b, log2(x), y));
  }
  Value emit(math::RsqrtOp, Value x) {
    return call("llvm.nvvm.rsqrt.approx.ftz.f", x);
  }
  Value emit(math::SinOp, Value x) { return sin(x); }
  SmallVector<Value> emit(math::SincosOp, Value x) { return {sin(x), cos(x)}; }
  Value emit(math::SqrtOp, Value x) {
    return call("llvm.nvvm.sqrt.approx.ftz.f", x);
  }
  Value emit(math::TanOp, Value x) {
    Value sine = sin(x);
    return divide(sine, cos(x));
  }
  Value emit(math::TanhOp, Value x) {
    return LLVM::TanhOp::create(b, x, LLVM::FastmathFlags::afn);
  }

private:
  Value call(StringRef name, Value x) {
    return emitIntrinsic(b, name, x.getType(), x);
  }
  Value cos(Value x) { return call("llvm.nvvm.cos.approx.ftz.f", x); }
  Value exp2(Value x) { return call("llvm.nvvm.ex2.approx.ftz", x); }
  Value log2(Value x) { return call("llvm.nvvm.lg2.approx.ftz.f", x); }
  Value sin(Value x) { return call("llvm.nvvm.sin.approx.ftz.f", x); }

  /// Unlike `div.approx`, this lets a row share the reciprocal of its divisor.
  Value divide(Value x, Value y) {
    return LLVM::FMulOp::create(
        b, x, NVVM::RcpApproxFtzF32Op::create(b, y.getType(), y));
  }
  Value scale(Value x, double factor) {
    return LLVM::FMulOp::create(b, x, emitFloat(b, x.getType(), factor));
  }

  ImplicitLocOpBuilder b;
};

template <typename OpT>
struct Approximate : ConvertOpToLLVMPattern<OpT> {
  using ConvertOpToLLVMPattern<OpT>::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(OpT op, typename OpT::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    arith::FastMathFlags permits = arith::FastMathFlags::afn;
    if (std::is_same_v<OpT, arith::DivFOp>)
      permits |= arith::FastMathFlags::arcp;
    if (!bitEnumContainsAny(op.getFastmath(), permits))
      return rewriter.notifyMatchFailure(op, "must be precise");
    ValueRange operands = adaptor.getOperands();
    if (!operands.front().getType().isF32())
      return rewriter.notifyMatchFailure(op, "is not on f32");

    Approximator approximator(op.getLoc(), rewriter);
    if constexpr (OpT::template hasTrait<OpTrait::OneOperand>())
      rewriter.replaceOp(op, approximator.emit(op, operands[0]));
    else
      rewriter.replaceOp(op, approximator.emit(op, operands[0], operands[1]));
    return success();
  }
};
} // namespace

void tilering::populateApproximationPatterns(const LLVMTypeConverter &converter,
                                             RewritePatternSet &patterns) {
  patterns.add<Approximate<arith::DivFOp>, Approximate<math::CosOp>,
               Approximate<math::Exp2Op>, Approximate<math::ExpOp>,
               Approximate<math::Log10Op>, Approximate<math::Log2Op>,
               Approximate<math::LogOp>, Approximate<math::PowFOp>,
               Approximate<math::RsqrtOp>, Approximate<math::SinOp>,
               Approximate<math::SincosOp>, Approximate<math::SqrtOp>,
               Approximate<math::TanOp>, Approximate<math::TanhOp>>(
      converter, overrideBenefit);
}
