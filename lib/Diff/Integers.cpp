//===- Integers.cpp - One form for equal integers -------------------------===//

#include "Integers.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/IR/Operator.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::diff;
using llvm::ConstantRange;

/// A longer sum stays one operand of the next, so that a chain takes linear
/// time.
static constexpr size_t maxTerms = 16;

unsigned diff::getIntegerWidth(Type type) {
  if (auto tile = dyn_cast<TensorType>(type))
    type = tile.getElementType();
  return type.isIndex()     ? 64
         : type.isInteger() ? type.getIntOrFloatBitWidth()
                            : 0;
}

static ConstantRange getTypeRange(unsigned width) {
  return ConstantRange::getFull(std::min(width, 64u)).sextOrTrunc(64);
}

static ConstantRange getRange(uint64_t value) { return APInt(64, value); }

Node *Integers::getConstant(int64_t value) {
  Node *node = graph.get(
      {.kind = Kind::Integer,
       .detail = Builder(graph.getContext()).getI64IntegerAttr(value)});
  node->range = getRange(value);
  return node;
}

Node *Integers::bound(Node *node, const ConstantRange &range) {
  graph.narrow(node, range);
  const APInt *only = node->range.getSingleElement();
  return only ? getConstant(only->getSExtValue()) : node;
}

Node *Integers::boundByType(Node *node, Type type) {
  unsigned width = getIntegerWidth(type);
  return width ? bound(node, getTypeRange(width)) : node;
}

//===----------------------------------------------------------------------===//
// Sums and products
//===----------------------------------------------------------------------===//

template <typename Terms>
static void addTerms(Terms &terms, Node *node, uint64_t factor) {
  if (std::optional<int64_t> value = node->getInteger()) {
    terms.emplace_back(nullptr, *value * factor);
  } else if (node->kind == Kind::Sum && node->operands.size() <= maxTerms) {
    for (auto [operand, own] : llvm::zip_equal(node->operands, node->factors)) {
      std::optional<int64_t> value = operand->getInteger();
      terms.emplace_back(value ? nullptr : operand,
                         value.value_or(own) * factor);
    }
  } else {
    terms.emplace_back(node, factor);
  }
}

Node *Integers::sum(Terms terms) {
  llvm::sort(terms, [](auto lhs, auto rhs) {
    return lhs.first && (!rhs.first || lhs.first->id < rhs.first->id);
  });
  Term term{.kind = Kind::Sum, .name = "a sum", .isUnordered = true};
  ConstantRange range = getRange(0);
  for (size_t next = 0; next < terms.size();) {
    Node *node = terms[next].first;
    uint64_t factor = 0;
    for (; next < terms.size() && terms[next].first == node; ++next)
      factor += terms[next].second;
    if (factor == 0)
      continue;
    term.operands.push_back(node ? node : getConstant(factor));
    term.factors.push_back(node ? factor : 1);
    range = range.add(
        term.operands.back()->range.multiply(getRange(term.factors.back())));
  }
  if (term.operands.empty())
    return getConstant(0);
  if (term.factors == ArrayRef<int64_t>(1))
    return term.operands.front();
  return bound(graph.getElementwise(std::move(term)), range);
}

Node *Integers::add(Node *lhs, Node *rhs, int64_t rhsFactor) {
  Terms terms;
  addTerms(terms, lhs, 1);
  addTerms(terms, rhs, rhsFactor);
  return sum(std::move(terms));
}

Node *Integers::multiply(Node *lhs, Node *rhs) {
  if (lhs->getInteger())
    std::swap(lhs, rhs);
  if (std::optional<int64_t> factor = rhs->getInteger())
    return add(getConstant(0), lhs, *factor);
  return bound(graph.getElementwise({.kind = Kind::Product,
                                     .name = "arith.muli",
                                     .operands = {lhs, rhs},
                                     .isUnordered = true}),
               lhs->range.multiply(rhs->range));
}

