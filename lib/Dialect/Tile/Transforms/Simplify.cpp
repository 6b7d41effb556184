//===- Simplify.cpp - One form of each thing ------------------------------===//

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "tilering/Analysis/ArrayWindow.h"
#include "tilering/Analysis/LaunchProgram.h"
#include "tilering/Analysis/MmaTiling.h"
#include "tilering/Dialect/Tile/Transforms/Passes.h"

namespace tilering::tile {
#define GEN_PASS_DEF_TILESIMPLIFYPASS
#include "tilering/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tilering::tile

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

/// Returns true if a copy of a tile of `partition` can have the type `tile`.
static bool isTileOf(PartitionType partition, RankedTensorType tile) {
  return !getLayout(tile) &&
         computeRankReductionMask(partition.getTileShape(), tile.getShape());
}

static LogicalResult joinLoad(ReshapeOp reshape, PatternRewriter &rewriter) {
  auto load = reshape.getSource().getDefiningOp<LoadOp>();
  if (!load || !load->hasOneUse() ||
      !isTileOf(load.getPartition().getType(), reshape.getType()))
    return rewriter.notifyMatchFailure(reshape, "is not all of a load's use");
  rewriter.modifyOpInPlace(load,
                           [&] { load.getTile().setType(reshape.getType()); });
  rewriter.replaceOp(reshape, load);
  return success();
}

static LogicalResult joinStore(StoreOp store, PatternRewriter &rewriter) {
  auto reshape = store.getTile().getDefiningOp<ReshapeOp>();
  if (!reshape ||
      !isTileOf(store.getPartition().getType(), reshape.getSource().getType()))
    return rewriter.notifyMatchFailure(store, "follows no such reshape");
  rewriter.modifyOpInPlace(
      store, [&] { store.getTileMutable().assign(reshape.getSource()); });
  return success();
}

/// The launch knows the sizes of views only as the values that made them.
static LogicalResult countByHand(CountOp count, PatternRewriter &rewriter) {
  std::optional<ArrayWindow> window = ArrayWindow::get(count.getPartition());
  if (!window || window->isWhole() ||
      getThreadGroup(count) !=
          getThreadGroup(window->getArray().getDefiningOp()))
    return rewriter.notifyMatchFailure(count, "is not of a view");
  ImplicitLocOpBuilder b(count.getLoc(), rewriter);
  Value size = memref::DimOp::create(b, window->getArray(), count.getDim());
  Value extent = arith::ConstantIndexOp::create(
      b, count.getPartition().getType().getTileShape()[count.getDim()]);
  rewriter.replaceOpWithNewOp<arith::CeilDivSIOp>(count, size, extent);
  return success();
}

static LogicalResult widenSums(MmaOp mma, PatternRewriter &rewriter) {
  if (!isa<Float16Type, BFloat16Type>(mma.getType().getElementType()))
    return rewriter.notifyMatchFailure(mma, "has no narrow sums");
  RankedTensorType wide = mma.getType().clone(rewriter.getF32Type());
  Value initial =
      arith::ExtFOp::create(rewriter, mma.getLoc(), wide, mma.getAccumulator());
  auto wider = cast<MmaOp>(rewriter.clone(*mma));
  rewriter.modifyOpInPlace(wider, [&] {
    wider.getAccumulatorMutable().assign(initial);
    wider.getResult().setType(wide);
  });
  rewriter.replaceOpWithNewOp<arith::TruncFOp>(mma, mma.getType(), wider);
  return success();
}

/// Returns a tile that holds only `scalar`, or null if that is null.
static Value toTile(OpBuilder &builder, Location loc, Value scalar) {
  return scalar ? tensor::SplatOp::create(builder, loc, scalar, {1}) : Value();
}

static LogicalResult storeAsTile(memref::StoreOp store,
                                 PatternRewriter &rewriter) {
  if (store->getParentOfType<tma::ElectOp>())
    return rewriter.notifyMatchFailure(store, "is run by one thread already");
  rewriter.replaceOpWithNewOp<ScatterOp>(
      store, toTile(rewriter, store.getLoc(), store.getValue()),
      store.getMemRef(), store.getIndices(), /*mask=*/Value());
  return success();
}

static LogicalResult updateAsTile(AtomicOp op, PatternRewriter &rewriter) {
  if (isa<TensorType>(op.getType()))
    return rewriter.notifyMatchFailure(op, "is of a tile");
  Location loc = op.getLoc();
  Value value = toTile(rewriter, loc, op.getValue());
  Value mask = toTile(rewriter, loc, op.getMask());
  Value expected = toTile(rewriter, loc, op.getExpected());
  Value old = AtomicOp::create(rewriter, loc, op.getKind(), value,
                               op.getArray(), op.getIndices(), mask, expected,
                               op.getOrder(), op.getScratch());
  Value first = arith::ConstantIndexOp::create(rewriter, loc, 0);
  rewriter.replaceOpWithNewOp<ExtractOp>(op, op.getType(), old, first,
                                         /*scratch=*/Value());
  return success();
}

/// The launch can compute with a field of an argument only if it is that field.
static LogicalResult takeField(LLVM::ExtractValueOp op,
                               PatternRewriter &rewriter) {
  Value field = op.getContainer();
  for (int64_t position : op.getPosition()) {
    auto pack = field.getDefiningOp<tma::PackOp>();
    if (!pack)
      return rewriter.notifyMatchFailure(op, "is not of a known aggregate");
    field = pack.getFields()[position];
  }
  rewriter.replaceOp(op, field);
  return success();
}

/// Upstream finds the dimensions that a subview drops by their strides, and
/// crashes if its steps have changed those. So the steps come first.
static void stepBeforeDropping(memref::SubViewOp op) {
  int64_t rank = op.getSourceType().getRank();
  if (op.getType().getRank() == rank ||
      areAllConstantIntValue(op.getMixedStrides(), 1))
    return;
  IRRewriter rewriter(op);
  Value stepped = memref::SubViewOp::create(
      rewriter, op.getLoc(), op.getSource(), op.getMixedOffsets(),
      op.getMixedSizes(), op.getMixedStrides());
  SmallVector<OpFoldResult> zeros(rank, rewriter.getIndexAttr(0));
  SmallVector<OpFoldResult> ones(rank, rewriter.getIndexAttr(1));
  rewriter.replaceOpWithNewOp<memref::SubViewOp>(
      op, op.getType(), stepped, zeros, op.getMixedSizes(), ones);
}

namespace {
struct SimplifyPass : tile::impl::TileSimplifyPassBase<SimplifyPass> {
  void runOnOperation() override {
    KernelOp kernel = getOperation();
    if (!kernel.requireChip())
      return signalPassFailure();
    kernel.walk(stepBeforeDropping);
    RewritePatternSet patterns(&getContext());
    patterns.add(countByHand).add(joinLoad).add(joinStore).add(storeAsTile);
    patterns.add(takeField).add(updateAsTile).add(widenSums);
    // Each of these patterns is applied when its op is first visited, so the
    // kernel is fit for the next pass even if folding has not come to rest.
    (void)applyPatternsGreedily(kernel, std::move(patterns));

    bool mayUseWgmma = false;
    kernel.walk([&](MmaOp mma) {
      mayUseWgmma |= mma.suitsTensorCores() && !findThreadObstacle(mma);
    });
    IRRewriter rewriter(&getContext());
    kernel.walk([&](AssumeOp assume) {
      if (LaunchProgram::canCheck(assume))
        return;
      rewriter.setInsertionPoint(assume);
      rewriter.replaceOpWithNewOp<AssertOp>(assume, assume.getCondition(),
                                            assume.getMessage(),
                                            /*quiet=*/mayUseWgmma);
    });
  }
};
} // namespace
