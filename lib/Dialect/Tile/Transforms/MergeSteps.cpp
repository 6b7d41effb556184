//===- MergeSteps.cpp - Deep products of shallow ones ---------------------===//
//
// A merged step may reach past the loop's end. That is past the end of both
// arrays too, so it adds only products of two zeros.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "tilering/Analysis/ArrayWindow.h"
#include "tilering/Analysis/CostModel.h"
#include "tilering/Analysis/MmaTiling.h"
#include "tilering/Dialect/Tile/Transforms/Passes.h"

namespace tilering::tile {
#define GEN_PASS_DEF_TILEMERGESTEPSPASS
#include "tilering/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tilering::tile

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

namespace {
/// An operand of a product that walks along its array, a tile a step.
struct Walk {
  static std::optional<Walk> match(scf::ForOp loop, OpOperand &operand);

  /// Makes the tiles `factor` times as deep.
  void deepen(scf::ForOp loop, int64_t factor);

  LoadOp load;
  PermuteOp permute;
  /// The dimension that the product sums over, in the tile and in the array.
  int64_t tileDim, arrayDim;
};
} // namespace

std::optional<Walk> Walk::match(scf::ForOp loop, OpOperand &operand) {
  Walk walk{.permute = operand.get().getDefiningOp<PermuteOp>(),
            .tileDim = getKDim(operand)};
  Value tile = operand.get();
  if (walk.permute) {
    tile = walk.permute.getSource();
    walk.tileDim = walk.permute.getPermutation()[walk.tileDim];
  }
  walk.load = tile.getDefiningOp<LoadOp>();
  if (!walk.load || !tile.hasOneUse() || !operand.get().hasOneUse() ||
      getLayout(tile.getType()) || walk.load.getStages() ||
      !padsWithZero(walk.load))
    return std::nullopt;

  CopyOpInterface copy = walk.load;
  walk.arrayDim = copy.getTileDims()[walk.tileDim];
  if (copy.getIndices()[walk.arrayDim] != loop.getInductionVar() ||
      !copy.getPartition().getDefiningOp<PartitionOp>() ||
      !isTileCount(loop.getUpperBound(), copy.getPartition(), walk.arrayDim))
    return std::nullopt;
  return walk;
}

static void deepen(Value tile, int64_t dim, int64_t factor) {
  auto type = cast<RankedTensorType>(tile.getType());
  SmallVector<int64_t> shape(type.getShape());
  shape[dim] *= factor;
  tile.setType(type.clone(shape));
}

void Walk::deepen(scf::ForOp loop, int64_t factor) {
  auto partition = load.getPartition().getDefiningOp<PartitionOp>();
  SmallVector<int64_t> shape(partition.getType().getTileShape());
  shape[arrayDim] *= factor;
  OpBuilder builder(partition);
  Value deeper =
      PartitionOp::create(builder, partition.getLoc(),
                          PartitionType::get(loop.getContext(), shape,
                                             partition.getType().getArray()),
                          partition.getArray());
  load.getPartitionMutable().assign(deeper);
  ::deepen(load, tileDim, factor);
  if (permute)
    ::deepen(permute, permute.getSourceDims()[tileDim], factor);
}

static void mergeSteps(MmaOp mma) {
  auto loop = dyn_cast<scf::ForOp>(mma->getParentOp());
  if (!loop || !mma.suitsTensorCores() || mma.getUnit() ||
      loop.getNumResults() != 1 || !isZeroInteger(loop.getLowerBound()) ||
      !isOneInteger(loop.getStep()) || !loop.getInductionVar().hasNUses(2) ||
      mma.getAccumulator() != loop.getRegionIterArg(0) ||
      !mma.getAccumulator().hasOneUse() || !mma->hasOneUse() ||
      loop.getYieldedValues().front() != mma.getResult())
    return;
  std::optional<Walk> lhs = Walk::match(loop, mma.getLhsMutable());
  std::optional<Walk> rhs = Walk::match(loop, mma.getRhsMutable());
  if (!lhs || !rhs || !llvm::all_of(*loop.getBody(), [&](Operation &op) {
        return &op == lhs->load || &op == rhs->load || isMemoryEffectFree(&op);
      }))
    return;

  int64_t factor = cost::getMergedSteps(mma, cost::getBytes(lhs->load) +
                                                 cost::getBytes(rhs->load));
  if (factor == 1 || std::max(lhs->load.getType().getNumElements(),
                              rhs->load.getType().getNumElements()) *
                             factor >
                         maxTileElements)
    return;
  lhs->deepen(loop, factor);
  rhs->deepen(loop, factor);
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  loop.setUpperBound(b.createOrFold<arith::CeilDivUIOp>(
      loop.getUpperBound(), arith::ConstantIndexOp::create(b, factor)));
}

namespace {
struct MergeStepsPass : tile::impl::TileMergeStepsPassBase<MergeStepsPass> {
  void runOnOperation() override {
    if (!getOperation().requireChip())
      return signalPassFailure();
    getOperation().walk(mergeSteps);
  }
};
} // namespace
