//===- Structured.cpp - What a structured op computes ---------------------===//

#include "TensorToTile/Structured.h"

#include "mlir/Interfaces/ValueBoundsOpInterface.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::fusion;

SmallVector<unsigned> fusion::getReducedLoops(linalg::LinalgOp op) {
  return llvm::filter_to_vector(
      llvm::seq(op.getNumLoops()),
      [&](unsigned loop) { return !getOutputMap(op).isFunctionOfDim(loop); });
}

std::pair<OpOperand *, unsigned> fusion::findOperandAlong(linalg::LinalgOp op,
                                                          unsigned loop) {
  for (OpOperand &operand : op->getOpOperands())
    if (std::optional<unsigned> dim =
            op.getMatchingIndexingMap(&operand).getResultPosition(
                getAffineDimExpr(loop, op.getContext())))
      return {&operand, *dim};
  llvm_unreachable("no operand gives the loop its size");
}

bool fusion::onlyMoves(linalg::LinalgOp op) {
  return op.getNumDpsInputs() == 1 && getReducedLoops(op).empty() &&
         llvm::equal(op.getBlock()->getTerminator()->getOperands(),
                     op.getRegionInputArgs());
}

bool fusion::readsElements(OpOperand &use) {
  auto op = dyn_cast<linalg::LinalgOp>(use.getOwner());
  // A reduction of no terms leaves its output as it was.
  return !op || !op.isDpsInit(&use) || op.payloadUsesValueFromOperand(&use) ||
         !getReducedLoops(op).empty();
}

int64_t fusion::getSizeBound(Value shaped, int64_t dim) {
  auto type = cast<ShapedType>(shaped.getType());
  if (!type.isDynamicDim(dim))
    return type.getDimSize(dim);
  return ValueBoundsConstraintSet::computeConstantBound(
             presburger::BoundType::UB, {shaped, dim},
             /*stopCondition=*/nullptr, /*closedUB=*/true)
      .value_or(std::numeric_limits<int32_t>::max());
}

/// Returns the value that `value` is a cast of, through casts that keep zero.
static Value lookThroughCasts(Value value) {
  while (isa_and_nonnull<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp,
                         arith::SIToFPOp, arith::TruncFOp, arith::TruncIOp,
                         arith::UIToFPOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

/// Returns the factors of a body that is `sum + cast(a) * cast(b)`.
static std::optional<std::array<Value, 2>> matchFactors(Block &body) {
  Operation *add = body.getTerminator()->getOperand(0).getDefiningOp();
  Value sum = body.getArgument(2);
  if (!isa_and_nonnull<arith::AddFOp, arith::AddIOp>(add) ||
      !llvm::is_contained(add->getOperands(), sum) ||
      !sum.getType().isIntOrFloat() || sum.getType().isInteger(1))
    return std::nullopt;
  Operation *multiply =
      add->getOperand(add->getOperand(0) == sum).getDefiningOp();
  if (!isa_and_nonnull<arith::MulFOp, arith::MulIOp>(multiply))
    return std::nullopt;

  std::array<Value, 2> factors = {multiply->getOperand(0),
                                  multiply->getOperand(1)};
  if (lookThroughCasts(factors[0]) == body.getArgument(1))
    std::swap(factors[0], factors[1]);
  std::array<Value, 2> narrow = factors;
  for (auto [side, factor] : llvm::enumerate(narrow)) {
    if (lookThroughCasts(factor) != body.getArgument(side))
      return std::nullopt;
    if (isa_and_nonnull<arith::ExtFOp, arith::ExtSIOp>(factor.getDefiningOp()))
      factor = factor.getDefiningOp()->getOperand(0);
  }
  bool areAlike =
      (narrow[0].getType() == narrow[1].getType() &&
       !narrow[0].getType().isInteger(1)) ||
      (narrow[0].getType().isFloat(8) && narrow[1].getType().isFloat(8));
  return areAlike ? narrow : factors;
}

std::optional<Product> Product::match(linalg::LinalgOp op) {
  if (op.getNumDpsInputs() != 2 || op.getNumDpsInits() != 1)
    return std::nullopt;
  std::optional<std::array<Value, 2>> factors = matchFactors(*op.getBlock());
  if (!factors)
    return std::nullopt;

  // Of several loops of one kind, the last that is not a single trip.
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  SmallVector<int64_t> trips = op.getStaticLoopRanges();
  auto find = [&](bool inLhs, bool inRhs, bool inOutput) {
    std::optional<unsigned> found;
    for (unsigned loop : llvm::seq(op.getNumLoops()))
      if (maps[0].isFunctionOfDim(loop) == inLhs &&
          maps[1].isFunctionOfDim(loop) == inRhs &&
          maps[2].isFunctionOfDim(loop) == inOutput &&
          (!found || trips[loop] != 1))
        found = loop;
    return found;
  };
  std::optional<unsigned> m = find(true, false, true);
  std::optional<unsigned> n = find(false, true, true);
  std::optional<unsigned> k = find(true, true, false);
  if (!m || !n || !k)
    return std::nullopt;
  return Product{*m, *n, *k, *factors};
}

bool fusion::holdsProduct(Operation *op) {
  return op
      ->walk([](linalg::LinalgOp each) -> WalkResult {
        return failure(Product::match(each).has_value());
      })
      .wasInterrupted();
}
