//===- Summary.h - One state for many ---------------------------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_RING_PROOF_SUMMARY_H
#define TILERING_LIB_DIALECT_RING_PROOF_SUMMARY_H

#include "Lattice.h"
#include "State.h"

namespace tilering::proof {

/// How a state looks from the loops and branches that its actors are in.
struct Outlook {
  static Outlook of(State &state, const Program &program);

  /// Its first number grows as actors go on, except when they repeat a loop.
  Key key;
  /// The terms of the program on which the actors' decisions there depend.
  llvm::SmallVector<Term> watched;
};

/// Covers the states that have one key. It keeps the linear relations between
/// their variables, and an interval for each watched term. Both can grow only
/// so often, which is what makes a proof end whatever the loops' lengths.
class Summary {
public:
  Summary(const State &state, llvm::ArrayRef<Term> watched,
          Precision precision);

  /// Returns false if `state` was covered already. With `widen`, an interval
  /// that grows goes on to the next bound that is likely to last.
  bool add(const State &state, bool widen);

  /// Returns a state that stands for all that were added, and for more.
  State generalize(Algebra &algebra) const;
  /// Gives `state` the intervals for facts.
  void constrain(State &state) const;

private:
  bool addValues(const State &state);

  /// Has for values one point of the lattice, and no facts.
  State origin;
  Lattice lattice;
  llvm::SmallVector<Facts::Fact, 0> ranges;
  unsigned effort;
};

} // namespace tilering::proof

#endif // TILERING_LIB_DIALECT_RING_PROOF_SUMMARY_H
