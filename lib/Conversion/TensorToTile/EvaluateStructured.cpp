//===- EvaluateStructured.cpp - Structured ops on tiles -------------------===//

#include "TensorToTile/Evaluator.h"

#include "mlir/Analysis/SliceAnalysis.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"

using namespace mlir;
using namespace tilering::fusion;

//===----------------------------------------------------------------------===//
// Bodies
//===----------------------------------------------------------------------===//

Tile Evaluator::emitExpression(AffineExpr expr,
                               function_ref<Tile(AffineExpr)> getVariable) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return {b.emitIndex(constant.getValue())};
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary)
    return getVariable(expr);
  Tile lhs = emitExpression(binary.getLHS(), getVariable);
  Tile rhs = emitExpression(binary.getRHS(), getVariable);
  if (expr.getKind() == AffineExprKind::Add)
    return b.apply<arith::AddIOp>({lhs, rhs});
  if (expr.getKind() == AffineExprKind::Mul)
    return b.apply<arith::MulIOp>({lhs, rhs});
  if (expr.getKind() == AffineExprKind::CeilDiv)
    return b.apply<arith::CeilDivSIOp>({lhs, rhs});
  Tile quotient = b.apply<arith::FloorDivSIOp>({lhs, rhs});
  if (expr.getKind() == AffineExprKind::FloorDiv)
    return quotient;
  return b.apply<arith::SubIOp>({lhs, b.apply<arith::MulIOp>({quotient, rhs})});
}

Tile Evaluator::evaluateOperand(const Body &body, OpOperand &operand) {
  if (!isa<TensorType>(operand.get().getType()))
    return {values.lookup(operand.get())};
  auto getLoop = [&](AffineExpr loop) {
    return body.loops[cast<AffineDimExpr>(loop).getPosition()];
  };
  Place place;
  for (AffineExpr expr : linalg::LinalgOp(body.op)
                             .getMatchingIndexingMap(&operand)
                             .getResults()) {
    if (isa<AffineDimExpr>(expr))
      place.push_back(getLoop(expr));
    else if (auto constant = dyn_cast<AffineConstantExpr>(expr))
      place.push_back({.constant = constant.getValue()});
    else
      place.push_back({.computed = emitExpression(expr, [&](AffineExpr loop) {
                         return b.emitPositions(getLoop(loop));
                       })});
  }
  return evaluate(operand.get(), place);
}

Tile Evaluator::evaluateElement(Body &body, Value element) {
  if (element.getParentBlock() != body.op.getBlock())
    return {values.lookup(element)};
  if (auto found = body.tiles.find(element); found != body.tiles.end())
    return found->second;
  if (auto argument = dyn_cast<BlockArgument>(element)) {
    Tile tile = evaluateOperand(body, *body.op.getMatchingOpOperand(argument));
    return body.tiles[element] = tile;
  }

  Operation *op = element.getDefiningOp();
  SmallVector<Tile> operands;
  for (Value operand : op->getOperands())
    if (!isa<ShapedType>(operand.getType()))
      operands.push_back(evaluateElement(body, operand));
  Tiles results;
  if (auto index = dyn_cast<linalg::IndexOp>(op)) {
    results = {b.emitPositions(body.loops[index.getDim()])};
  } else if (auto apply = dyn_cast<affine::AffineApplyOp>(op)) {
    AffineMap map = apply.getMap();
    results = {emitExpression(map.getResult(0), [&](AffineExpr variable) {
      auto dim = dyn_cast<AffineDimExpr>(variable);
      return operands[dim ? dim.getPosition()
                          : map.getNumDims() +
                                cast<AffineSymbolExpr>(variable).getPosition()];
    })};
  } else if (auto extract = dyn_cast<tensor::ExtractOp>(op)) {
    Place place;
    for (const Tile &positions : operands)
      place.push_back({.computed = positions});
    results = {evaluate(extract.getTensor(), place)};
  } else if (auto dim = dyn_cast<tensor::DimOp>(op);
             dim && dim.getConstantIndex()) {
    results = {{emitSize(dim.getSource(), *dim.getConstantIndex())}};
  } else if (OpTrait::hasElementwiseMappableTraits(op) ||
             isa<arith::ConstantOp>(op)) {
    results = b.map(op, operands);
  } else {
    return refuse(element, "");
  }
  for (auto [result, tile] : llvm::zip_equal(op->getResults(), results))
    body.tiles[result] = tile;
  return body.tiles[element];
}

