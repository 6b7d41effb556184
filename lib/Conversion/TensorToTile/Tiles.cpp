//===- Tiles.cpp - Tiles with named axes ----------------------------------===//

#include "TensorToTile/Tiles.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace tilering::fusion;

unsigned TileBuilder::addAxis(Value size, int64_t extent) {
  axes.push_back({size, extent});
  return axes.size() - 1;
}

SmallVector<unsigned, 2> TileBuilder::getAxesOf(ArrayRef<Index> place) const {
  llvm::SmallSetVector<unsigned, 2> found;
  for (const Index &index : place) {
    if (index.axis && axes[*index.axis].extent > 1)
      found.insert(*index.axis);
    found.insert_range(index.computed.axes);
  }
  return found.takeVector();
}

RankedTensorType TileBuilder::getType(ArrayRef<unsigned> wanted,
                                      Type element) const {
  return RankedTensorType::get(
      llvm::map_to_vector(wanted,
                          [&](unsigned axis) { return axes[axis].extent; }),
      element);
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

Value TileBuilder::arrange(const Tile &tile, ArrayRef<unsigned> wanted) {
  Type element = getElementTypeOrSelf(tile.value);
  if (llvm::equal(tile.axes, wanted))
    return tile.value;
  if (tile.axes.empty())
    return createOrFold<tensor::SplatOp>(tile.value, getType(wanted, element));

  SmallVector<unsigned> own;
  SmallVector<int64_t> permutation, added;
  for (auto [dim, axis] : llvm::enumerate(wanted)) {
    const unsigned *found = llvm::find(tile.axes, axis);
    if (found == tile.axes.end()) {
      added.push_back(dim);
      continue;
    }
    own.push_back(axis);
    permutation.push_back(found - tile.axes.begin());
  }
  Value value = tile.value;
  if (!llvm::is_sorted(permutation))
    value = tile::PermuteOp::create(*this, getType(own, element), value,
                                    permutation);
  if (!added.empty())
    value = tile::BroadcastOp::create(*this, getType(wanted, element), value,
                                      added);
  return value;
}

/// The largest tile keeps its order, so that it needs no permutation.
SmallVector<unsigned, 2>
TileBuilder::getCommonAxes(ArrayRef<Tile> tiles) const {
  if (tiles.empty())
    return {};
  const Tile &largest = *std::ranges::max_element(
      tiles, {}, [](const Tile &tile) { return tile.axes.size(); });
  llvm::SmallSetVector<unsigned, 2> found(llvm::from_range, largest.axes);
  for (const Tile &tile : tiles)
    found.insert_range(tile.axes);
  SmallVector<unsigned, 2> common = found.takeVector();
  if (common.size() > largest.axes.size())
    llvm::sort(common);
  return common;
}

SmallVector<Tile, 1> TileBuilder::map(Operation *op, ArrayRef<Tile> operands) {
  SmallVector<unsigned, 2> common = getCommonAxes(operands);
  auto values = llvm::map_to_vector(
      operands, [&](const Tile &operand) { return arrange(operand, common); });
  Operation *copy = clone(*op);
  copy->setOperands(values);
  SmallVector<Tile, 1> results;
  for (Value result : copy->getResults()) {
    if (!common.empty())
      result.setType(getType(common, result.getType()));
    results.push_back({result, common});
  }
  return results;
}

Tile TileBuilder::emitPositions(const Index &index) {
  if (!index.axis)
    return index.computed.value ? index.computed
                                : Tile{emitIndex(index.constant)};
  const Axis &axis = axes[*index.axis];
  Tile first{createOrFold<arith::MulIOp>(axis.index, emitIndex(axis.extent))};
  if (axis.extent == 1)
    return first;
  Value offsets =
      tile::IotaOp::create(*this, getType(*index.axis, getIndexType()), 0);
  return apply<arith::AddIOp>({{offsets, {*index.axis}}, first});
}

Tile TileBuilder::mask(const Tile &tile, unsigned number, const Tile &filler) {
  const Axis &axis = axes[number];
  std::optional<int64_t> size = getConstantIntValue(axis.size);
  if (axis.extent == 1 || (size && *size > 0 && *size % axis.extent == 0))
    return tile;
  Value extent = emitIndex(axis.extent);
  Value left = createOrFold<arith::SubIOp>(
      axis.size, createOrFold<arith::MulIOp>(axis.index, extent));
  Tile end{createOrFold<arith::IndexCastOp>(
      getI32Type(), createOrFold<arith::MinSIOp>(left, extent))};
  Tile offsets{tile::IotaOp::create(*this, getType(number, getI32Type()), 0),
               {number}};
  Tile isInside =
      apply<arith::CmpIOp>({offsets, end}, arith::CmpIPredicate::slt);
  return apply<arith::SelectOp>({isInside, tile, filler});
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

bool TileBuilder::isTileOfArray(ArrayRef<Index> place) const {
  size_t tiled = 0;
  for (const Index &index : place) {
    if (!index.computed.axes.empty())
      return false;
    tiled += index.axis && axes[*index.axis].extent > 1;
  }
  return tiled == getAxesOf(place).size() &&
         std::ssize(place) <= tilering::maxTileRank;
}

Value TileBuilder::emitPartition(Value array, ArrayRef<Index> place,
                                 SmallVectorImpl<Value> &indices) {
  SmallVector<int64_t> shape;
  for (const Index &index : place) {
    shape.push_back(index.axis ? axes[*index.axis].extent : 1);
    indices.push_back(index.axis ? axes[*index.axis].index
                                 : emitPositions(index).value);
  }
  InsertionGuard guard(*this);
  setInsertionPointAfterValue(array);
  return tile::PartitionOp::create(
      *this,
      tile::PartitionType::get(getContext(), shape,
                               cast<MemRefType>(array.getType())),
      array);
}

SmallVector<Value> TileBuilder::emitElementIndices(ArrayRef<Index> place,
                                                   ArrayRef<unsigned> wanted) {
  return llvm::map_to_vector(place, [&](const Index &index) {
    Tile positions = emitPositions(index);
    return positions.axes.empty() ? positions.value
                                  : arrange(positions, wanted);
  });
}

void TileBuilder::checkSizes(Value array, ArrayRef<Index> place) {
  auto cast = array.getDefiningOp<memref::CastOp>();
  auto parameter = dyn_cast<BlockArgument>(cast ? cast.getSource() : array);
  if (!checksSizes || !parameter ||
      !isa<tile::KernelOp>(parameter.getOwner()->getParentOp()))
    return;
  auto isDynamic = [](Value value, int64_t dim) {
    return llvm::cast<MemRefType>(value.getType()).isDynamicDim(dim);
  };
  InsertionGuard guard(*this);
  setInsertionPoint(parameter.getOwner()->getTerminator());
  for (auto [dim, index] : llvm::enumerate(place)) {
    if (!index.axis || index.isPadded)
      continue;
    auto &[other, otherDim] = axes[*index.axis].witness;
    if (!other)
      axes[*index.axis].witness = {array, dim};
    else if ((other != array || std::cmp_not_equal(otherDim, dim)) &&
             (isDynamic(array, dim) || isDynamic(other, otherDim)))
      tile::SameSizeOp::create(*this, other, otherDim, array, dim);
  }
}

Tile TileBuilder::load(Value array, ArrayRef<Index> place) {
  checkSizes(array, place);
  Type element = getElementTypeOrSelf(array);
  Tile tile{nullptr, getAxesOf(place)};
  for (const Index &index : place)
    if (index.axis)
      tile.zeroBeyond.push_back(*index.axis);

  RankedTensorType type = tile.axes.empty() ? RankedTensorType::get(1, element)
                                            : getType(tile.axes, element);
  if (!tile.axes.empty() && isTileOfArray(place)) {
    SmallVector<Value> indices;
    Value partition = emitPartition(array, place, indices);
    tile.value = tile::LoadOp::create(*this, type, partition, indices,
                                      /*padding=*/Value(), /*via=*/nullptr,
                                      /*stages=*/nullptr, /*evict=*/nullptr);
    return tile;
  }

  SmallVector<Value> indices = emitElementIndices(place, tile.axes);
  if (tile.axes.empty() && llvm::none_of(place, [](const Index &index) {
        return index.isPadded || index.computed.value;
      }))
    return {memref::LoadOp::create(*this, array, indices)};
  tile.value = tile::GatherOp::create(*this, type, array, indices,
                                      /*mask=*/Value(), /*padding=*/Value());
  if (tile.axes.empty())
    tile.value = tile::ExtractOp::create(*this, element, tile.value,
                                         emitIndex(0), /*scratch=*/Value());
  return tile;
}

void TileBuilder::store(const Tile &tile, Value array, ArrayRef<Index> place) {
  checkSizes(array, place);
  SmallVector<unsigned, 2> wanted = getAxesOf(place);
  Value value = arrange(tile, wanted);
  if (wanted.empty()) {
    memref::StoreOp::create(*this, value, array,
                            emitElementIndices(place, wanted));
  } else if (isTileOfArray(place)) {
    SmallVector<Value> indices;
    Value partition = emitPartition(array, place, indices);
    tile::StoreOp::create(*this, value, partition, indices, /*via=*/nullptr,
                          /*async=*/false, /*evict=*/nullptr);
  } else {
    tile::ScatterOp::create(*this, value, array,
                            emitElementIndices(place, wanted),
                            /*mask=*/Value());
  }
}
