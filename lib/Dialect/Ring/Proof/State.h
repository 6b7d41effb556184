//===- State.h - A moment in the run of a schedule --------------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_RING_PROOF_STATE_H
#define TILERING_LIB_DIALECT_RING_PROOF_STATE_H

#include "Facts.h"
#include "Hazards.h"

#include <map>

namespace tilering::proof {

/// The next stages that a side will open and close, numbered as in `Stage`.
struct Progress {
  bool operator==(const Progress &) const = default;

  int64_t opened, closed;
};

/// Stands for each moment at which the facts hold of its inputs and parameters.
/// It leaves out what is as it was at the start, so that its size does not grow
/// with the kernel's.
struct State {
  Term getValue(unsigned variable, Algebra &algebra) const;
  void setValue(unsigned variable, Term value);
  /// Replaces the variables in `term` by their values.
  Term substitute(Term term) const;

  /// Returns the next instruction of `actor`, or null if it has ended.
  const Instruction *getNext(const Program &program, unsigned actor) const;
  const Branch *getBranch(const Program &program, unsigned actor) const;
  auto getActors() const { return llvm::seq<unsigned>(positions.size()); }

  /// The next instruction of each actor.
  llvm::SmallVector<unsigned, 4> positions;
  std::map<unsigned, Term> values;
  /// By channel and side.
  std::map<unsigned, llvm::SmallVector<Progress, 2>> progress;
  Hazards hazards;
  Facts facts;

  /// In an exact state, the terms that the path has made a choice about.
  llvm::SmallVector<Term, 0> choices;
  /// The actors that may pass one more branch in this round.
  Actors mayBranch = 0;
  /// Where the path to this state ends in the machine's history, counting
  /// from 1.
  size_t lastStep = 0;
};

/// Returns how many facts an answer may combine, beyond the first.
inline unsigned getEffort(Precision precision) {
  return precision == Precision::Full ? 2 : 0;
}

/// Answers questions about the program's terms in one state.
class Evaluator {
public:
  /// Sees each term whose sign the facts leave open. It adds a fact that
  /// settles it, and returns whether the term is then not negative.
  using Decider = llvm::function_ref<bool(Term)>;

  Evaluator(State &state, Precision precision, Decider decideOpen = nullptr);

  /// Replaces tests and choices by their outcomes, where these are known. With
  /// coarse precision that is done only for conditions, or on demand.
  Term resolve(Term term, bool needsCases = false);
  std::optional<bool> decide(Term condition);
  std::optional<bool> isNonNegative(Term term);

  /// The terms whose signs have been asked for, with the answers.
  llvm::SmallVector<std::pair<Term, std::optional<bool>>> questions;

private:
  Term resolve(const Atom &atom, Rewriter &rewriter);

  State &state;
  Precision precision;
  Decider decideOpen;
  Rewriter conditions, cases;
};

} // namespace tilering::proof

#endif // TILERING_LIB_DIALECT_RING_PROOF_STATE_H