static unsigned getWrapWidth(const Node *node) {
  return node && node->kind == Kind::Wrap
             ? cast<IntegerAttr>(node->detail).getInt()
             : 0;
}

/// Returns true for a sum of block ids, grid sizes, counters and constants.
static bool isOfPositions(const Node *wrapped) {
  return llvm::all_of(wrapped->operands[0]->operands,
                      [](const Node *term) {
                        return llvm::is_contained(
                            {Kind::Counter, Kind::Integer, Kind::Position},
                            term->kind);
                      }) &&
         wrapped->operands[0]->kind == Kind::Sum;
}

std::optional<uint64_t> diff::findResidue(const Node *node, uint64_t modulus,
                                          unsigned depth) {
  if (std::optional<int64_t> value = node->getInteger())
    return *value & (modulus - 1);
  if (depth == 0)
    return std::nullopt;
  auto find = [&](const Node *operand) {
    return findResidue(operand, modulus, depth - 1);
  };
  if (getWrapWidth(node) >= llvm::Log2_64(modulus) && node->kind == Kind::Wrap)
    return find(node->operands[0]);
  if (node->kind == Kind::Counter && !node->detail &&
      find(node->operands[3]->operands[0]) == 0)
    return find(node->operands[1]);
  if (node->kind != Kind::Sum)
    return std::nullopt;
  uint64_t residue = 0;
  for (auto [operand, factor] :
       llvm::zip_equal(node->operands, node->factors)) {
    std::optional<uint64_t> own = (factor & (modulus - 1)) ? find(operand) : 0;
    if (!own)
      return std::nullopt;
    residue += *own * factor;
  }
  return residue & (modulus - 1);
}

/// The low bits of a sum follow from the low bits of its terms.
Node *Integers::wrap(Node *value, unsigned width) {
  ConstantRange fitting = getTypeRange(width);
  if (fitting.contains(value->range))
    return value;
  Terms outer, terms;
  addTerms(outer, value, 1);
  for (auto [node, factor] : outer) {
    if (getWrapWidth(node) >= width)
      addTerms(terms, node->operands[0], factor);
    else
      terms.emplace_back(node, factor);
  }
  outer.clear();
  addTerms(outer, sum(std::move(terms)), 1);
  for (auto &[node, factor] : outer)
    factor = llvm::SignExtend64(factor, width);
  value = sum(std::move(outer));
  if (fitting.contains(value->range))
    return value;
  Attribute bits = Builder(graph.getContext()).getI64IntegerAttr(width);
  return bound(graph.getElementwise(
                   {Kind::Wrap, "wrapped to a width of", {value}, bits}),
               value->range.truncate(width).signExtend(64));
}

/// No grid is meant to be so large that the number of a tile overflows.
Node *Integers::getPosition(Node *index, int64_t extent) {
  if (getWrapWidth(index) == 32 && index->operands[0]->isNonNegative() &&
      isOfPositions(index))
    index = index->operands[0];
  if (ConstantRange::makeExactNoWrapRegion(
          llvm::Instruction::Mul, APInt(64, extent),
          llvm::OverflowingBinaryOperator::NoSignedWrap)
          .contains(index->range))
    return multiply(index, getConstant(extent));
  return graph.getElementwise({Kind::Other,
                               "a tile's number times",
                               {index},
                               getConstant(extent)->detail});
}

Node *Integers::toUnsigned(Node *value, unsigned width) {
  if (width == 64 || value->isNonNegative())
    return value;
  Attribute bits = Builder(graph.getContext()).getI64IntegerAttr(width);
  return bound(graph.getElementwise({Kind::Other,
                                     "an unsigned extension from a width of",
                                     {value},
                                     bits}),
               value->range.truncate(width).zeroExtend(64));
}

//===----------------------------------------------------------------------===//
// Quotients and remainders
//===----------------------------------------------------------------------===//

