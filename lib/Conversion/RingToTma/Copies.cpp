//===- Copies.cpp - Fills and stores as copies ----------------------------===//

#include "RingToTma/Copies.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "tilering/Analysis/ArrayWindow.h"
#include "tilering/Analysis/RingUses.h"

using namespace mlir;
using namespace tilering;
using ring::makeVisible;
using tile::CopyOpInterface;

static Value emitIndex(ImplicitLocOpBuilder &b, int64_t value) {
  return arith::ConstantIndexOp::create(b, value);
}

static FailureOr<ArrayWindow> getWindow(CopyOpInterface copy) {
  std::optional<ArrayWindow> window = ArrayWindow::get(copy.getPartition());
  if (!window)
    return copy.emitOpError("cannot use TMA on an array chosen at run time");
  if (std::optional<std::string> obstacle = window->findMapObstacle(copy))
    return copy.emitOpError("cannot go via tma: ") << *obstacle;
  return *window;
}

/// Emits where the window starts along a dimension of its argument.
static Value emitStart(ImplicitLocOpBuilder &b, Operation *user,
                       const ArrayWindow &window, int64_t argumentDim) {
  Value start = emitIndex(b, 0);
  for (OpFoldResult offset : window.getOffsets(argumentDim)) {
    Value term = getValueOrCreateConstantIndexOp(b, b.getLoc(), offset);
    start = b.createOrFold<arith::AddIOp>(makeVisible(term, user), start);
  }
  return start;
}

namespace {
/// The operands of a tensor copy of one tile of a partition.
struct CopyTarget {
  Value map;
  SmallVector<Value> coordinates;
};
} // namespace

/// The map moves a `view` at a time, which is the tile or a part of it.
static CopyTarget emitCopyTarget(ImplicitLocOpBuilder &b, CopyOpInterface copy,
                                 const ArrayWindow &window,
                                 tma::ViewType view) {
  tma::MapType type = window.getMapType(copy, view);
  CopyTarget target;
  target.map = tma::TensorMapOp::create(
      b, type, makeVisible(window.getArgument(), copy));
  for (int64_t dim : llvm::seq(type.getArrayRank()))
    target.coordinates.push_back(emitStart(b, copy, window, dim));

  // A tile that is outside the array must not wrap around into it.
  for (auto [dim, index, extent] : llvm::enumerate(
           copy.getIndices(), copy.getPartition().getType().getTileShape())) {
    Value limit = emitIndex(b, tma::maxArrayExtent / extent + 1);
    Value tiles = b.createOrFold<arith::MinUIOp>(index, limit);
    Value distance = b.createOrFold<arith::MulIOp>(tiles, emitIndex(b, extent));
    Value &coordinate = target.coordinates[window.getArgumentDim(dim)];
    coordinate = b.createOrFold<arith::AddIOp>(distance, coordinate);
    if (!window.isWhole())
      coordinate = b.createOrFold<arith::MinUIOp>(
          coordinate, emitIndex(b, tma::maxArrayExtent));
  }
  for (Value &coordinate : target.coordinates)
    coordinate =
        b.createOrFold<arith::IndexCastUIOp>(b.getI32Type(), coordinate);
  return target;
}

/// Emits whether the tile of `copy` is inside its window wherever the copy
/// engine would not mask it: wholly for a fill, and at its start for a store,
/// which is planned only where that is enough.
static Value emitIsInside(ImplicitLocOpBuilder &b, CopyOpInterface copy,
                          const ArrayWindow &window) {
  Value isInside = arith::ConstantIntOp::create(b, 1, /*width=*/1);
  for (auto [dim, index, extent] : llvm::enumerate(
           copy.getIndices(), copy.getPartition().getType().getTileShape())) {
    if (!needsMask(copy, window, dim))
      continue;
    Value size =
        memref::DimOp::create(b, makeVisible(window.getArray(), copy), dim);
    if (isa<tile::StoreOp>(copy))
      size = b.createOrFold<arith::AddIOp>(size, emitIndex(b, extent - 1));
    Value tiles = b.createOrFold<arith::DivUIOp>(size, emitIndex(b, extent));
    isInside = b.createOrFold<arith::AndIOp>(
        arith::CmpIOp::create(b, arith::CmpIPredicate::ult, index, tiles),
        isInside);
  }
  return isInside;
}

