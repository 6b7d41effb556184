//===- Stage.cpp - Passing tiles through shared memory --------------------===//

#include "ExpandPrint.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Analysis/MmaTiling.h"
#include "tilering/Analysis/Scratch.h"
#include "tilering/Dialect/Tile/Transforms/Passes.h"
#include "tilering/Layout/Factors.h"

namespace tilering::tile {
#define GEN_PASS_DEF_TILESTAGEPASS
#include "tilering/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tilering::tile

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

/// The most elements of an operand in registers. Each warp may need all of the
/// right one.
static constexpr std::array<int64_t, 2> maxRegisterOperands = {1 << 15,
                                                               1 << 13};

/// Returns a new buffer that holds `tile`, in `order` unless that is empty.
/// Booleans and indices become integers.
static Value writeToNewBuffer(OpBuilder &builder, Location loc, Value tile,
                              ArrayRef<int64_t> order = {}) {
  Type element = getElementTypeOrSelf(tile);
  Type stored = withElementType(tile.getType(), getStorageType(element));
  if (element.isIndex())
    tile = arith::IndexCastOp::create(builder, loc, stored, tile);
  else if (element.isInteger(1))
    tile = arith::ExtUIOp::create(builder, loc, stored, tile);

  auto type = tma::ViewType::get(cast<ShapedType>(tile.getType()));
  Value buffer = tma::AllocOp::create(
      builder, loc, order.empty() ? type : type.withOrder(order));
  WriteOp::create(builder, loc, tile, buffer);
  return buffer;
}

/// The tile is written where it is defined, so only once if that is outside a
/// loop.
static void replaceWithBuffer(OpOperand &operand,
                              ArrayRef<int64_t> order = {}) {
  OpBuilder builder(operand.getOwner());
  builder.setInsertionPointAfterValue(operand.get());
  operand.set(writeToNewBuffer(builder, operand.getOwner()->getLoc(),
                               operand.get(), order));
}

/// Returns true if `tile` is made in the same step of the same loop as `user`,
/// element by element, from a product or from shared memory.
static bool isComputedOnChip(Value tile, Operation *user) {
  auto loop = user->getParentOfType<LoopLikeOpInterface>();
  SetVector<Value> inputs;
  inputs.insert(tile);
  for (size_t next = 0; next < inputs.size(); ++next) {
    Operation *op = inputs[next].getDefiningOp();
    if (!op || !isa<TensorType>(inputs[next].getType()) ||
        (loop && !loop->isAncestor(op)))
      continue;
    if (isa<MmaOp, ReadOp>(op))
      return true;
    if (op->hasTrait<OpTrait::Elementwise>())
      inputs.insert_range(op->getOperands());
    else if (auto producer = dyn_cast<scf::ForOp>(op))
      inputs.insert_range(producer.getYieldedValues());
    else if (isa<scf::IfOp>(op))
      inputs.insert_range(getForwardedValues(inputs[next]));
  }
  return false;
}

static bool staysInRegisters(MmaOp mma, OpOperand &operand) {
  if (!mma.suitsTensorCores() || mma.getUnit() == MmaUnit::Thread)
    return false;
  bool byWarpgroup = mma.getUnit() ? mma.getUnit() == MmaUnit::Warpgroup
                                   : !findThreadObstacle(mma);
  unsigned side = operand.getOperandNumber();
  if (byWarpgroup && side == 1)
    return false;
  auto type = cast<RankedTensorType>(operand.get().getType());
  return getLayout(type) ||
         (type.getNumElements() <= maxRegisterOperands[side] &&
          isComputedOnChip(operand.get(), mma));
}

static void stageOperands(MmaOp mma) {
  for (OpOperand &operand : mma->getOpOperands().take_front(2)) {
    if (!isa<TensorType>(operand.get().getType()) ||
        staysInRegisters(mma, operand))
      continue;
    // The tensor cores transpose only elements of 16 bits.
    if (mma.suitsTensorCores() && mma.getOperandBytes() != 2)
      replaceWithBuffer(operand, {getKDim(operand), 1 - getKDim(operand)});
    else
      replaceWithBuffer(operand);
  }
}

static void stageSource(StoreOp store) {
  Location loc = store.getLoc();
  Value tile = store.getTile();
  bool needsView = store.getVia() == CopyEngine::Tma;
  if (needsView == isa<tma::ViewType>(tile.getType()))
    return;

  OpBuilder builder(store);
  if (needsView) {
    tile = writeToNewBuffer(
        builder, loc, tile,
        cast<CopyOpInterface>(store.getOperation()).getTileOrder());
    builder.setInsertionPointAfter(store);
    tma::DeallocOp::create(builder, loc, tile);
  } else {
    tile = ReadOp::create(builder, loc, getBareTileType(tile.getType()), tile);
  }
  store.getTileMutable().set(tile);
}

static void stagePrinted(PrintOp print) {
  Value tile = print.getValue(), buffer;
  if (tile && isa<TensorType>(tile.getType())) {
    OpBuilder builder(print);
    buffer = writeToNewBuffer(builder, print.getLoc(), tile);
  }
  expandPrint(print, buffer);
}

/// Returns false if `op` has its layouts, but another pass has yet to change
/// them.
static bool isReady(Operation *op) {
  const Layout *first = getLayout(op->getOperand(0).getType());
  return first && (!isa<ReduceOp, ScanOp>(op) || getFactors(*first));
}

static LogicalResult addScratch(ScratchOpInterface op) {
  auto lacksLayout = [](Type type) {
    return isa<TensorType>(type) && !getLayout(type);
  };
  if (op.getScratch() || llvm::any_of(op->getOperandTypes(), lacksLayout) ||
      llvm::any_of(op->getResultTypes(), lacksLayout) || !isReady(op) ||
      !needsScratch(op))
    return success();
  int64_t words = llvm::divideCeilSigned(getScratchBytes(op), int64_t{8});
  if (words > maxTileElements)
    return op.emitOpError("needs more shared memory than any target has");

  OpBuilder builder(op);
  auto type =
      tma::ViewType::get(RankedTensorType::get(words, builder.getI64Type()));
  op.getScratchMutable().assign(
      tma::AllocOp::create(builder, op.getLoc(), type.withOrder({0})));
  return success();
}

static LogicalResult stage(Operation *op) {
  if (auto copy = dyn_cast<CopyOpInterface>(op))
    for (OpOperand &index : copy.getIndicesMutable())
      if (isa<TensorType>(index.get().getType()))
        replaceWithBuffer(index);

  if (auto mma = dyn_cast<MmaOp>(op))
    stageOperands(mma);
  else if (auto store = dyn_cast<StoreOp>(op))
    stageSource(store);
  else if (auto print = dyn_cast<PrintOp>(op))
    stagePrinted(print);
  else if (auto exchange = dyn_cast<ScratchOpInterface>(op))
    return addScratch(exchange);
  return success();
}

namespace {
struct StagePass : tile::impl::TileStagePassBase<StagePass> {
  void runOnOperation() override {
    KernelOp kernel = getOperation();
    if (!kernel.requireChip() ||
        kernel.walk([](Operation *op) -> WalkResult { return stage(op); })
            .wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
