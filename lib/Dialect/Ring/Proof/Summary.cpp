//===- Summary.cpp - One state for many -----------------------------------===//

#include "Summary.h"

#include "llvm/ADT/MapVector.h"

using namespace llvm;
using namespace tilering::proof;

//===----------------------------------------------------------------------===//
// Outlook
//===----------------------------------------------------------------------===//

/// Appends what a lattice would blur: the memory that each pointer is in, and
/// the flags that are known to be set.
static void appendValues(const State &state, const Program &program, Key &key) {
  for (auto [variable, value] : state.values) {
    if (value.isConstant() &&
        program.variables[variable].term.getRange() == Interval::between(0, 1))
      key.insert(key.end(), {variable, -1});
    for (const auto &[atom, factor] : value.getAddends())
      if (atom->kind == Atom::Stage || atom->kind == Atom::Buffer)
        key.insert(key.end(), {variable, atom->id});
  }
}

Outlook Outlook::of(State &state, const Program &program) {
  Key key{sum_of(state.positions, int64_t{0})};
  append_range(key, state.positions);
  key.push_back(state.progress.size());
  for (const auto &[channel, sides] : state.progress) {
    key.push_back(channel);
    for (const Progress &side : sides)
      key.insert(key.end(), {side.opened, side.closed});
  }
  state.hazards.appendTo(key);

  Evaluator evaluator(state, program.precision);
  SmallVector<Term> watched, innermost;
  for (unsigned actor : state.getActors()) {
    const Instruction *next = state.getNext(program, actor);
    size_t before = innermost.size();
    for (const Nest *nest = next ? next->nest : nullptr; nest;
         nest = nest->parent) {
      if (nest->condition)
        evaluator.decide(nest->condition);
      else
        watched.push_back(nest->steps);
      if (nest->innerSteps && program.precision != Precision::Coarse)
        watched.push_back(evaluator.resolve(nest->innerSteps));
      if (!nest->stepsLeft)
        continue;
      watched.push_back(evaluator.resolve(nest->stepsLeft));
      if (innermost.size() == before)
        innermost.push_back(watched.back());
    }
  }
  // One actor may do in two loops what another does in one.
  if (program.precision == Precision::Full)
    for (auto [index, left] : enumerate(innermost))
      for (Term other : ArrayRef(innermost).take_front(index))
        watched.push_back(left - other);

  key.push_back(evaluator.questions.size());
  for (auto [term, answer] : evaluator.questions) {
    key.insert(key.end(), {term.getId(), answer ? *answer : -1});
    watched.push_back(term);
  }
  appendValues(state, program, key);
  return {std::move(key), std::move(watched)};
}

//===----------------------------------------------------------------------===//
// Summary
//===----------------------------------------------------------------------===//

Summary::Summary(const State &state, ArrayRef<Term> watched,
                 Precision precision)
    : origin(state), effort(getEffort(precision)) {
  origin.facts = {};
  for (auto [variable, value] : state.values) {
    auto fixed = filter_to_vector(value.getAddends(), [](const Addend &addend) {
      return !(addend.atom->traits & HasParameter);
    });
    origin.setValue(variable,
                    value.getAlgebra().getSum(fixed, value.getConstant()));
  }
  addValues(state);

  for (Term term : watched)
    ranges.emplace_back(term,
                        state.facts.getRange(state.substitute(term), effort));
  for (const Facts::Fact &fact : state.facts.getAll())
    if (!fact.first.has(HasParameter))
      ranges.push_back(fact);
}

/// Takes each atom in which `state` differs from the origin for any integer.
bool Summary::addValues(const State &state) {
  MapVector<const Atom *, Lattice::Vector> vectors;
  auto add = [&](const State &from, int64_t sign) {
    for (auto [variable, value] : from.values) {
      vectors[nullptr][variable] += value.getConstant() * sign;
      for (const auto &[atom, factor] : value.getAddends())
        vectors[atom][variable] += factor * sign;
    }
  };
  add(state, 1);
  add(origin, -1);
  bool hasGrown = false;
  for (Lattice::Vector &vector : vectors.values())
    hasGrown |= lattice.add(std::move(vector));
  return hasGrown;
}

/// Returns `range` widened to bounds that a term is likely to keep to: those of
/// a sign, and for the steps left in a loop, the stages that wait for those
/// steps.
static Interval widenToLikely(const Interval &range, const State &state) {
  SmallVector<int64_t> bounds{-1, 0, 1};
  for (const auto &[channel, sides] : state.progress)
    for (const Progress &side : sides)
      bounds.append({-side.opened - 1, -side.opened, -side.opened + 1});
  Interval wide;
  for (int64_t bound : bounds) {
    if (range.min && bound <= *range.min)
      wide = wide.meet(Interval::atLeast(bound));
    if (range.max && bound >= *range.max)
      wide = wide.meet(Interval::atMost(bound));
  }
  return wide;
}

bool Summary::add(const State &state, bool widen) {
  bool hasGrown = addValues(state);
  for (auto &[term, range] : ranges) {
    Interval both =
        range.hull(state.facts.getRange(state.substitute(term), effort));
    if (both == range)
      continue;
    hasGrown = true;
    Interval wide = widen ? widenToLikely(both, state) : both;
    range = {both.min == range.min ? range.min : wide.min,
             both.max == range.max ? range.max : wide.max};
  }
  return hasGrown;
}

State Summary::generalize(Algebra &algebra) const {
  State state = origin;
  for (const auto &[pivot, vector] : lattice.getBasis()) {
    Term parameter = algebra.getFresh(Atom::Parameter);
    for (const auto &[variable, entry] : vector)
      state.setValue(variable,
                     state.getValue(variable, algebra).plus(parameter, entry));
  }
  constrain(state);
  return state;
}

void Summary::constrain(State &state) const {
  for (const auto &[term, range] : ranges)
    state.facts.assume(state.substitute(term), range);
}
