//===- WarpKnowledge.h - What the lanes of one warp know --------*- C++ -*-===//
//
// Lanes are separate threads, but most know the same of others. So they share
// one clock, and keep apart only what each knows of itself.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_SIM_SANITIZER_WARPKNOWLEDGE_H
#define TILERING_LIB_SIM_SANITIZER_WARPKNOWLEDGE_H

#include "Sanitizer/Knowledge.h"

#include "llvm/ADT/EnumeratedArray.h"

namespace tilering::sim {

/// For some agents of one warp, what each lane knows of its own part in them.
class OwnTimes {
public:
  void raise(Agent agent, LaneMask lanes, Time time);
  void raise(const OwnTimes &other, LaneMask lanes);
  Time get(Agent agent, unsigned lane) const;
  /// Returns those of the stamp's lanes that know of their own step.
  LaneMask getKnownLanes(const Stamp &stamp) const;
  Clock share(uint32_t cluster, LaneMask lanes) const;

private:
  using LaneTimes = std::array<Time, warpSize>;

  const LaneTimes *find(Agent agent) const;
  LaneTimes &getOrAdd(Agent agent);

  llvm::SmallVector<std::pair<Agent, LaneTimes>, 0> times;
};

/// How a generic access is ordered before one in the async proxy.
enum class ProxyOrder : uint8_t { Unfenced, FencedByOthers, FencedByItself };

class WarpKnowledge {
public:
  WarpKnowledge(uint32_t cluster, unsigned rank, unsigned index)
      : cluster(cluster), rank(rank), index(index) {}

  /// Returns false if the time has run out.
  [[nodiscard]] bool tick() { return ++now != 0; }
  Stamp stampNow(LaneMask lanes) const {
    return stamp(Agent::Kind::Thread, now, lanes);
  }
  Stamp stamp(Agent::Kind kind, Time time, LaneMask lanes) const {
    return {cluster, Agent(kind, index), time, lanes};
  }

  /// Whether `earlier` is ordered before an access that `lanes` make together.
  bool knows(LaneMask lanes, const Stamp &earlier) const;
  ProxyOrder getProxyOrder(LaneMask lanes, const Stamp &earlier,
                           Space space) const;

  /// What was executed before this point, whether or not its accesses are
  /// ordered. The lanes share it.
  const Clock &getProgress() const { return progress; }
  /// Returns what is known to have been executed once `lanes` have come here.
  Clock shareProgress(LaneMask lanes) const;
  void learnProgress(const Clock &clock) { progress.join(clock); }

  /// These stand for strong accesses, which fences complete if `ordering` is
  /// relaxed.
  void release(LaneMask lanes, Ordering ordering, Mailbox &mailbox);
  void acquire(LaneMask lanes, Ordering ordering, const Mailbox &mailbox);
  /// The widest scope in which a strong write with `ordering` may release.
  Scope getReleaseScope(Ordering ordering) const {
    return ordering.releases ? ordering.scope
                             : std::min(ordering.scope, widestFence);
  }

  void meet(LaneMask lanes, bool ordersMemory);
  void fence(LaneMask lanes, Ordering ordering);
  void fenceProxy(LaneMask lanes, Space space);
  void fenceInitializations(LaneMask lanes);
  void learn(LaneMask lanes, const Knowledge &knowledge);
  /// Each lane learns only of its own part.
  void learnOwn(const Stamp &stamp) {
    own.raise(stamp.agent, stamp.lanes, stamp.time);
  }

private:
  template <typename T>
  using ByScope = llvm::EnumeratedArray<T, Scope, Scope::Grid>;

  struct State {
    bool operator==(const State &other) const;

    Knowledge known;
    /// What was known at the last releasing fence of exactly each scope.
    ByScope<Knowledge> fenced;
    /// What relaxed reads hold ready for an acquiring fence of each scope.
    ByScope<Knowledge> observed;
  };

  /// Lanes that know the same of others.
  struct Group {
    LaneMask lanes;
    State state;
  };

  void update(LaneMask lanes, llvm::function_ref<void(State &)> change);
  Knowledge share(LaneMask lanes);
  LaneMask getOwnLanes(LaneMask lanes, const Stamp &earlier) const;

  uint32_t cluster;
  unsigned rank;
  unsigned index;
  Time now = 0;
  llvm::SmallVector<Group, 2> groups = {{allLanes, {}}};
  OwnTimes own;
  ByScope<OwnTimes> ownAtFence;
  Scope widestFence = Scope::None;
  Clock progress;
  /// Is yet to be added to `progress`.
  Stamp lastMeeting = stampNow(0);
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_SANITIZER_WARPKNOWLEDGE_H
