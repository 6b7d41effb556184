//===- DropTokens.cpp - From tokens to program order ----------------------===//

#include "DropTokens.h"

#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

static void unwrap(OrderedOp op) {
  IRRewriter rewriter(op);
  Operation *access = op.getAccess();
  // Only the wrapper's location is printed.
  access->setLoc(op.getLoc());
  rewriter.moveOpBefore(access, op);
  SmallVector<Value> results(access->getResults());
  results.push_back(TokenOp::create(rewriter, op.getLoc(), ValueRange()));
  rewriter.replaceOp(op, results);
}

namespace {
/// Erases an op whose only result is a token.
struct EraseToken : ConversionPattern {
  EraseToken(const TypeConverter &converter, StringRef name,
             MLIRContext *context)
      : ConversionPattern(converter, name, /*benefit=*/1, context) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<ValueRange>,
                  ConversionPatternRewriter &rewriter) const override {
    rewriter.replaceOpWithMultiple(op, SmallVector<SmallVector<Value>>(1));
    return success();
  }
};
} // namespace

LogicalResult tile::dropTokens(KernelOp kernel) {
  kernel.walk(unwrap);
  if (!kernel.walk([](TokenOp) { return WalkResult::interrupt(); })
           .wasInterrupted())
    return success();

  TypeConverter converter;
  converter.addConversion([](Type type) { return type; });
  converter.addConversion(
      [](TokenType, SmallVectorImpl<Type> &) { return success(); });
  MLIRContext *context = kernel.getContext();
  ConversionTarget target(*context);
  target.markUnknownOpDynamicallyLegal(
      [&](Operation *op) { return converter.isLegal(op); });
  RewritePatternSet patterns(context);
  for (StringRef name :
       {TokenOp::getOperationName(), arith::SelectOp::getOperationName()})
    patterns.add<EraseToken>(converter, name, context);
  scf::populateSCFStructuralTypeConversionsAndLegality(converter, patterns,
                                                       target);
  return applyPartialConversion(kernel, target, std::move(patterns));
}
