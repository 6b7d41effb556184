//===- ScheduleBlocks.cpp - Persistence, order, pairs and parts -----------===//
//
// The program is written for the places of a grid. Its work is cut into items:
// one part of the sums of one place, or of a pair of places. Clusters take the
// items in turn. The launch does the arithmetic that is the same for all, so
// the kernel needs only a few divisions of 32 bits for each item.
//
//===----------------------------------------------------------------------===//

#include "BlockPlan.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tilering/Dialect/Tile/Transforms/Passes.h"

namespace tilering::tile {
#define GEN_PASS_DEF_TILESCHEDULEBLOCKSPASS
#include "tilering/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tilering::tile

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

/// Counting items, and one round past them, must not wrap in 32 bits.
static constexpr int64_t maxItems = 1 << 30;

namespace {
/// An integer of the program being built, for arithmetic that reads as such.
/// Division is only of numbers that are not negative.
class Number {
public:
  Number(ImplicitLocOpBuilder &b, Value value) : b(&b), value(value) {}
  operator Value() const { return value; }

  Number like(int64_t constant) const {
    return {*b, arith::ConstantOp::create(
                    *b, b->getIntegerAttr(value.getType(), constant))};
  }
  Number operator+(Value rhs) const { return apply<arith::AddIOp>(rhs); }
  Number operator-(Value rhs) const { return apply<arith::SubIOp>(rhs); }
  Number operator*(Value rhs) const { return apply<arith::MulIOp>(rhs); }
  Number operator/(Value rhs) const {
    return isOfLaunch() ? apply<arith::DivSIOp>(rhs)
                        : apply<arith::DivUIOp>(rhs);
  }
  Number operator%(Value rhs) const { return apply<arith::RemUIOp>(rhs); }
  Number ceilDiv(Value rhs) const { return apply<arith::CeilDivSIOp>(rhs); }
  Number min(Value rhs) const { return apply<arith::MinSIOp>(rhs); }
  Number max(Value rhs) const { return apply<arith::MaxSIOp>(rhs); }

private:
  bool isOfLaunch() const { return value.getType().isIndex(); }
  template <typename OpT>
  Number apply(Value rhs) const {
    return {*b, b->createOrFold<OpT>(value, rhs)};
  }

  ImplicitLocOpBuilder *b;
  Value value;
};

class BlockScheduler {
public:
  BlockScheduler(KernelOp kernel, BlockPlan plan)
      : kernel(kernel), plan(std::move(plan)),
        b(kernel.getLoc(), kernel.getBody()->getTerminator()) {}

  void run();

private:
  /// What the launch computes.
  struct Launch {
    /// The grid as written, and in clusters.
    std::array<Value, 3> places, clusters;
    Value clusterSize, parts, partSteps, items, stride;
  };
  /// What a block does with one item.
  struct Item {
    std::array<Value, 3> place;
    Value part, sum;
    /// False in a block that only loads for its peer, beyond the grid's edge.
    Value isInside;
  };

  Number index(int64_t value) {
    return {b, arith::ConstantIndexOp::create(b, value)};
  }
  Number narrow(Value value) {
    return {b, b.createOrFold<arith::IndexCastUIOp>(b.getI32Type(), value)};
  }
  Value widen(Value value) {
    return b.createOrFold<arith::IndexCastUIOp>(b.getIndexType(), value);
  }
  void requireAtMost(Value lhs, Value rhs, StringRef reason);
  Value supply(const Twine &name, Value value);

  SmallVector<Operation *> findProgram();
  void readGrid();
  Number chooseParts(Number places, Number slots);
  Number chooseClusterSize(Number places, Number slots);
  void planLaunch();
  Item locate(Number item);
  Value narrowToPart(const Item &item);
  void finishOnce(const Item &item);

