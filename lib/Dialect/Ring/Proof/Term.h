//===- Term.h - Symbolic integers -------------------------------*- C++ -*-===//
//
// A term is a constant plus multiples of atoms. Terms are simplified and
// uniqued as they are made, so that two roles which compute one number arrive
// at one pointer. They stand for mathematical integers, which do not wrap.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_DIALECT_RING_PROOF_TERM_H
#define TILERING_LIB_DIALECT_RING_PROOF_TERM_H

#include "Interval.h"
#include "mlir/IR/Attributes.h"
#include "llvm/ADT/DenseSet.h"

#include <deque>
#include <functional>

namespace tilering::proof {

class Algebra;
struct Atom;

/// What a term may hold at any depth.
enum Traits : uint8_t {
  HasVariable = 1,
  HasParameter = 2,
  HasBound = 4,
  HasChangingMemory = 8,
  /// A test or a choice that no opaque function hides.
  HasCases = 16,
  HasInput = 32,
};

struct Addend {
  bool operator==(const Addend &) const = default;

  const Atom *atom;
  Int factor;
};

struct TermStorage {
  bool operator==(const TermStorage &other) const {
    return constant == other.constant && addends == other.addends;
  }
  llvm::hash_code hash() const;

  /// In the order in which the atoms were made.
  llvm::SmallVector<Addend, 2> addends;
  Int constant;

  Algebra *algebra = nullptr;
  unsigned id = 0;
  uint8_t traits = 0;
  unsigned depth = 0;
  Interval range;
};

class Term {
public:
  Term(const TermStorage *storage = nullptr) : storage(storage) {}

  explicit operator bool() const { return storage; }
  bool operator==(const Term &) const = default;
  /// Some order that is the same in every run.
  bool operator<(Term other) const { return getId() < other.getId(); }

  Algebra &getAlgebra() const { return *storage->algebra; }
  unsigned getId() const { return storage->id; }
  llvm::ArrayRef<Addend> getAddends() const { return storage->addends; }
  const Int &getConstant() const { return storage->constant; }
  bool isConstant() const { return getAddends().empty(); }
  uint8_t getTraits() const { return storage->traits; }
  bool has(uint8_t traits) const { return getTraits() & traits; }
  unsigned getDepth() const { return storage->depth; }
  /// Returns the values that the term can have in any state.
  const Interval &getRange() const { return storage->range; }

  /// Returns the factor of `atom` among the addends, which may be zero.
  Int getFactor(const Atom *atom) const;

  Term operator+(Term other) const { return plus(other, Int(1)); }
  Term operator-(Term other) const { return plus(other, Int(-1)); }
  Term operator+(int64_t addend) const;
  Term operator-(int64_t addend) const { return *this + -addend; }
  Term operator*(const Int &factor) const;
  Term operator*(Term other) const;
  /// Adds `factor` times `other`.
  Term plus(Term other, const Int &factor) const;

private:
  const TermStorage *storage;
};

struct Atom {
  enum Kind : uint8_t {
    /// Variable `index` of the program, which a state gives a value.
    Variable,
    /// Any integer. It makes one state stand for many.
    Parameter,
    /// A value that a loop or a combiner passes on, seen from inside.
    Bound,
    /// What the launch chooses freely: an argument, a size, or the element of
    /// an
    /// array at the operands. The label describes it.
    Input,
    /// A function of the operands of which only the label is known.
    Opaque,
    /// What is read from memory that may change, at the time that the operands
    /// give.
    Reading,
    /// Added to a stage's number, a view of it that side `index` has opened.
    Stage,
    /// Added to an offset, a pointer into buffer `index`.
    Buffer,
    Product,
    /// Both round down, and have a positive divisor.
    Quotient,
    Remainder,
    /// 1 if the operand is not negative, and else 0.
    Test,
    /// The second operand if the first is 1, and the third if it is 0.
    Choice,
  };

  bool operator==(const Atom &other) const {
    return kind == other.kind && index == other.index && label == other.label &&
           operands == other.operands;
  }
  llvm::hash_code hash() const;

  Kind kind;
  unsigned index = 0;
  mlir::Attribute label;
  llvm::SmallVector<Term, 3> operands;
  Interval range;

  unsigned id = 0;
  uint8_t traits = 0;
  unsigned depth = 0;
  /// The term that is just this atom.
  Term term;
};

/// Owns terms and atoms.
class Algebra {
public:
  Term getConstant(const Int &value) { return getSum({}, value); }
  Term getConstant(int64_t value) { return getConstant(Int(value)); }
  Term getSum(llvm::ArrayRef<Addend> addends, const Int &constant);
  /// Takes the fields of `atom` up to its range.
  Term get(Atom atom);
  /// Returns an atom that differs from all others.
  Term getFresh(Atom::Kind kind, const Interval &range = {});

private:
  template <typename T>
  struct ByContent : llvm::DenseMapInfo<const T *> {
    using Base = llvm::DenseMapInfo<const T *>;
    static unsigned getHashValue(const T *value) { return value->hash(); }
    static bool isEqual(const T *lhs, const T *rhs) {
      auto isReal = [](const T *value) {
        return value != Base::getEmptyKey() && value != Base::getTombstoneKey();
      };
      return lhs == rhs || (isReal(lhs) && isReal(rhs) && *lhs == *rhs);
    }
  };

  std::deque<TermStorage> terms;
  std::deque<Atom> atoms;
  llvm::DenseSet<const TermStorage *, ByContent<TermStorage>> knownTerms;
  llvm::DenseSet<const Atom *, ByContent<Atom>> knownAtoms;
};

/// The divisor must be positive.
Term floorDiv(Term dividend, Term divisor);
Term ceilDiv(Term dividend, Term divisor);
Term floorMod(Term dividend, const Int &divisor);

/// A condition is a term that is 0 or 1.
Term isNonNegative(Term term);
Term isEqual(Term lhs, Term rhs);
Term negate(Term condition);
Term conjoin(Term lhs, Term rhs);
Term choose(Term condition, Term ifTrue, Term ifFalse);

/// Calls `visit` once for each atom in `terms` that has one of `traits`.
void forEachAtom(llvm::ArrayRef<Term> terms, uint8_t traits,
                 llvm::function_ref<void(const Atom &)> visit);

/// Replaces atoms within terms, and simplifies what holds them.
class Rewriter {
public:
  /// `replace` sees each atom that has one of `traits`, once. If it returns
  /// null, the atom's operands are rewritten.
  Rewriter(uint8_t traits, std::function<Term(const Atom &)> replace)
      : traits(traits), replace(std::move(replace)) {}

  Term operator()(Term term);

private:
  Term rewrite(const Atom &atom);

  uint8_t traits;
  std::function<Term(const Atom &)> replace;
  llvm::SmallDenseMap<const Atom *, Term, 8> done;
};

} // namespace tilering::proof

#endif // TILERING_LIB_DIALECT_RING_PROOF_TERM_H
