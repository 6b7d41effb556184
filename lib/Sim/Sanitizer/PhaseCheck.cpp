//===- PhaseCheck.cpp - Ties signals and waits to their phases ------------===//
//
// A barrier only counts, and a wait names a phase only by its parity. So each
// signal must follow the end of the previous phase, and each wait must lie
// between the ends of the two phases around the one that it is for.
//
//===----------------------------------------------------------------------===//

#include "Sanitizer/Checks.h"

using namespace llvm;

namespace tilering::sim {

namespace {
class PhaseCheck final : public Observer {
public:
  PhaseCheck(const Launch &launch, HappensBefore &order)
      : reporter(launch), order(order) {}

  void willRunCluster(Cluster &next) override {
    cluster = &next;
    uses.clear();
  }
  void willInitializeMBarrier(Warp &warp, unsigned lane,
                              BarrierId barrier) override;
  void willSignal(Warp &warp, LaneMask lanes, BarrierId barrier, Signal signal,
                  Ordering) override {
    checkSignal(warp, getFirstLane(lanes), barrier,
                signal == Signal::ArrivalAfterCopies);
  }
  void willIssueCopy(Warp &warp, const CopyIssue &issue) override {
    if (issue.completion == CopyIssue::Completion::MBarrier)
      checkSignal(warp, issue.lane, BarrierId::getMBarrier(issue.barrier),
                  /*isDeferred=*/true);
  }
  void didCompletePhase(BarrierId barrier) override;
  void didPass(Warp &warp, LaneMask lanes, BarrierId barrier,
               Ordering) override;

private:
  struct Pass {
    Stamp stamp;
    Site site;
  };

  struct Uses {
    Site initialization;
    Site lastSignal;
    Site lastDeferredSignal;
    Site lastOfPreviousPhase;
    /// The waits that have seen the previous phase end.
    SmallVector<Pass, 0> passes;
  };

  void checkSignal(Warp &warp, unsigned lane, BarrierId barrier,
                   bool isDeferred);
  MBarrier *findMBarrier(BarrierId barrier) const {
    return cluster->getBlock(getRankOf(barrier.address))
        .findMBarrier(barrier.address);
  }

  Reporter reporter;
  HappensBefore &order;
  Cluster *cluster = nullptr;
  DenseMap<uint64_t, Uses> uses;
};
} // namespace

void PhaseCheck::willInitializeMBarrier(Warp &warp, unsigned lane,
                                        BarrierId barrier) {
  Uses &use = uses[barrier.getKey()];
  if (findMBarrier(barrier))
    reporter.warn(
        Assumption::InitializationWithoutInvalidation, Site(warp, lane),
        barrier.describe() + " is initialized again without mbarrier.inval",
        Note{"the earlier initialization", use.initialization});
  use = {.initialization = Site(warp, lane)};
}

void PhaseCheck::checkSignal(Warp &warp, unsigned lane, BarrierId barrier,
                             bool isDeferred) {
  const Phases &phases = order.getPhases(barrier);
  Uses &use = uses[barrier.getKey()];
  use.lastSignal = Site(warp, lane);
  if (isDeferred)
    use.lastDeferredSignal = use.lastSignal;
  Time phase = phases.getPhase();
  if (phase > 0 && !order[warp].getProgress().knows(phases.stampEnd(1)))
    reporter.fault(
        use.lastSignal,
        formatv(
            "over-arrived barrier: this counts toward phase {0} of {1}, but "
            "follows no wait for phase {2}, and could count toward that",
            phase, barrier.describe(), phase - 1),
        Note{formatv("the last signal of phase {0}", phase - 1),
             use.lastOfPreviousPhase});
}

void PhaseCheck::didPass(Warp &warp, LaneMask lanes, BarrierId barrier,
                         Ordering) {
  if (barrier.kind != BarrierId::Kind::MBarrier)
    return;
  const Phases &phases = order.getPhases(barrier);
  Uses &use = uses[barrier.getKey()];
  Pass pass{order[warp].stampNow(lanes), Site(warp, getFirstLane(lanes))};
  Time phase = phases.getPhase();
  if (phase > 1 && !order[warp].getProgress().knows(phases.stampEnd(2)))
    reporter.fault(
        pass.site,
        formatv(
            "lapped mbarrier: this wait saw the end of phase {0} of {1}, but "
            "nothing orders it after phase {2}, during which it would pass too",
            phase - 1, barrier.describe(), phase - 2),
        Note{formatv("the last signal of phase {0}", phase - 1),
             use.lastOfPreviousPhase});
  erase_if(use.passes, [&](const Pass &earlier) {
    return earlier.stamp.agent == pass.stamp.agent &&
           !(earlier.stamp.lanes & ~lanes);
  });
  use.passes.push_back(pass);
}

void PhaseCheck::didCompletePhase(BarrierId barrier) {
  const Phases &phases = order.getPhases(barrier);
  Uses &use = uses[barrier.getKey()];
  use.lastOfPreviousPhase = use.lastSignal;
  if (barrier.kind != BarrierId::Kind::MBarrier)
    return;
  if (findMBarrier(barrier)->hasDeferredWork())
    reporter.fault(use.lastDeferredSignal,
                   formatv("over-arrived barrier: phase {0} of {1} expects too "
                           "little, and ends while this copy is in flight",
                           phases.getPhase(), barrier.describe()));
  for (auto [stamp, site] : std::exchange(use.passes, {})) {
    LaneMask late = stamp.lanes & ~phases.current.progress.getKnownLanes(stamp);
    if (!late)
      continue;
    site.lane = getFirstLane(late);
    reporter.fault(
        site,
        formatv(
            "lapped mbarrier: phase {0} of {1} can end before this wait has "
            "seen the end of the phase before it, and the wait would then hang",
            phases.getPhase(), barrier.describe()),
        Note{formatv("the last signal of phase {0}", phases.getPhase()),
             use.lastSignal});
  }
}

std::unique_ptr<Observer> makePhaseCheck(const Launch &launch,
                                         HappensBefore &order) {
  return std::make_unique<PhaseCheck>(launch, order);
}

} // namespace tilering::sim
