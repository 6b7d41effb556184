//===- Program.h - What the actors do to each other -------------*- C++ -*-===//
//
// A program keeps of a kernel only the ops that synchronize or touch what is
// shared, and the control flow around them.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_DIALECT_RING_PROOF_PROGRAM_H
#define TILERING_LIB_DIALECT_RING_PROOF_PROGRAM_H

#include "Survey.h"
#include "Term.h"

#include <variant>

namespace tilering::proof {

/// A proof tries these in turn, since each costs more than the one before.
enum class Precision : uint8_t {
  /// Takes each access to happen, and does not look into minima and selects.
  Coarse,
  /// Tells the cases of those apart.
  Cases,
  /// Follows all control flow around accesses, and heeds what the kernel
  /// asserts.
  Full,
};

/// What carries out an access.
enum class Engine : uint8_t { Threads, Products, Stores };

/// A loop or a branch around an instruction.
struct Nest {
  Nest *parent;
  /// Null for a loop.
  Term condition;
  /// Null for a branch. Only an `scf.for` knows how many are left.
  Term steps, stepsLeft;
  /// The instructions that a loop repeats.
  unsigned first = 0, last = 0;
  /// The steps of the last `scf.for` right inside a branch, which may be
  /// guarding it.
  Term innerSteps;
};

/// Sets variables, all at once.
struct Assign {
  struct Entry {
    unsigned variable;
    Term value;
    /// Whether the value is a cursor or a pointer, and must be no choice.
    bool needsCases;
  };
  llvm::SmallVector<Entry, 2> entries;
};

struct Branch {
  enum Kind : uint8_t {
    If,
    /// The first test of an `scf.for`. The instruction before sets its
    /// variables.
    Enter,
    /// A test that every further step of a loop passes.
    Repeat,
  };
  Kind kind;
  Term condition;
  unsigned ifTrue, ifFalse;
};

struct Jump {
  unsigned target;
};

/// Paths on which the condition is false end in a refused launch or a trap.
struct Assume {
  Term condition;
};

/// An acquire, a wait or a take, or the second half of a barrier.
struct Open {
  unsigned channel, side;
  /// The distance from the ring's count, for an acquire or a wait.
  Term cursor;
  /// The variable of the views, or of the cursor that a take returns.
  unsigned result;
};

/// A commit, a release or a pass, or the first half of a barrier.
struct Close {
  unsigned channel, side;
  Term cursor;
};

struct Access {
  Term pointer;
  /// The followed buffers that the pointer may be in.
  llvm::SmallVector<unsigned, 1> buffers;
  bool mayBeStage;
  /// The offsets from the pointer that the op may touch, and whether it touches
  /// them all.
  Interval bytes;
  bool isExact;
  bool isWrite;
  Engine engine;
};

/// Starts a group of accesses by an engine.
struct Issue {
  Engine engine;
};

/// Waits for all but the latest groups.
struct Finish {
  Engine engine;
  int64_t pending;
};

struct Instruction {
  using Action = std::variant<Assign, Branch, Jump, Assume, Open, Close, Access,
                              Issue, Finish>;

  mlir::Operation *op;
  const Nest *nest;
  Action action;
};

struct Variable {
  /// An actor may still need the variable from `first` to `last`.
  struct Span {
    unsigned actor, first, last;
  };
  bool isLive(llvm::ArrayRef<unsigned> positions) const;

  Term term;
  llvm::SmallVector<Span, 2> spans;
  bool isCount = false;
};

struct Program {
  /// Emits a warning, and returns null, at control flow that it cannot follow.
  static std::unique_ptr<Program> build(Survey &survey, const Part &part,
                                        Precision precision);

  unsigned addVariable(const Interval &range = {});
  void addCounter(unsigned channel);

  /// The variables of a followed buffer. The first counts its writes, and the
  /// second serves only to be live while the buffer is in use.
  struct Buffer {
    unsigned writes, touches;
    bool isExchanged;
  };

  /// The variable that counts the stages which a channel's first side has
  /// opened. The variables of cursors hold distances from it, so they are zero
  /// while the ring rests, and the count itself is mostly not needed.
  struct Counter {
    unsigned variable;
    llvm::SmallVector<unsigned> cursors;
  };

  Precision precision;
  mlir::Operation *onlyGroup = nullptr;
  mlir::Value onlyMemory;
  /// Making terms changes nothing that the program says.
  mutable Algebra algebra;
  /// The instructions of each actor.
  llvm::SmallVector<std::vector<Instruction>, 2> code;
  llvm::SmallVector<std::unique_ptr<Nest>> nests;
  /// A variable that has not been set is zero.
  llvm::SmallVector<Variable, 0> variables;
  llvm::DenseMap<unsigned, Counter> counters;
  llvm::DenseMap<unsigned, Buffer> buffers;
};

} // namespace tilering::proof

#endif // TILERING_LIB_DIALECT_RING_PROOF_PROGRAM_H