/// Emits whether the copy engine gets this tile of `fill` right.
static Value emitSuitsTile(ImplicitLocOpBuilder &b, CopyOpInterface fill,
                           const ArrayWindow &window) {
  Value isInside = emitIsInside(b, fill, window);
  if (window.alignsRows(fill))
    return isInside;
  int64_t dim = fill.getTileDims()[fill.getTileOrder().front()];
  int64_t granule =
      tma::arrayAlignment /
      cast<tma::ViewType>(fill.getTile().getType()).getElementBytes();
  Value start = emitStart(b, fill, window, window.getArgumentDim(dim));
  Value rest = arith::RemUIOp::create(b, start, emitIndex(b, granule));
  Value isAligned =
      arith::CmpIOp::create(b, arith::CmpIPredicate::eq, rest, emitIndex(b, 0));
  return b.createOrFold<arith::AndIOp>(isAligned, isInside);
}

/// Returns the type of the contiguous halves of `view`, or null.
static tma::ViewType getHalf(tma::ViewType view) {
  SmallVector<int64_t> shape(view.getShape());
  int64_t &extent = shape[tma::getOutermostDim(view)];
  if (extent % 2)
    return nullptr;
  extent /= 2;
  tma::ViewType half = tma::withLayoutOf(
      tma::ViewType::get(RankedTensorType::get(shape, view.getElementType())),
      view);
  return half && half.getNumBytes() % tma::getAlignment(half) == 0 ? half
                                                                   : nullptr;
}

bool tilering::canMulticast(ring::FillOp fill) {
  auto kernel = fill->getParentOfType<tile::KernelOp>();
  if (!fill.getMulticast() || kernel.getClusterSize() != 2 ||
      !kernel.requireChip()->favoursMulticast || needsThreads(fill))
    return false;
  tma::ViewType half = getHalf(fill.getTile().getType());
  CopyOpInterface copy = fill;
  return half &&
         !tma::findTensorMapObstacle(fill.getPartition().getType().getArray(),
                                     half, copy.getTileDims());
}

/// Each block of a pair loads its half for both. A block that the launch has
/// left alone loads the two halves for itself.
static void emitMulticast(ImplicitLocOpBuilder &b, ring::FillOp fill,
                          const ArrayWindow &window, const CopyTarget &target,
                          Value mbarrier) {
  tma::ViewType half = getHalf(fill.getTile().getType());
  int64_t dim = tma::getOutermostDim(fill.getTile().getType());
  auto load = [&](Value part, Value receivers) {
    SmallVector<Value> coordinates = target.coordinates;
    Value &along = coordinates[window.getArgumentDim(
        CopyOpInterface(fill).getTileDims()[dim])];
    Value distance =
        b.createOrFold<arith::MulIOp>(part, emitIndex(b, half.getShape()[dim]));
    along = b.createOrFold<arith::AddIOp>(
        along, b.createOrFold<arith::IndexCastUIOp>(b.getI32Type(), distance));
    tma::LoadOp::create(b, target.map, coordinates, /*offsets=*/ValueRange(),
                        tma::SliceOp::create(b, half, fill.getTile(), part),
                        mbarrier, receivers, fill.getEvictAttr());
  };

  Value isPaired = arith::CmpIOp::create(
      b, arith::CmpIPredicate::ne,
      gpu::ClusterDimBlocksOp::create(b, gpu::Dimension::x), emitIndex(b, 1));
  auto choice = scf::IfOp::create(b, isPaired, /*withElseRegion=*/true);
  b.setInsertionPoint(choice.thenYield());
  Value both = arith::ConstantIntOp::create(b, 0b11, /*width=*/16);
  load(gpu::ClusterBlockIdOp::create(b, gpu::Dimension::x), both);
  b.setInsertionPoint(choice.elseYield());
  for (int64_t part : {0, 1})
    load(emitIndex(b, part), /*receivers=*/Value());
}

