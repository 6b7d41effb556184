//===- Term.cpp - Symbolic integers ---------------------------------------===//

#include "Term.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;
using namespace tilering;
using namespace tilering::proof;

//===----------------------------------------------------------------------===//
// Uniquing
//===----------------------------------------------------------------------===//

/// Much of a proof's time goes here, so this is cheaper than `hash_combine`.
static size_t mix(size_t code, size_t more) {
  return (code ^ (code >> 29) ^ more) * 0x9E3779B97F4A7C15;
}

hash_code TermStorage::hash() const {
  size_t code = hash_value(constant);
  for (const auto &[atom, factor] : addends)
    code = mix(mix(code, atom->id), hash_value(factor));
  return code >> 16;
}

hash_code Atom::hash() const {
  size_t code = mix(mix(kind, index), hash_value(label));
  for (Term operand : operands)
    code = mix(code, operand.getId());
  return code >> 16;
}

Term Algebra::getSum(ArrayRef<Addend> addends, const Int &constant) {
  TermStorage sum{to_vector<2>(addends), constant};
  if (auto known = knownTerms.find(&sum); known != knownTerms.end())
    return *known;

  sum.algebra = this;
  sum.id = terms.size();
  sum.range = Interval::exactly(constant);
  for (const auto &[atom, factor] : addends) {
    sum.traits |= atom->traits;
    sum.depth = std::max(sum.depth, atom->depth);
    sum.range = sum.range + atom->range * factor;
  }
  return *knownTerms.insert(&terms.emplace_back(std::move(sum))).first;
}

static uint8_t getTraits(const Atom &atom) {
  uint8_t traits = 0;
  for (Term operand : atom.operands)
    traits |= operand.getTraits();
  switch (atom.kind) {
  case Atom::Variable:
    return HasVariable;
  case Atom::Parameter:
    return HasParameter;
  case Atom::Bound:
    return HasBound;
  case Atom::Reading:
    return (traits & ~HasCases) | HasChangingMemory;
  case Atom::Input:
    return (traits & ~HasCases) | HasInput;
  case Atom::Opaque:
    return traits & ~HasCases;
  case Atom::Test:
  case Atom::Choice:
    return traits | HasCases;
  default:
    return traits;
  }
}

Term Algebra::get(Atom atom) {
  if (atom.range.isPoint())
    return getConstant(*atom.range.min);
  if (auto known = knownAtoms.find(&atom); known != knownAtoms.end())
    return (*known)->term;

  atom.id = atoms.size();
  atom.traits = getTraits(atom);
  for (Term operand : atom.operands)
    atom.depth = std::max(atom.depth, operand.getDepth() + 1);
  Atom &stored = atoms.emplace_back(std::move(atom));
  knownAtoms.insert(&stored);
  return stored.term = getSum(Addend{&stored, Int(1)}, Int(0));
}

Term Algebra::getFresh(Atom::Kind kind, const Interval &range) {
  return get({kind, static_cast<unsigned>(atoms.size()), {}, {}, range});
}

//===----------------------------------------------------------------------===//
// Sums and products
//===----------------------------------------------------------------------===//

Int Term::getFactor(const Atom *atom) const {
  for (const Addend &addend : getAddends())
    if (addend.atom == atom)
      return addend.factor;
  return Int(0);
}

Term Term::plus(Term other, const Int &factor) const {
  if (factor == 0)
    return *this;
  if (factor == 1 && isConstant() && getConstant() == 0)
    return other;
  SmallVector<Addend, 4> sum;
  ArrayRef<Addend> own = getAddends();
  for (const Addend &addend : other.getAddends()) {
    while (!own.empty() && own.front().atom->id < addend.atom->id)
      sum.push_back(own.consume_front());
    Int total = addend.factor * factor;
    if (!own.empty() && own.front().atom == addend.atom)
      total += own.consume_front().factor;
    if (total != 0)
      sum.push_back({addend.atom, total});
  }
  append_range(sum, own);
  return getAlgebra().getSum(sum, getConstant() + other.getConstant() * factor);
}

Term Term::operator+(int64_t addend) const {
  return addend ? getAlgebra().getSum(getAddends(), getConstant() + addend)
                : *this;
}

Term Term::operator*(const Int &factor) const {
  return getAlgebra().getConstant(0).plus(*this, factor);
}

