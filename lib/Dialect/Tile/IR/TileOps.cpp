//===- TileOps.cpp - The ops that move and compute tiles ------------------===//

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Builders.h"
#include "tilering/Dialect/Tile/IR/Tile.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

/// Parses the type of the tile in `container`, which is left out when it is a
/// tensor without a layout.
static ParseResult parseTileOf(OpAsmParser &parser, Type &tile,
                               Type container) {
  if (succeeded(parser.parseOptionalComma()))
    return parser.parseType(tile);
  tile = getBareTileType(container);
  if (!tile)
    return parser.emitError(parser.getNameLoc(), "expected a type with tiles");
  return success();
}

static void printTileOf(OpAsmPrinter &printer, Operation *, Type tile,
                        Type container) {
  if (tile != getBareTileType(container))
    printer << ", " << tile;
}

#define GET_OP_CLASSES
#include "tilering/Dialect/Tile/IR/TileOps.cpp.inc"

static void
addReadIfShared(OpOperand &operand,
                SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  if (isa<tma::ViewType>(operand.get().getType()))
    effects.emplace_back(MemoryEffects::Read::get(), &operand);
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

static LogicalResult verifyTileOf(Operation *op, Type container, Type tile) {
  if (getBareTileType(tile) != getBareTileType(container))
    return op->emitOpError()
           << "needs a tile like " << getBareTileType(container) << ", but has "
           << tile;
  return success();
}

static LogicalResult verifyIndices(Operation *op, int64_t rank,
                                   ValueRange indices) {
  if (std::ssize(indices) != rank)
    return op->emitOpError()
           << "needs " << rank << (rank == 1 ? " index" : " indices")
           << ", but has " << indices.size();
  return success();
}

LogicalResult tile::verifyTileAccess(Operation *op, PartitionType partition,
                                     ValueRange indices, Type tile) {
  return success(succeeded(verifyIndices(op, partition.getRank(), indices)) &&
                 succeeded(verifyTileOf(op, partition, tile)));
}

Value PartitionOp::getViewSource() { return getArray(); }

LogicalResult CountOp::verify() {
  uint64_t rank = getPartition().getType().getRank();
  if (getDim() >= rank)
    return emitOpError() << "dimension must be below " << rank << ", but is "
                         << getDimAttr().getInt();
  return success();
}

OpFoldResult CountOp::fold(FoldAdaptor) {
  PartitionType type = getPartition().getType();
  if (type.getArray().isDynamicDim(getDim()))
    return {};
  return IntegerAttr::get(
      getType(), llvm::divideCeilSigned(type.getArray().getDimSize(getDim()),
                                        type.getTileShape()[getDim()]));
}

LogicalResult LoadOp::verify() {
  return verifyTileAccess(*this, getPartition().getType(), getIndices(),
                          getType());
}

LogicalResult StoreOp::verify() {
  if (getAsync() &&
      (getVia() != CopyEngine::Tma || !isa<tma::ViewType>(getTile().getType())))
    return emitOpError("can be 'async' only for a view, and 'via tma'");
  return verifyTileAccess(*this, getPartition().getType(), getIndices(),
                          getTile().getType());
}

void StoreOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  addReadIfShared(getTileMutable(), effects);
  effects.emplace_back(MemoryEffects::Write::get(), &getPartitionMutable());
}

LogicalResult ReadOp::verify() {
  return verifyTileOf(*this, getView().getType(), getType());
}

LogicalResult ReadElementOp::verify() {
  return verifyIndices(*this, getView().getType().getRank(), getIndices());
}

LogicalResult WriteOp::verify() {
  return verifyTileOf(*this, getView().getType(), getTile().getType());
}

//===----------------------------------------------------------------------===//
// MmaOp
//===----------------------------------------------------------------------===//

