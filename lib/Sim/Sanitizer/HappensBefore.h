//===- HappensBefore.h - Follows all synchronization ------------*- C++ -*-===//
//
// The order is the causality order of the PTX memory model, less the order of
// `fence.sc`, which only the interleaving decides.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_SIM_SANITIZER_HAPPENSBEFORE_H
#define TILERING_LIB_SIM_SANITIZER_HAPPENSBEFORE_H

#include "Sanitizer/Reporter.h"
#include "Sanitizer/WarpKnowledge.h"

namespace tilering::sim {

/// The phases of one barrier. Their count runs on when an mbarrier is
/// initialized again.
struct Phases {
  /// Of the end of the current phase, or of the one `phasesAgo` before it.
  Stamp stampEnd(unsigned phasesAgo = 0) const {
    return {cluster, agent, numCompleted + 1 - phasesAgo, allLanes};
  }
  /// The current phase, as the kernel counts.
  Time getPhase() const { return numCompleted - numBeforeInitialization; }

  uint32_t cluster;
  Agent agent;
  Time numCompleted = 0;
  Time numBeforeInitialization = 0;
  Mailbox current;
  Mailbox previous;
};

/// Checks must hear of an event before this does, so that they see the order as
/// it was until then.
class HappensBefore final : public Observer {
public:
  explicit HappensBefore(const Launch &launch) : reporter(launch) {}

  const WarpKnowledge &operator[](const Warp &warp) const {
    return warps[warp.getIndexInCluster()];
  }
  Phases &getPhases(BarrierId barrier);
  Stamp stampCopy(Warp &warp, const CopyIssue &issue, Access side);
  /// Of the product that `warp` is about to issue.
  Stamp stampProduct(const Warp &warp) const;
  /// Whether a cluster has ended without releasing anything to others.
  bool isSealed(uint32_t other) const {
    return other != cluster && !hasReleasedToGrid[other];
  }

  void willRunCluster(Cluster &next) override;
  void didMeet(Warp &warp, const Rendezvous &rendezvous,
               LaneMask lanes) override;
  void willExecute(Warp &warp, const Instruction &instruction,
                   LaneMask lanes) override;
  void didAccess(Warp &warp, const ThreadAccess &access) override;
  void didFence(Warp &warp, LaneMask lanes, Ordering ordering) override;
  void didFenceProxy(Warp &warp, LaneMask lanes, Space space) override;
  void didFenceInitializations(Warp &warp, LaneMask lanes) override;
  void willInitializeMBarrier(Warp &warp, unsigned lane,
                              BarrierId barrier) override;
  void willSignal(Warp &warp, LaneMask lanes, BarrierId barrier, Signal signal,
                  Ordering ordering) override;
  void didCompletePhase(BarrierId barrier) override;
  void didPass(Warp &warp, LaneMask lanes, BarrierId barrier,
               Ordering ordering) override;
  void willIssueCopy(Warp &warp, const CopyIssue &issue) override;
  void willAwaitCopies(Warp &warp, unsigned lane, CopyKind kind, uint64_t count,
                       bool onlyReads) override;
  void willIssueProduct(Warp &warp, const ProductIssue &issue) override;
  void didAwaitProducts(Warp &warp, uint64_t count) override;

private:
  /// What strong writes to one address have released.
  struct Flag {
    Mailbox mailbox;
    /// The last thread to release there, without a time.
    Stamp releaser;
  };

  WarpKnowledge &get(const Warp &warp) {
    return warps[warp.getIndexInCluster()];
  }

  Reporter reporter;
  uint32_t cluster = 0;
  std::vector<WarpKnowledge> warps;
  /// For each warp, when it issued each of its products.
  std::vector<std::vector<Time>> productIssues;
  std::map<uint64_t, Phases> barriers;
  /// By address.
  llvm::DenseMap<uint64_t, Flag> sharedFlags;
  llvm::DenseMap<uint64_t, Flag> globalFlags;
  llvm::BitVector hasReleasedToGrid;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_SANITIZER_HAPPENSBEFORE_H
