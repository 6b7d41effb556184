//===- Shapes.cpp - Rearranges tiles and scalars alike --------------------===//

#include "Shapes.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "tilering/Dialect/Tile/IR/Tile.h"

using namespace mlir;
using namespace tilering;
using importer::Shape;

Shape importer::getShape(Value tile) {
  auto type = dyn_cast<RankedTensorType>(tile.getType());
  return type ? type.getShape() : Shape();
}

Type importer::getTileType(Shape shape, Type element) {
  return shape.empty() ? element : RankedTensorType::get(shape, element);
}

Value importer::emitInteger(ImplicitLocOpBuilder &b, Type type, int64_t value) {
  Type element = getElementTypeOrSelf(type);
  unsigned width = element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
  TypedAttr number = b.getIntegerAttr(element, APInt(64, value).trunc(width));
  if (auto tile = dyn_cast<RankedTensorType>(type))
    number = SplatElementsAttr::get(tile, Attribute(number));
  return arith::ConstantOp::create(b, number);
}

Value importer::emitIntegerCast(ImplicitLocOpBuilder &b, Value value,
                                Type element) {
  Type from = getElementTypeOrSelf(value);
  Type type = getTileType(getShape(value), element);
  if (from == element)
    return value;
  if (from.isIndex() || element.isIndex())
    return arith::IndexCastOp::create(b, type, value);
  if (from.getIntOrFloatBitWidth() < element.getIntOrFloatBitWidth())
    return arith::ExtSIOp::create(b, type, value);
  return arith::TruncIOp::create(b, type, value);
}

Value importer::emitRepeated(ImplicitLocOpBuilder &b, Value tile) {
  if (getShape(tile).empty())
    return tile;
  if (auto splat = tile.getDefiningOp<tensor::SplatOp>())
    return splat.getInput();
  if (SplatElementsAttr splat; matchPattern(tile, m_Constant(&splat)))
    return arith::ConstantOp::create(b, splat.getSplatValue<TypedAttr>());
  return nullptr;
}

static Value emitSplat(ImplicitLocOpBuilder &b, Value scalar, Shape shape) {
  return shape.empty() ? scalar : tensor::SplatOp::create(b, scalar, shape);
}

Value importer::emitReshape(ImplicitLocOpBuilder &b, Value tile, Shape shape) {
  if (getShape(tile) == shape)
    return tile;
  if (Value scalar = emitRepeated(b, tile))
    return emitSplat(b, scalar, shape);
  Type type = getTileType(shape, getElementTypeOrSelf(tile));
  if (!shape.empty())
    return tile::ReshapeOp::create(b, type, tile);
  SmallVector<Value> corner(getShape(tile).size(),
                            arith::ConstantIndexOp::create(b, 0));
  return tile::ExtractOp::create(b, type, tile, corner, /*scratch=*/Value());
}

Value importer::emitBroadcast(ImplicitLocOpBuilder &b, Value tile,
                              Shape shape) {
  if (getShape(tile) == shape)
    return tile;
  if (Value scalar = emitRepeated(b, tile))
    return emitSplat(b, scalar, shape);
  SmallVector<int64_t> kept, added;
  for (auto [dim, few, many] : llvm::enumerate(getShape(tile), shape)) {
    if (few == many)
      kept.push_back(few);
    else
      added.push_back(dim);
  }
  if (kept.empty())
    kept.push_back(1);
  if (kept.size() + added.size() == shape.size())
    return tile::BroadcastOp::create(
        b, getTileType(shape, getElementTypeOrSelf(tile)),
        emitReshape(b, tile, kept), added);

  // One element stays a tile, so that it need not pass through a scalar.
  Type row =
      getTileType({llvm::product_of(shape), 1}, getElementTypeOrSelf(tile));
  return emitReshape(
      b,
      tile::BroadcastOp::create(b, row, emitReshape(b, tile, kept), Shape{0}),
      shape);
}

/// Leaves out the dimensions of extent 1, so that a load can drop them and
/// still feed a product.
Value importer::emitPermute(ImplicitLocOpBuilder &b, Value tile,
                            ArrayRef<int64_t> permutation) {
  Shape shape = getShape(tile);
  SmallVector<int64_t> extents, order;
  for (auto [extent, dim] : llvm::zip_equal(shape, permutation)) {
    if (extent != 1)
      extents.push_back(extent);
    if (shape[dim] != 1)
      order.push_back(dim - llvm::count(shape.take_front(dim), 1));
  }
  if (!isIdentityPermutation(order))
    tile = tile::PermuteOp::create(b,
                                   getTileType(applyPermutation(extents, order),
                                               getElementTypeOrSelf(tile)),
                                   emitReshape(b, tile, extents), order);
  return emitReshape(b, tile, applyPermutation(shape, permutation));
}