Node *Integers::divideDown(Node *lhs, Node *rhs, unsigned width) {
  if (rhs->getInteger() == 1)
    return lhs;
  ConstantRange range = ConstantRange::getFull(64);
  if (rhs->isNonNegative()) {
    range = lhs->range.sdiv(rhs->range);
    if (!lhs->isNonNegative())
      range = range.unionWith(range.sub(getRange(1)), ConstantRange::Signed);
  }
  Node *quotient = graph.getElementwise(
      {Kind::Quotient, "a division that rounds down", {lhs, rhs}});
  return wrap(bound(quotient, range), width);
}

/// A scalar of 32 bits or more that is rounded up is a size or the like, and
/// `a + b - 1` is taken not to overflow.
static bool isTakenToFit(Node *value, unsigned width) {
  return width >= 32 && value->shape.empty();
}

/// Returns null unless the quotient is `(lhs + rhs - 1) / rhs`, rounded down.
Node *Integers::divideUp(Node *lhs, Node *rhs, unsigned width) {
  ConstantRange last = rhs->range.sub(getRange(1));
  if (!rhs->isNonNegative() ||
      (!isTakenToFit(lhs, width) &&
       lhs->range.signedAddMayOverflow(last) !=
           ConstantRange::OverflowResult::NeverOverflows))
    return nullptr;
  Node *raised = add(add(lhs, rhs), getConstant(-1));
  if (rhs->getInteger() == 1)
    return lhs;
  ConstantRange range =
      lhs->range.unionWith(getRange(0), ConstantRange::Signed);
  Node *quotient =
      bound(graph.getElementwise(
                {Kind::Quotient, "a division that rounds down", {raised, rhs}}),
            range);
  if (lhs->isNonNegative())
    return bound(quotient,
                 lhs->range.add(rhs->range.umax(getRange(1)).sub(getRange(1)))
                     .udiv(rhs->range));
  return quotient;
}

/// Matches `(a + b - 1) / b`.
Node *Integers::findCeilDivision(Node *lhs, Node *rhs, unsigned width,
                                 bool roundsDown) {
  bool mayOverflow = isTakenToFit(lhs, getWrapWidth(lhs));
  if (mayOverflow) {
    width = getWrapWidth(lhs);
    lhs = lhs->operands[0];
  }
  if (lhs->kind != Kind::Sum ||
      (!isTakenToFit(lhs, width) && !lhs->isNonNegative()))
    return nullptr;
  // Any sum has this form for some `a`. A true one shows the `b`, or a constant
  // if `b` is one.
  Node *value = add(add(lhs, rhs, -1), getConstant(1));
  size_t terms = value->kind == Kind::Sum ? value->operands.size() : 1;
  bool showsDivisor = rhs->getInteger() ? lhs->operands.back()->getInteger() > 0
                                        : terms < lhs->operands.size();
  if (!showsDivisor ||
      (!mayOverflow && !getTypeRange(width).contains(value->range)))
    return nullptr;
  value = wrap(value, width);
  Node *quotient = roundsDown || value->isNonNegative()
                       ? divideUp(value, rhs, width)
                       : nullptr;
  if (quotient && mayOverflow)
    graph.note(Rule::Spelling);
  return quotient;
}

/// Also matches `(a % b + b) % b`, which corrects the sign.
Node *Integers::remainder(Node *lhs, Node *rhs) {
  if (Node *first = add(lhs, rhs, -1);
      first->kind == Kind::Remainder && first->operands[1] == rhs &&
      first->isNonNegative() && lhs->isNonNegative() && rhs->isNonNegative()) {
    graph.note(Rule::FloorRemainder);
    return first;
  }
  return bound(
      graph.getElementwise({Kind::Remainder, "a remainder", {lhs, rhs}}),
      lhs->range.srem(rhs->range));
}

