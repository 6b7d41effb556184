//===- TileToNVVM.cpp - Tiles as registers --------------------------------===//

#include "Common/Structural.h"
#include "TileToNVVM/Patterns.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Conversion/Passes.h"

namespace tilering {
#define GEN_PASS_DEF_CONVERTTILETONVVMPASS
#include "tilering/Conversion/Passes.h.inc"
} // namespace tilering

using namespace mlir;
using namespace tilering;

static int64_t getNumRegisters(Type tensor) {
  return tile::getLayout(tensor)->getSize(Axis::Register);
}

static void replaceWithSplat(ConversionPatternRewriter &rewriter, Operation *op,
                             Value scalar) {
  rewriter.replaceOpWithMultiple(
      op, {SmallVector<Value>(getNumRegisters(op->getResult(0).getType()),
                              scalar)});
}

namespace {
struct LowerConstant : OpConversionPattern<arith::ConstantOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(arith::ConstantOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    auto splat = dyn_cast<SplatElementsAttr>(op.getValue());
    if (!splat)
      return rewriter.notifyMatchFailure(op, "is not a splat");
    replaceWithSplat(
        rewriter, op,
        arith::ConstantOp::create(rewriter, op.getLoc(),
                                  splat.getSplatValue<TypedAttr>()));
    return success();
  }
};

struct LowerSplat : OpConversionPattern<tensor::SplatOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(tensor::SplatOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    replaceWithSplat(rewriter, op, adaptor.getInput());
    return success();
  }
};

/// Repeats an elementwise op for each register.
struct LowerElementwise : OpTraitConversionPattern<OpTrait::Elementwise> {
  using OpTraitConversionPattern::OpTraitConversionPattern;

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    const Layout *layout = tile::getLayout(op->getResult(0).getType());
    auto hasThatLayout = [&](Type type) {
      return tile::getLayout(type) && *tile::getLayout(type) == *layout;
    };
    if (!layout || !llvm::all_of(op->getOperandTypes(), hasThatLayout) ||
        !llvm::all_of(op->getResultTypes(), hasThatLayout))
      return rewriter.notifyMatchFailure(op, "needs tensors of one layout");

    SmallVector<SmallVector<Value>> results(op->getNumResults());
    for (int64_t reg : llvm::seq(layout->getSize(Axis::Register))) {
      Operation *scalar = op->clone();
      for (auto [operand, registers] :
           llvm::zip_equal(scalar->getOpOperands(), operands))
        operand.set(registers[reg]);
      for (auto [result, registers] :
           llvm::zip_equal(scalar->getResults(), results)) {
        result.setType(getElementTypeOrSelf(result));
        registers.push_back(result);
      }
      rewriter.insert(scalar);
    }
    rewriter.replaceOpWithMultiple(op, std::move(results));
    return success();
  }
};

/// Renames registers. `--tile-stage` has dealt with elements that must move.
template <typename OpT>
struct LowerRearrangement : OpConversionPattern<OpT> {
  using OpConversionPattern<OpT>::OpConversionPattern;
  using typename OpConversionPattern<OpT>::OneToNOpAdaptor;

  LogicalResult
  matchAndRewrite(OpT op, OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    std::optional<SmallVector<int64_t>> sources =
        mapRegisters(*tile::getLayout(op.getSource().getType()),
                     tile::getLayout(op.getType())->select(op.getSourceDims()));
    if (!sources)
      return rewriter.notifyMatchFailure(op, "moves elements between threads");
    SmallVector<Value> registers;
    for (int64_t source : *sources)
      registers.push_back(adaptor.getSource()[source]);
    rewriter.replaceOpWithMultiple(op, {registers});
    return success();
  }
};

struct TileToNVVMPass
    : tilering::impl::ConvertTileToNVVMPassBase<TileToNVVMPass> {
  void runOnOperation() override {
    tile::KernelOp kernel = getOperation();
    if (!kernel.requireChip() || failed(requireLayouts(kernel)))
      return signalPassFailure();

    TypeConverter converter;
    converter.addConversion([](Type type) { return type; });
    converter.addConversion(
        [](tile::PartitionType partition) { return partition.getArray(); });
    converter.addConversion(
        [](RankedTensorType tensor, SmallVectorImpl<Type> &registers) {
          registers.append(getNumRegisters(tensor), tensor.getElementType());
          return success();
        });

    MLIRContext *context = &getContext();
    ConversionTarget target(*context);
    target.addIllegalDialect<tile::TileDialect>();
    target.addLegalOp<tile::KernelOp, tile::ReturnOp>();
    target.markUnknownOpDynamicallyLegal(
        [&](Operation *op) { return converter.isLegal(op); });

    ThreadPlaces places;
    RewritePatternSet patterns(context);
    patterns.add<LowerConstant, LowerElementwise, LowerSplat,
                 LowerRearrangement<tile::BroadcastOp>,
                 LowerRearrangement<tile::ConvertOp>,
                 LowerRearrangement<tile::PermuteOp>>(converter, context);
    populateMemoryPatterns(converter, patterns, places);
    populateMmaPatterns(converter, patterns, places);
    populateStructuralConversions(converter, patterns, target);
    if (failed(applyPartialConversion(kernel, target, std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
