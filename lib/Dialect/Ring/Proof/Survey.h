//===- Survey.h - Who takes part in a schedule ------------------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_RING_PROOF_SURVEY_H
#define TILERING_LIB_DIALECT_RING_PROOF_SURVEY_H

#include "Origins.h"

namespace tilering::proof {

/// Threads that run one program in step: an instance of a role, or else the
/// whole block.
struct Actor {
  std::string getName() const;

  ThreadGroupOpInterface group;
  int64_t instance = 0;
};

/// One actor's part in a channel. It opens and closes numbered stages in order.
struct Side {
  unsigned actor;
  /// The number of its first stage, and the distance from each to the next.
  int64_t first = 0, stride = 1;
};

/// A ring, or the barriers of one scope. A side of a barrier arrives by closing
/// a stage, and then waits by opening it.
struct Channel {
  int64_t getNumStages() const;

  /// Null for barriers.
  ring::CreateOp ring;
  /// The producer of a ring comes first.
  llvm::SmallVector<Side, 2> sides;
};

/// How a read of memory relates to others at the same place.
enum class Stability : uint8_t {
  /// They all give one value.
  Constant,
  /// They give one value between two writes, all of which the proof follows.
  Exchanged,
  Changing,
};

class Survey {
public:
  /// Emits an error if a ring does not have one producer and its consumers.
  static mlir::FailureOr<Survey> take(tile::KernelOp kernel);

  /// Returns the channel that `op` is an op of, if any.
  std::optional<unsigned> findChannel(mlir::Operation *op) const;
  std::optional<unsigned> findRing(mlir::Value origin) const;
  /// Returns the side of `channel` on which `actor` runs `op`.
  unsigned getSide(unsigned channel, unsigned actor, mlir::Operation *op) const;

  bool mayBeStage(mlir::Value pointer);

  /// Gives each buffer a number.
  unsigned getNumber(mlir::Value origin) {
    return numbers.try_emplace(origin, numbers.size()).first->second;
  }
  /// Returns true if one actor writes the buffer and another touches it.
  bool isExchanged(mlir::Value origin) const {
    return exchanged.contains(origin);
  }
  Stability getStability(mlir::Value origin, mlir::Operation *reader) const;

  tile::KernelOp kernel;
  Origins origins;
  llvm::SmallVector<Actor, 2> actors;
  llvm::SmallVector<Channel> channels;
  /// The parts that can be proved apart, each as its ops in the program's
  /// order. Roles are one part. Without roles, no ring can hold up another.
  llvm::SmallVector<llvm::SmallVector<mlir::Operation *>, 1> parts;
  /// Whether roles order each other by mbarriers, which the proof does not
  /// follow.
  bool usesMBarriers = false;

private:
  explicit Survey(tile::KernelOp kernel) : kernel(kernel), origins(kernel) {}

  void addActors();
  mlir::LogicalResult addRing(ring::CreateOp ring);
  void addBarriers();
  void findExchanges();
  void divide();

  llvm::DenseMap<mlir::Value, unsigned> rings, numbers;
  llvm::DenseSet<mlir::Value> exchanged;
  /// The origins that are written at all, and those that are inside roles.
  llvm::DenseSet<mlir::Value> written, writtenByRoles;
};

/// Returns true if `op` starts or waits for products or stores.
bool isAsynchronous(mlir::Operation *op);

} // namespace tilering::proof

#endif // TILERING_LIB_DIALECT_RING_PROOF_SURVEY_H
