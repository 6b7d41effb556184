//===- Copies.cpp - The work of the copy engine ---------------------------===//

#include "TmaToNVVM/InlinePtx.h"
#include "TmaToNVVM/Patterns.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tma;

static Value emitPolicy(Emitter &b, std::optional<Eviction> eviction) {
  return eviction ? emitCachePolicy(b, *eviction) : nullptr;
}

static Value castToSpace(Emitter &b, Value pointer,
                         NVVM::NVVMMemorySpace space) {
  return b.createOrFold<LLVM::AddrSpaceCastOp>(
      b.getType<LLVM::LLVMPointerType>(llvm::to_underlying(space)), pointer);
}

/// NVVM tells the forms of a copy apart by the space of its destination. On
/// `sm_120a`, ptxas guards the cluster form with a call and then drops
/// `setmaxnreg`, so that form is used only where the types ask for it.
static Value getDestination(Emitter &b, SignallingCopyOpInterface op,
                            Value pointer) {
  return op.isCtaLocal()
             ? pointer
             : castToSpace(b, pointer, NVVM::NVVMMemorySpace::SharedCluster);
}

/// NVVM types the mbarrier of every copy as the block's own, but PTX takes its
/// bits as an address in the cluster. A cast between the spaces would change
/// them.
static Value getMBarrier(Emitter &b, Value pointer) {
  Type own = getSharedPointerType(b.getContext());
  if (pointer.getType() == own)
    return pointer;
  Value address = LLVM::PtrToIntOp::create(b, b.getI64Type(), pointer);
  return LLVM::IntToPtrOp::create(b, own, address);
}

static void commitUnlessGrouped(Emitter &b, Operation *store) {
  if (!b.state.groupedStores.contains(store))
    NVVM::CpAsyncBulkCommitGroupOp::create(b);
}

//===----------------------------------------------------------------------===//
// Tensor copies
//===----------------------------------------------------------------------===//

/// Calls `copy` with the offset in bytes and the coordinates, innermost first,
/// of each box of the tile whose first element has `origin`.
static void forEachBox(Emitter &b, MapType map, ValueRange origin,
                       function_ref<void(int64_t, ValueRange)> copy) {
  SharedTile tile = map.getView().getSharedTile();
  Layout layout = tile.getLayout();
  SmallVector<int64_t> steps = map.getArraySteps();
  for (SmallVector<int64_t> corner :
       StaticTileOffsetRange(tile.shape, map.getBox())) {
    Values start(origin);
    for (auto [dim, distance] : llvm::zip_equal(map.getTileDims(), corner))
      start[dim] = b.createOrFold<arith::AddIOp>(
          start[dim], emitI32(b, distance * steps[dim]));
    copy(layout.locate(corner)[Axis::Offset] * tile.elementBytes,
         applyPermutation(start, map.getArrayOrder()));
  }
}

static NVVM::TMALoadMode getLoadMode(MapType map) {
  return map.isIm2col() ? NVVM::TMALoadMode::IM2COL : NVVM::TMALoadMode::TILE;
}

static Values lowerLoad(Emitter &b, LoadOp op, LoadOp::Adaptor adaptor) {
  MapType map = op.getMap().getType();
  Value tile = getDestination(b, op, adaptor.getDestination());
  Value mbarrier = getMBarrier(b, adaptor.getMbarrier());
  Value policy = emitPolicy(b, op.getEvict());
  auto offsets = llvm::to_vector(llvm::reverse(adaptor.getOffsets()));
  forEachBox(b, map, adaptor.getCoordinates(),
             [&](int64_t offset, ValueRange coordinates) {
               NVVM::CpAsyncBulkTensorGlobalToSharedClusterOp::create(
                   b, b.addBytes(tile, offset), adaptor.getMap(), coordinates,
                   mbarrier, offsets, adaptor.getMulticast(), policy,
                   getLoadMode(map), op.isCtaLocal(), /*group=*/nullptr,
                   /*predicate=*/Value());
             });
  return {};
}

static Values lowerStore(Emitter &b, StoreOp op, StoreOp::Adaptor adaptor) {
  MapType map = op.getMap().getType();
  NVVM::TMAStoreMode mode =
      map.isIm2col() ? NVVM::TMAStoreMode::IM2COL : NVVM::TMAStoreMode::TILE;
  Value policy = emitPolicy(b, op.getEvict());
  forEachBox(b, map, adaptor.getCoordinates(),
             [&](int64_t offset, ValueRange coordinates) {
               Value box = b.addBytes(adaptor.getView(), offset);
               if (std::optional<Reduction> kind = op.getReduce())
                 NVVM::CpAsyncBulkTensorReduceOp::create(
                     b, adaptor.getMap(), box,
                     *NVVM::symbolizeTMAReduxKind(getReductionName(*kind)),
                     mode, coordinates, policy);
               else
                 NVVM::CpAsyncBulkTensorSharedCTAToGlobalOp::create(
                     b, adaptor.getMap(), box, coordinates, policy, mode,
                     /*predicate=*/Value());
             });
  commitUnlessGrouped(b, op);
  return {};
}

static Values lowerPrefetch(Emitter &b, PrefetchOp op,
                            PrefetchOp::Adaptor adaptor) {
  MapType map = op.getMap().getType();
  Value policy = emitPolicy(b, op.getEvict());
  auto offsets = llvm::to_vector(llvm::reverse(adaptor.getOffsets()));
  forEachBox(
      b, map, adaptor.getCoordinates(), [&](int64_t, ValueRange coordinates) {
        NVVM::CpAsyncBulkTensorPrefetchOp::create(b, adaptor.getMap(),
                                                  coordinates, offsets,
                                                  getLoadMode(map), policy);
      });
  return {};
}

