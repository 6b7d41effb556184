//===- TileToNVVM.cpp - Tiles as registers --------------------------------===//

#include "Common/Structural.h"
#include "TileToNVVM/CarriedWords.h"
#include "TileToNVVM/InlinePtx.h"
#include "TileToNVVM/LayoutEmitter.h"
#include "TileToNVVM/Patterns.h"
#include "TileToNVVM/WarpgroupMma.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Conversion/Passes.h"
#include "tilering/Conversion/Patterns.h"
#include "tilering/Dialect/Ring/IR/Ring.h"

namespace tilering {
#define GEN_PASS_DEF_CONVERTTILETONVVMPASS
#include "tilering/Conversion/Passes.h.inc"
} // namespace tilering

using namespace mlir;
using namespace tilering;

static int64_t getNumRegisters(Type tensor) {
  return tile::getLayout(tensor)->getSize(Axis::Register);
}

static Results lowerConstant(ThreadBuilder &b, arith::ConstantOp op,
                             Registers<arith::ConstantOp>) {
  Value scalar = arith::ConstantOp::create(
      b, cast<SplatElementsAttr>(op.getValue()).getSplatValue<TypedAttr>());
  return {SmallVector<Value>(getNumRegisters(op.getType()), scalar)};
}

static std::optional<StringRef> findFault(arith::ConstantOp op) {
  if (!isa<SplatElementsAttr>(op.getValue()))
    return "it is not a splat";
  return std::nullopt;
}

static Results lowerSplat(ThreadBuilder &, tensor::SplatOp op,
                          Registers<tensor::SplatOp> operands) {
  return {SmallVector<Value>(getNumRegisters(op.getType()),
                             operands.getInput().front())};
}

static Results lowerIota(ThreadBuilder &b, tile::IotaOp op,
                         Registers<tile::IotaOp>) {
  ThreadPlace place = b.getPlace();
  // Hoisted out of the loop, the positions would take registers in every step.
  if (isa<scf::IfOp>(op->getParentOp()) &&
      isa<LoopLikeOpInterface>(op->getParentOp()->getParentOp()))
    place.lane = emitPinned(b, place.lane).front();
  ElementEmitter elements(b, getLayoutOf(op), place);
  Type type = op.getType().getElementType();
  SmallVector<Value> positions;
  for (int64_t reg : llvm::seq(getNumRegisters(op.getType())))
    positions.push_back(getValueOrCreateCastToIndexLike(
        b, b.getLoc(), type, elements.emit(reg)[op.getDim()]));
  return {positions};
}

static Results lowerAssert(ThreadBuilder &b, tile::AssertOp op,
                           Registers<tile::AssertOp> operands) {
  Value all = operands.getCondition().front();
  for (Value condition : operands.getCondition().drop_front())
    all = arith::AndIOp::create(b, all, condition);
  if (!op.getQuiet()) {
    cf::AssertOp::create(b, all, op.getMessageAttr());
    return {};
  }
  b.setInsertionPoint(
      scf::IfOp::create(b, all, /*withElseRegion=*/true).elseYield());
  LLVM::Trap::create(b);
  return {};
}

/// A role that only produces could otherwise end before its copies have.
static void awaitFetches(ring::RoleOp role) {
  if (!role.walk([](tile::FetchOp) { return WalkResult::interrupt(); })
           .wasInterrupted())
    return;
  auto b = ImplicitLocOpBuilder::atBlockEnd(role.getLoc(), role.getBody());
  NVVM::CpAsyncCommitGroupOp::create(b);
  NVVM::CpAsyncWaitGroupOp::create(b, 0);
}

namespace {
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

} // namespace

void tilering::prepareTileToNVVM(tile::KernelOp kernel) {
  kernel.walk(awaitFetches);
  kernel.walk(keepDescriptorsUniform);
  kernel->walk([](Block *block) { staggerWarpgroups(*block); });
}

void tilering::populateTileToNVVMPatterns(TypeConverter &converter,
                                          RewritePatternSet &patterns,
                                          ConversionTarget &target) {
  converter.addConversion([](Type type) { return type; });
  converter.addConversion(
      [](tile::PartitionType partition) { return partition.getArray(); });
  converter.addConversion(
      [](RankedTensorType tensor, SmallVectorImpl<Type> &registers) {
        registers.append(getNumRegisters(tensor), tensor.getElementType());
        return success();
      });

  target.addIllegalDialect<tile::TileDialect>();
  target.addLegalOp<tile::HelperOp, tile::HelperReturnOp, tile::KernelOp,
                    tile::ReturnOp>();
  target.markUnknownOpDynamicallyLegal(
      [&](Operation *op) { return converter.isLegal(op); });

  target.addIllegalOp<memref::CollapseShapeOp, memref::SubViewOp>();
  patterns.add<LowerElementwise>(converter, patterns.getContext());
  Lowerings lowerings(converter, patterns);
  lowerings.add(lowerAssert)
      .add(lowerConstant, findFault)
      .add(lowerIota)
      .add(lowerSplat);
  addCombineLowerings(lowerings);
  addCopyLowerings(lowerings);
  addElementLowerings(lowerings);
  addJoinLowerings(lowerings);
  addMmaLowerings(lowerings);
  addMovementLowerings(lowerings);
  addRoundedLowerings(lowerings);
  addSharedMemoryLowerings(lowerings);
  addViewLowerings(lowerings);
  populateStructuralConversions(converter, patterns, target);
}

namespace {
struct TileToNVVMPass
    : tilering::impl::ConvertTileToNVVMPassBase<TileToNVVMPass> {
  void runOnOperation() override {
    tile::KernelOp kernel = getOperation();
    if (!kernel.requireChip() || failed(requireLayouts(kernel)))
      return signalPassFailure();

    prepareTileToNVVM(kernel);
    TypeConverter converter;
    ConversionTarget target(getContext());
    RewritePatternSet patterns(&getContext());
    populateTileToNVVMPatterns(converter, patterns, target);
    if (failed(applyPartialConversion(kernel, target, std::move(patterns))))
      return signalPassFailure();
    kernel.walk(carryWords);
  }
};
} // namespace