  KernelOp kernel;
  BlockPlan plan;
  ImplicitLocOpBuilder b;
  Launch launch;
  /// The `tile.supply` of each value that the kernel gets from the launch.
  DenseMap<Value, SupplyOp> supplies;
};
} // namespace

//===----------------------------------------------------------------------===//
// The launch
//===----------------------------------------------------------------------===//

void BlockScheduler::requireAtMost(Value lhs, Value rhs, StringRef reason) {
  AssumeOp::create(
      b, b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::sle, lhs, rhs),
      reason);
}

/// Returns, at the insertion point, a value that the launch has computed.
Value BlockScheduler::supply(const Twine &name, Value value) {
  if (std::optional<int64_t> known = getConstantIntValue(value))
    return index(*known);
  SupplyOp &op = supplies[value];
  if (!op) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPoint(*kernel.getOps<GridOp>().begin());
    op = SupplyOp::create(b, name.str(), value);
  }
  return SuppliedOp::create(b, op.getName());
}

/// Returns the statements that the launch does not need.
SmallVector<Operation *> BlockScheduler::findProgram() {
  DenseSet<Value> needed;
  if (plan.maxParts > 1)
    needed.insert(plan.mainLoop.getUpperBound());
  SmallVector<Operation *> program;
  for (Operation &op : llvm::reverse(kernel.getBody()->without_terminator())) {
    if (isa<AssumeOp, GridOp, SameSizeOp>(op) ||
        llvm::any_of(op.getResults(),
                     [&](Value value) { return needed.contains(value); }))
      needed.insert_range(op.getOperands());
    else
      program.push_back(&op);
  }
  std::ranges::reverse(program);
  return program;
}

void BlockScheduler::readGrid() {
  auto grids = kernel.getOps<GridOp>();
  GridOp grid = grids.empty() ? nullptr : *grids.begin();
  if (grid)
    b.setLoc(grid.getLoc());
  for (auto [axis, extent] : llvm::enumerate(launch.places)) {
    if (!grid)
      extent = GivenGridOp::create(b, axis);
    else
      extent = axis < grid.getExtents().size() ? grid.getExtents()[axis]
                                               : Value(index(1));
    if (getConstantIntValue(extent).value_or(-1) < 0)
      requireAtMost(index(0), extent,
                    "the grid cannot have fewer than 0 blocks");
  }
  if (grid)
    grid.erase();
}

/// By default, as many parts as idle multiprocessors can take.
Number BlockScheduler::chooseParts(Number places, Number slots) {
  Number steps = Number(b, plan.mainLoop.getUpperBound()).max(index(0));
  // A ragged grid of pairs has up to twice the sums, and two parts are the
  // least.
  Number room = index(JoinOp::maxSums);
  if (!kernel.getSplit())
    room = room.min(slots);
  Number parts = (room / places)
                     .min(steps / index(plan.minPartSteps))
                     .min(index(plan.maxParts))
                     .max(index(1));
  launch.partSteps = steps.ceilDiv(parts);
  return parts;
}

/// By default pairs, unless they would take more rounds or share nothing.
Number BlockScheduler::chooseClusterSize(Number places, Number slots) {
  Number one = index(1), two = index(2);
  if (kernel.getMulticast())
    return two;
  Number along = Number(b, launch.places[*plan.pairAxis]).max(one);
  Number pairs = places / along * along.ceilDiv(two);
  Number extraRounds =
      pairs.ceilDiv((slots / two).max(one)) - places.ceilDiv(slots);
  Number objections =
      extraRounds.max(two - along).max(Number(b, launch.parts) - one);
  return two - objections.min(one);
}

