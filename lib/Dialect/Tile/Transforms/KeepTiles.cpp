//===- KeepTiles.cpp - One pass over rows that fit ------------------------===//
//
//   for i < n { f(load(i)) }
//   for i < n { g(load(i)) }
//
// becomes, for two kept steps,
//
//   x0 = load(0); x1 = load(1)
//   if 0 < n { f(x0) }; if 1 < n { f(x1) }; for i from 2 < n { f(load(i)) }
//   if 0 < n { g(x0) }; if 1 < n { g(x1) }; for i from 2 < n { g(load(i)) }
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"
#include "tilering/Analysis/CostModel.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Dialect/Tile/Transforms/Passes.h"
#include "llvm/ADT/MapVector.h"

#include <map>

namespace tilering::tile {
#define GEN_PASS_DEF_TILEKEEPTILESPASS
#include "tilering/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tilering::tile

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

/// The loads of one row of tiles by the loops that go over it, in order.
using Passes = SmallVector<LoadOp>;

static scf::ForOp getLoop(LoadOp load) {
  return cast<scf::ForOp>(load->getParentOp());
}

/// Returns true if only the counter of its loop moves `load`.
static bool followsCounter(LoadOp load) {
  scf::ForOp loop = getLoop(load);
  return !load.getVia() && !getLayout(load.getType()) &&
         !cast<CopyOpInterface>(*load).hasIndexList() &&
         load.getPartition().getDefiningOp<PartitionOp>() &&
         llvm::is_contained(load.getIndices(), loop.getInductionVar()) &&
         llvm::all_of(load->getOperands(), [&](Value operand) {
           return operand == loop.getInductionVar() ||
                  loop.isDefinedOutsideOfLoop(operand);
         });
}

/// Returns the first row that several of the kernel's loops load.
static Passes findPasses(KernelOp kernel) {
  MemoryRoots roots;
  MemoryUses uses(kernel, roots);
  AcquireOrder acquires(kernel);
  auto isConstant = [&](Value array) { return uses.getWriters(array).empty(); };

  // A row is named by its type, its length, its partition and its other
  // indices.
  using Row = SmallVector<const void *>;
  llvm::MapVector<Row, Passes, std::map<Row, unsigned>> rows;
  for (auto loop : kernel.getOps<scf::ForOp>()) {
    if (!isZeroInteger(loop.getLowerBound()) || !isOneInteger(loop.getStep()) ||
        loop.getUnsignedCmp())
      continue;
    for (auto load : loop.getOps<LoadOp>()) {
      if (!followsCounter(load) || acquires.mayPrecede(load) ||
          !llvm::all_of(roots.get(load.getPartition()), isConstant))
        continue;
      Row row = {load.getType().getAsOpaquePointer(),
                 loop.getUpperBound().getAsOpaquePointer(),
                 load.getPartition().getAsOpaquePointer()};
      for (Value index : load.getIndices())
        row.push_back(index == loop.getInductionVar()
                          ? nullptr
                          : index.getAsOpaquePointer());
      rows[row].push_back(load);
    }
  }
  for (Passes &passes : rows.values())
    if (getLoop(passes.front()) != getLoop(passes.back()))
      return passes;
  return {};
}

/// Returns `tile` with the padding of `load`, for whose place it was loaded.
static Value changePadding(ImplicitLocOpBuilder &b, Value tile, LoadOp load) {
  RankedTensorType type = load.getType();
  Value padding = load.getPadding();
  if (!padding)
    padding =
        arith::ConstantOp::create(b, b.getZeroAttr(type.getElementType()));
  Value array = load.getPartition().getDefiningOp<PartitionOp>().getArray();
  SmallVector<int64_t> tileDims = cast<CopyOpInterface>(*load).getTileDims();
  RankedTensorType positions = type.clone(b.getI32Type());

  for (auto [dim, index, extent] : llvm::enumerate(
           load.getIndices(), load.getPartition().getType().getTileShape())) {
    Value whole = arith::ConstantIndexOp::create(b, extent);
    Value left =
        arith::SubIOp::create(b, b.createOrFold<memref::DimOp>(array, dim),
                              b.createOrFold<arith::MulIOp>(index, whole));
    Value startsInside =
        arith::CmpIOp::create(b, arith::CmpIPredicate::ult, index,
                              CountOp::create(b, load.getPartition(), dim));
    Value inside = arith::SelectOp::create(
        b, startsInside, arith::MinUIOp::create(b, left, whole),
        arith::ConstantIndexOp::create(b, 0));
    Value ends = tensor::SplatOp::create(
        b, arith::IndexCastOp::create(b, b.getI32Type(), inside), positions);
    const int64_t *along = llvm::find(tileDims, dim);
    Value places =
        along == tileDims.end()
            ? arith::ConstantOp::create(b, b.getZeroAttr(positions)).getResult()
            : IotaOp::create(b, positions, along - tileDims.begin())
                  .getResult();
    Value isInside =
        arith::CmpIOp::create(b, arith::CmpIPredicate::ult, places, ends);
    tile = arith::SelectOp::create(b, isInside, tile,
                                   tensor::SplatOp::create(b, padding, type));
  }
  return tile;
}

/// Takes the steps for which there are `tiles` out of `loop`.
static void peel(scf::ForOp loop, ArrayRef<LoadOp> passes,
                 ArrayRef<Value> tiles) {
  IRRewriter rewriter(loop);
  Location loc = loop.getLoc();
  for (auto [step, tile] : llvm::enumerate(tiles)) {
    Value counter = arith::ConstantIndexOp::create(rewriter, loc, step);
    auto runStep = [&, tile = tile](OpBuilder &builder, Location) {
      ImplicitLocOpBuilder b(loc, builder);
      IRMapping mapping;
      mapping.map(loop.getInductionVar(), counter);
      mapping.map(loop.getRegionIterArgs(), loop.getInits());
      for (Operation &op : *loop.getBody()) {
        auto load = dyn_cast<LoadOp>(b.clone(op, mapping));
        if (!load || !llvm::is_contained(passes, &op))
          continue;
        bool padsAlike =
            load.getPadding() == LoadOp(passes.front()).getPadding();
        mapping.map(op.getResult(0),
                    padsAlike ? tile : changePadding(b, tile, load));
        load.erase();
      }
    };
    auto branch = scf::IfOp::create(
        rewriter, loc,
        arith::CmpIOp::create(rewriter, loc, arith::CmpIPredicate::slt, counter,
                              loop.getUpperBound()),
        runStep, [&](OpBuilder &builder, Location) {
          scf::YieldOp::create(builder, loc, loop.getInits());
        });
    loop.getInitArgsMutable().assign(branch.getResults());
  }
  loop.setLowerBound(
      arith::ConstantIndexOp::create(rewriter, loc, tiles.size()));
}

static void keepTiles(KernelOp kernel) {
  Passes passes = findPasses(kernel);
  if (passes.empty())
    return;
  LoadOp first = passes.front();
  scf::ForOp firstLoop = getLoop(first);
  int64_t steps = cost::getKeptSteps(kernel, first.getType().getNumElements());
  if (std::optional<int64_t> known =
          getConstantIntValue(firstLoop.getUpperBound()))
    steps = std::min(steps, *known);
  if (steps <= 0)
    return;

  // A load past the row's end is masked, so none needs a condition.
  OpBuilder builder(firstLoop);
  SmallVector<Value> tiles;
  for (int64_t step : llvm::seq(steps)) {
    IRMapping mapping;
    mapping.map(firstLoop.getInductionVar(),
                arith::ConstantIndexOp::create(builder, first.getLoc(), step));
    tiles.push_back(builder.clone(*first, mapping)->getResult(0));
  }
  for (scf::ForOp loop : SetVector<scf::ForOp>(
           llvm::from_range, llvm::map_range(passes, getLoop)))
    peel(loop, passes, tiles);
  // The copy engine would make each peeled step wait for its own store.
  if (!kernel.getTma())
    kernel.setTma(false);
}

namespace {
struct KeepTilesPass : tile::impl::TileKeepTilesPassBase<KeepTilesPass> {
  void runOnOperation() override {
    KernelOp kernel = getOperation();
    if (!kernel.requireChip())
      return signalPassFailure();
    if (!cost::onlyStreams(kernel) || !isSequential(kernel))
      return;
    // Many small blocks hide latency better than one with a role for its loads.
    if (!kernel.getSpecialize())
      kernel.setSpecialize(false);
    keepTiles(kernel);
  }
};
} // namespace
