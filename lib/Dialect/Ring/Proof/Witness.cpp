//===- Witness.cpp - Inputs that take a path ------------------------------===//
//
// A fault is an error only if some launch comes to it. The facts of its path
// become a system of linear constraints, with an unknown for each atom. A
// product or a division by an unknown is tried for a few small factors.
//
//===----------------------------------------------------------------------===//

#include "Witness.h"

#include "mlir/Analysis/Presburger/IntegerRelation.h"
#include "mlir/Analysis/Presburger/Simplex.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace tilering::proof;
using presburger::IntegerPolyhedron;

/// The solver's time is exponential in the unknowns and in their cases.
static constexpr size_t maxUnknowns = 48;
static constexpr unsigned maxAttempts = 256;

namespace {
using Constraints = SmallVector<Facts::Fact, 2>;
/// One of them must hold.
using Alternatives = SmallVector<Constraints, 2>;

class Solver {
public:
  Solver(const Facts &facts, ArrayRef<Term> choices);
  Witness solve(bool readsAreFree);

private:
  void collect(const Constraints &constraints);
  Alternatives define(const Atom &atom);
  void add(IntegerPolyhedron &system, const Constraints &constraints) const;
  std::optional<IntegerPolyhedron> search(const IntegerPolyhedron &system,
                                          ArrayRef<Alternatives> remaining);
  bool areIndependent(bool readsAreFree) const;
  SmallVector<std::string> describe(const IntegerPolyhedron &system) const;

  SetVector<const Atom *> atoms;
  DenseSet<const Atom *> chosen;
  SmallVector<Alternatives, 0> clauses;
  /// Whether the search has covered all the solutions of the facts.
  bool isComplete = true;
  unsigned attempts = 0;
};
} // namespace

static Facts::Fact equate(Term lhs, Term rhs) {
  return {lhs - rhs, Interval::exactly(Int(0))};
}

Alternatives Solver::define(const Atom &atom) {
  ArrayRef<Term> operands = atom.operands;
  Term self = atom.term;
  auto constant = [&](int64_t value) {
    return self.getAlgebra().getConstant(value);
  };
  auto divides = [&](const Int &divisor) -> Facts::Fact {
    return {operands[0] - self * divisor, {Int(0), divisor - 1}};
  };
  Alternatives cases;
  switch (atom.kind) {
  case Atom::Product:
    isComplete = false;
    for (int64_t factor : {1, 2, 0})
      for (unsigned fixed : {0, 1})
        cases.push_back({equate(operands[fixed], constant(factor)),
                         equate(self, operands[1 - fixed] * Int(factor))});
    break;
  case Atom::Quotient:
    if (operands[1].isConstant() && operands[1].getConstant() > 0) {
      cases.push_back({divides(operands[1].getConstant())});
      break;
    }
    isComplete = false;
    for (int64_t divisor : {1, 2})
      cases.push_back(
          {equate(operands[1], constant(divisor)), divides(Int(divisor))});
    break;
  case Atom::Remainder:
    cases.push_back({equate(
        self, operands[0] - floorDiv(operands[0], operands[1]) * operands[1])});
    break;
  case Atom::Test:
    cases = {{equate(self, constant(1)), {operands[0], Interval::atLeast(0)}},
             {equate(self, constant(0)), {operands[0], Interval::atMost(-1)}}};
    break;
  case Atom::Choice:
    cases = {{equate(operands[0], constant(1)), equate(self, operands[1])},
             {equate(operands[0], constant(0)), equate(self, operands[2])}};
    break;
  default:
    cases.emplace_back().emplace_back(self, atom.range);
  }
  return cases;
}

void Solver::collect(const Constraints &constraints) {
  for (const auto &[term, range] : constraints)
    for (const Addend &addend : term.getAddends())
      atoms.insert(addend.atom);
}

Solver::Solver(const Facts &facts, ArrayRef<Term> choices) {
  forEachAtom(choices, HasInput,
              [&](const Atom &atom) { chosen.insert(&atom); });
  collect(clauses.emplace_back().emplace_back(facts.getAll()));
  for (size_t next = 0; next < atoms.size() && next <= maxUnknowns; ++next)
    for (const Constraints &constraints :
         clauses.emplace_back(define(*atoms[next])))
      collect(constraints);

  // Inputs come first, so that the least solution has small ones. Clauses that
  // leave no choice come first, so that they narrow the others.
  SmallVector<const Atom *, 0> ordered = atoms.takeVector();
  llvm::sort(ordered, [](const Atom *lhs, const Atom *rhs) {
    return std::pair(lhs->kind != Atom::Input, lhs->id) <
           std::pair(rhs->kind != Atom::Input, rhs->id);
  });
  atoms.insert_range(ordered);
  llvm::partition(
      clauses, [](const Alternatives &clause) { return clause.size() == 1; });
}

