//===- Accesses.cpp - Loads, stores and atomics ---------------------------===//

#include "Translator.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::importer;
using tileir::Order;

static bool reads(const SourceOp &op) { return op.results.size() == 2; }

/// Returns the extents of the tiles of `view`, in the order of its array.
static SmallVector<int64_t> getStoredShape(const SourceType &view) {
  return applyPermutation(Shape(view.shape),
                          invertPermutationVector(view.dimMap));
}

//===----------------------------------------------------------------------===//
// Places
//===----------------------------------------------------------------------===//

Value Translator::emitPartition(Value array, const SourceType &view) {
  auto type = tile::PartitionType::get(b.getContext(), getStoredShape(view),
                                       cast<MemRefType>(array.getType()));
  auto partition = tile::PartitionOp::create(b, type, array);
  if (view.kind == SourceType::StridedView)
    partition->setAttr(tile::stridedAttrName, b.getUnitAttr());
  return partition;
}

/// Where tiles do not start at multiples of their extent, this takes the first
/// tile of the rest of the array.
Translator::Places Translator::getTile(const SourceOp &op, SourceValue view) {
  const SourceType &type = *view->type;
  size_t rank = type.shape.size();
  Places places{get(view), Values(rank)};
  SmallVector<OpFoldResult> starts(rank, b.getIndexAttr(0));
  SmallVector<OpFoldResult> sizes =
      memref::getMixedSizes(b, b.getLoc(), places.array);
  bool isShifted = false;
  for (auto [dim, index, arrayDim] : llvm::enumerate(op.indices, type.dimMap)) {
    Value &place = places.indices[arrayDim];
    place = dim == type.listedDim && index->type->element->getWidth() >= 32
                ? get(index)
                : getIndex(index);
    if (dim == type.listedDim || type.strides[dim] == type.shape[dim])
      continue;
    Value size = memref::DimOp::create(b, places.array, arrayDim);
    Value step = arith::ConstantIndexOp::create(b, type.strides[dim]);
    Value start =
        arith::MinUIOp::create(b, arith::MulIOp::create(b, place, step), size);
    starts[arrayDim] = start;
    sizes[arrayDim] = arith::SubIOp::create(b, size, start).getResult();
    place = arith::ConstantIndexOp::create(b, 0);
    isShifted = true;
  }
  if (isShifted)
    places.array = memref::SubViewOp::create(
        b, places.array, starts, sizes,
        SmallVector<OpFoldResult>(rank, b.getIndexAttr(1)));
  return places;
}

Translator::Places Translator::getElementsOfView(const SourceOp &op,
                                                 SourceValue view) {
  const SourceType &type = *view->type;
  Places places{get(view), Values(type.shape.size())};
  for (auto [dim, index, arrayDim] : llvm::enumerate(op.indices, type.dimMap)) {
    Value place = getIndex(index);
    if (dim == type.listedDim) {
      SmallVector<int64_t> line(type.shape.size(), 1);
      line[dim] = type.shape[dim];
      places.indices[arrayDim] =
          emitBroadcast(b, emitReshape(b, place, line), type.shape);
      continue;
    }
    Value step = arith::ConstantIndexOp::create(b, type.strides[dim]);
    place = emitBroadcast(b, arith::MulIOp::create(b, place, step), type.shape);
    places.indices[arrayDim] = arith::AddIOp::create(
        b, place, tile::IotaOp::create(b, place.getType(), dim));
  }
  return places;
}

