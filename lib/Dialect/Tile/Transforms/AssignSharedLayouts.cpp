//===- AssignSharedLayouts.cpp - Layouts for views ------------------------===//
//
// Tiles that name the same memory are linked, and a layout that one of them
// needs spreads to all the others.
//
//===----------------------------------------------------------------------===//

#include "AssignLayouts.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Analysis/MmaTiling.h"
#include "tilering/Dialect/Ring/IR/Ring.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tilering;
using tma::ViewType;

static constexpr int64_t narrowestSwizzle = 32;

/// Returns what a type points to: one tile, or the fields of its stages.
static SmallVector<Type> getFields(Type type) {
  return TypeSwitch<Type, SmallVector<Type>>(type)
      .Case([](ViewType view) { return SmallVector<Type>{view}; })
      .Case([](tma::ClusterType cluster) {
        return getFields(cluster.getPointer());
      })
      .Case([](tma::MapType map) { return SmallVector<Type>{map.getView()}; })
      .Case<tma::StagesType, ring::RingType>(
          [](auto stages) { return SmallVector<Type>(stages.getFields()); })
      .Default({});
}

static Type withField(Type type, unsigned index, ViewType view) {
  MLIRContext *context = type.getContext();
  SmallVector<Type> fields = getFields(type);
  fields[index] = view;
  return TypeSwitch<Type, Type>(type)
      .Case([&](tma::MapType map) {
        return tma::MapType::get(view, map.getOptions());
      })
      .Case([&](tma::ClusterType) { return tma::ClusterType::get(view); })
      .Case([&](tma::StagesType stages) {
        return tma::StagesType::get(context, stages.getCount(), fields);
      })
      .Case([&](ring::RingType ring) {
        return ring::RingType::get(context, ring.getCount(), fields,
                                   ring.getConsumers(), ring.getScope());
      })
      .Default(Type(view));
}

namespace {
/// One field of one value.
using Slot = std::pair<Value, unsigned>;

class SharedLayouts {
public:
  explicit SharedLayouts(tile::KernelOp kernel);

  /// Gives `view` the order of those dimensions of `array`, for a copy by `op`.
  LogicalResult fitToArray(Operation *op, Value view, MemRefType array,
                           ArrayRef<int64_t> tileDims);
  LogicalResult fitToArray(tile::CopyOpInterface copy) {
    return fitToArray(copy, copy.getTile(),
                      copy.getPartition().getType().getArray(),
                      copy.getTileDims());
  }

  LogicalResult fitToArray(tma::TensorMapOp map);

  /// Makes the tiles that are still without a layout row-major.
  LogicalResult finish();

private:
  /// The tile at `to` has the layout of the one at the link's start, permuted.
  struct Link {
    Slot to;
    SmallVector<int64_t> permutation;
  };

  static ViewType getView(Slot slot) {
    return dyn_cast<ViewType>(getFields(slot.first.getType())[slot.second]);
  }

  void link(Slot from, Slot to, ArrayRef<int64_t> permutation = {});
  /// Returns the views that follow from `view` at `start`, in the slots that
  /// have no layout and their neighbours. A view is null if its tile is too
  /// small for the swizzle.
  SetVector<std::pair<Slot, ViewType>> follow(Slot start, ViewType view);
  LogicalResult choose(Slot start, ArrayRef<int64_t> order);

  SmallVector<Slot> slots;
  DenseMap<Slot, SmallVector<Link, 2>> links;
};
} // namespace

