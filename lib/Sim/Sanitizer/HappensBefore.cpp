//===- HappensBefore.cpp - Follows all synchronization --------------------===//

#include "Sanitizer/HappensBefore.h"

using namespace llvm;

namespace tilering::sim {

using Kind = Agent::Kind;

void HappensBefore::willRunCluster(Cluster &next) {
  cluster = next.getIndex();
  hasReleasedToGrid.push_back(false);
  warps.clear();
  for (Block &block : next.getBlocks())
    for (const Warp &warp : block.getWarps())
      warps.emplace_back(cluster, block.getRank(), warp.getIndexInCluster());
  productIssues.assign(warps.size(), {});
  barriers.clear();
  sharedFlags.clear();
}

//===----------------------------------------------------------------------===//
// Threads
//===----------------------------------------------------------------------===//

void HappensBefore::willExecute(Warp &warp, const Instruction &,
                                LaneMask lanes) {
  if (!get(warp).tick())
    reporter.fault(Site(warp, getFirstLane(lanes)),
                   "the sanitizer cannot follow a warp for 2^32 steps");
}

void HappensBefore::didMeet(Warp &warp, const Rendezvous &rendezvous,
                            LaneMask lanes) {
  get(warp).meet(lanes, rendezvous.ordersMemory);
}

void HappensBefore::didFence(Warp &warp, LaneMask lanes, Ordering ordering) {
  get(warp).fence(lanes, ordering);
}

void HappensBefore::didFenceProxy(Warp &warp, LaneMask lanes, Space space) {
  get(warp).fenceProxy(lanes, space);
}

void HappensBefore::didFenceInitializations(Warp &warp, LaneMask lanes) {
  get(warp).fenceInitializations(lanes);
}

void HappensBefore::didAccess(Warp &warp, const ThreadAccess &access) {
  auto [space, address] = access.location;
  if (access.ordering.scope == Scope::None ||
      (!isShared(space) && space != Space::Global))
    return;
  WarpKnowledge &knowledge = get(warp);
  auto &flags = isShared(space) ? sharedFlags : globalFlags;
  Stamp thread = knowledge.stamp(Kind::Thread, 0, access.owners);
  if (auto found = flags.find(address); found != flags.end()) {
    auto &[mailbox, releaser] = found->second;
    mailbox.enterCluster(cluster);
    if (access.reads())
      knowledge.acquire(access.owners, access.ordering, mailbox);
    // A read-modify-write carries a release on, and so does the same thread.
    if (access.kind == ThreadAccess::Kind::Store && releaser != thread)
      flags.erase(found);
  }
  Scope scope = knowledge.getReleaseScope(access.ordering);
  if (!access.writes() || scope == Scope::None)
    return;
  Flag &flag = flags[address];
  flag.releaser = thread;
  flag.mailbox.enterCluster(cluster);
  knowledge.release(access.owners, access.ordering, flag.mailbox);
  if (scope == Scope::Grid)
    hasReleasedToGrid.set(cluster);
}

//===----------------------------------------------------------------------===//
// Barriers
//===----------------------------------------------------------------------===//

static Kind getAgentKind(BarrierId barrier) {
  if (barrier.kind == BarrierId::Kind::MBarrier)
    return Kind::MBarrier;
  return barrier.kind == BarrierId::Kind::Named ? Kind::NamedBarrier
                                                : Kind::ClusterBarrier;
}

Phases &HappensBefore::getPhases(BarrierId barrier) {
  return barriers
      .try_emplace(barrier.getKey(), cluster,
                   Agent(getAgentKind(barrier), barrier.address))
      .first->second;
}

void HappensBefore::willInitializeMBarrier(Warp &, unsigned,
                                           BarrierId barrier) {
  Phases &phases = getPhases(barrier);
  phases.numBeforeInitialization = phases.numCompleted;
  phases.current = phases.previous = {};
}

void HappensBefore::willSignal(Warp &warp, LaneMask lanes, BarrierId barrier,
                               Signal signal, Ordering ordering) {
  WarpKnowledge &knowledge = get(warp);
  Mailbox &mailbox = getPhases(barrier).current;
  if (signal != Signal::ArrivalAfterCopies)
    return knowledge.release(lanes, ordering, mailbox);
  SmallVector<Stamp, warpSize> copies;
  for (unsigned lane : eachLane(lanes))
    copies.push_back(
        knowledge.stamp(Kind::PlainCopy,
                        warp.getCopyQueue(CopyKind::Plain, lane).getNumIssued(),
                        getLaneBit(lane)));
  mailbox.post({Clock(copies)}, warp.getBlock().getRank(), Scope::Block);
  mailbox.progress.join(knowledge.shareProgress(lanes));
}

void HappensBefore::didCompletePhase(BarrierId barrier) {
  Phases &phases = getPhases(barrier);
  Clock end(phases.stampEnd());
  ++phases.numCompleted;
  phases.current.progress.join(end);
  if (barrier.kind != BarrierId::Kind::MBarrier) {
    phases.previous = std::exchange(phases.current, {});
    return;
  }
  phases.current.post({end}, getRankOf(barrier.address), Scope::Block);
  // Arrivals are read-modify-writes, so they carry earlier phases on.
  phases.previous = phases.current;
}

void HappensBefore::didPass(Warp &warp, LaneMask lanes, BarrierId barrier,
                            Ordering ordering) {
  get(warp).acquire(lanes, ordering, getPhases(barrier).previous);
}

//===----------------------------------------------------------------------===//
// Copies
//===----------------------------------------------------------------------===//

Stamp HappensBefore::stampCopy(Warp &warp, const CopyIssue &issue,
                               Access side) {
  LaneMask issuer = getLaneBit(issue.lane);
  auto stampNext = [&](CopyKind queue, Kind kind) {
    return get(warp).stamp(
        kind, warp.getCopyQueue(queue, issue.lane).getNumIssued() + 1, issuer);
  };
  if (issue.completion == CopyIssue::Completion::PlainGroup)
    return stampNext(CopyKind::Plain, Kind::PlainCopy);
  if (issue.completion == CopyIssue::Completion::BulkGroup)
    return stampNext(CopyKind::Bulk,
                     side == Access::Read ? Kind::BulkRead : Kind::BulkWrite);
  Stamp stamp = getPhases(BarrierId::getMBarrier(issue.barrier)).stampEnd();
  stamp.lanes = issuer;
  return stamp;
}

/// The copy releases its own accesses, and none of its issuer's.
void HappensBefore::willIssueCopy(Warp &warp, const CopyIssue &issue) {
  if (issue.completion == CopyIssue::Completion::MBarrier)
    getPhases(BarrierId::getMBarrier(issue.barrier))
        .current.progress.join(get(warp).shareProgress(getLaneBit(issue.lane)));
}

void HappensBefore::willAwaitCopies(Warp &warp, unsigned lane, CopyKind kind,
                                    uint64_t count, bool onlyReads) {
  WarpKnowledge &knowledge = get(warp);
  auto learn = [&](Kind agent) {
    knowledge.learnOwn(knowledge.stamp(agent, count, getLaneBit(lane)));
  };
  learn(kind == CopyKind::Plain ? Kind::PlainCopy : Kind::BulkRead);
  if (kind == CopyKind::Bulk && !onlyReads)
    learn(Kind::BulkWrite);
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

Stamp HappensBefore::stampProduct(const Warp &warp) const {
  Time time = productIssues[warp.getIndexInCluster()].size() + 1;
  return {cluster, Agent(Kind::Product, warp.getWarpgroupInCluster()), time,
          allLanes};
}

void HappensBefore::willIssueProduct(Warp &warp, const ProductIssue &) {
  productIssues[warp.getIndexInCluster()].push_back(
      get(warp).stampNow(allLanes).time);
}

/// A product is one operation of four warps, so all have issued it.
void HappensBefore::didAwaitProducts(Warp &warp, uint64_t count) {
  if (count == 0)
    return;
  Stamp last = stampProduct(warp);
  last.time = count;
  get(warp).learn(allLanes, {Clock(last)});
  SmallVector<Stamp, 1 + warpsPerWarpgroup> issues = {last};
  for (unsigned member = 0; member < warpsPerWarpgroup; ++member) {
    unsigned index = warp.getWarpgroupInCluster() + member;
    if (count <= productIssues[index].size())
      issues.push_back(warps[index].stamp(
          Kind::Thread, productIssues[index][count - 1], allLanes));
  }
  get(warp).learnProgress(Clock(issues));
}

} // namespace tilering::sim
