//===- Barriers.h - Named barriers and mbarriers ----------------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_MACHINE_BARRIERS_H
#define TILERING_LIB_SIM_MACHINE_BARRIERS_H

#include "Machine/Observer.h"

#include "llvm/ADT/FunctionExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <deque>

namespace tilering::sim {

class Cluster;

/// The state behind one of a block's `bar` and `barrier` numbers.
struct NamedBarrier {
  static constexpr unsigned countPerBlock = 16;

  /// Receives how many threads voted, and how many of them voted true.
  using Listener = llvm::unique_function<void(unsigned votes, unsigned ayes)>;

  /// How often the barrier has released its threads.
  uint64_t generation = 0;
  /// Absent if every warp that has not exited takes part.
  std::optional<unsigned> expectedWarps;
  unsigned arrivedWarps = 0;
  unsigned votes = 0;
  unsigned ayes = 0;
  llvm::SmallVector<Listener, 0> listeners;
};

class MBarrier {
public:
  static constexpr unsigned sizeInBytes = 8;
  /// The bound on arrival counts and on transaction bytes.
  static constexpr int64_t maxCount = (1 << 20) - 1;

  /// The end of each phase is an event in `cluster`.
  MBarrier(BarrierId id, int64_t arrivals, Cluster &cluster)
      : id(id), expectedArrivals(arrivals), pendingArrivals(arrivals),
        cluster(cluster) {}

  uint64_t getPhase() const { return phase; }
  int64_t getPendingArrivals() const { return pendingArrivals; }
  int64_t getPendingBytes() const { return pendingBytes; }

  /// Adds to what the current phase waits for. Arrivals and landed bytes are
  /// negative amounts.
  void update(int64_t arrivals, int64_t bytes);
  /// Makes all later phases wait for fewer arrivals.
  void dropArrivals(int64_t count) { expectedArrivals -= count; }

  /// Work that signals this barrier. It stays undone until a thread waits here.
  using Work = llvm::unique_function<void(MBarrier &)>;
  void defer(Work work);
  bool hasDeferredWork() const { return !deferred.empty(); }
  /// Does the oldest deferred work. Returns false if there is none.
  bool deliverOne();

private:
  BarrierId id;
  uint64_t phase = 0;
  int64_t expectedArrivals;
  int64_t pendingArrivals;
  int64_t pendingBytes = 0;
  Cluster &cluster;
  std::deque<Work> deferred;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_BARRIERS_H
