//===- Cursors.cpp - Cursors as integers ----------------------------------===//

#include "RingToTma/Cursors.h"

#include "Common/Structural.h"
#include "Common/Threads.h"
#include "tilering/Dialect/Ring/IR/Ring.h"

using namespace mlir;
using namespace tilering;

/// If two laps divide 2^32, a cursor is one counter of stages that may wrap.
/// Otherwise it is an index and a parity.
static bool isCounter(Type cursor) {
  return llvm::isPowerOf2_64(cast<ring::CursorType>(cursor).getCount());
}

namespace {
struct SplitStart : OpConversionPattern<ring::StartOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(ring::StartOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    SmallVector<Value> zeros(isCounter(op.getType()) ? 1 : 2, emitI32(b, 0));
    rewriter.replaceOpWithMultiple(op, {zeros});
    return success();
  }
};

struct SplitAdvance : OpConversionPattern<ring::AdvanceOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(ring::AdvanceOp op, OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    if (isCounter(op.getType())) {
      Value count = op.getCount() ? b.createOrFold<arith::IndexCastOp>(
                                        b.getI32Type(), op.getCount())
                                  : emitI32(b, 1);
      rewriter.replaceOpWithNewOp<arith::AddIOp>(op, adaptor.getCursor()[0],
                                                 count);
      return success();
    }
    Value index = adaptor.getCursor()[0], parity = adaptor.getCursor()[1];
    int64_t stages = op.getType().getCount();
    Value size = emitI32(b, stages), one = emitI32(b, 1);

    Value flip;
    if (op.getCount()) {
      // Two laps change nothing, so the rest fits in 32 bits, and adding them
      // makes a negative one positive.
      Value laps = arith::ConstantIndexOp::create(b, 2 * stages);
      Value count = arith::AddIOp::create(
          b, arith::RemSIOp::create(b, op.getCount(), laps), laps);
      Value sum = arith::AddIOp::create(
          b, index, arith::IndexCastUIOp::create(b, b.getI32Type(), count));
      index = arith::RemUIOp::create(b, sum, size);
      flip =
          arith::AndIOp::create(b, arith::DivUIOp::create(b, sum, size), one);
    } else {
      Value next = arith::AddIOp::create(b, index, one);
      Value wraps =
          arith::CmpIOp::create(b, arith::CmpIPredicate::eq, next, size);
      index = arith::SelectOp::create(b, wraps, emitI32(b, 0), next);
      flip = arith::ExtUIOp::create(b, b.getI32Type(), wraps);
    }
    parity = arith::XOrIOp::create(b, parity, flip);
    rewriter.replaceOpWithMultiple(op, {{index, parity}});
    return success();
  }
};
} // namespace

LogicalResult tilering::splitCursors(tile::KernelOp kernel) {
  MLIRContext *context = kernel.getContext();
  TypeConverter converter;
  converter.addConversion([](Type type) { return type; });
  converter.addConversion(
      [&](ring::CursorType type, SmallVectorImpl<Type> &parts) {
        parts.append(isCounter(type) ? 1 : 2, IntegerType::get(context, 32));
        return success();
      });
  converter.addSourceMaterialization(
      [](OpBuilder &builder, Type type, ValueRange parts, Location loc) {
        return UnrealizedConversionCastOp::create(builder, loc, type, parts)
            .getResult(0);
      });

  ConversionTarget target(*context);
  target.addIllegalOp<ring::AdvanceOp, ring::StartOp>();
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  RewritePatternSet patterns(context);
  patterns.add<SplitAdvance, SplitStart>(converter, context);
  populateStructuralConversions(converter, patterns, target);
  return applyPartialConversion(kernel, target, std::move(patterns));
}

CursorParts tilering::getCursorParts(ImplicitLocOpBuilder &b, Value cursor) {
  auto parts = cast<UnrealizedConversionCastOp>(cursor.getDefiningOp());
  if (isCounter(cursor.getType())) {
    Value counter = parts.getOperand(0);
    Value stages =
        emitI32(b, cast<ring::CursorType>(cursor.getType()).getCount());
    Value index = arith::RemUIOp::create(b, counter, stages);
    Value laps = arith::DivUIOp::create(b, counter, stages);
    return {index, arith::AndIOp::create(b, laps, emitI32(b, 1))};
  }
  return {parts.getOperand(0), parts.getOperand(1)};
}