LogicalResult tilering::lowerFill(ring::FillOp fill, Value mbarrier,
                                  bool isExpected) {
  if (failed(tma::verifyRunsInAllThreads(fill)))
    return failure();
  ImplicitLocOpBuilder b(fill.getLoc(), fill);
  auto emitFetch = [&] {
    tile::FetchOp::create(b, fill.getPartition(), fill.getIndices(),
                          fill.getPadding(), fill.getTile(), mbarrier);
  };
  if (fill.getVia() == tile::CopyEngine::CpAsync) {
    emitFetch();
    fill.erase();
    return success();
  }

  int64_t bytes = fill.getTile().getType().getNumBytes();
  if (bytes > tma::maxPhaseBytes)
    return fill.emitOpError()
           << "needs " << bytes << " bytes, more than any shared memory";
  FailureOr<ArrayWindow> window = getWindow(fill);
  if (failed(window))
    return failure();
  if (!suitsEveryTile(fill, *window)) {
    auto choice = scf::IfOp::create(b, emitSuitsTile(b, fill, *window),
                                    /*withElseRegion=*/true);
    b.setInsertionPoint(choice.elseYield());
    emitFetch();
    b.setInsertionPoint(choice.thenYield());
  }

  tma::ViewType view = fill.getTile().getType();
  CopyTarget target = emitCopyTarget(
      b, fill, *window, fill.getMulticast() ? getHalf(view) : view);
  tma::ElectOp::create(b, tma::Scope::Group, [&] {
    if (!isExpected)
      tma::ExpectOp::create(b, mbarrier, bytes);
    if (fill.getMulticast())
      return emitMulticast(b, fill, *window, target, mbarrier);
    tma::LoadOp::create(b, target.map, target.coordinates, fill.getTile(),
                        mbarrier)
        .setEvict(fill.getEvict());
  });
  fill.erase();
  return success();
}

LogicalResult tilering::lowerStore(tile::StoreOp store) {
  if (store.getVia() != tile::CopyEngine::Tma)
    return success();
  if (!isa<tma::ViewType>(store.getTile().getType()))
    return store.emitOpError("needs a view to store; run --tile-stage first");
  if (failed(tma::verifyRunsInAllThreads(store)))
    return failure();
  FailureOr<ArrayWindow> window = getWindow(store);
  if (failed(window))
    return failure();

  ImplicitLocOpBuilder b(store.getLoc(), store);
  if (Value isInside = emitIsInside(b, store, *window);
      !matchPattern(isInside, m_One())) {
    auto choice = scf::IfOp::create(b, isInside, /*withElseRegion=*/true);
    // Waits count groups, so a store that is skipped must do the same to them.
    b.setInsertionPoint(choice.elseYield());
    tma::ElectOp::create(b, tma::Scope::Group, [&] {
      if (store.getAsync())
        tma::StoreGroupOp::create(b).getRegion().emplaceBlock();
      else
        tma::StoreWaitOp::create(b);
    });
    b.setInsertionPoint(choice.thenYield());
  }
  CopyTarget target = emitCopyTarget(
      b, store, *window, cast<tma::ViewType>(store.getTile().getType()));
  tma::ElectOp::create(b, tma::Scope::Group, [&] {
    tma::StoreOp::create(b, store.getTile(), target.map, target.coordinates)
        .setEvict(store.getEvict());
    if (!store.getAsync())
      tma::StoreWaitOp::create(b);
  });
  store.erase();
  return success();
}
