//===- Facts.h - What is known on a path ------------------------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_RING_PROOF_FACTS_H
#define TILERING_LIB_DIALECT_RING_PROOF_FACTS_H

#include "Term.h"

namespace tilering::proof {

/// Intervals of terms. All answers are true, but they need not be the tightest.
class Facts {
public:
  using Fact = std::pair<Term, Interval>;

  /// Returns the values that `term` may have. The answer rests on a chain of at
  /// most `effort` + 1 facts.
  Interval getRange(Term term, unsigned effort) const;

  void assume(Term term, Interval range);

  /// Relates the remainders among the addends of `term` to their quotients.
  void explainRemainders(Term term);

  /// Keeps only what `other` says too.
  void join(const Facts &other);

  llvm::ArrayRef<Fact> getAll() const { return facts; }

private:
  Interval lookUp(Term term) const;

  llvm::SmallVector<Fact, 0> facts;
};

} // namespace tilering::proof

#endif // TILERING_LIB_DIALECT_RING_PROOF_FACTS_H
