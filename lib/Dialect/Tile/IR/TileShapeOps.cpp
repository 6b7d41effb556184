//===- TileShapeOps.cpp - Making and rearranging tiles --------------------===//

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "tilering/Dialect/Tile/IR/Tile.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

LogicalResult tile::verifyDim(Operation *op, int64_t dim, int64_t rank) {
  if (dim < 0 || dim >= rank)
    return op->emitOpError()
           << "dimension must be below " << rank << ", but is " << dim;
  return success();
}

LogicalResult IotaOp::verify() {
  return verifyDim(*this, getDimAttr().getInt(), getType().getRank());
}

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

LogicalResult ReshapeOp::verify() {
  int64_t elements = getSource().getType().getNumElements();
  if (getType().getNumElements() != elements)
    return emitOpError() << "result must have the source's " << elements
                         << " elements, but has " << getType().getNumElements();
  return success();
}

OpFoldResult ReshapeOp::fold(FoldAdaptor adaptor) {
  if (getSource().getType() == getType())
    return getSource();
  // Between layouts, two steps may be free where one is not.
  auto inner = getSource().getDefiningOp<ReshapeOp>();
  if (!inner || getLayout(getType()))
    return foldSplat(adaptor.getSource(), getType());
  getSourceMutable().assign(inner.getSource());
  return getResult();
}

LogicalResult ConvertOp::verify() {
  if (getSource().getType().getShape() != getType().getShape())
    return emitOpError() << "needs a source of shape [" << getType().getShape()
                         << "] for this result, but has "
                         << getSource().getType();
  return success();
}

OpFoldResult ConvertOp::fold(FoldAdaptor adaptor) {
  if (getSource().getType() == getType())
    return getSource();
  return foldSplat(adaptor.getSource(), getType());
}

Coordinates ExtractOp::getExtents() {
  if (auto part = dyn_cast<RankedTensorType>(getType()))
    return Coordinates(part.getShape());
  return Coordinates(getSource().getType().getRank(), 1);
}

std::optional<Coordinates> ExtractOp::getConstantOffsets() {
  Coordinates offsets;
  for (auto [offset, extent, whole] : llvm::zip_equal(
           getOffsets(), getExtents(), getSource().getType().getShape())) {
    std::optional<int64_t> known =
        extent == whole ? 0 : getConstantIntValue(offset);
    if (!known)
      return std::nullopt;
    offsets.push_back(std::clamp<int64_t>(*known, 0, whole - extent));
  }
  return offsets;
}

LogicalResult ExtractOp::verify() {
  RankedTensorType source = getSource().getType();
  if (std::ssize(getOffsets()) != source.getRank())
    return emitOpError() << "needs an offset for each of " << source.getRank()
                         << " dimensions, but has " << getOffsets().size();
  auto fits = [](int64_t extent, int64_t whole) {
    return extent >= 1 && extent <= whole;
  };
  bool isScalar = getType() == source.getElementType();
  if (!(isScalar || isa<RankedTensorType>(getType())) ||
      !llvm::all_of_zip(getExtents(), source.getShape(), fits))
    return emitOpError() << "result must be an element of " << source
                         << " or a part of its rank, but is " << getType();
  return success();
}

OpFoldResult ExtractOp::fold(FoldAdaptor adaptor) {
  if (getSource().getType() == getType())
    return getSource();
  if (auto part = dyn_cast<RankedTensorType>(getType()))
    return foldSplat(adaptor.getSource(), part);
  auto splat = dyn_cast_or_null<SplatElementsAttr>(adaptor.getSource());
  return splat ? splat.getSplatValue<Attribute>() : OpFoldResult();
}

LogicalResult ConcatOp::verify() {
  if (failed(verifyDim(*this, getDimAttr().getInt(), getType().getRank())))
    return failure();
  uint64_t total = 0;
  for (Type type : getSources().getTypes()) {
    RankedTensorType source = getBareTileType(type);
    Coordinates shape(getType().getShape());
    if (source.getRank() == getType().getRank())
      shape[getDim()] = source.getDimSize(getDim());
    if (source != RankedTensorType::get(shape, getType().getElementType()))
      return emitOpError() << "source " << type
                           << " differs from the result other than along "
                           << getDim();
    total = llvm::SaturatingAdd<uint64_t>(total, shape[getDim()]);
  }
  if (total != static_cast<uint64_t>(getType().getDimSize(getDim())))
    return emitOpError() << "sources have " << total << " elements along "
                         << getDim() << ", but the result has "
                         << getType().getDimSize(getDim());
  return success();
}