void BlockScheduler::planLaunch() {
  readGrid();
  auto multiply = [&](ArrayRef<Value> extents) {
    return Number(b, extents[0]) * extents[1] * extents[2];
  };
  Number one = index(1), slots(b, MultiprocessorsOp::create(b));
  if (kernel.getMultiprocessors())
    slots = slots.min(index(*kernel.getMultiprocessors()));
  slots = slots * index(kernel.getBlocksPerMultiprocessor());
  Number places = multiply(launch.places).max(one);

  launch.parts = plan.maxParts > 1 ? chooseParts(places, slots) : one;
  Number size = plan.pairAxis ? chooseClusterSize(places, slots) : one;
  launch.clusterSize = size;
  launch.clusters = launch.places;
  if (plan.pairAxis) {
    Value &along = launch.clusters[*plan.pairAxis];
    along = Number(b, along).ceilDiv(size);
    ClusterSizeOp::create(b, size);
    kernel.setCluster(2);
  }

  Number items = multiply(launch.clusters) * launch.parts;
  requireAtMost(items, index(maxItems), "a schedule counts up to 2^30 blocks");
  if (plan.maxParts > 1)
    ReservePartsOp::create(b, items * size *
                                  (Number(b, launch.parts) - one).min(one));
  launch.items = items;
  Number running =
      plan.isPersistent ? items.min((slots / size).max(one)) : items;
  launch.stride = running.max(one);
  GridOp::create(b, ValueRange{running * size});
}

//===----------------------------------------------------------------------===//
// The blocks
//===----------------------------------------------------------------------===//

BlockScheduler::Item BlockScheduler::locate(Number item) {
  Item result;
  Number parts = narrow(supply("parts", launch.parts));
  result.part = item % parts;
  Number cluster = item / parts;
  Number width = narrow(supply("clusters along x", launch.clusters[0]));
  Number depth = narrow(supply("clusters along y", launch.clusters[1]));
  Number inPlane = cluster;
  result.place[2] = item.like(0);
  if (!isOneInteger(launch.clusters[2])) {
    result.place[2] = cluster / (width * depth);
    inPlane = cluster % (width * depth);
  }

  // A band is as wide as asked, except for the last.
  Number first = item.like(0);
  if (plan.band) {
    Number band = item.like(*plan.band);
    if (plan.pairAxis == 0)
      band = (band / narrow(supply("cluster size", launch.clusterSize)))
                 .max(item.like(1));
    band = band.min(width);
    first = inPlane / (band * depth) * band;
    inPlane = inPlane - first * depth;
    width = (width - first).min(band);
  }
  result.place[0] = first + inPlane % width;
  result.place[1] = inPlane / width;

  result.sum = cluster;
  if (!plan.pairAxis)
    return result;
  Number size = narrow(supply("cluster size", launch.clusterSize));
  Number rank = narrow(gpu::ClusterBlockIdOp::create(b, gpu::Dimension::x));
  Number extent =
      narrow(supply("places along the pairs", launch.places[*plan.pairAxis]));
  Number along = size * result.place[*plan.pairAxis] + rank;
  result.isInside =
      arith::CmpIOp::create(b, arith::CmpIPredicate::ult, along, extent);
  result.place[*plan.pairAxis] = along.min(extent - item.like(1));
  result.sum = cluster * size + rank;
  return result;
}

/// Limits the main loop to the item's steps, and returns whether the block is
/// the one that gets their total.
Value BlockScheduler::narrowToPart(const Item &item) {
  scf::ForOp loop = plan.mainLoop;
  {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPoint(loop);
    Number steps(b, supply("steps of a part", launch.partSteps));
    Number first = steps * widen(item.part);
    loop.setLowerBound(first);
    loop.setUpperBound((first + steps).min(loop.getUpperBound()));
  }
  Value partial = loop.getResult(0);
  Number parts = narrow(supply("parts", launch.parts));
  Value isSplit =
      arith::CmpIOp::create(b, arith::CmpIPredicate::ne, parts, parts.like(1));
  Value isInside =
      item.isInside
          ? item.isInside
          : arith::ConstantIntOp::create(b, 1, /*width=*/1).getResult();
  auto branch = scf::IfOp::create(
      b, b.createOrFold<arith::AndIOp>(isSplit, isInside),
      [&](OpBuilder &, Location) {
        auto join = JoinOp::create(b, partial.getType(), b.getI1Type(), partial,
                                   item.part, parts, item.sum,
                                   /*workspace=*/Value());
        scf::YieldOp::create(b, join.getResults());
      },
      [&](OpBuilder &, Location) {
        scf::YieldOp::create(b, ValueRange{partial, isInside});
      });
  partial.replaceUsesWithIf(branch.getResult(0), [&](OpOperand &use) {
    return !branch->isAncestor(use.getOwner());
  });
  return branch.getResult(1);
}