/// Returns one atom for the product of two terms.
static Term getProduct(Term lhs, Term rhs) {
  Interval range;
  if (lhs.getRange().isWithin(Interval::atLeast(0)) &&
      rhs.getRange().isWithin(Interval::atLeast(0)))
    range.min = Int(*lhs.getRange().min > 0 && *rhs.getRange().min > 0);
  return lhs.getAlgebra().get(
      {Atom::Product, 0, {}, {std::min(lhs, rhs), std::max(lhs, rhs)}, range});
}

/// Repeated squaring must not make terms or their numbers grow without bound.
static bool isSmall(Term term) {
  constexpr size_t maxAddends = 4;
  return term.getAddends().size() <= maxAddends &&
         abs(term.getConstant()) <= INT64_MAX &&
         all_of(term.getAddends(), [](const Addend &addend) {
           return abs(addend.factor) <= INT64_MAX;
         });
}

Term Term::operator*(Term other) const {
  if (isConstant() && isSmall(*this))
    return other * getConstant();
  if (other.isConstant() && isSmall(other))
    return *this * other.getConstant();
  if (!isSmall(*this) || !isSmall(other))
    return getProduct(*this, other);

  Term product = other * getConstant();
  for (const auto &[atom, factor] : getAddends()) {
    product = product.plus(atom->term, factor * other.getConstant());
    for (const Addend &addend : other.getAddends())
      product = product.plus(getProduct(atom->term, addend.atom->term),
                             factor * addend.factor);
  }
  return product;
}

//===----------------------------------------------------------------------===//
// Division
//===----------------------------------------------------------------------===//

/// Returns `whole` and `rest` such that `term` is `whole * divisor + rest`,
/// with every evident multiple in `whole`.
static std::pair<Term, Term> takeMultiples(Term term, const Int &divisor) {
  SmallVector<Addend> whole, rest;
  for (const auto &[atom, factor] : term.getAddends()) {
    if (factor % divisor == 0)
      whole.push_back({atom, factor / divisor});
    else
      rest.push_back({atom, factor});
  }
  Algebra &algebra = term.getAlgebra();
  return {algebra.getSum(whole, llvm::floorDiv(term.getConstant(), divisor)),
          algebra.getSum(rest, mod(term.getConstant(), divisor))};
}

static Term divideByConstant(Term dividend, Int divisor) {
  auto [whole, rest] = takeMultiples(dividend, divisor);
  Int common = divisor;
  for (const Addend &addend : rest.getAddends())
    common = gcd(common, abs(addend.factor));
  rest = takeMultiples(rest, common).first;
  divisor /= common;
  Algebra &algebra = dividend.getAlgebra();
  return whole + algebra.get({Atom::Quotient,
                              0,
                              {},
                              {rest, algebra.getConstant(divisor)},
                              rest.getRange().floorDiv(divisor)});
}

Term proof::floorDiv(Term dividend, Term divisor) {
  if (divisor.isConstant() && divisor.getConstant() > 0)
    return divideByConstant(dividend, divisor.getConstant());

  // Long division by the divisor's first atom, so that a loop's counter drops
  // out of its remaining steps.
  Algebra &algebra = dividend.getAlgebra();
  Term whole = algebra.getConstant(0);
  if (!divisor.isConstant()) {
    const Addend &lead = divisor.getAddends().front();
    Term leading = lead.atom->term;
    for (const auto &[atom, factor] : dividend.getAddends()) {
      Int times = llvm::floorDiv(factor, lead.factor);
      if (atom == lead.atom)
        whole = whole + algebra.getConstant(times);
      else if (atom->kind == Atom::Product &&
               is_contained(atom->operands, leading))
        whole = whole.plus(atom->operands[atom->operands[0] == leading], times);
    }
  }
  Term rest = dividend - whole * divisor;
  bool isNegative = rest.getRange().isWithin(Interval::atMost(-1));
  Interval range =
      rest.getRange().hull(Interval::exactly(Int(isNegative ? -1 : 0)));
  return whole + algebra.get({Atom::Quotient, 0, {}, {rest, divisor}, range});
}

Term proof::ceilDiv(Term dividend, Term divisor) {
  return floorDiv(dividend - 1, divisor) + 1;
}

Term proof::floorMod(Term dividend, const Int &divisor) {
  Term rest = takeMultiples(dividend, divisor).second;
  Interval range{Int(0), divisor - 1};
  if (rest.getRange().isWithin(range))
    return rest;
  Algebra &algebra = dividend.getAlgebra();
  return algebra.get(
      {Atom::Remainder, 0, {}, {rest, algebra.getConstant(divisor)}, range});
}

