//===- TileMemoryOps.cpp - Ops on global and shared memory ----------------===//

#include "tilering/Dialect/Tile/IR/Tile.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

using Effects = SmallVectorImpl<MemoryEffects::EffectInstance>;

static LogicalResult verifyIndexCount(Operation *op, int64_t rank,
                                      ValueRange indices) {
  if (std::ssize(indices) != rank)
    return op->emitOpError()
           << "needs " << rank << (rank == 1 ? " index" : " indices")
           << ", but has " << indices.size();
  return success();
}

static LogicalResult verifyElement(Operation *op, StringRef role, Type element,
                                   MemRefType array) {
  if (element != array.getElementType())
    return op->emitOpError()
           << role << " must be of the array's " << array.getElementType()
           << ", but is of " << element;
  return success();
}

static LogicalResult emitWrongTile(Operation *op, Type container, Type tile) {
  return op->emitOpError() << "needs a tile like " << getBareTileType(container)
                           << ", but has " << tile;
}

//===----------------------------------------------------------------------===//
// Tiles of global memory
//===----------------------------------------------------------------------===//

Value PartitionOp::getViewSource() { return getArray(); }

LogicalResult CountOp::verify() {
  return verifyDim(*this, getDimAttr().getInt(),
                   getPartition().getType().getRank());
}

OpFoldResult CountOp::fold(FoldAdaptor) {
  PartitionType type = getPartition().getType();
  if (type.getArray().isDynamicDim(getDim()))
    return {};
  return IntegerAttr::get(
      getType(), llvm::divideCeilSigned(type.getArray().getDimSize(getDim()),
                                        type.getTileShape()[getDim()]));
}

SmallVector<int64_t> CopyOpInterface::getTileDims() {
  ArrayRef<int64_t> whole = getPartition().getType().getTileShape();
  ArrayRef<int64_t> left = getBareTileType(getTile().getType()).getShape();
  SmallVector<int64_t> dims;
  for (auto [dim, extent] : llvm::enumerate(whole))
    if (dims.size() < left.size() && left[dims.size()] == extent)
      dims.push_back(dim);
  return dims;
}

SmallVector<int64_t> CopyOpInterface::getTileOrder() {
  return tma::getTileOrder(getPartition().getType().getArray(), getTileDims());
}

bool CopyOpInterface::hasDenseRows() {
  MemRefType array = getPartition().getType().getArray();
  return array.getStridesAndOffset().first[getTileDims()[getTileOrder()[0]]] ==
         1;
}

bool CopyOpInterface::hasIndexList() {
  return !llvm::all_of(getIndices().getTypes(), llvm::IsaPred<IndexType>);
}

LogicalResult tile::verifyCopy(CopyOpInterface op) {
  PartitionType partition = op.getPartition().getType();
  RankedTensorType tile = getBareTileType(op.getTile().getType());
  if (failed(verifyIndexCount(op, partition.getRank(), op.getIndices())) ||
      (isa<FetchOp>(op) && failed(tma::verifyRunsInAllThreads(op))))
    return failure();
  if (tile.getRank() == 0 || std::ssize(op.getTileDims()) != tile.getRank() ||
      tile.getNumElements() != partition.getTileType().getNumElements() ||
      tile.getElementType() != partition.getArray().getElementType())
    return emitWrongTile(op, partition, op.getTile().getType());

  for (auto [index, extent] :
       llvm::zip_equal(op.getIndices(), partition.getTileShape())) {
    RankedTensorType list = getBareTileType(index.getType());
    if (list && (list.getShape() != ArrayRef(extent) ||
                 !(list.getElementType().isInteger(32) ||
                   list.getElementType().isInteger(64) ||
                   list.getElementType().isIndex())))
      return op.emitOpError() << "needs a list of " << extent
                              << " positions, but has " << index.getType();
  }
  if (Value padding = op.getPadding())
    return verifyElement(op, "padding", padding.getType(),
                         partition.getArray());
  return success();
}

void tile::addReadIfShared(OpOperand &operand, Effects &effects) {
  if (isa<tma::ViewType>(operand.get().getType()))
    effects.emplace_back(MemoryEffects::Read::get(), &operand);
}

void LoadOp::getEffects(Effects &effects) {
  effects.emplace_back(MemoryEffects::Read::get(), &getPartitionMutable());
  for (OpOperand &index : getIndicesMutable())
    addReadIfShared(index, effects);
}

