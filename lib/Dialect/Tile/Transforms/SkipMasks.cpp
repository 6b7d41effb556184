//===- SkipMasks.cpp - Masks only where they hide something ---------------===//

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "tilering/Dialect/Tile/Transforms/Passes.h"

namespace tilering::tile {
#define GEN_PASS_DEF_TILESKIPMASKSPASS
#include "tilering/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tilering::tile

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

using Predicate = arith::CmpIPredicate;

/// Bounds the search through the definitions of a mask.
static constexpr int maxVisitedOps = 32;

namespace {
/// Each element of an integer tile is `least` plus a number from 0 to `spread`,
/// in arithmetic that wraps.
struct Span {
  Value least;
  uint64_t spread;
};

/// Emits tests of scalars about all the elements of tiles. A test that fails
/// says nothing.
class MaskTester {
public:
  explicit MaskTester(ImplicitLocOpBuilder &b) : b(b) {}

  /// Returns whether every element of `mask` is `wanted`, or null.
  Value emitIsAll(Value mask, bool wanted);

private:
  std::optional<Span> emitSpan(Value tile);
  Value emitComparison(Predicate predicate, Value lhs, Value rhs);
  Value emitConstant(Type type, int64_t value) {
    return arith::ConstantOp::create(b, b.getIntegerAttr(type, value));
  }