Translator::Places Translator::getElementsOfPointers(const SourceOp &op) {
  auto asIndex = [&](Value position) {
    return getShape(position).empty()
               ? emitIntegerCast(b, position, b.getIndexType())
               : position;
  };
  std::optional<tileir::IndexedAccess> access = matchIndexedAccess(op);
  Places places{access ? findArgument(access->base, access->extents) : Value(),
                {}};
  if (!places.array) {
    auto [position, memory] = values.at(op.operands[0]);
    return {memory, {asIndex(position)}, op.mask ? get(op.mask) : Value()};
  }
  for (SourceValue index : access->indices)
    places.indices.push_back(asIndex(get(index)));
  for (SourceValue condition : access->conditions)
    places.mask = places.mask
                      ? arith::AndIOp::create(b, places.mask, get(condition))
                      : get(condition);
  return places;
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

/// Puts `access` under the tokens of `op`, and returns its result, if any.
Value Translator::emitOrdered(const SourceOp &op, Operation *access) {
  keepHints(access, op.attribute);
  auto ordered =
      tile::OrderedOp::create(b, access, op.token ? get(op.token) : Value());
  values[op.results.back()] = {ordered.getToken()};
  return ordered.getValues().empty() ? Value() : ordered.getValues().front();
}

static Value emitPadding(ImplicitLocOpBuilder &b, Type element,
                         SourceType::Padding padding) {
  auto type = dyn_cast<FloatType>(element);
  if (!type)
    return emitInteger(b, element, 0);
  using enum SourceType::Padding;
  const llvm::fltSemantics &semantics = type.getFloatSemantics();
  bool isNegative = padding == NegativeZero || padding == NegativeInfinity;
  APFloat value = padding == NaN  ? APFloat::getNaN(semantics)
                  : padding > NaN ? APFloat::getInf(semantics, isNegative)
                                  : APFloat::getZero(semantics, isNegative);
  return arith::ConstantFloatOp::create(b, type, value);
}

Value Translator::emitCopy(const SourceOp &op, SourceValue view, Value tile) {
  const SourceType &type = *view->type;
  Places places = getTile(op, view);
  Value partition = emitPartition(places.array, type);
  if (tile) {
    tile = emitPermute(b, tile, invertPermutationVector(type.dimMap));
    return emitOrdered(op,
                       tile::StoreOp::create(b, tile, partition, places.indices,
                                             /*via=*/nullptr, /*async=*/nullptr,
                                             /*evict=*/nullptr));
  }
  Type element = getElementTypeOrSelf(places.array);
  Value padding = type.padding > SourceType::Padding::Zero
                      ? emitPadding(b, element, *type.padding)
                      : Value();
  auto load =
      tile::LoadOp::create(b, getTileType(getStoredShape(type), element),
                           partition, places.indices, padding, /*via=*/nullptr,
                           /*stages=*/nullptr, /*evict=*/nullptr);
  if (!type.padding)
    load->setAttr(tile::unpaddedAttrName, b.getUnitAttr());
  return emitPermute(b, emitOrdered(op, load), type.dimMap);
}

/// Stores `value` unless it is null, and else loads a tile of `type`.
Value Translator::emitWeakAccess(const SourceOp &op, Places places, Value value,
                                 Type type) {
  Shape shape =
      isa<TensorType>(type) ? cast<TensorType>(type).getShape() : Shape();
  SmallVector<int64_t> moved(shape);
  if (moved.empty())
    moved.push_back(1);
  if (places.mask)
    places.mask = emitReshape(b, places.mask, moved);
  if (value)
    return emitOrdered(
        op, tile::ScatterOp::create(b, emitReshape(b, value, moved),
                                    places.array, places.indices, places.mask));
  Type element = getElementTypeOrSelf(type);
  Value padding = op.padding && getElementTypeOrSelf(get(op.padding)) == element
                      ? emitRepeated(b, get(op.padding))
                      : Value();
  auto gather =
      tile::GatherOp::create(b, getTileType(moved, element), places.array,
                             places.indices, places.mask, padding);
  if (!op.padding)
    gather->setAttr(tile::unpaddedAttrName, b.getUnitAttr());
  return emitReshape(b, emitOrdered(op, gather), shape);
}

/// A load that is not weak exchanges zero for zero, and such a store is an
/// exchange too.
Value Translator::emitAtomic(const SourceOp &op, const Places &places,
                             Value value, Type type) {
  using enum tile::AtomicKind;
  constexpr tile::AtomicKind kinds[] = {And, Or,  Xor,  Add,  Add,
                                        Max, Min, UMax, UMin, Exchange};
  Value expected = op.is(Opcode::AtomicCas) ? get(op.operands[1]) : Value();
  if (!value)
    value = expected = arith::ConstantOp::create(b, b.getZeroAttr(type));
  using enum tile::MemoryOrder;
  constexpr tile::MemoryOrder orders[] = {Relaxed, Relaxed, Acquire, Release,
                                          AcquireRelease};
  auto atomic = tile::AtomicOp::create(
      b, kinds[llvm::to_underlying(op.get(Key::Mode, tileir::Mode::Exchange))],
      value, places.array, places.indices, places.mask, expected,
      orders[op.get<size_t>(Key::Order)], /*scratch=*/Value());
  if (op.get(Key::Scope, tileir::Scope::Device) == tileir::Scope::Block)
    atomic->setAttr(tile::blockScopeAttrName, b.getUnitAttr());
  return emitOrdered(op, atomic);
}

void Translator::translateAccess(const SourceOp &op) {
  using enum Opcode;
  SourceValue place = op.operands[op.is(StoreView)];
  const SourceType &number = *place->type->getNumber();
  Type type = getTileType(place->type->shape, convertStored(number));
  bool isLoad = op.is(LoadPtr) || op.is(LoadView);
  bool isWeak = op.get<Order>(Key::Order) == Order::Weak &&
                (isLoad || op.is(StorePtr) || op.is(StoreView));
  Value value = isLoad             ? Value()
                : op.is(StoreView) ? get(op.operands.front())
                                   : get(op.operands.back());
  if (value && number.kind == SourceType::I1)
    value = arith::ExtUIOp::create(b, type, value);

  Value result;
  if (isWeak && place->type->hasTiles() && !place->type->shape.empty()) {
    result = emitCopy(op, place, value);
  } else {
    Places places = place->type->hasTiles() ? getElementsOfView(op, place)
                                            : getElementsOfPointers(op);
    result = isWeak ? emitWeakAccess(op, places, value, type)
                    : emitAtomic(op, places, value, type);
  }
  if (!reads(op))
    return;

  // A gather pads only with a scalar, and an atomic only with zero.
  SourceValue padding = op.is(AtomicCas) ? op.operands[1] : op.padding;
  bool isPadded = !padding || !op.mask ||
                  (isWeak && number.kind != SourceType::I1 &&
                   emitRepeated(b, get(padding)));
  if (number.kind == SourceType::I1)
    result = arith::CmpIOp::create(b, arith::CmpIPredicate::ne, result,
                                   emitInteger(b, type, 0));
  if (!isPadded)
    result = arith::SelectOp::create(b, get(op.mask), result, get(padding));
  bind(op, {result});
}

void Translator::translateShapeQuery(const SourceOp &op) {
  const SourceType &view = *op.operands[0]->type;
  Value array = get(op.operands[0]);
  for (auto [dim, result] : llvm::enumerate(op.results)) {
    int64_t arrayDim = view.hasTiles() ? view.dimMap[dim] : dim;
    Value extent = memref::DimOp::create(b, array, arrayDim);
    if (view.hasTiles() && view.strides == view.shape)
      extent = tile::CountOp::create(b, emitPartition(array, view), arrayDim);
    else if (view.hasTiles())
      extent = arith::CeilDivSIOp::create(
          b, extent, arith::ConstantIndexOp::create(b, view.strides[dim]));
    values[result] = {emitIntegerCast(b, extent, convertTile(*result->type))};
  }
}