/// Leaves what follows the main loop to one block for each place.
void BlockScheduler::finishOnce(const Item &item) {
  Block *body = plan.mainLoop->getBlock();
  b.setLoc(plan.mainLoop.getLoc());
  b.setInsertionPointAfter(plan.mainLoop);
  Value finishes = plan.maxParts > 1 ? narrowToPart(item) : item.isInside;
  auto branch = scf::IfOp::create(b, finishes, /*withElseRegion=*/false);
  branch.thenBlock()->getOperations().splice(
      branch.thenBlock()->begin(), body->getOperations(),
      std::next(branch->getIterator()), body->getTerminator()->getIterator());
}

void BlockScheduler::run() {
  SmallVector<Operation *> program = findProgram();
  SmallVector<Operation *> queries;
  kernel.walk([&](Operation *op) {
    if (isa<gpu::BlockIdOp, gpu::GridDimOp>(op))
      queries.push_back(op);
  });
  planLaunch();

  Number first = narrow(
      plan.pairAxis ? gpu::ClusterIdOp::create(b, gpu::Dimension::x).getResult()
                    : gpu::BlockIdOp::create(b, gpu::Dimension::x).getResult());
  if (plan.isPersistent) {
    Value items = narrow(supply("items", launch.items));
    auto loop = scf::ForOp::create(b, first, items,
                                   narrow(supply("stride", launch.stride)));
    b.setInsertionPointToStart(loop.getBody());
    first = Number(b, loop.getInductionVar());
  }
  Item item = locate(first);
  IRRewriter rewriter(b.getContext());
  for (Operation *op : queries) {
    auto id = dyn_cast<gpu::BlockIdOp>(op);
    auto axis = llvm::to_underlying(
        id ? id.getDimension() : cast<gpu::GridDimOp>(op).getDimension());
    op->getResult(0).replaceAllUsesWith(
        id ? widen(item.place[axis])
           : supply("places along " + Twine("xyz"[axis]), launch.places[axis]));
  }
  for (Operation *op : program)
    op->moveBefore(b.getInsertionBlock(), b.getInsertionPoint());

  for (LoadOp load : plan.sharedLoads)
    load.setMulticast(true);
  if (plan.pairAxis || plan.maxParts > 1)
    finishOnce(item);
  (void)runRegionDCE(rewriter, kernel.getRegion());
}

static void explain(KernelOp kernel, const BlockPlan &plan) {
  if (plan.isPersistent)
    emitRemark(kernel.getLoc(), "blocks are persistent");
  for (LoadOp load : plan.sharedLoads)
    emitRemark(load.getLoc())
        << "shared by pairs of blocks along " << "xy"[*plan.pairAxis];
  if (plan.maxParts > 1)
    emitRemark(scf::ForOp(plan.mainLoop).getLoc())
        << "split in up to " << plan.maxParts << " parts";
}

namespace {
struct ScheduleBlocksPass
    : tile::impl::TileScheduleBlocksPassBase<ScheduleBlocksPass> {
  using Base::Base;

  void runOnOperation() override {
    KernelOp kernel = getOperation();
    if (!kernel.requireChip())
      return signalPassFailure();
    BlockPlan plan = BlockPlan::make(kernel);
    // Later passes take the attribute to mean that the outer loop is ours.
    if (kernel.getPersistent() || plan.isPersistent)
      kernel.setPersistent(plan.isPersistent);
    if (!plan.changesAnything())
      return;
    if (remarks)
      explain(kernel, plan);
    BlockScheduler(kernel, plan).run();
    if (plan.isPersistent && !kernel.getEarlyLaunch())
      kernel.setEarlyLaunch(true);
  }
};
} // namespace