Node *Integers::divide(Operation *op, Node *lhs, Node *rhs, unsigned width) {
  bool areNatural = lhs->isNonNegative() && rhs->isNonNegative();
  if (isa<arith::CeilDivSIOp>(op) ||
      (isa<arith::CeilDivUIOp>(op) && areNatural)) {
    Node *quotient = divideUp(lhs, rhs, width);
    if (quotient)
      graph.note(Rule::CeilDivision);
    return quotient;
  }
  if (isa<arith::RemSIOp>(op) || (isa<arith::RemUIOp>(op) && areNatural))
    return remainder(lhs, rhs);
  if (!isa<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp>(op))
    return nullptr;
  bool roundsDown = isa<arith::FloorDivSIOp>(op);
  if (Node *quotient = findCeilDivision(lhs, rhs, width, roundsDown))
    return quotient;
  return roundsDown || areNatural ? divideDown(lhs, rhs, width) : nullptr;
}

//===----------------------------------------------------------------------===//
// Conditions
//===----------------------------------------------------------------------===//

Node *Integers::negate(Node *condition) {
  if (condition->kind == Kind::Not)
    return condition->operands[0];
  return bound(graph.getElementwise({Kind::Not, "a negation", {condition}}),
               condition->range.binaryNot());
}

/// Returns whether `lhs < rhs`, if one is a counter or a block id that the
/// other bounds.
std::optional<bool> Integers::compareWithBounds(Node *lhs, Node *rhs,
                                                bool isSigned) {
  if (lhs->kind == Kind::Position && rhs->kind == Kind::Position &&
      lhs->detail == rhs->detail)
    return lhs->name == gpu::BlockIdOp::getOperationName();
  auto isCounter = [&](Node *node) {
    return node->kind == Kind::Counter && !node->detail &&
           (isSigned || node->isNonNegative());
  };
  if (isCounter(lhs) &&
      llvm::is_contained({lhs->operands[1], lhs->operands[2]}, rhs))
    return rhs == lhs->operands[2];
  if (!isCounter(rhs))
    return std::nullopt;
  // While the loop runs, its upper bound is not the least value.
  Node *bare = lhs->kind == Kind::Wrap ? lhs->operands[0] : lhs,
       *end = rhs->operands[2];
  if (lhs == end ||
      (add(bare, getConstant(1)) == end &&
       (bare == lhs || getTypeRange(getWrapWidth(lhs)).contains(end->range)) &&
       rhs->isNonNegative()))
    return false;
  return std::nullopt;
}

/// Sign extension keeps the unsigned order too.
Node *Integers::less(Node *lhs, Node *rhs, bool isSigned) {
  isSigned |= lhs->isNonNegative() && rhs->isNonNegative();
  auto predicate = isSigned ? llvm::CmpInst::ICMP_SLT : llvm::CmpInst::ICMP_ULT;
  if (lhs->range.icmp(predicate, rhs->range))
    return getConstant(-1);
  if (lhs == rhs ||
      lhs->range.icmp(llvm::CmpInst::getInversePredicate(predicate),
                      rhs->range))
    return getConstant(0);
  if (std::optional<bool> isLess = compareWithBounds(lhs, rhs, isSigned))
    return getConstant(*isLess ? -1 : 0);
  return bound(
      graph.getElementwise(
          isSigned
              ? Term{Kind::SignedLess, "a signed less-than", {lhs, rhs}}
              : Term{Kind::UnsignedLess, "an unsigned less-than", {lhs, rhs}}),
      getTypeRange(1));
}

Node *Integers::compare(arith::CmpIPredicate predicate, Node *lhs, Node *rhs) {
  using enum arith::CmpIPredicate;
  if (llvm::is_contained({ne, sge, sle, uge, ule}, predicate))
    return negate(compare(arith::invertPredicate(predicate), lhs, rhs));
  if (predicate == sgt || predicate == ugt)
    std::swap(lhs, rhs);
  if (predicate != eq)
    return less(lhs, rhs, predicate == slt || predicate == sgt);
  if (lhs == rhs || lhs->range.icmp(llvm::CmpInst::ICMP_NE, rhs->range))
    return getConstant(lhs == rhs ? -1 : 0);
  return bound(graph.getElementwise({.name = "a test for equality",
                                     .operands = {lhs, rhs},
                                     .isUnordered = true}),
               getTypeRange(1));
}