LogicalResult StoreOp::verify() {
  if (getVia() == CopyEngine::CpAsync)
    return emitOpError("can go only 'via tma' or 'via threads'");
  if (getAsync() &&
      (getVia() != CopyEngine::Tma || !isa<tma::ViewType>(getTile().getType())))
    return emitOpError("can be 'async' only for a view, and 'via tma'");
  return success();
}

void StoreOp::getEffects(Effects &effects) {
  for (OpOperand &operand : (*this)->getOpOperands())
    addReadIfShared(operand, effects);
  effects.emplace_back(MemoryEffects::Write::get(), &getPartitionMutable());
}

void FetchOp::getEffects(Effects &effects) {
  effects.emplace_back(MemoryEffects::Read::get(), &getPartitionMutable());
  for (OpOperand &index : getIndicesMutable())
    addReadIfShared(index, effects);
  effects.emplace_back(MemoryEffects::Write::get(), &getTileMutable());
  effects.emplace_back(MemoryEffects::Read::get(), &getMbarrierMutable());
  effects.emplace_back(MemoryEffects::Write::get(), &getMbarrierMutable());
}

//===----------------------------------------------------------------------===//
// Elements of global memory
//===----------------------------------------------------------------------===//

/// Checks that `op` names an element of its array for each one of `tile`.
template <typename AccessOp>
static LogicalResult verifyPlaces(AccessOp op, Type tile) {
  MemRefType array = op.getArray().getType();
  if (failed(verifyIndexCount(op, array.getRank(), op.getIndices())) ||
      failed(verifyElement(op, "the value", getElementTypeOrSelf(tile), array)))
    return failure();
  for (Type index : op.getIndices().getTypes())
    if (!index.isIndex() &&
        index != withElementType(tile, getElementTypeOrSelf(index)))
      return op.emitOpError() << "needs an index for each element of " << tile
                              << ", but has " << index;
  if (llvm::any_of(op.getIndices().getTypes(), llvm::IsaPred<tma::ViewType>))
    return op.emitOpError("cannot take a view as an index");
  return success();
}

LogicalResult GatherOp::verify() {
  if (getPadding() &&
      failed(verifyElement(*this, "padding", getPadding().getType(),
                           getArray().getType())))
    return failure();
  return verifyPlaces(*this, getType());
}

LogicalResult ScatterOp::verify() {
  return verifyPlaces(*this, getTile().getType());
}

static bool hasAtomic(AtomicKind kind, Type element) {
  if (element.isInteger(32) || element.isInteger(64))
    return true;
  if (kind == AtomicKind::Add)
    return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(element);
  return isa<Float32Type, Float64Type>(element) &&
         llvm::is_contained(
             {AtomicKind::Min, AtomicKind::Max, AtomicKind::Exchange}, kind);
}

LogicalResult AtomicOp::verify() {
  if (failed(verifyPlaces(*this, getType())) ||
      failed(tma::verifyRunsInAllThreads(*this)))
    return failure();
  Type element = getElementTypeOrSelf(getType());
  if (!hasAtomic(getKind(), element))
    return emitOpError() << "has no '" << stringifyAtomicKind(getKind())
                         << "' for elements of " << element;
  if (getExpected() && getKind() != AtomicKind::Exchange)
    return emitOpError("can 'expect' a value only in an 'exchange'");
  return success();
}

void AtomicOp::getEffects(Effects &effects) {
  auto addUpdate = [&](auto... operand) {
    effects.emplace_back(MemoryEffects::Read::get(), operand...);
    effects.emplace_back(MemoryEffects::Write::get(), operand...);
  };
  addUpdate(&getArrayMutable());
  for (OpOperand &scratch : getScratchMutable())
    addUpdate(&scratch);
  // No access to any memory may move across an update that orders others.
  if (getOrder() != MemoryOrder::Relaxed)
    addUpdate();
}

//===----------------------------------------------------------------------===//
// Shared memory
//===----------------------------------------------------------------------===//

static LogicalResult verifyTileOf(Operation *op, Type view, Type tile) {
  if (getBareTileType(tile) != getBareTileType(view))
    return emitWrongTile(op, view, tile);
  return success();
}

LogicalResult ReadOp::verify() {
  return verifyTileOf(*this, getView().getType(), getType());
}

LogicalResult ReadElementOp::verify() {
  return verifyIndexCount(*this, getView().getType().getRank(), getIndices());
}

LogicalResult WriteOp::verify() {
  return verifyTileOf(*this, getView().getType(), getTile().getType());
}