SharedLayouts::SharedLayouts(tile::KernelOp kernel) {
  tile::forEachValue(kernel, [&](Value value) {
    for (unsigned field : llvm::seq(getFields(value.getType()).size())) {
      if (!getView({value, field}))
        continue;
      slots.emplace_back(value, field);
      for (Value source : getForwardedValues(value))
        link({source, field}, {value, field});
    }
  });
  auto linkViews = [&](Value from, Value to) {
    if (!getFields(to.getType()).empty())
      link({from, 0}, {to, 0});
  };
  kernel.walk([&](Operation *op) {
    TypeSwitch<Operation *>(op)
        .Case<tma::StageOp, ring::AcquireOp, ring::WaitOp>([&](auto) {
          for (OpResult field : op->getResults())
            if (isa<ViewType>(field.getType()))
              link({op->getOperand(0), field.getResultNumber()}, {field, 0});
        })
        .Case([&](tma::PermuteOp permute) {
          link({permute.getSource(), 0}, {permute, 0},
               permute.getPermutation());
        })
        .Case<tma::PeerOp, tma::SliceOp, tma::ToClusterOp>(
            [&](auto derived) { linkViews(derived.getSource(), derived); })
        .Case([&](tma::LoadOp load) {
          linkViews(load.getMap(), load.getDestination());
        })
        .Case([&](tma::SendOp send) {
          linkViews(send.getSource(), send.getDestination());
        })
        .Case([&](tma::StoreOp store) {
          linkViews(store.getMap(), store.getView());
        });
  });
}

void SharedLayouts::link(Slot from, Slot to, ArrayRef<int64_t> permutation) {
  links[from].push_back({to, llvm::to_vector(permutation)});
  links[to].push_back({from, invertPermutationVector(permutation)});
}

SetVector<std::pair<Slot, ViewType>> SharedLayouts::follow(Slot start,
                                                           ViewType startView) {
  SetVector<std::pair<Slot, ViewType>> views;
  views.insert({start, startView});
  for (size_t next = 0; next < views.size(); ++next) {
    auto [slot, view] = views[next];
    if (view && !getView(slot).hasLayout())
      for (const Link &link : links[slot])
        views.insert({link.to, link.permutation.empty()
                                   ? tma::withLayoutOf(getView(link.to), view)
                                   : view.permute(link.permutation)});
  }
  return views;
}

/// Returns false if `value` is a right operand whose panels, as `view`, are too
/// wide for the warpgroups to share its columns.
static bool letsWarpgroupsShare(Value value, ViewType view) {
  return llvm::all_of(value.getUsers(), [&](Operation *user) {
    auto mma = dyn_cast<tile::MmaOp>(user);
    if (!mma || mma.getRhs() != value || view.getOrder().front() != 1 ||
        view.getElementBytes() != 2 || !mma.suitsTensorCores() ||
        findWarpgroupObstacle(mma))
      return true;
    WarpgroupMmaTiling tiling(mma.getType().getDimSize(0), view.getShape()[1],
                              getThreadGroup(mma).getNumWarps(),
                              narrowestSwizzle / view.getElementBytes());
    return tiling.getColumnsPerGroup() * view.getElementBytes() %
               view.getSwizzle() ==
           0;
  });
}

LogicalResult SharedLayouts::choose(Slot start, ArrayRef<int64_t> order) {
  ViewType chosen = getView(start).withOrder(order);
  auto isTooWide = [&](const std::pair<Slot, ViewType> &entry) {
    auto [slot, view] = entry;
    return !view || (view.getSwizzle() > narrowestSwizzle &&
                     !letsWarpgroupsShare(slot.first, view));
  };
  while (llvm::any_of(follow(start, chosen), isTooWide)) {
    int64_t half = chosen.getSwizzle() / 2;
    chosen = ViewType::get(chosen.getContext(), chosen.getShape(),
                           chosen.getElementType(), order,
                           half < narrowestSwizzle ? 0 : half);
  }

  for (auto [slot, view] : follow(start, chosen)) {
    auto [value, field] = slot;
    auto emit = [&] { return emitError(value.getLoc()); };
    if (ViewType known = getView(slot); known.hasLayout() && known != view)
      return emit() << "one buffer is used both as " << known << " and as "
                    << view;
    if (auto map = dyn_cast<tma::MapType>(value.getType()))
      if (failed(tma::MapType::verify(emit, view, map.getOptions())))
        return failure();
    value.setType(withField(value.getType(), field, view));
  }
  return success();
}

