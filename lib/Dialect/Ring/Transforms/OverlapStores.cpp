//===- OverlapStores.cpp - Stores that outlast their step -----------------===//
//
//   for { b = alloc; write(b); store(b); dealloc(b) }
//
// becomes
//
//   b = alloc; for { finish store; write(b); start store(b) }
//   finish store; dealloc(b)
//
// A large tile goes in slices, which take turns in two small buffers.
//
//===----------------------------------------------------------------------===//

#include "Overlap.h"

#include "tilering/Analysis/ArrayWindow.h"
#include "tilering/Analysis/CostModel.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Layout/Factors.h"
#include "tilering/Layout/Movement.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::ring;

namespace {
/// Equal parts of a tile along one dimension.
struct Slicing {
  int64_t count, dim;
  RankedTensorType tensor;
  tma::ViewType view;
};
} // namespace

/// Returns the slicing if each thread has its share of each part, and the copy
/// engine can store one.
static std::optional<Slicing> trySlicing(tile::StoreOp store, Value tile,
                                         int64_t count, int64_t dim) {
  const Layout &whole = tile::getLayoutOf(tile);
  auto view = cast<tma::ViewType>(store.getTile().getType());
  SmallVector<int64_t> shape(view.getShape());
  if (shape[dim] % count)
    return std::nullopt;
  shape[dim] /= count;
  std::optional<Layout> layout = resizeLayout(whole, shape);
  auto isRenaming = [&](int64_t part) {
    return mapRegisters({&whole}, *layout,
                        [&](Coordinates element) {
                          element[dim] += part * shape[dim];
                          return Origin{0, std::move(element)};
                        })
        .has_value();
  };
  if (!layout || !llvm::all_of(llvm::seq(count), isRenaming))
    return std::nullopt;

  auto tensor =
      RankedTensorType::get(shape, view.getElementType(),
                            tile::LayoutAttr::get(tile.getContext(), *layout));
  tma::ViewType part = tma::ViewType::get(tensor).withOrder(view.getOrder());
  if (tma::findTensorMapObstacle(
          store.getPartition().getType().getArray(), part,
          cast<tile::CopyOpInterface>(*store).getTileDims()))
    return std::nullopt;
  return Slicing{count, dim, tensor, part};
}

static std::optional<Slicing> findSlicing(tile::StoreOp store, Value tile) {
  auto view = cast<tma::ViewType>(store.getTile().getType());
  if (!view.hasLayout() || !tile::getLayout(tile.getType()) ||
      !lookThroughCapture(store.getPartition())
           .getDefiningOp<tile::PartitionOp>())
    return std::nullopt;
  int64_t wanted = cost::getSlices(store->getParentOfType<tile::KernelOp>(),
                                   view.getNumBytes());
  for (int64_t count = wanted; count > 1; --count)
    for (int64_t dim : view.getOrder())
      if (std::optional<Slicing> slicing = trySlicing(store, tile, count, dim))
        return slicing;
  return std::nullopt;
}

static void emitWait(ImplicitLocOpBuilder &b, bool onlyReads = false,
                     int64_t pending = 0) {
  tma::ElectOp::create(b, tma::Scope::Group, [&] {
    auto wait = tma::StoreWaitOp::create(b);
    wait.setReads(onlyReads);
    if (pending)
      wait.setPending(pending);
  });
}

/// Emits the stores of the slices of `tile` in place of `store`.
static void emitSlices(tile::StoreOp store, Value tile, const Slicing &slicing,
                       ArrayRef<Value> buffers) {
  ImplicitLocOpBuilder b(store.getLoc(), store);
  auto index = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(b, value);
  };
  auto whole = lookThroughCapture(store.getPartition())
                   .getDefiningOp<tile::PartitionOp>();
  int64_t dim = cast<tile::CopyOpInterface>(*store).getTileDims()[slicing.dim];
  SmallVector<int64_t> shape(whole.getType().getTileShape());
  shape[dim] /= slicing.count;
  Value partition = tile::PartitionOp::create(
      b, b.getType<tile::PartitionType>(shape, whole.getType().getArray()),
      makeVisible(whole.getArray(), store));
  // An index far outside the array must not wrap around into it.
  Value first =
      arith::MulIOp::create(b,
                            arith::MinUIOp::create(b, store.getIndices()[dim],
                                                   index(tma::maxArrayExtent)),
                            index(slicing.count));

  for (int64_t part : llvm::seq(slicing.count)) {
    SmallVector<Value> offsets(slicing.tensor.getRank(), index(0));
    offsets[slicing.dim] = index(part * shape[dim]);
    Value slice = tile::ExtractOp::create(b, slicing.tensor, tile, offsets,
                                          /*scratch=*/Value());
    // An earlier step may have stored to the same place, so it must have ended.
    if (part == 0)
      emitWait(b);
    else if (part >= std::ssize(buffers))
      emitWait(b, /*onlyReads=*/true, buffers.size() - 1);
    Value buffer = buffers[part % buffers.size()];
    tile::WriteOp::create(b, slice, buffer);
    SmallVector<Value> indices(store.getIndices());
    indices[dim] = b.createOrFold<arith::AddIOp>(first, index(part));
    tile::StoreOp::create(b, buffer, partition, indices, store.getViaAttr(),
                          /*async=*/true, store.getEvictAttr());
  }
}

static void overlapStore(tile::StoreOp store) {
  auto write = dyn_cast_or_null<tile::WriteOp>(store->getPrevNode());
  auto dealloc = dyn_cast_or_null<tma::DeallocOp>(store->getNextNode());
  auto alloc = store.getTile().getDefiningOp<tma::AllocOp>();
  if (!write || !dealloc || !alloc || write.getView() != alloc ||
      dealloc.getBuffer() != alloc || !alloc.getBuffer().hasNUses(3))
    return;
  Operation *outermost = nullptr;
  for (Operation *op = alloc->getParentOp();
       !op->hasTrait<OpTrait::IsIsolatedFromAbove>(); op = op->getParentOp())
    if (isa<LoopLikeOpInterface>(op))
      outermost = op;
  if (!outermost)
    return;

  ImplicitLocOpBuilder b(store.getLoc(), outermost);
  SmallVector<Value, 2> buffers;
  if (std::optional<Slicing> slicing = findSlicing(store, write.getTile())) {
    while (buffers.size() < 2)
      buffers.push_back(tma::AllocOp::create(b, slicing->view));
    emitSlices(store, write.getTile(), *slicing, buffers);
    store.erase();
    write.erase();
  } else {
    buffers.push_back(tma::AllocOp::create(b, alloc.getType()));
    write.getViewMutable().set(buffers.front());
    store.getTileMutable().set(buffers.front());
    store.setAsync(true);
    b.setInsertionPoint(write);
    emitWait(b);
  }
  dealloc.erase();
  alloc.erase();
  b.setInsertionPointAfter(outermost);
  emitWait(b);
  for (Value buffer : buffers)
    tma::DeallocOp::create(b, buffer);
}

void ring::overlapStores(tile::KernelOp kernel) {
  SmallVector<tile::StoreOp> stores;
  MemoryRoots roots;
  MemoryUses uses(kernel, roots);
  for (Value array : kernel.getArguments()) {
    // Two stores in flight to one array could land in either order.
    ArrayRef<Operation *> writers = uses.getWriters(array);
    auto store = writers.size() == 1 ? dyn_cast<tile::StoreOp>(writers.front())
                                     : nullptr;
    if (store && store.getVia() == tile::CopyEngine::Tma && !store.getAsync())
      stores.push_back(store);
  }
  llvm::for_each(stores, overlapStore);
}
