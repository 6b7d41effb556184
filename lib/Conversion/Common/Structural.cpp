//===- Structural.cpp - Converting types through control flow -------------===//

#include "Common/Structural.h"

#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "tilering/Dialect/Ring/IR/Ring.h"

using namespace mlir;
using namespace tilering;

namespace {
struct ConvertRoleTypes : OpConversionPattern<ring::RoleOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(ring::RoleOp role, OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    if (failed(rewriter.convertRegionTypes(&role.getRegion(), *typeConverter)))
      return rewriter.notifyMatchFailure(role, "cannot convert a capture");
    SmallVector<Value> captures;
    for (ValueRange parts : adaptor.getCaptures())
      llvm::append_range(captures, parts);
    rewriter.modifyOpInPlace(role, [&] { role->setOperands(captures); });
    return success();
  }
};

struct ConvertSelectTypes : OpConversionPattern<arith::SelectOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(arith::SelectOp select, OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    if (isa<ShapedType>(select.getCondition().getType()))
      return rewriter.notifyMatchFailure(select, "selects elementwise");
    SmallVector<Value> parts;
    for (auto [first, second] :
         llvm::zip_equal(adaptor.getTrueValue(), adaptor.getFalseValue()))
      parts.push_back(arith::SelectOp::create(rewriter, select.getLoc(),
                                              adaptor.getCondition().front(),
                                              first, second));
    rewriter.replaceOpWithMultiple(select, {parts});
    return success();
  }
};
} // namespace

void tilering::populateStructuralConversions(const TypeConverter &converter,
                                             RewritePatternSet &patterns,
                                             ConversionTarget &target) {
  scf::populateSCFStructuralTypeConversionsAndLegality(converter, patterns,
                                                       target);
  patterns.add<ConvertRoleTypes, ConvertSelectTypes>(converter,
                                                     patterns.getContext());
  target.addDynamicallyLegalOp<arith::SelectOp, ring::RoleOp>(
      [&](Operation *op) { return converter.isLegal(op); });
}

LogicalResult tilering::convertWhole(Operation *root,
                                     const ConversionTarget &target,
                                     RewritePatternSet patterns) {
  // The folder of `memref.extract_strided_metadata` makes ops behind the
  // driver's back.
  ConversionConfig config{.foldingMode = DialectConversionFoldingMode::Never};
  if (failed(applyFullConversion(root, target, std::move(patterns), config)))
    return failure();
  SmallVector<UnrealizedConversionCastOp> casts;
  root->walk([&](UnrealizedConversionCastOp op) { casts.push_back(op); });
  reconcileUnrealizedCasts(casts);
  return success();
}
