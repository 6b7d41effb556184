//===- AssignSharedLayouts.cpp - Layouts for views ------------------------===//
//
// Tiles that name the same memory are linked, and a layout that one of them
// needs spreads to all the others.
//
//===----------------------------------------------------------------------===//

#include "AssignLayouts.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Dialect/Ring/IR/Ring.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tilering;
using tma::ViewType;

/// Returns what a type points to: one tile, or the fields of its stages.
static SmallVector<Type> getFields(Type type) {
  return TypeSwitch<Type, SmallVector<Type>>(type)
      .Case([](ViewType view) { return SmallVector<Type>{view}; })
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
      .Case([&](tma::MapType) { return tma::MapType::get(context, view); })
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

  /// Gives `view` the order of `array`, for a tensor copy by `op`.
  LogicalResult fitToArray(Operation *op, Value view, MemRefType array);

  /// Makes the tiles that are still without a layout row-major.
  LogicalResult finish();

private:
  /// The tile at `to` is the one at the link's start, permuted.
  struct Link {
    Slot to;
    SmallVector<int64_t> permutation;
  };

  static ViewType getView(Slot slot) {
    return dyn_cast<ViewType>(getFields(slot.first.getType())[slot.second]);
  }

  void link(Slot from, Slot to, ArrayRef<int64_t> permutation = {});
  LogicalResult spread(Slot start, ViewType view);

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
        .Case<tma::LoadOp, tma::StoreOp>(
            [&](auto copy) { link({copy.getMap(), 0}, {copy.getView(), 0}); });
  });
}

void SharedLayouts::link(Slot from, Slot to, ArrayRef<int64_t> permutation) {
  links[from].push_back({to, llvm::to_vector(permutation)});
  links[to].push_back({from, invertPermutationVector(permutation)});
}

LogicalResult SharedLayouts::spread(Slot start, ViewType startView) {
  SmallVector<std::pair<Slot, ViewType>> worklist = {{start, startView}};
  while (!worklist.empty()) {
    auto [slot, view] = worklist.pop_back_val();
    auto [value, field] = slot;
    if (ViewType known = getView(slot); known.hasLayout()) {
      if (known != view)
        return emitError(value.getLoc())
               << "one buffer is used both as " << known << " and as " << view;
      continue;
    }
    if (isa<tma::MapType>(value.getType()) &&
        failed(tma::MapType::verify([&] { return emitError(value.getLoc()); },
                                    view)))
      return failure();
    value.setType(withField(value.getType(), field, view));
    for (const Link &next : links[slot])
      worklist.emplace_back(next.to, next.permutation.empty()
                                         ? view
                                         : view.permute(next.permutation));
  }
  return success();
}

LogicalResult SharedLayouts::fitToArray(Operation *op, Value value,
                                        MemRefType array) {
  ViewType view = getView({value, 0});
  if (!view.hasLayout())
    return spread({value, 0}, view.withOrder(tma::getArrayOrder(array)));
  if (std::optional<std::string> obstacle =
          tma::findTensorMapObstacle(array, view))
    return op->emitOpError()
           << "cannot copy a " << view << " by TMA: " << *obstacle;
  return success();
}

LogicalResult SharedLayouts::finish() {
  for (Slot slot : slots) {
    ViewType view = getView(slot);
    auto rowMajor = llvm::to_vector(llvm::reverse(llvm::seq(view.getRank())));
    if (!view.hasLayout() && failed(spread(slot, view.withOrder(rowMajor))))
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
  MemRefType array = store.getPartition().getType().getArray();
  if (!view.hasLayout() || store.getAsync() ||
      !tma::findTensorMapObstacle(array, view))
    return layouts.fitToArray(store, store.getTile(), array);
  OpBuilder builder(store);
  store.getTileMutable().set(tile::ReadOp::create(
      builder, store.getLoc(), tile::getBareTileType(view), store.getTile()));
  return success();
}

LogicalResult tile::assignSharedLayouts(KernelOp kernel) {
  SharedLayouts layouts(kernel);
  WalkResult loads = kernel.walk([&](Operation *op) -> WalkResult {
    if (auto map = dyn_cast<tma::TensorMapOp>(op))
      return layouts.fitToArray(op, map, map.getArray().getType());
    if (auto fill = dyn_cast<ring::FillOp>(op))
      return layouts.fitToArray(op, fill.getView(),
                                fill.getPartition().getType().getArray());
    return success();
  });
  if (loads.wasInterrupted())
    return failure();
  WalkResult stores = kernel.walk(
      [&](StoreOp store) -> WalkResult { return fitStore(layouts, store); });
  return failure(stores.wasInterrupted() || failed(layouts.finish()));
}