Node *Integers::extremum(Node *lhs, Node *rhs, bool isMin, bool isSigned) {
  for (auto [first, second] : {std::pair(lhs, rhs), std::pair(rhs, lhs)})
    if (std::optional<int64_t> isLess =
            less(first, second, isSigned)->getInteger())
      return (*isLess != 0) == isMin ? first : second;
  isSigned |= lhs->isNonNegative() && rhs->isNonNegative();
  const ConstantRange &a = lhs->range, &b = rhs->range;
  auto [name, range] = isSigned ? (isMin ? std::pair("arith.minsi", a.smin(b))
                                         : std::pair("arith.maxsi", a.smax(b)))
                                : (isMin ? std::pair("arith.minui", a.umin(b))
                                         : std::pair("arith.maxui", a.umax(b)));
  Node *node = graph.getElementwise(
      {.name = name, .operands = {lhs, rhs}, .isUnordered = true});
  return bound(bound(node, range), a.unionWith(b, ConstantRange::Signed));
}

Node *Integers::select(Node *condition, Node *ifTrue, Node *ifFalse) {
  if (std::optional<int64_t> known = condition->getInteger()) {
    Node *chosen = *known ? ifTrue : ifFalse;
    if (chosen->kind == Kind::Remainder)
      graph.note(Rule::FloorRemainder);
    return chosen;
  }
  if (condition->kind == Kind::Not)
    return select(condition->operands[0], ifFalse, ifTrue);
  if (ifTrue->kind == Kind::Select && ifTrue->operands[0] == condition)
    ifTrue = ifTrue->operands[1];
  if (ifFalse->kind == Kind::Select && ifFalse->operands[0] == condition)
    ifFalse = ifFalse->operands[2];
  if (ifTrue == ifFalse)
    return ifTrue;
  if (ifTrue->getInteger() == -1 && ifFalse->getInteger() == 0)
    return condition;
  if (ifTrue->getInteger() == 0 && ifFalse->getInteger() == -1)
    return negate(condition);
  if (condition->kind == Kind::SignedLess ||
      condition->kind == Kind::UnsignedLess) {
    Node *low = condition->operands[0], *high = condition->operands[1];
    // `x < 100` is `x <= 99`, and `99 < x` is `100 <= x`.
    auto isSide = [&](Node *value, Node *side, int64_t slack) {
      return value == side ||
             (condition->kind == Kind::SignedLess && side->getInteger() &&
              value == add(side, getConstant(slack)));
    };
    bool isMin = isSide(ifTrue, low, 1) && isSide(ifFalse, high, -1);
    if (isMin || (isSide(ifTrue, high, -1) && isSide(ifFalse, low, 1))) {
      graph.note(Rule::MinMax);
      return extremum(ifTrue, ifFalse, isMin,
                      condition->kind == Kind::SignedLess);
    }
  }
  return bound(graph.getElementwise(
                   {Kind::Select, "a choice", {condition, ifTrue, ifFalse}}),
               ifTrue->range.unionWith(ifFalse->range, ConstantRange::Signed));
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

/// These give the same at any width.
Node *Integers::bitwise(Operation *op, Node *lhs, Node *rhs, unsigned width) {
  bool isAnd = isa<arith::AndIOp>(op), isXor = isa<arith::XOrIOp>(op);
  if (lhs->getInteger())
    std::swap(lhs, rhs);
  if (lhs == rhs)
    return isXor ? getConstant(0) : lhs;
  if (rhs->getInteger() == (isAnd ? -1 : 0))
    return lhs;
  if (isXor && rhs->getInteger() == -1)
    return negate(lhs);
  ConstantRange range = isAnd   ? lhs->range.binaryAnd(rhs->range)
                        : isXor ? lhs->range.binaryXor(rhs->range)
                                : lhs->range.binaryOr(rhs->range);
  Node *node = graph.getElementwise({.name = op->getName().getStringRef(),
                                     .operands = {lhs, rhs},
                                     .isUnordered = true});
  return bound(bound(node, range), getTypeRange(width));
}

/// For the ops that have no other form, but whose range matters.
Node *Integers::applyAtWidth(Operation *op, Node *lhs, Node *rhs,
                             unsigned width) {
  using Function =
      ConstantRange (ConstantRange::*)(const ConstantRange &) const;
  Function function =
      TypeSwitch<Operation *, Function>(op)
          .Case([](arith::DivSIOp) { return &ConstantRange::sdiv; })
          .Case([](arith::DivUIOp) { return &ConstantRange::udiv; })
          .Case([](arith::RemUIOp) { return &ConstantRange::urem; })
          .Case([](arith::ShRSIOp) { return &ConstantRange::ashr; })
          .Case([](arith::ShRUIOp) { return &ConstantRange::lshr; })
          .Default(nullptr);
  if (!function)
    return nullptr;
  ConstantRange range =
      (lhs->range.sextOrTrunc(width).*function)(rhs->range.sextOrTrunc(width));
  // Dividing the least value by -1 wraps, where the range takes it as
  // undefined.
  if (isa<arith::DivSIOp>(op) && !rhs->isNonNegative())
    range = ConstantRange::getFull(width);
  Node *node = graph.getElementwise(
      {Kind::Other,
       op->getName().getStringRef(),
       {lhs, rhs},
       TypeAttr::get(IntegerType::get(op->getContext(), width))});
  return bound(bound(node, getTypeRange(width)), range.sextOrTrunc(64));
}

Node *Integers::translate(Operation *op, const Nodes &operands) {
  if (isa<arith::SelectOp>(op))
    return select(operands[0], operands[1], operands[2]);
  unsigned from = getIntegerWidth(op->getOperand(0).getType());
  unsigned width = getIntegerWidth(op->getResult(0).getType());
  if (!from || !width || std::max(from, width) > 64)
    return nullptr;
  Node *lhs = operands.front(), *rhs = operands.back();
  if (auto comparison = dyn_cast<arith::CmpIOp>(op))
    return compare(comparison.getPredicate(), lhs, rhs);
  if (isa<arith::ExtSIOp, arith::IndexCastOp, arith::TruncIOp>(op))
    return wrap(lhs, width);
  if (isa<arith::ExtUIOp, arith::IndexCastUIOp>(op))
    return from < width ? toUnsigned(lhs, from) : wrap(lhs, width);
  if (isa<arith::AddIOp, arith::SubIOp>(op))
    return wrap(add(lhs, rhs, isa<arith::AddIOp>(op) ? 1 : -1), width);
  if (isa<arith::MulIOp>(op))
    return wrap(multiply(lhs, rhs), width);
  if (isa<arith::ShLIOp>(op) && rhs->getInteger() >= 0 &&
      rhs->getInteger() < width)
    return wrap(multiply(lhs, getConstant(uint64_t{1} << *rhs->getInteger())),
                width);
  if (isa<arith::MaxSIOp, arith::MaxUIOp, arith::MinSIOp, arith::MinUIOp>(op))
    return extremum(lhs, rhs, isa<arith::MinSIOp, arith::MinUIOp>(op),
                    isa<arith::MaxSIOp, arith::MinSIOp>(op));
  if (isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp>(op))
    return bitwise(op, lhs, rhs, width);
  if (Node *result = divide(op, lhs, rhs, width))
    return result;
  return applyAtWidth(op, lhs, rhs, width);
}
