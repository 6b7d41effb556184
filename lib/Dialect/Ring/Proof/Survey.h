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
  bool isOf(unsigned who) const { return who - actor < numActors; }

  unsigned actor;
  /// The number of its first stage, and the distance from each to the next.
  int64_t first = 0, stride = 1;
  /// The instances that relay a ring are all on one side of it.
  unsigned numActors = 1;
};

/// A ring, the baton of a relayed ring, or the barriers of one scope. A side of
/// a baton opens a stage for each of its turns. A side of a barrier arrives by
/// closing a stage, and then waits by opening it.
struct Channel {
  int64_t getNumStages() const;
  bool isBarrier() const { return !ring && !partner; }
  bool isBaton() const { return !ring && partner; }

  /// Null for batons and barriers.
  ring::CreateOp ring;
  /// The producer of a ring comes first.
  llvm::SmallVector<Side, 2> sides;
  /// The baton of a ring, or the ring of a baton.
  std::optional<unsigned> partner;
};

/// How a read of memory relates to others at the same place.
enum class Stability : uint8_t {
  /// They all give one value.
  Constant,
  /// They give one value between two writes, all of which the proof follows.
  Exchanged,
  Changing,
};

/// What can be proved apart. All that lies between roles is one part. Within
/// one group of threads, no ring or buffer can hold up another.
struct Part {
  /// The kernel or a role, and the one ring or buffer that is followed in it.
  /// Both are null for the part that lies between the roles.
  mlir::Operation *group = nullptr;
  mlir::Value memory;
  /// In the program's order.
  llvm::SmallVector<mlir::Operation *> ops;
  /// How many asynchronous ops precede and follow those on the memory itself.
  size_t numBefore = 0, numAfter = 0;
};

class Survey {
public:
  /// The channels of the barriers, which come before those of the rings.
  static constexpr unsigned blockChannel = 0, clusterChannel = 1;

  /// Emits an error if a ring does not have one producer and its consumers.
  static mlir::FailureOr<Survey> take(tile::KernelOp kernel);

  /// Returns the channel that `op` is an op of, if any.
  std::optional<unsigned> findChannel(mlir::Operation *op) const;
  std::optional<unsigned> findRing(mlir::Value origin) const;
  /// Returns the side of `channel` on which `actor` runs `op`.
  unsigned getSide(unsigned channel, unsigned actor, mlir::Operation *op) const;

  /// Returns a ring that `cursor`, or one that is made from it, is used on.
  std::optional<unsigned> findRingOf(mlir::Value cursor) const;
  bool mayBeStage(mlir::Value pointer);

  /// Gives each buffer a number.
  unsigned getNumber(mlir::Value origin) {
    return numbers.try_emplace(origin, numbers.size()).first->second;
  }
  /// Returns true if one actor writes the buffer and another touches it.
  bool isExchanged(mlir::Value origin) const {
    return exchanged.contains(origin);
  }
  /// Returns true also for a buffer that an engine reads while threads go on.
  bool isFollowed(mlir::Value origin) const {
    return isExchanged(origin) || lent.contains(origin);
  }
  Stability getStability(mlir::Value origin, mlir::Operation *reader) const;

  tile::KernelOp kernel;
  llvm::SmallVector<tile::SameSizeOp> equalSizes;
  llvm::SmallVector<tile::AssumeOp> assumptions;
  /// What follows from the number of multiprocessors. It has many cases, and
  /// reaches the roles only as supplied values, which may be anything.
  llvm::SetVector<mlir::Operation *> launchArithmetic;
  Origins origins;
  /// The kernel's own body comes last, unless roles leave it nothing to prove.
  llvm::SmallVector<Actor, 2> actors;
  llvm::SmallVector<Channel> channels;
  llvm::SmallVector<Part, 1> parts;
  /// Whether the kernel has mbarriers of its own, which the proof does not
  /// follow.
  bool usesMBarriers = false;

private:
  explicit Survey(tile::KernelOp kernel)
      : kernel(kernel), equalSizes(kernel.getOps<tile::SameSizeOp>()),
        assumptions(kernel.getOps<tile::AssumeOp>()), origins(kernel) {}

  void addActors();
  mlir::LogicalResult addRing(ring::CreateOp ring);
  void addBaton(unsigned ring);
  void addCursor(mlir::Value cursor, unsigned channel);
  void addBarriers();
  bool isCommonBuffer(mlir::Value origin) const;
  bool isOwnBuffer(mlir::Value origin) const;
  void findExchanges();
  llvm::SmallSetVector<mlir::Value, 2> getMemories(mlir::Operation *op);
  void addOwnParts(mlir::Operation *group);
  void addCommonPart(ring::SpecializeOp specialize);
  void divide();

  llvm::DenseMap<mlir::Value, unsigned> rings, cursors, numbers;
  llvm::DenseSet<mlir::Value> exchanged, lent;
  /// The origins that are written at all, and those that are inside roles.
  llvm::DenseSet<mlir::Value> written, writtenByRoles;
};

/// Returns true if `op` starts or waits for products or stores. Copies that
/// signal an mbarrier do not count.
bool isAsynchronous(mlir::Operation *op);

/// Returns true for a product or a store that goes on after it has returned.
bool outlastsIssue(mlir::Operation *op);

} // namespace tilering::proof

#endif // TILERING_LIB_DIALECT_RING_PROOF_SURVEY_H
