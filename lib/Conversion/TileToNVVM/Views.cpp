//===- Views.cpp - Arrays in global memory --------------------------------===//

#include "TileToNVVM/Views.h"

#include "TileToNVVM/Patterns.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tilering/Analysis/ArrayWindow.h"
#include "tilering/Analysis/Scratch.h"

using namespace mlir;
using namespace tilering;

ArrayFields ArrayFields::of(ImplicitLocOpBuilder &b, Value array) {
  auto type = cast<MemRefType>(array.getType());
  auto metadata = memref::ExtractStridedMetadataOp::create(b, array);
  auto toValues = [&](ArrayRef<int64_t> known, ValueRange values) {
    return llvm::map_to_vector(llvm::seq(known.size()), [&](size_t i) -> Value {
      return ShapedType::isStatic(known[i])
                 ? arith::ConstantIndexOp::create(b, known[i])
                 : values[i];
    });
  };
  return {type.getElementType(), metadata.getBaseBuffer(), metadata.getOffset(),
          toValues(type.getShape(), metadata.getSizes()),
          toValues(type.getStridesAndOffset().first, metadata.getStrides())};
}

Value ArrayFields::emitFirst(ImplicitLocOpBuilder &b) const {
  Value address = arith::IndexCastOp::create(
      b, b.getI64Type(),
      memref::ExtractAlignedPointerAsIndexOp::create(b, buffer));
  auto global = b.getType<LLVM::LLVMPointerType>(
      llvm::to_underlying(NVVM::NVVMMemorySpace::Global));
  return emitStep(b, LLVM::IntToPtrOp::create(b, global, address), offset);
}

Value ArrayFields::emitStep(ImplicitLocOpBuilder &b, Value pointer,
                            Value count) const {
  return emitOffset(b, pointer, getStorageType(elementType),
                    b.createOrFold<arith::IndexCastOp>(b.getI64Type(), count));
}

void ElementPlace::advance(ImplicitLocOpBuilder &b, const ArrayFields &array,
                           int64_t dim, Value position) {
  if (!position.getType().isIndex())
    position = arith::IndexCastOp::create(b, b.getIndexType(), position);
  require(b, arith::CmpIOp::create(b, arith::CmpIPredicate::ult, position,
                                   array.sizes[dim]));
  pointer = array.emitStep(
      b, pointer, b.createOrFold<arith::MulIOp>(position, array.strides[dim]));
}

void ElementPlace::require(ImplicitLocOpBuilder &b, Value condition) {
  isInside =
      isInside ? arith::AndIOp::create(b, isInside, condition) : condition;
}

static Results lowerPartition(ThreadBuilder &, tile::PartitionOp,
                              Registers<tile::PartitionOp> operands) {
  return {operands.getArray()};
}

static Results lowerCount(ThreadBuilder &b, tile::CountOp op,
                          Registers<tile::CountOp> operands) {
  int64_t extent = op.getPartition().getType().getTileShape()[op.getDim()];
  Value size =
      memref::DimOp::create(b, operands.getPartition().front(), op.getDim());
  Value padded = arith::AddIOp::create(
      b, size, arith::ConstantIndexOp::create(b, extent - 1));
  return {{arith::DivUIOp::create(b, padded,
                                  arith::ConstantIndexOp::create(b, extent))}};
}

static OpFoldResult orKnown(Builder &b, Value value, int64_t known) {
  if (ShapedType::isStatic(known))
    return b.getIndexAttr(known);
  return value;
}

/// Upstream's expansion would bring in the affine dialect.
static Results lowerSubview(ThreadBuilder &b, memref::SubViewOp op,
                            Registers<memref::SubViewOp> operands) {
  ArrayFields source = ArrayFields::of(b, operands.getSource().front());
  auto scale = [&](OpFoldResult factor, Value stride) {
    return b.createOrFold<arith::MulIOp>(
        getValueOrCreateConstantIndexOp(b, b.getLoc(), factor), stride);
  };

  auto [knownStrides, knownOffset] = op.getType().getStridesAndOffset();
  llvm::SmallBitVector dropped = findDroppedDims(op);
  Value offset = source.offset;
  SmallVector<OpFoldResult> sizes, strides;
  for (auto [dim, start, size, step] : llvm::enumerate(
           op.getMixedOffsets(), op.getMixedSizes(), op.getMixedStrides())) {
    offset = b.createOrFold<arith::AddIOp>(offset,
                                           scale(start, source.strides[dim]));
    if (dropped[dim])
      continue;
    sizes.push_back(size);
    strides.push_back(orKnown(b, scale(step, source.strides[dim]),
                              knownStrides[strides.size()]));
  }
  return {{memref::ReinterpretCastOp::create(b, op.getType(), source.buffer,
                                             orKnown(b, offset, knownOffset),
                                             sizes, strides)}};
}

/// Each group has at most one dimension whose size is not 1.
static Results lowerCollapse(ThreadBuilder &b, memref::CollapseShapeOp op,
                             Registers<memref::CollapseShapeOp> operands) {
  ArrayFields source = ArrayFields::of(b, operands.getSrc().front());
  auto [knownStrides, knownOffset] = op.getType().getStridesAndOffset();
  SmallVector<OpFoldResult> sizes, strides;
  for (auto [dim, group] : llvm::enumerate(op.getReassociationIndices())) {
    int64_t kept = *findOnlyExtent(op.getSrcType(), group);
    sizes.push_back(
        orKnown(b, source.sizes[kept], op.getType().getDimSize(dim)));
    strides.push_back(orKnown(b, source.strides[kept], knownStrides[dim]));
  }
  return {{memref::ReinterpretCastOp::create(
      b, op.getType(), source.buffer, orKnown(b, source.offset, knownOffset),
      sizes, strides)}};
}

static std::optional<StringRef> findFault(memref::CollapseShapeOp op) {
  for (ArrayRef<int64_t> group : op.getReassociationIndices())
    if (!findOnlyExtent(op.getSrcType(), group))
      return "it does more than drop dimensions of size 1";
  return std::nullopt;
}

void tilering::addViewLowerings(Lowerings &lowerings) {
  lowerings.add(lowerCollapse, findFault)
      .add(lowerCount)
      .add(lowerPartition)
      .add(lowerSubview);
}
