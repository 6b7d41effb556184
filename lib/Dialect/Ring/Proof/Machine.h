//===- Machine.h - Runs the actors together ---------------------*- C++ -*-===//
//
// No actor can tell how far another has come, except by waiting for it. So
// whether a schedule hangs, and what is ordered before what, is the same for
// every interleaving, and the machine may pick the one that suits it. That is
// one of rounds, in each of which an actor passes at most one branch. Actors
// that make the same decision then make it together, and it need not be
// remembered long.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_DIALECT_RING_PROOF_MACHINE_H
#define TILERING_LIB_DIALECT_RING_PROOF_MACHINE_H

#include "State.h"

namespace tilering::proof {

struct Note {
  mlir::Operation *op;
  std::string text;
};

struct Fault {
  /// What cannot be shown if the fault cannot be ruled out.
  llvm::StringRef claim;
  /// The first says what goes wrong.
  llvm::SmallVector<Note, 2> notes;
  /// False if the proof has lost track of a pointer.
  bool isCertain;
  Facts facts;
  llvm::SmallVector<Term, 0> choices;
  size_t lastStep;
};

/// Where the paths from one state end. One that ends well leaves nothing.
struct Round {
  llvm::SmallVector<State, 0> states;
  llvm::SmallVector<Fault, 0> faults;
  /// The paths that have yet to be taken. Some stay if there are too many.
  llvm::SmallVector<State, 0> forks;
  size_t numPaths = 0;
};

class Machine {
public:
  /// An exact machine records its paths, and its states are never generalized.
  Machine(const Survey &survey, const Program &program, bool isExact)
      : survey(survey), program(program), isExact(isExact) {}

  /// Runs each actor to its first branch.
  Round start();
  Round advance(State state);

  /// Returns the steps on the way to `fault`.
  llvm::SmallVector<Note> getPath(const Fault &fault) const;

private:
  friend class Runner;

  struct Step {
    size_t previous;
    Note note;
  };

  Round run(State state);
  bool hasBacklog(const State &state, unsigned actor) const;

  const Survey &survey;
  const Program &program;
  bool isExact;
  std::vector<Step> history;
};

} // namespace tilering::proof

#endif // TILERING_LIB_DIALECT_RING_PROOF_MACHINE_H