LogicalResult SharedLayouts::fitToArray(Operation *op, Value value,
                                        MemRefType array,
                                        ArrayRef<int64_t> tileDims) {
  ViewType view = getView({value, 0});
  if (!view.hasLayout())
    return choose({value, 0}, tma::getTileOrder(array, tileDims));
  // Threads can copy to any layout.
  auto fill = dyn_cast<ring::FillOp>(op);
  if (isa<tile::FetchOp>(op) ||
      (fill && fill.getVia() != tile::CopyEngine::Tma))
    return success();
  if (std::optional<std::string> obstacle =
          tma::findTensorMapObstacle(array, view, tileDims))
    return op->emitOpError()
           << "cannot copy a " << view << " by TMA: " << *obstacle;
  return success();
}

LogicalResult SharedLayouts::fitToArray(tma::TensorMapOp map) {
  tma::MapType type = map.getType();
  if (!type.isIm2col())
    return fitToArray(map, map, map.getArray().getType(), type.getTileDims());
  return type.getView().hasLayout() ? success() : choose({map, 0}, {1, 0});
}

LogicalResult SharedLayouts::finish() {
  for (Slot slot : slots) {
    ViewType view = getView(slot);
    auto rowMajor = llvm::to_vector(llvm::reverse(llvm::seq(view.getRank())));
    if (!view.hasLayout() && failed(choose(slot, rowMajor)))
      return failure();
  }
  return success();
}

/// A view that other copies have put in another order is stored by way of
/// registers, for which `--tile-stage` then finds a new buffer.
static LogicalResult fitStore(SharedLayouts &layouts, tile::StoreOp store) {
  auto view = dyn_cast<ViewType>(store.getTile().getType());
  if (!view || store.getVia() != tile::CopyEngine::Tma)
    return success();
  tile::CopyOpInterface copy = store;
  if (!view.hasLayout() || store.getAsync() ||
      !tma::findTensorMapObstacle(store.getPartition().getType().getArray(),
                                  view, copy.getTileDims()))
    return layouts.fitToArray(copy);
  OpBuilder builder(store);
  store.getTileMutable().set(tile::ReadOp::create(
      builder, store.getLoc(), tile::getBareTileType(view), store.getTile()));
  return success();
}

/// Lets `wgmma` take operands that arrive the other way round, by way of
/// registers.
static void transposeOperands(tile::MmaOp mma) {
  if (mma.getUnit() || !mma.suitsTensorCores() || findThreadObstacle(mma))
    return;
  ImplicitLocOpBuilder b(mma.getLoc(), mma);
  for (OpOperand &operand : mma->getOpOperands().take_front(2)) {
    if (!needsTransposition(operand))
      continue;
    RankedTensorType type = tile::getBareTileType(operand.get().getType());
    Value tile = tile::ReadOp::create(b, type, operand.get());
    operand.set(
        tma::AllocOp::create(b, ViewType::get(type).withOrder(
                                    {getKDim(operand), 1 - getKDim(operand)})));
    tile::WriteOp::create(b, tile, operand.get());
  }
}

LogicalResult tile::assignSharedLayouts(KernelOp kernel) {
  SharedLayouts layouts(kernel);
  WalkResult loads = kernel.walk([&](Operation *op) -> WalkResult {
    if (auto map = dyn_cast<tma::TensorMapOp>(op))
      return layouts.fitToArray(map);
    if (isa<FetchOp, ring::FillOp>(op))
      return layouts.fitToArray(cast<CopyOpInterface>(op));
    return success();
  });
  if (loads.wasInterrupted())
    return failure();
  WalkResult stores = kernel.walk(
      [&](StoreOp store) -> WalkResult { return fitStore(layouts, store); });
  if (stores.wasInterrupted() || failed(layouts.finish()))
    return failure();
  kernel.walk(transposeOperands);
  return success();
}