Evaluator::Tiles Evaluator::evaluateYielded(Body &body) {
  Tiles tiles;
  for (Value element : body.op.getBlock()->getTerminator()->getOperands())
    tiles.push_back(evaluateElement(body, element));
  return tiles;
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

/// Gives each reduced loop an axis, and returns them. That of the loop `tiled`
/// comes last, and the others take an element at a time.
SmallVector<unsigned> Evaluator::addReducedAxes(Body &body,
                                                std::optional<unsigned> tiled) {
  SmallVector<unsigned> loops = getReducedLoops(body.op), axes;
  if (tiled) {
    llvm::erase(loops, *tiled);
    loops.push_back(*tiled);
  }
  for (unsigned loop : loops) {
    auto [operand, dim] = findOperandAlong(body.op, loop);
    Value size = emitSize(operand->get(), dim);
    axes.push_back(b.addAxis(size, loop == tiled ? fusion.getDepth() : 1));
    body.loops[loop] = {axes.back()};
  }
  return axes;
}

Tile Evaluator::emitProduct(Body body, const Product &product) {
  Value output = body.op.getDpsInits().front();
  Type element = getElementTypeOrSelf(output), wide = element;
  if (element.getIntOrFloatBitWidth() < 32)
    wide = element.isFloat() ? Type(b.getF32Type()) : b.getI32Type();
  unsigned m = *body.loops[product.m].axis, n = *body.loops[product.n].axis;
  auto getInit = [&] {
    return evaluateOperand(body, *body.op.getDpsInitOperand(0));
  };
  // A sum that starts at zero can be split, and needs no registers set. One
  // that a loop carries stays in the accumulator.
  bool isCarried =
      isa<BlockArgument>(output) && !values.contains(output) && wide == element;
  Tile start{b.arrange(isCarried ? getInit() : b.emitZero(wide), {m, n}),
             {m, n}};

  SmallVector<unsigned> reduced = addReducedAxes(body, product.k);
  unsigned k = reduced.back();
  auto addStep = [&](ArrayRef<Tile> sums) -> Tiles {
    Body step = body;
    auto getFactor = [&](unsigned side, ArrayRef<unsigned> axes) {
      Tile tile = evaluateElement(step, product.factors[side]);
      if (!llvm::is_contained(tile.zeroBeyond, k))
        tile = b.mask(tile, k, b.emitZero(product.factors[side].getType()));
      return b.arrange(tile, axes);
    };
    Value lhs = getFactor(0, {m, k});
    Value rhs = getFactor(1, {k, n});
    return {{tile::MmaOp::create(b, start.value.getType(),
                                 ValueRange{lhs, rhs, sums.front().value}),
             {m, n}}};
  };
  Tile sum = forEachTile(reduced, start, addStep).front();
  if (isCarried)
    return sum;

  auto convert = [&](const Tile &tile, Type type) {
    Type from = getElementTypeOrSelf(tile.value);
    Type to = tile::withElementType(tile.value.getType(), type);
    if (from == type)
      return tile;
    if (type == wide)
      return Tile{type.isFloat()
                      ? b.createOrFold<arith::ExtFOp>(to, tile.value)
                      : b.createOrFold<arith::ExtSIOp>(to, tile.value),
                  tile.axes};
    return Tile{type.isFloat()
                    ? b.createOrFold<arith::TruncFOp>(to, tile.value)
                    : b.createOrFold<arith::TruncIOp>(to, tile.value),
                tile.axes};
  };
  if (Tile init = getInit(); !matchPattern(init.value, m_Zero()) &&
                             !matchPattern(init.value, m_AnyZeroFloat()))
    sum = element.isFloat()
              ? b.apply<arith::AddFOp>({sum, convert(init, wide)})
              : b.apply<arith::AddIOp>({sum, convert(init, wide)});
  return convert(sum, element);
}

/// Each position of a step has a partial result, and those meet at the end.
Tile Evaluator::emitReduction(Body body, Value term, Operation *combiner) {
  SmallVector<unsigned> reduced =
      addReducedAxes(body, getReducedLoops(body.op).back());
  Tile neutral{
      arith::ConstantOp::create(b, *arith::getNeutralElement(combiner))};
  Tile start{nullptr, b.getAxesOf(body.loops)};
  start.value = b.arrange(neutral, start.axes);
  auto combine = [&](ArrayRef<Tile> partial) {
    Body step = body;
    Tile terms = b.mask(evaluateElement(step, term), reduced.back(), neutral);
    return b.map(combiner, {partial.front(), terms});
  };
  Tile total = forEachTile(reduced, start, combine).front();

  if (const unsigned *along = llvm::find(total.axes, reduced.back());
      along != total.axes.end()) {
    int64_t dim = along - total.axes.begin();
    auto type = cast<RankedTensorType>(total.value.getType());
    Type element = type.getElementType();
    Type result = type.getRank() == 1
                      ? element
                      : RankedTensorType::Builder(type).dropDim(dim);
    auto reduce = tile::ReduceOp::create(b, result, total.value, dim,
                                         /*scratch=*/Value());
    OpBuilder::InsertionGuard guard(b);
    Block *block = b.createBlock(&reduce.getCombiner(), {}, {element, element},
                                 {b.getLoc(), b.getLoc()});
    Tiles both =
        b.map(combiner, {{block->getArgument(0)}, {block->getArgument(1)}});
    tile::YieldOp::create(b, both.front().value);
    total.value = reduce.getResult(0);
    total.axes.erase(along);
  }
  Tile init = evaluateOperand(body, *body.op.getDpsInitOperand(0));
  return b.map(combiner, {init, total}).front();
}

/// A body of any other form takes its terms one at a time, in their order.
Evaluator::Tiles Evaluator::emitRecurrence(Body body) {
  SmallVector<unsigned, 2> kept = b.getAxesOf(body.loops);
  Tiles inits;
  for (OpOperand &output : body.op.getDpsInitsMutable())
    inits.push_back({b.arrange(evaluateOperand(body, output), kept), kept});
  SmallVector<unsigned> reduced = addReducedAxes(body, /*tiled=*/std::nullopt);
  return forEachTile(reduced, inits, [&](ArrayRef<Tile> carried) {
    Body step = body;
    for (auto [argument, tile] :
         llvm::zip_equal(body.op.getRegionOutputArgs(), carried))
      step.tiles[argument] = tile;
    return evaluateYielded(step);
  });
}

Evaluator::Tiles Evaluator::compute(linalg::LinalgOp op, const Place &place) {
  for (Operation &nested : *op.getBlock())
    if (!isMemoryEffectFree(&nested) && !std::exchange(hasFailed, true))
      nested.emitOpError("cannot be converted to tiles");
  Body body{op, Place(op.getNumLoops()), DenseMap<Value, Tile>()};
  for (auto [expr, index] :
       llvm::zip_equal(getOutputMap(op).getResults(), place))
    if (auto loop = dyn_cast<AffineDimExpr>(expr))
      body.loops[loop.getPosition()] = index;
  if (getReducedLoops(op).empty())
    return evaluateYielded(body);

  if (std::optional<Product> product = Product::match(op)) {
    const Index &m = body.loops[product->m], &n = body.loops[product->n];
    if (b.getAxesOf(body.loops).size() == 2 &&
        b.getAxesOf({m, n}).size() == 2 && m.axis && n.axis &&
        fusion.getDepth() > 1)
      return {emitProduct(body, *product)};
  }
  SmallVector<Operation *> combiners;
  if (op.getNumDpsInits() == 1)
    if (Value term = matchReduction(op.getRegionOutputArgs(), 0, combiners);
        term && combiners.size() == 1 && arith::getNeutralElement(combiners[0]))
      return {emitReduction(body, term, combiners.front())};
  return emitRecurrence(body);
}
