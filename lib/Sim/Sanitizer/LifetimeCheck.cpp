//===- LifetimeCheck.cpp - Keeps accesses within a block's life -----------===//

#include "Sanitizer/Checks.h"

#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace tilering::sim {

namespace {
class LifetimeCheck final : public Observer {
public:
  LifetimeCheck(const Launch &launch, HappensBefore &order)
      : reporter(launch), order(order) {}

  void willRunCluster(Cluster &cluster) override {
    duties.assign(cluster.getNumBlocks(), {});
    lastIssues.assign(cluster.getNumWarps(), {});
  }
  void didAccess(Warp &warp, const ThreadAccess &access) override {
    if (access.location.space == Space::ClusterShared)
      reach(warp, access.owners, access.location.address);
  }
  void willSignal(Warp &warp, LaneMask lanes, BarrierId barrier, Signal,
                  Ordering) override {
    if (barrier.kind == BarrierId::Kind::MBarrier)
      reach(warp, lanes, barrier.address);
  }
  void willIssueCopy(Warp &warp, const CopyIssue &issue) override;
  void willIssueProduct(Warp &warp, const ProductIssue &) override {
    lastIssues[warp.getIndexInCluster()].product = Site(warp, 0);
  }
  void didExit(Block &block) override;

private:
  /// A use of a block's shared memory, whose end the block must wait for.
  struct Duty {
    Stamp stamp;
    Site site;
  };

  /// The newest work of each kind that completes through groups.
  struct LastIssues {
    std::array<std::optional<Site>, warpSize> plain;
    std::array<std::optional<Site>, warpSize> bulk;
    Site product;
  };

  void reach(Warp &warp, LaneMask lanes, uint64_t address);
  void addDuty(unsigned rank, Stamp stamp, Site site) {
    duties[rank][{stamp.agent.bits, stamp.lanes}] = {stamp, site};
  }
  void checkGroups(Warp &warp);

  Reporter reporter;
  HappensBefore &order;
  /// For each block, the latest by each set of lanes of an agent.
  std::vector<MapVector<std::pair<uint32_t, uint64_t>, Duty>> duties;
  std::vector<LastIssues> lastIssues;
};
} // namespace

void LifetimeCheck::reach(Warp &warp, LaneMask lanes, uint64_t address) {
  Block &target = warp.getBlock().getCluster().getBlock(getRankOf(address));
  if (&target == &warp.getBlock())
    return;
  Site site(warp, getFirstLane(lanes));
  addDuty(target.getRank(), order[warp].stampNow(lanes), site);
  auto hasStarted = [&](const Warp &peer) {
    return order[warp].getProgress().getKnownLanes(
        order[peer].stamp(Agent::Kind::Thread, 1, allLanes));
  };
  if (none_of(target.getWarps(), hasStarted))
    reporter.fault(site, "nothing orders this access after the start of " +
                             target.describeAsPeer());
}

void LifetimeCheck::willIssueCopy(Warp &warp, const CopyIssue &issue) {
  Site site(warp, issue.lane);
  LastIssues &last = lastIssues[warp.getIndexInCluster()];
  if (issue.completion == CopyIssue::Completion::PlainGroup) {
    last.plain[issue.lane] = site;
  } else if (issue.completion == CopyIssue::Completion::BulkGroup) {
    last.bulk[issue.lane] = site;
  } else {
    Stamp end = order.stampCopy(warp, issue, Access::Write);
    addDuty(getRankOf(issue.barrier), end, site);
    if (isShared(issue.copy.getSourceSpace().value_or(Space::Global)))
      addDuty(warp.getBlock().getRank(), end, site);
  }
}

void LifetimeCheck::checkGroups(Warp &warp) {
  const LastIssues &last = lastIssues[warp.getIndexInCluster()];
  const WgmmaQueue &products = warp.getWgmmaQueue();
  if (!products.hasRetired(products.getNumIssued()))
    reporter.fault(last.product,
                   "the block exits before this wgmma is awaited");
  for (unsigned lane = 0; lane < warpSize; ++lane) {
    if (const std::optional<Site> &site = last.bulk[lane]) {
      const CopyQueue &queue = warp.getCopyQueue(CopyKind::Bulk, lane);
      if (!queue.hasRead(queue.getNumIssued()))
        reporter.fault(
            *site,
            "the block exits while this store still reads its shared memory");
      else if (!queue.hasFinished(queue.getNumIssued()))
        reporter.warn(
            Assumption::ExitBeforeStoreWrites, *site,
            "the block exits after waiting only for the reads of this store");
    }
    if (const std::optional<Site> &site = last.plain[lane]) {
      const CopyQueue &queue = warp.getCopyQueue(CopyKind::Plain, lane);
      if (!queue.hasFinished(queue.getNumIssued()))
        reporter.warn(Assumption::ExitBeforeCopyLands, *site,
                      "the block exits before this copy is awaited");
    }
  }
}

void LifetimeCheck::didExit(Block &block) {
  Clock progress;
  for (Warp &warp : block.getWarps()) {
    checkGroups(warp);
    progress.join(order[warp].getProgress());
  }
  for (const auto &[stamp, site] : make_second_range(duties[block.getRank()])) {
    if (progress.knows(stamp))
      continue;
    if (stamp.agent.getKind() == Agent::Kind::Thread)
      reporter.fault(site,
                     "block exits under a peer: nothing orders the exit of " +
                         block.describeAsPeer() + " after this access");
    else
      reporter.fault(
          site,
          "nothing orders the exit of " + block.describeAsPeer() +
              " after the end of this copy, which uses its shared memory");
  }
}

std::unique_ptr<Observer> makeLifetimeCheck(const Launch &launch,
                                            HappensBefore &order) {
  return std::make_unique<LifetimeCheck>(launch, order);
}

} // namespace tilering::sim
