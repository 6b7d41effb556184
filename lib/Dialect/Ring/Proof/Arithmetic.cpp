//===- Arithmetic.cpp - Integer ops as terms ------------------------------===//

#include "Arithmetic.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::proof;

/// Numbers of this many bits are taken not to wrap, and narrower ones are not.
static constexpr unsigned wideBits = 32;

static unsigned getBits(Type type) {
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

Interval proof::getRange(Type type) {
  if (type.isInteger(1))
    return Interval::between(0, 1);
  if (!type.isIntOrIndex() || getBits(type) >= wideBits)
    return {};
  return Interval::between(llvm::minIntN(getBits(type)),
                           llvm::maxIntN(getBits(type)));
}

static Term isAtMost(Term lhs, Term rhs, bool isSigned) {
  Term signedResult = isNonNegative(rhs - lhs);
  if (isSigned)
    return signedResult;
  Term isRhsHigh = negate(isNonNegative(rhs));
  return choose(isNonNegative(lhs),
                negate(conjoin(negate(isRhsHigh), negate(signedResult))),
                conjoin(isRhsHigh, signedResult));
}

static Term compare(arith::CmpIPredicate predicate, Term lhs, Term rhs) {
  using enum arith::CmpIPredicate;
  bool isSigned = llvm::is_contained({slt, sle, sgt, sge}, predicate);
  switch (predicate) {
  case eq:
    return isEqual(lhs, rhs);
  case ne:
    return negate(isEqual(lhs, rhs));
  case sle:
  case ule:
    return isAtMost(lhs, rhs, isSigned);
  case sge:
  case uge:
    return isAtMost(rhs, lhs, isSigned);
  case slt:
  case ult:
    return negate(isAtMost(rhs, lhs, isSigned));
  case sgt:
  case ugt:
    return negate(isAtMost(lhs, rhs, isSigned));
  }
  llvm_unreachable("unknown predicate");
}

static Term translateLogic(Operation *op, Term lhs, Term rhs) {
  return TypeSwitch<Operation *, Term>(op)
      .Case([&](arith::AndIOp) { return conjoin(lhs, rhs); })
      .Case([&](arith::OrIOp) {
        return choose(lhs, lhs.getAlgebra().getConstant(1), rhs);
      })
      .Case([&](arith::XOrIOp) { return choose(rhs, negate(lhs), lhs); })
      .Default(Term());
}

static Term translateCast(Operation *op, Term source) {
  unsigned from = getBits(op->getOperand(0).getType());
  unsigned to = getBits(op->getResult(0).getType());
  if (to < from)
    return to >= wideBits ? source : Term();
  bool isSigned = isa<arith::ExtSIOp, arith::IndexCastOp>(op);
  if (from == 1)
    return source * Int(isSigned ? -1 : 1);
  if (isSigned || to == from)
    return source;
  return from < 63 ? choose(isNonNegative(source), source,
                            source + (int64_t{1} << from))
                   : Term();
}

/// Returns true if a loop that is entered whenever `op` runs has `value` as its
/// step, which must be positive.
static bool isStep(Value value, Operation *op) {
  return llvm::any_of(value.getUses(), [&](OpOperand &use) {
    auto loop = dyn_cast<scf::ForOp>(use.getOwner());
    return loop && use == loop.getStepMutable() &&
           loop->getBlock()->findAncestorOpInBlock(*op);
  });
}

static Term translateDivision(Operation *op, Term lhs, Term rhs, Term unknown) {
  Term down = floorDiv(lhs, rhs), up = ceilDiv(lhs, rhs);
  bool isConstant = rhs.isConstant() && rhs.getConstant() > 0;
  Term rest = isConstant ? floorMod(lhs, rhs.getConstant()) : lhs - down * rhs;
  Term hasNoSign = isNonNegative(lhs);
  Term result =
      TypeSwitch<Operation *, Term>(op)
          .Case([&](arith::FloorDivSIOp) { return down; })
          .Case([&](arith::CeilDivSIOp) { return up; })
          .Case([&](arith::DivSIOp) { return choose(hasNoSign, down, up); })
          .Case(
              [&](arith::DivUIOp) { return choose(hasNoSign, down, unknown); })
          .Case([&](arith::CeilDivUIOp) {
            if (hasNoSign.isConstant())
              return choose(hasNoSign, up, unknown);
            // What is known of a loop's remaining steps is known of this
            // quotient, and not of its dividend.
            Term zero = lhs.getAlgebra().getConstant(0);
            return choose(isNonNegative(up - 1), up,
                          choose(hasNoSign, zero, unknown));
          })
          .Case([&](arith::RemSIOp) {
            return choose(hasNoSign, rest, lhs - up * rhs);
          })
          .Case(
              [&](arith::RemUIOp) { return choose(hasNoSign, rest, unknown); });
  if (!rhs.isConstant() && isStep(op->getOperand(1), op))
    return result;
  return choose(isNonNegative(rhs - 1), result, unknown);
}

/// Translates the ops on bits that multiply or divide by a power of two.
static Term translateBits(Operation *op, Term lhs, Term rhs, Term unknown) {
  if (!rhs.isConstant() || rhs.getConstant() < 0 ||
      rhs.getConstant() > INT32_MAX)
    return {};
  auto number = static_cast<int64_t>(rhs.getConstant());
  if (isa<arith::AndIOp>(op))
    return llvm::isMask_64(number) ? floorMod(lhs, Int(number + 1)) : Term();
  if (number >= wideBits)
    return {};
  Term power = lhs.getAlgebra().getConstant(int64_t{1} << number);
  if (isa<arith::ShLIOp>(op))
    return lhs * power;
  return isa<arith::ShRSIOp>(op)
             ? floorDiv(lhs, power)
             : choose(isNonNegative(lhs), floorDiv(lhs, power), unknown);
}

Term proof::translateArithmetic(Operation *op, ArrayRef<Term> operands,
                                Term unknown) {
  using namespace arith;
  if (isa<ExtSIOp, ExtUIOp, IndexCastOp, IndexCastUIOp, TruncIOp>(op))
    return translateCast(op, operands[0]);
  if (operands.size() != 2)
    return {};
  Term lhs = operands[0], rhs = operands[1];
  unsigned bits = getBits(op->getOperand(0).getType());
  if (bits == 1)
    return translateLogic(op, lhs, rhs);
  if (auto comparison = dyn_cast<CmpIOp>(op))
    return compare(comparison.getPredicate(), lhs, rhs);
  if (isa<MinSIOp, MinUIOp, MaxSIOp, MaxUIOp>(op)) {
    Term isOrdered = isAtMost(lhs, rhs, isa<MinSIOp, MaxSIOp>(op));
    return isa<MinSIOp, MinUIOp>(op) ? choose(isOrdered, lhs, rhs)
                                     : choose(isOrdered, rhs, lhs);
  }
  if (bits < wideBits)
    return {};
  return TypeSwitch<Operation *, Term>(op)
      .Case([&](AddIOp) { return lhs + rhs; })
      .Case([&](SubIOp) { return lhs - rhs; })
      .Case([&](MulIOp) { return lhs * rhs; })
      .Case<CeilDivSIOp, CeilDivUIOp, DivSIOp, DivUIOp, FloorDivSIOp, RemSIOp,
            RemUIOp>(
          [&](auto) { return translateDivision(op, lhs, rhs, unknown); })
      .Case<AndIOp, ShLIOp, ShRSIOp, ShRUIOp>(
          [&](auto) { return translateBits(op, lhs, rhs, unknown); })
      .Default(Term());
}