//===----------------------------------------------------------------------===//
// Conditions
//===----------------------------------------------------------------------===//

Term proof::isNonNegative(Term term) {
  const Interval &range = term.getRange();
  return term.getAlgebra().get(
      {Atom::Test,
       0,
       {},
       {term},
       Interval::between(range.isWithin(Interval::atLeast(0)),
                         !range.isWithin(Interval::atMost(-1)))});
}

Term proof::isEqual(Term lhs, Term rhs) {
  return conjoin(isNonNegative(lhs - rhs), isNonNegative(rhs - lhs));
}

Term proof::negate(Term condition) { return condition * Int(-1) + 1; }

Term proof::conjoin(Term lhs, Term rhs) {
  return choose(lhs, rhs, lhs.getAlgebra().getConstant(0));
}

/// Returns the values of `term` where `tested` is within `given`.
static Interval getRangeGiven(Term term, Term tested, const Interval &given) {
  return term.getRange()
      .meet((term - tested).getRange() + given)
      .meet((term + tested).getRange() + given * Int(-1));
}

Term proof::choose(Term condition, Term ifTrue, Term ifFalse) {
  if (condition.isConstant() || ifTrue == ifFalse)
    return condition.getConstant() > 0 ? ifTrue : ifFalse;
  const auto &[first, factor] = condition.getAddends().front();
  if (factor < 0)
    return choose(negate(condition), ifFalse, ifTrue);
  if (ifTrue.isConstant() && ifFalse == ifTrue - 1)
    return condition + ifFalse;

  Interval range = ifTrue.getRange().hull(ifFalse.getRange());
  if (first->kind == Atom::Test && first->term == condition) {
    Term tested = first->operands.front();
    range = getRangeGiven(ifTrue, tested, Interval::atLeast(0))
                .hull(getRangeGiven(ifFalse, tested, Interval::atMost(-1)));
  }
  return condition.getAlgebra().get(
      {Atom::Choice, 0, {}, {condition, ifTrue, ifFalse}, range});
}

//===----------------------------------------------------------------------===//
// Traversal
//===----------------------------------------------------------------------===//

void proof::forEachAtom(ArrayRef<Term> terms, uint8_t traits,
                        function_ref<void(const Atom &)> visit) {
  SmallPtrSet<const Atom *, 8> seen;
  SmallVector<Term> worklist(reverse(terms));
  while (!worklist.empty()) {
    for (const auto &[atom, factor] : worklist.pop_back_val().getAddends()) {
      if (!(atom->traits & traits) || !seen.insert(atom).second)
        continue;
      visit(*atom);
      append_range(worklist, reverse(atom->operands));
    }
  }
}

Term Rewriter::rewrite(const Atom &atom) {
  if (Term replacement = replace(atom))
    return replacement;
  SmallVector<Term, 3> operands =
      map_to_vector<3>(atom.operands, std::ref(*this));
  switch (atom.kind) {
  case Atom::Product:
    return operands[0] * operands[1];
  case Atom::Quotient:
    return floorDiv(operands[0], operands[1]);
  case Atom::Remainder:
    return floorMod(operands[0], operands[1].getConstant());
  case Atom::Test:
    return isNonNegative(operands[0]);
  case Atom::Choice:
    return choose(operands[0], operands[1], operands[2]);
  default:
    return atom.term.getAlgebra().get(
        {atom.kind, atom.index, atom.label, operands, atom.range});
  }
}

Term Rewriter::operator()(Term term) {
  if (!term.has(traits))
    return term;
  SmallVector<Addend, 4> kept;
  SmallVector<std::pair<Term, Int>, 4> changed;
  for (const auto &[atom, factor] : term.getAddends()) {
    if (!(atom->traits & traits)) {
      kept.push_back({atom, factor});
      continue;
    }
    Term replacement = done.lookup(atom);
    if (!replacement) {
      replacement = rewrite(*atom);
      done[atom] = replacement;
    }
    changed.emplace_back(replacement, factor);
  }
  if (all_of(term.getAddends(), [&](const Addend &addend) {
        return done.lookup_or(addend.atom, addend.atom->term) ==
               addend.atom->term;
      }))
    return term;
  Term result = term.getAlgebra().getSum(kept, term.getConstant());
  for (const auto &[replacement, factor] : changed)
    result = result.plus(replacement, factor);
  return result;
}
