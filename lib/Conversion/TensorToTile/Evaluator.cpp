//===- Evaluator.cpp - Tiles of tensors, on demand ------------------------===//

#include "TensorToTile/Evaluator.h"

#include "TensorToTile/Grid.h"
#include "TensorToTile/Slices.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tilering::fusion;

/// Reports the op of `value` once, and returns a tile to go on with.
Tile Evaluator::refuse(Value value, const Twine &reason) {
  Operation *op = value.getDefiningOp();
  if (!std::exchange(hasFailed, true))
    (op ? op : value.getParentBlock()->getParentOp())
        ->emitOpError("cannot be converted to tiles" + reason);
  return {ub::PoisonOp::create(b, getElementTypeOrSelf(value))};
}

/// Emits the scalars and the views of `block`. Its tensors wait to be asked
/// for.
void Evaluator::enter(Block &block) {
  levelsOfBlocks[&block] = levels.size() - 1;
  auto lookUp = [&](ArrayRef<OpFoldResult> mixed) {
    return llvm::map_to_vector(mixed, [&](OpFoldResult each) -> OpFoldResult {
      auto value = dyn_cast<Value>(each);
      return value ? values.lookup(value) : each;
    });
  };
  for (Operation &op : block.without_terminator()) {
    b.setLoc(op.getLoc());
    if (auto slice = dyn_cast<tensor::ExtractSliceOp>(op);
        slice && values.contains(slice.getSource())) {
      Value array = values.lookup(slice.getSource());
      auto offsets = lookUp(slice.getMixedOffsets());
      auto sizes = lookUp(slice.getMixedSizes());
      auto steps = lookUp(slice.getMixedStrides());
      MemRefType type = memref::SubViewOp::inferRankReducedResultType(
          slice.getType().getShape(), cast<MemRefType>(array.getType()),
          offsets, sizes, steps);
      auto view =
          memref::SubViewOp::create(b, type, array, offsets, sizes, steps);
      IRRewriter rewriter(b);
      values.map(slice.getResult(),
                 dropByCollapsing(rewriter, view).value_or(view));
    } else if (auto dim = dyn_cast<tensor::DimOp>(op);
               dim && dim.getConstantIndex()) {
      values.map(dim.getResult(),
                 emitSize(dim.getSource(), *dim.getConstantIndex()));
    } else if (auto extract = dyn_cast<tensor::ExtractOp>(op)) {
      Place place;
      for (Value index : extract.getIndices())
        place.push_back({.computed = {values.lookup(index)}});
      values.map(extract.getResult(),
                 evaluate(extract.getTensor(), place).value);
    } else if (llvm::none_of(op.getResultTypes(), llvm::IsaPred<TensorType>)) {
      b.clone(op, values);
    }
  }
}

