//===- Facts.cpp - What is known on a path --------------------------------===//
//
// Facts are kept about terms in a normal form, so that `k < ceildiv(n, 64)` and
// `64 * k < n` are one.
//
//===----------------------------------------------------------------------===//

#include "Facts.h"

using namespace llvm;
using namespace tilering;
using namespace tilering::proof;

/// Returns `unit` and `scale` such that `term` is `scale * unit` plus its
/// constant. The factors of `unit` are coprime, and the first is positive.
static std::pair<Term, Int> normalize(Term term) {
  Int scale(0);
  for (const Addend &addend : term.getAddends())
    scale = gcd(scale, abs(addend.factor));
  if (term.getAddends().front().factor < 0)
    scale = -scale;
  SmallVector<Addend, 4> addends(term.getAddends());
  for (Addend &addend : addends)
    addend.factor /= scale;
  return {term.getAlgebra().getSum(addends, Int(0)), scale};
}

/// If it can, writes all of `unit` as one dividend over a constant, rounded
/// down.
static std::optional<std::pair<Term, Int>> getAsQuotient(Term unit) {
  // Deeper quotients come of long runs of a loop, and would deepen the stack.
  constexpr unsigned maxDepth = 16;
  for (const auto &[atom, factor] : unit.getAddends()) {
    if (atom->kind != Atom::Quotient || abs(factor) != 1 ||
        atom->depth > maxDepth || !atom->operands[1].isConstant() ||
        atom->operands[1].getConstant() <= 0)
      continue;
    const Int &divisor = atom->operands[1].getConstant();
    Term dividend = factor > 0 ? atom->operands[0]
                               : atom->operands[1] - atom->operands[0] - 1;
    return {{dividend.plus(unit.plus(atom->term, -factor), divisor), divisor}};
  }
  return std::nullopt;
}

Interval Facts::lookUp(Term term) const {
  for (const auto &[known, range] : facts)
    if (known == term)
      return range;
  return {};
}

Interval Facts::getRange(Term term, unsigned effort) const {
  if (term.isConstant())
    return term.getRange();
  auto [unit, scale] = normalize(term);
  Interval range = unit.getRange();
  if (auto quotient = getAsQuotient(unit)) {
    range = range.meet(
        getRange(quotient->first, effort).floorDiv(quotient->second));
    return range * scale + Interval::exactly(term.getConstant());
  }

  range = range.meet(lookUp(unit));
  for (const auto &[known, knownRange] : facts) {
    if (effort == 0 || range.isPoint())
      break;
    // Take away as much of the fact as cancels one of the atoms.
    for (const auto &[atom, factor] : known.getAddends()) {
      Int own = unit.getFactor(atom);
      if (own == 0 || known == unit)
        continue;
      Term rest = (unit * factor).plus(known, -own);
      range = range.meet((getRange(rest, effort - 1) + knownRange * own)
                             .divideExactly(factor));
    }
  }
  return range * scale + Interval::exactly(term.getConstant());
}

void Facts::assume(Term term, Interval range) {
  if (term.isConstant())
    return;
  auto [unit, scale] = normalize(term);
  range = (range + Interval::exactly(-term.getConstant())).divideExactly(scale);
  if (unit.getRange().isWithin(range))
    return;
  if (auto quotient = getAsQuotient(unit)) {
    auto [dividend, divisor] = *quotient;
    return assume(dividend, range * divisor + Interval{Int(0), divisor - 1});
  }
  for (auto &[known, knownRange] : facts) {
    if (known == unit) {
      knownRange = knownRange.meet(range);
      return;
    }
  }
  facts.emplace_back(unit, range);
}

void Facts::explainRemainders(Term term) {
  for (const auto &[atom, factor] : term.getAddends()) {
    if (atom->kind != Atom::Remainder)
      continue;
    Term dividend = atom->operands[0], divisor = atom->operands[1];
    assume(floorDiv(dividend, divisor) * divisor + atom->term - dividend,
           Interval::exactly(Int(0)));
  }
}

void Facts::join(const Facts &other) {
  for (auto &[known, range] : facts)
    range = range.hull(other.lookUp(known));
  erase_if(facts, [](const Fact &fact) {
    return fact.first.getRange().isWithin(fact.second);
  });
}