void Solver::add(IntegerPolyhedron &system,
                 const Constraints &constraints) const {
  for (const auto &[term, range] : constraints) {
    SmallVector<Int> row;
    for (const Atom *atom : atoms)
      row.push_back(term.getFactor(atom));
    row.push_back(term.getConstant());
    if (range.min)
      system.addBound(presburger::BoundType::LB, row, *range.min);
    if (range.max)
      system.addBound(presburger::BoundType::UB, row, *range.max);
  }
}

std::optional<IntegerPolyhedron>
Solver::search(const IntegerPolyhedron &system,
               ArrayRef<Alternatives> remaining) {
  if (remaining.empty() || remaining.front().size() > 1) {
    isComplete &= ++attempts <= maxAttempts;
    if (attempts > maxAttempts || system.isIntegerEmpty())
      return std::nullopt;
  }
  if (remaining.empty())
    return system;
  for (const Constraints &constraints : remaining.front()) {
    IntegerPolyhedron narrower = system;
    add(narrower, constraints);
    if (auto solved = search(narrower, remaining.drop_front()))
      return solved;
  }
  return std::nullopt;
}

/// Returns true if two inputs may be one element of an array.
static bool mayCoincide(const Atom &lhs, const Atom &rhs) {
  return lhs.label == rhs.label &&
         llvm::all_of_zip(lhs.operands, rhs.operands, [](Term one, Term other) {
           return one == other || !(one - other).isConstant();
         });
}

/// Returns true if a launch can give the atoms any values that the system
/// allows.
bool Solver::areIndependent(bool readsAreFree) const {
  unsigned guesses = 0;
  for (auto [index, atom] : llvm::enumerate(atoms)) {
    if (atom->kind == Atom::Input)
      for (const Atom *other : atoms.getArrayRef().take_front(index))
        if (mayCoincide(*atom, *other))
          return false;
    if (atom->kind != Atom::Opaque && atom->kind != Atom::Reading)
      continue;
    // A lone condition can go either way, unless the code under it is dead.
    bool isFree = atom->traits & HasChangingMemory
                      ? readsAreFree
                      : atom->range == Interval::between(0, 1);
    if (!isFree || ++guesses > 1)
      return false;
  }
  return true;
}

SmallVector<std::string>
Solver::describe(const IntegerPolyhedron &system) const {
  IntegerPolyhedron natural = system;
  for (auto [index, atom] : llvm::enumerate(atoms))
    if (atom->kind == Atom::Input || atom->kind == Atom::Opaque ||
        atom->kind == Atom::Reading)
      natural.addBound(presburger::BoundType::LB, index, 0);
  auto least = natural.findIntegerLexMin();
  SmallVector<Int, 8> values =
      least.isBounded() ? *least : *system.findIntegerSample();

  SmallVector<std::string> inputs;
  for (auto [atom, value] : llvm::zip(atoms, values))
    if (atom->kind == Atom::Input && chosen.contains(atom))
      llvm::raw_string_ostream(inputs.emplace_back())
          << cast<StringAttr>(atom->label).getValue() << " is " << value;
  return inputs;
}

Witness Solver::solve(bool readsAreFree) {
  if (atoms.size() > maxUnknowns)
    return {};
  std::optional<IntegerPolyhedron> solved = search(
      IntegerPolyhedron(presburger::PresburgerSpace::getSetSpace(atoms.size())),
      clauses);
  if (!solved)
    return {isComplete ? Witness::Impossible : Witness::Unknown};
  if (!areIndependent(readsAreFree))
    return {};
  return {Witness::Found, describe(*solved)};
}

Witness Witness::find(const Facts &facts, ArrayRef<Term> choices,
                      bool readsAreFree) {
  return facts.getAll().empty() ? Witness{Found}
                                : Solver(facts, choices).solve(readsAreFree);
}
