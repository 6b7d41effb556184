//===- LinalgToTile.cpp - Fusions as tile ops -----------------------------===//

#include "TensorToTile/Evaluator.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Conversion/Passes.h"
#include "tilering/Conversion/Patterns.h"

namespace tilering {
#define GEN_PASS_DEF_CONVERTLINALGTOTILEPASS
#include "tilering/Conversion/Passes.h.inc"
} // namespace tilering

using namespace mlir;
using namespace tilering;

static LogicalResult lowerFusion(tile::FusionOp fusion,
                                 RewriterBase &rewriter) {
  rewriter.setInsertionPoint(fusion);
  if (failed(fusion::Evaluator(rewriter, fusion).run()))
    return failure();
  rewriter.eraseOp(fusion);
  return success();
}

namespace {
struct LowerFusion : OpConversionPattern<tile::FusionOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(tile::FusionOp fusion, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    return lowerFusion(fusion, rewriter);
  }
};
} // namespace

void tilering::populateLinalgToTilePatterns(RewritePatternSet &patterns) {
  patterns.add<LowerFusion>(patterns.getContext());
}

namespace {
struct LinalgToTilePass
    : tilering::impl::ConvertLinalgToTilePassBase<LinalgToTilePass> {
  void runOnOperation() override {
    tile::KernelOp kernel = getOperation();
    IRRewriter rewriter(kernel.getContext());
    bool hasChanged = false;
    WalkResult result = kernel.walk([&](tile::FusionOp fusion) -> WalkResult {
      hasChanged = true;
      return lowerFusion(fusion, rewriter);
    });
    if (result.wasInterrupted())
      return signalPassFailure();
    if (!hasChanged && !holds(kernel, [](Operation *op) {
          return isa_and_nonnull<affine::AffineDialect>(op->getDialect());
        }))
      return markAllAnalysesPreserved();

    RewritePatternSet patterns(kernel.getContext());
    affine::populateAffineExpandIndexOpsPatterns(patterns);
    populateAffineToStdConversionPatterns(patterns);
    // `--tile-prepare` refuses whatever is left.
    (void)applyPatternsGreedily(kernel, std::move(patterns));
  }
};
} // namespace