  ImplicitLocOpBuilder &b;
  int budget = maxVisitedOps;
};
} // namespace

/// Returns the op that computes the elements which `tile` only rearranges.
static Operation *getComputation(Value tile) {
  Operation *op = tile.getDefiningOp();
  while (isa_and_nonnull<BroadcastOp, PermuteOp, ReshapeOp>(op))
    op = op->getOperand(0).getDefiningOp();
  return op;
}

std::optional<Span> MaskTester::emitSpan(Value tile) {
  // Within a quarter of the type's range, a span can wrap at most once.
  constexpr uint64_t maxSpread = 1 << 29;
  Operation *op = getComputation(tile);
  Type type = getElementTypeOrSelf(tile);
  if (!op || --budget < 0 ||
      (!type.isIndex() && type.getIntOrFloatBitWidth() < 32))
    return std::nullopt;
  if (APInt value; matchPattern(op, m_ConstantInt(&value)))
    return Span{emitConstant(type, value.getSExtValue()), 0};
  if (auto splat = dyn_cast<tensor::SplatOp>(op))
    return Span{splat.getInput(), 0};
  if (auto iota = dyn_cast<IotaOp>(op))
    return Span{
        emitConstant(type, 0),
        static_cast<uint64_t>(iota.getType().getDimSize(iota.getDim()) - 1)};
  if (!isa<arith::AddIOp, arith::SubIOp>(op))
    return std::nullopt;

  std::optional<Span> lhs = emitSpan(op->getOperand(0));
  std::optional<Span> rhs = lhs ? emitSpan(op->getOperand(1)) : std::nullopt;
  if (!rhs || lhs->spread + rhs->spread > maxSpread)
    return std::nullopt;
  uint64_t spread = lhs->spread + rhs->spread;
  if (isa<arith::AddIOp>(op))
    return Span{b.createOrFold<arith::AddIOp>(lhs->least, rhs->least), spread};
  Value most = b.createOrFold<arith::AddIOp>(rhs->least,
                                             emitConstant(type, rhs->spread));
  return Span{b.createOrFold<arith::SubIOp>(lhs->least, most), spread};
}

Value MaskTester::emitComparison(Predicate predicate, Value lhs, Value rhs) {
  using enum Predicate;
  if (predicate == eq || predicate == ne)
    return nullptr;
  bool isLess = llvm::is_contained({slt, sle, ult, ule}, predicate);
  bool isSigned = llvm::is_contained({slt, sle, sgt, sge}, predicate);
  Value holds = arith::ConstantIntOp::create(b, 1, /*width=*/1);
  auto require = [&](Predicate each, Value first, Value second) {
    holds = b.createOrFold<arith::AndIOp>(
        b.createOrFold<arith::CmpIOp>(each, first, second), holds);
  };

  // It is enough to compare the ends that face each other, if neither wraps.
  SmallVector<Value, 2> ends;
  for (auto [tile, facesUp] :
       {std::pair(lhs, isLess), std::pair(rhs, !isLess)}) {
    std::optional<Span> span = emitSpan(tile);
    if (!span)
      return nullptr;
    Value most = b.createOrFold<arith::AddIOp>(
        span->least, emitConstant(span->least.getType(), span->spread));
    require(isSigned ? sle : ule, span->least, most);
    ends.push_back(facesUp ? most : span->least);
  }
  require(predicate, ends[0], ends[1]);
  return holds;
}

Value MaskTester::emitIsAll(Value mask, bool wanted) {
  Operation *op = getComputation(mask);
  if (!op || --budget < 0)
    return nullptr;
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    return emitComparison(wanted
                              ? compare.getPredicate()
                              : arith::invertPredicate(compare.getPredicate()),
                          compare.getLhs(), compare.getRhs());
  if (wanted ? !isa<arith::AndIOp>(op) : !isa<arith::OrIOp>(op))
    return nullptr;
  Value lhs = emitIsAll(op->getOperand(0), wanted);
  Value rhs = lhs ? emitIsAll(op->getOperand(1), wanted) : nullptr;
  return rhs ? b.createOrFold<arith::AndIOp>(lhs, rhs) : nullptr;
}

/// Copies the definitions of a mask, so that only the side which needs them has
/// their registers. `emitIsAll` has bounded their number.
static Value cloneMask(OpBuilder &builder, Value tile) {
  if (!isa<TensorType>(tile.getType()))
    return tile;
  auto operands = llvm::map_to_vector(
      tile.getDefiningOp()->getOperands(),
      [&](Value operand) { return cloneMask(builder, operand); });
  Operation *copy = builder.clone(*tile.getDefiningOp());
  copy->setOperands(operands);
  return copy->getResult(0);
}

static void eraseIfDead(Value value) {
  SetVector<Operation *> candidates;
  candidates.insert(value.getDefiningOp());
  while (!candidates.empty()) {
    Operation *op = candidates.pop_back_val();
    if (!op || !isOpTriviallyDead(op))
      continue;
    for (Value operand : op->getOperands())
      candidates.insert(operand.getDefiningOp());
    op->erase();
  }
}

static void skipMask(arith::SelectOp select) {
  // A mask replaces elements with one value, on either side.
  bool showsWhereTrue = matchPattern(select.getFalseValue(), m_Constant());
  if (!showsWhereTrue && !matchPattern(select.getTrueValue(), m_Constant()))
    return;
  Value mask = select.getCondition();
  Block test;
  ImplicitLocOpBuilder b(select.getLoc(), select.getContext());
  b.setInsertionPointToEnd(&test);
  Value showsAll = MaskTester(b).emitIsAll(mask, showsWhereTrue);
  if (!showsAll)
    return;
  select->getBlock()->getOperations().splice(select->getIterator(),
                                             test.getOperations());

  b.setInsertionPoint(select);
  auto branch =
      scf::IfOp::create(b, select.getType(), showsAll, /*withElseRegion=*/true);
  select.replaceAllUsesWith(branch.getResult(0));
  b.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(b, showsWhereTrue ? select.getTrueValue()
                                         : select.getFalseValue());
  b.setInsertionPointToStart(branch.elseBlock());
  select.getConditionMutable().set(cloneMask(b, mask));
  select->moveBefore(scf::YieldOp::create(b, select.getResult()));
  eraseIfDead(mask);
}

namespace {
struct SkipMasksPass : tile::impl::TileSkipMasksPassBase<SkipMasksPass> {
  void runOnOperation() override {
    SmallVector<arith::SelectOp> selects;
    getOperation().walk([&](LoopLikeOpInterface loop) {
      Region &body = *loop.getLoopRegions().back();
      if (body.getOps<MmaOp>().empty())
        return;
      for (auto select : body.getOps<arith::SelectOp>())
        if (isa<TensorType>(select.getCondition().getType()) &&
            !getLayout(select.getType()))
          selects.push_back(select);
    });
    llvm::for_each(selects, skipMask);
  }
};
} // namespace