static Values lowerPrefetchMap(Emitter &b, PrefetchMapOp,
                               PrefetchMapOp::Adaptor adaptor) {
  NVVM::PrefetchOp::create(b, /*cacheLevel=*/nullptr, /*evictPriority=*/nullptr,
                           adaptor.getMap(), /*predicate=*/Value(),
                           /*tensormap=*/true);
  return {};
}

//===----------------------------------------------------------------------===//
// Plain copies
//===----------------------------------------------------------------------===//

static Value emitGlobalPointer(Emitter &b, Value array, ValueRange indices) {
  if (auto type = dyn_cast<MemRefType>(array.getType())) {
    auto toLLVM = [&](Value value) {
      return castTo(b, b.getLoc(),
                    b.state.converter.getStoredType(value.getType()), value);
    };
    Value descriptor = toLLVM(array);
    array = LLVM::getStridedElementPtr(
        b, b.getLoc(), b.state.converter.getLLVMConverter(), type, descriptor,
        llvm::map_to_vector(indices, toLLVM));
  }
  return castToSpace(b, array, NVVM::NVVMMemorySpace::Global);
}

/// Returns the bytes of `count` elements at `pointer`, or else of a whole view.
static Value emitBytes(Emitter &b, Type pointer, Value count) {
  Value bytes = emitI32(b, getNumBytes(dropCluster(pointer)));
  return count ? b.createOrFold<arith::MulIOp>(b.narrow(count), bytes) : bytes;
}

static Values lowerBulkLoad(Emitter &b, BulkLoadOp op,
                            BulkLoadOp::Adaptor adaptor) {
  Value destination = getDestination(b, op, adaptor.getDestination());
  Value source = emitGlobalPointer(b, adaptor.getArray(), adaptor.getIndices());
  Value mbarrier = getMBarrier(b, adaptor.getMbarrier());
  Value bytes = emitBytes(b, op.getDestination().getType(), adaptor.getCount());
  NVVM::CpAsyncBulkGlobalToSharedClusterOp::create(
      b, destination, source, mbarrier, bytes, adaptor.getMulticast(),
      emitPolicy(b, op.getEvict()));
  return {};
}

static Values lowerBulkStore(Emitter &b, BulkStoreOp op,
                             BulkStoreOp::Adaptor adaptor) {
  PointerType type = op.getSource().getType();
  Value global = emitGlobalPointer(b, adaptor.getArray(), adaptor.getIndices());
  Value bytes = emitBytes(b, type, adaptor.getCount());
  Value policy = emitPolicy(b, op.getEvict());
  if (std::optional<Reduction> kind = op.getReduce())
    emitReducingStore(b, *kind, type.getElementType(), global,
                      adaptor.getSource(), bytes, policy);
  else
    NVVM::CpAsyncBulkSharedCTAToGlobalOp::create(
        b, global, adaptor.getSource(), bytes, policy, /*byteMask=*/Value());
  commitUnlessGrouped(b, op);
  return {};
}

static Values lowerBulkPrefetch(Emitter &b, BulkPrefetchOp op,
                                BulkPrefetchOp::Adaptor adaptor) {
  Value global = emitGlobalPointer(b, adaptor.getArray(), adaptor.getIndices());
  Value bytes = b.narrow(adaptor.getBytes());
  NVVM::CpAsyncBulkPrefetchOp::create(b, global, bytes,
                                      emitPolicy(b, op.getEvict()));
  return {};
}

static Values lowerSend(Emitter &b, SendOp op, SendOp::Adaptor adaptor) {
  Type type = op.getSource().getType();
  Value bytes = emitBytes(b, type, adaptor.getCount());
  if (std::optional<Reduction> kind = op.getReduce()) {
    auto view = dyn_cast<ViewType>(type);
    emitReducingSend(b, *kind,
                     view ? view.getElementType() : getPointeeType(type),
                     adaptor.getDestination(), adaptor.getSource(), bytes,
                     adaptor.getMbarrier());
  } else {
    NVVM::CpAsyncBulkSharedCTAToSharedClusterOp::create(
        b, adaptor.getDestination(), adaptor.getSource(),
        getMBarrier(b, adaptor.getMbarrier()), bytes);
  }
  return {};
}

//===----------------------------------------------------------------------===//
// Bulk groups
//===----------------------------------------------------------------------===//

static Values lowerStoreGroup(Emitter &b, StoreGroupOp op,
                              StoreGroupOp::Adaptor) {
  op.walk([&](GroupedCopyOpInterface store) {
    b.state.groupedStores.insert(store);
  });
  b.rewriter.inlineBlockBefore(op.getBody(), op);
  NVVM::CpAsyncBulkCommitGroupOp::create(b);
  return {};
}

static Values lowerStoreWait(Emitter &b, StoreWaitOp op, StoreWaitOp::Adaptor) {
  NVVM::CpAsyncBulkWaitGroupOp::create(b, op.getPending(), op.getReadsAttr());
  return {};
}

void tma::addCopyLowerings(Lowerings &lowerings) {
  lowerings.add(lowerBulkLoad)
      .add(lowerBulkPrefetch)
      .add(lowerBulkStore)
      .add(lowerLoad)
      .add(lowerPrefetch)
      .add(lowerPrefetchMap)
      .add(lowerSend)
      .add(lowerStore)
      .add(lowerStoreGroup)
      .add(lowerStoreWait);
}