LogicalResult MmaOp::verify() {
  RankedTensorType lhs = getBareTileType(getLhs().getType());
  RankedTensorType rhs = getBareTileType(getRhs().getType());
  if (lhs.getRank() != 2 || rhs.getRank() != 2 || getType().getRank() != 2)
    return emitOpError("needs matrices of rank 2");
  if (lhs.getElementType() != rhs.getElementType() ||
      !isa<Float16Type, BFloat16Type>(lhs.getElementType()))
    return emitOpError() << "operands must both be f16 or both bf16, but are "
                         << lhs.getElementType() << " and "
                         << rhs.getElementType();

  int64_t m = lhs.getDimSize(0), k = lhs.getDimSize(1), n = rhs.getDimSize(1);
  if (rhs.getDimSize(0) != k)
    return emitOpError() << "lhs has " << k << " columns, but rhs has "
                         << rhs.getDimSize(0) << " rows";
  if (getType().getShape() != ArrayRef({m, n}))
    return emitOpError() << "accumulator must be " << m << "x" << n
                         << ", but is " << getType();
  if (m % 16 || n % 8 || k % 16)
    return emitOpError() << "M, N and K must be multiples of 16, 8 and 16, but "
                         << "are " << m << ", " << n << " and " << k;
  if (getAsync() && getUnit() != MmaUnit::Warpgroup)
    return emitOpError("can be 'async' only 'by warpgroup'");
  if (getAsync() && !(isa<tma::ViewType>(getLhs().getType()) &&
                      isa<tma::ViewType>(getRhs().getType())))
    return emitOpError("can be 'async' only with views as operands");
  return success();
}

void MmaOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  addReadIfShared(getLhsMutable(), effects);
  addReadIfShared(getRhsMutable(), effects);
}

//===----------------------------------------------------------------------===//
// Rearranging
//===----------------------------------------------------------------------===//

/// Checks that the source has the result's extents along `getSourceDims`.
template <typename RearrangeOp>
static LogicalResult verifyRearrangement(RearrangeOp op) {
  auto shape = llvm::map_to_vector(op.getSourceDims(), [&](int64_t dim) {
    return op.getType().getDimSize(dim);
  });
  if (op.getSource().getType().getShape() != ArrayRef(shape))
    return op.emitOpError()
           << "needs a source of shape [" << shape
           << "] for this result, but has " << op.getSource().getType();
  return success();
}

static OpFoldResult foldSplat(Attribute source, RankedTensorType result) {
  auto splat = dyn_cast_or_null<SplatElementsAttr>(source);
  return splat ? splat.resizeSplat(result) : OpFoldResult();
}

SmallVector<int64_t> BroadcastOp::getSourceDims() {
  return llvm::filter_to_vector(
      llvm::seq(getType().getRank()),
      [&](int64_t dim) { return !llvm::is_contained(getDims(), dim); });
}

LogicalResult BroadcastOp::verify() {
  if (getDims().empty() || getDims().front() < 0 ||
      getDims().back() >= getType().getRank())
    return emitOpError("must add one or more dimensions of the result");
  return verifyRearrangement(*this);
}

OpFoldResult BroadcastOp::fold(FoldAdaptor adaptor) {
  return foldSplat(adaptor.getSource(), getType());
}

SmallVector<int64_t> PermuteOp::getSourceDims() {
  return invertPermutationVector(getPermutation());
}

LogicalResult PermuteOp::verify() {
  if (std::ssize(getPermutation()) != getType().getRank() ||
      !isPermutationVector(getPermutation()))
    return emitOpError("permutation must list each dimension once");
  return verifyRearrangement(*this);
}

OpFoldResult PermuteOp::fold(FoldAdaptor adaptor) {
  if (isIdentityPermutation(getPermutation()) &&
      getSource().getType() == getType())
    return getSource();
  auto inner = getSource().getDefiningOp<PermuteOp>();
  if (!inner)
    return foldSplat(adaptor.getSource(), getType());
  setPermutation(applyPermutation(inner.getPermutation(), getPermutation()));
  getSourceMutable().assign(inner.getSource());
  return getResult();
}

SmallVector<int64_t> ConvertOp::getSourceDims() {
  return llvm::to_vector(llvm::seq(getType().getRank()));
}

LogicalResult ConvertOp::verify() { return verifyRearrangement(*this); }

OpFoldResult ConvertOp::fold(FoldAdaptor adaptor) {
  if (getSource().getType() == getType())
    return getSource();
  return foldSplat(adaptor.getSource(), getType());
}
