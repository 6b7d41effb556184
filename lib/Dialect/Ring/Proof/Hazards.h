//===- Hazards.h - Accesses that are not over for everyone ------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_RING_PROOF_HAZARDS_H
#define TILERING_LIB_DIALECT_RING_PROOF_HAZARDS_H

#include "Program.h"

namespace tilering::proof {

/// States that have one key differ only in their variables and their facts.
using Key = std::vector<int64_t>;

/// One bit for each actor.
using Actors = uint64_t;

inline Actors only(unsigned actor) { return Actors{1} << actor; }

/// A stage of a channel, as one side has opened or closed it. Its number counts
/// from the stage that the channel's first side opens next.
struct Stage {
  bool operator==(const Stage &) const = default;
  bool isOfSameSide(const Stage &other) const {
    return channel == other.channel && side == other.side;
  }

  unsigned channel, side;
  int64_t number;
};

/// Whether an engine still works on an access.
struct Flight {
  bool isOver() const { return engine == Engine::Threads; }

  Engine engine;
  /// The groups that the engine has started since.
  int64_t later = 0;
};

/// An access to a followed buffer.
struct Hazard {
  unsigned actor;
  mlir::Operation *op;
  unsigned buffer;
  Interval bytes;
  bool isExact, isWrite;
  Flight flight;

  /// The actors whose next ops are ordered after it, once it is over.
  Actors orderedFor = 0;
  /// The first stage on each side that will order it for those who wait for it.
  struct Carrier {
    Stage stage;
    Actors receivers;
  };
  llvm::SmallVector<Carrier, 2> carriers;
};

/// The part of the happens-before order that can still matter.
class Hazards {
public:
  /// Adds an access, or returns an earlier one that races with it.
  std::optional<Hazard> add(Hazard hazard, bool isExchanged);
  /// Records that an engine has started to read a stage.
  void lend(unsigned actor, mlir::Operation *op, Stage stage, Engine engine);
  /// Returns an op that still reads `stage`, if any.
  mlir::Operation *findBorrower(Stage stage) const;

  /// Returns a store that is still under way, if any.
  mlir::Operation *findStore() const;

  void issue(unsigned actor, Engine engine);
  void finish(unsigned actor, Engine engine, int64_t pending);

  /// `actor` closes a stage for which `receivers` will wait.
  void send(unsigned actor, Stage stage, Actors receivers);
  /// `actor` has waited until this stage, and so all before it, were closed.
  void receive(unsigned actor, Stage stage);
  /// The first side of `channel` has opened a stage.
  void renumber(unsigned channel);

  /// Drops the accesses that nothing can race with any more.
  void prune(const Program &program, llvm::ArrayRef<unsigned> positions);
  void appendTo(Key &key) const;

private:
  struct Loan {
    unsigned actor;
    mlir::Operation *op;
    Stage stage;
    Flight flight;
  };
  void forEachFlight(unsigned actor, Engine engine,
                     llvm::function_ref<void(Flight &)> visit);

  llvm::SmallVector<Hazard, 0> hazards;
  llvm::SmallVector<Loan, 0> loans;
};

} // namespace tilering::proof

#endif // TILERING_LIB_DIALECT_RING_PROOF_HAZARDS_H