Value Evaluator::emitSize(Value tensor, int64_t dim) {
  auto type = cast<ShapedType>(tensor.getType());
  if (!type.isDynamicDim(dim))
    return b.emitIndex(type.getDimSize(dim));
  if (Value array = values.lookupOrNull(tensor))
    return b.createOrFold<memref::DimOp>(array, dim);
  if (auto carried = dyn_cast<BlockArgument>(tensor))
    tensor = carried.getOwner()->getParentOp()->getResult(0);
  auto get = [&](OpFoldResult size) {
    auto value = dyn_cast<Value>(size);
    return value ? values.lookup(value)
                 : b.emitIndex(*getConstantIntValue(size));
  };
  return TypeSwitch<Operation *, Value>(tensor.getDefiningOp())
      .Case([&](tensor::EmptyOp op) { return get(op.getMixedSizes()[dim]); })
      .Case([&](linalg::LinalgOp op) {
        return emitSize(op.getDpsInits().front(), dim);
      })
      .Case([&](scf::ForOp op) { return emitSize(op.getInitArgs()[0], dim); })
      .Case([&](tensor::PadOp op) {
        Value padding = b.createOrFold<arith::AddIOp>(
            get(op.getMixedLowPad()[dim]), get(op.getMixedHighPad()[dim]));
        return b.createOrFold<arith::AddIOp>(emitSize(op.getSource(), dim),
                                             padding);
      })
      .Case([&](tensor::ExpandShapeOp op) {
        return get(op.getMixedOutputShape()[dim]);
      })
      .Case([&](tensor::CollapseShapeOp op) {
        Value size = b.emitIndex(1);
        SmallVector<ReassociationIndices> groups = op.getReassociationIndices();
        for (int64_t part : groups[dim])
          size =
              b.createOrFold<arith::MulIOp>(emitSize(op.getSrc(), part), size);
        return size;
      })
      .Default([&](Operation *) {
        refuse(tensor, "");
        return b.emitIndex(1);
      });
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

Value Evaluator::emitCount(unsigned axis) {
  return b.createOrFold<arith::CeilDivUIOp>(
      b.getAxis(axis).size, b.emitIndex(b.getAxis(axis).extent));
}

Evaluator::Tiles
Evaluator::emitLoop(ArrayRef<Value> bounds, ArrayRef<Tile> inits,
                    function_ref<Tiles(Value, ArrayRef<Tile>)> step) {
  auto withValues = [&](ValueRange carried) {
    Tiles tiles;
    for (auto [init, value] : llvm::zip_equal(inits, carried))
      tiles.push_back({value, init.axes});
    return tiles;
  };
  auto loop = scf::ForOp::create(
      b, bounds[0], bounds[1], bounds[2],
      llvm::map_to_vector(inits, [](const Tile &init) { return init.value; }),
      [](OpBuilder &, Location, Value, ValueRange) {});
  levels.back().inner = loop;
  levels.emplace_back();
  b.setInsertionPointToStart(loop.getBody());
  Tiles next =
      step(loop.getInductionVar(), withValues(loop.getRegionIterArgs()));
  SmallVector<Value> yielded;
  for (auto [tile, init] : llvm::zip_equal(next, inits))
    yielded.push_back(b.arrange(tile, init.axes));
  scf::YieldOp::create(b, yielded);
  levels.pop_back();
  b.setInsertionPointAfter(loop);
  return withValues(loop.getResults());
}

Evaluator::Tiles Evaluator::forEachTile(ArrayRef<unsigned> axes,
                                        ArrayRef<Tile> inits, Step step) {
  if (axes.empty())
    return step(inits);
  auto runRest = [&](Value index, ArrayRef<Tile> carried) {
    b.getAxis(axes.front()).index = index;
    b.getAxis(axes.front()).level = levels.size() - 1;
    return forEachTile(axes.drop_front(), carried, step);
  };
  // A tile that may turn out empty is masked, and a single element is not.
  Axis axis = b.getAxis(axes.front());
  FailureOr<int64_t> bound = ValueBoundsConstraintSet::computeConstantBound(
      presburger::BoundType::UB, axis.size, /*stopCondition=*/nullptr,
      /*closedUB=*/true);
  if (isOneInteger(axis.size) ||
      (axis.extent > 1 && succeeded(bound) && *bound <= axis.extent))
    return runRest(b.emitIndex(0), inits);
  return emitLoop({b.emitIndex(0), emitCount(axes.front()), b.emitIndex(1)},
                  inits, runRest);
}

Tile Evaluator::compute(scf::ForOp loop, const Place &place) {
  if (loop.getNumResults() != 1)
    return refuse(loop.getResult(0), ": it carries several values");
  Tile init{nullptr, b.getAxesOf(place)};
  init.value = b.arrange(evaluate(loop.getInitArgs()[0], place), init.axes);
  Tile result =
      emitLoop({values.lookup(loop.getLowerBound()),
                values.lookup(loop.getUpperBound()),
                values.lookup(loop.getStep())},
               init,
               [&](Value counter, ArrayRef<Tile> carried) -> Tiles {
                 values.map(loop.getInductionVar(), counter);
                 enter(*loop.getBody());
                 remember(loop.getRegionIterArg(0), place, carried.front());
                 return {evaluate(loop.getYieldedValues()[0], place)};
               })
          .front();
  result.value.getDefiningOp<scf::ForOp>().setUnsignedCmp(
      loop.getUnsignedCmp());
  return result;
}

//===----------------------------------------------------------------------===//
// Tensors
//===----------------------------------------------------------------------===//

static SmallVector<intptr_t> getKey(Value tensor, const Place &place) {
  auto getNumber = [](Value value) {
    return reinterpret_cast<intptr_t>(value.getAsOpaquePointer());
  };
  SmallVector<intptr_t> key = {getNumber(tensor)};
  for (const Index &index : place)
    key.append({index.axis ? intptr_t{*index.axis} : -1, index.isPadded,
                index.constant, getNumber(index.computed.value)});
  return key;
}

void Evaluator::remember(Value tensor, const Place &place, const Tile &tile) {
  levels.back().tiles[getKey(tensor, place)] = tile;
}

Tile Evaluator::evaluate(Value tensor, const Place &place) {
  unsigned level = levelsOfBlocks.lookup(tensor.getParentBlock());
  for (const Index &index : place) {
    if (index.axis)
      level = std::max(level, b.getAxis(*index.axis).level);
    else if (index.computed.value)
      level = levels.size() - 1;
  }
  if (auto found = levels[level].tiles.find(getKey(tensor, place));
      found != levels[level].tiles.end())
    return found->second;

  // Leave the loops that the tile does not depend on, and then return to them.
  SmallVector<Level, 0> left(
      std::make_move_iterator(levels.begin() + level + 1),
      std::make_move_iterator(levels.end()));
  levels.truncate(level + 1);
  Operation *inner = levels.back().inner;
  OpBuilder::InsertPoint point = b.saveInsertionPoint();
  Location loc = b.getLoc();
  if (!left.empty())
    b.setInsertionPoint(inner);
  Tile tile = compute(tensor, place);
  remember(tensor, place, tile);
  b.setLoc(loc);
  if (!left.empty()) {
    b.restoreInsertionPoint(point);
    levels.back().inner = inner;
    llvm::move(left, std::back_inserter(levels));
  }
  return tile;
}

Tile Evaluator::compute(Value tensor, const Place &place) {
  if (Value array = values.lookupOrNull(tensor))
    return b.load(array, place);
  Operation *producer = tensor.getDefiningOp();
  if (!producer)
    return refuse(tensor, ": an element depends on others of the step before");
  b.setLoc(producer->getLoc());
  return TypeSwitch<Operation *, Tile>(producer)
      .Case([&](tensor::EmptyOp) {
        return b.emitZero(getElementTypeOrSelf(tensor));
      })
      .Case([&](linalg::LinalgOp op) {
        Tiles tiles = compute(op, place);
        for (auto [result, tile] : llvm::zip_equal(op->getResults(), tiles))
          remember(result, place, tile);
        return tiles[cast<OpResult>(tensor).getResultNumber()];
      })
      .Case<scf::ForOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp,
            tensor::PadOp>([&](auto op) { return compute(op, place); })
      .Default([&](Operation *) { return refuse(tensor, ""); });
}

Tile Evaluator::compute(tensor::PadOp pad, const Place &place) {
  Value filler = pad.getConstantPaddingValue();
  if (!filler)
    return refuse(pad, ": its padding is not one value");
  Place inner = place;
  SmallVector<int64_t> padded;
  for (auto [dim, low, high] :
       llvm::enumerate(pad.getMixedLowPad(), pad.getMixedHighPad())) {
    if (isZeroInteger(low) && isZeroInteger(high))
      continue;
    padded.push_back(dim);
    inner[dim].isPadded = true;
    if (isZeroInteger(low))
      continue;
    Tile shift{values.lookupOrDefault(
        getValueOrCreateConstantIndexOp(b, b.getLoc(), low))};
    inner[dim] = {.computed = b.apply<arith::SubIOp>(
                      {b.emitPositions(place[dim]), shift})};
  }

  Tile tile = evaluate(pad.getSource(), inner);
  if (values.contains(pad.getSource()) &&
      (matchPattern(filler, m_Zero()) ||
       matchPattern(filler, m_PosZeroFloat())))
    return tile;
  Tile outside{values.contains(filler)
                   ? values.lookup(filler)
                   : b.clone(*filler.getDefiningOp())->getResult(0)};
  for (int64_t dim : padded) {
    Tile isInside = b.apply<arith::CmpIOp>(
        {b.emitPositions(inner[dim]), {emitSize(pad.getSource(), dim)}},
        arith::CmpIPredicate::ult);
    tile = b.apply<arith::SelectOp>({isInside, tile, outside});
  }
  return tile;
}

Tile Evaluator::compute(tensor::ExpandShapeOp expand, const Place &place) {
  Place inner;
  for (ArrayRef<int64_t> group : expand.getReassociationIndices()) {
    if (auto only = findOnlyExtent(expand.getType(), group)) {
      inner.push_back(place[*only]);
      continue;
    }
    Tile position = b.emitPositions(place[group.front()]);
    for (int64_t dim : group.drop_front())
      position = b.apply<arith::AddIOp>(
          {b.apply<arith::MulIOp>({position, {emitSize(expand, dim)}}),
           b.emitPositions(place[dim])});
    inner.push_back({.computed = position});
  }
  Tile tile = evaluate(expand.getSrc(), inner);
  return {tile.value, tile.axes};
}

Tile Evaluator::compute(tensor::CollapseShapeOp collapse, const Place &place) {
  Place inner(collapse.getSrcType().getRank());
  for (auto [index, group] :
       llvm::zip_equal(place, collapse.getReassociationIndices())) {
    if (auto only = findOnlyExtent(collapse.getSrcType(), group)) {
      inner[*only] = index;
      continue;
    }
    Tile rest = b.emitPositions(index);
    for (int64_t dim : llvm::reverse(llvm::drop_begin(group))) {
      Tile size{emitSize(collapse.getSrc(), dim)};
      inner[dim].computed = b.apply<arith::RemUIOp>({rest, size});
      rest = b.apply<arith::DivUIOp>({rest, size});
    }
    inner[group.front()].computed = rest;
  }
  return evaluate(collapse.getSrc(), inner);
}

//===----------------------------------------------------------------------===//
// The fusion
//===----------------------------------------------------------------------===//

LogicalResult Evaluator::run() {
  if (llvm::any_of(fusion->getOperandTypes(), llvm::IsaPred<TensorType>))
    return fusion.emitOpError("must be on memrefs; run --tile-bufferize first");
  Block &body = *fusion.getBody();
  auto kernel = dyn_cast<tile::KernelOp>(fusion->getParentOp());
  b.checksSizes = kernel != nullptr;
  values.map(body.getArguments(), fusion->getOperands());
  levels.emplace_back();
  enter(body);
  b.setLoc(fusion.getLoc());

  Place place;
  SmallVector<unsigned> outer, inner;
  for (auto [dim, extent] : llvm::enumerate(fusion.getTileShape())) {
    Value size = b.createOrFold<memref::DimOp>(fusion.getOutputs()[0], dim);
    place.push_back({b.addAxis(size, extent)});
    bool isShared = llvm::is_contained(fusion.getLoops(), int64_t(dim));
    (isShared ? inner : outer).push_back(*place.back().axis);
  }
  if (kernel && kernel.getOps<tile::GridOp>().empty()) {
    SmallVector<Value> counts;
    SmallVector<unsigned> own;
    for (auto [position, axis] : llvm::enumerate(outer)) {
      counts.push_back(emitCount(axis));
      if (b.getAxis(axis).extent > 1 && own.size() < 2 && holdsProduct(fusion))
        own.push_back(position);
    }
    for (auto [axis, index] : llvm::zip(outer, emitGrid(b, counts, own)))
      b.getAxis(axis).index = index;
    outer.clear();
  }

  outer.append(inner);
  forEachTile(outer, /*inits=*/{}, [&](ArrayRef<Tile>) {
    // An output may be an input too, so all are computed before any is stored.
    auto tiles = llvm::map_to_vector(
        body.getTerminator()->getOperands(),
        [&](Value result) { return evaluate(result, place); });
    for (auto [tile, output] : llvm::zip_equal(tiles, fusion.getOutputs()))
      b.store(tile, output, place);
    return Tiles();
  });
  return failure(hasFailed);
}
