//===- RaceCheck.cpp - Finds races and missing proxy fences ---------------===//
//
// Two accesses to a byte race if one writes, neither happens before the other,
// and they are not both strong in a scope that includes the other. A copy or a
// product is checked at its issue, and lasts until its end is known.
//
//===----------------------------------------------------------------------===//

#include "Sanitizer/AccessHistory.h"
#include "Sanitizer/Checks.h"

using namespace llvm;

namespace tilering::sim {

using Traits = AccessRecord::Traits;

namespace {
/// An access that is being checked.
struct Accessor {
  const Warp &warp;
  /// These lanes must be ordered after earlier accesses.
  LaneMask lanes;
  AccessRecord record;
  bool usesMBarrier = false;
  bool changesNothing = false;
  /// Neighbouring lines mostly have the same history, which is judged once.
  std::array<Stamp, 4> approved = {};
  unsigned numApproved = 0;
};

class RaceCheck final : public Observer {
public:
  RaceCheck(const Launch &launch, HappensBefore &order)
      : reporter(launch), order(order),
        warpsPerBlock(divideCeil(launch.getNumThreads(), warpSize)),
        sharedScope(product_of(launch.clusterSize) > 1 ? Scope::Cluster
                                                       : Scope::Block) {}

  void willRunCluster(Cluster &) override { sharedHistory = {}; }
  void didAccess(Warp &warp, const ThreadAccess &access) override;
  void willIssueCopy(Warp &warp, const CopyIssue &issue) override;
  void willIssueProduct(Warp &warp, const ProductIssue &issue) override;

  void willInitializeMBarrier(Warp &warp, unsigned lane,
                              BarrierId barrier) override {
    accessMBarrier(warp, order[warp].stampNow(getLaneBit(lane)), barrier,
                   Traits{.writes = true, .initializesMBarrier = true});
  }
  void willInvalidateMBarrier(Warp &warp, unsigned lane,
                              BarrierId barrier) override {
    accessMBarrier(warp, order[warp].stampNow(getLaneBit(lane)), barrier,
                   Traits{.writes = true});
  }
  void willSignal(Warp &warp, LaneMask lanes, BarrierId barrier, Signal,
                  Ordering) override {
    useBarrier(warp, lanes, barrier);
  }
  void didFailTest(Warp &warp, LaneMask lanes, BarrierId barrier) override {
    useBarrier(warp, lanes, barrier);
  }
  void didPass(Warp &warp, LaneMask lanes, BarrierId barrier,
               Ordering) override {
    useBarrier(warp, lanes, barrier);
  }

private:
  void useBarrier(Warp &warp, LaneMask lanes, BarrierId barrier);
  void accessMBarrier(Warp &warp, Stamp stamp, BarrierId barrier,
                      Traits traits);
  /// Checks an access against the history, and adds it.
  void check(Accessor &accessor, Location location, uint64_t size);
  void checkLine(Accessor &accessor, const LineHistory &line, Location start);
  /// Judges two accesses that conflict in the line at `start`.
  void judge(Accessor &accessor, const AccessRecord &earlier, Location start);
  bool isOrdered(const Accessor &accessor, const AccessRecord &earlier) const;
  bool areMorallyStrong(const AccessRecord &a, const AccessRecord &b) const;
  Scope getCommonScope(const AccessRecord &a, const AccessRecord &b) const;
  void reportRace(const Accessor &accessor, const AccessRecord &earlier,
                  Location location);
  void checkProxyFence(const Accessor &accessor, const AccessRecord &earlier,
                       Location location);

  Reporter reporter;
  HappensBefore &order;
  unsigned warpsPerBlock;
  /// Includes every thread that can reach some block's shared memory.
  Scope sharedScope;
  AccessHistory sharedHistory;
  AccessHistory globalHistory;
};
} // namespace

static Accessor makeAccessor(const Warp &warp, Stamp stamp, Traits traits) {
  return {warp,
          stamp.lanes,
          {.stamp = stamp,
           .instruction = warp.getCurrentInstruction(),
           .warp = static_cast<uint8_t>(warp.getIndexInCluster()),
           .traits = traits}};
}

//===----------------------------------------------------------------------===//
// Verdicts
//===----------------------------------------------------------------------===//

static Site getSite(const AccessRecord &access) {
  return {access.stamp.cluster, access.warp, getFirstLane(access.stamp.lanes),
          access.instruction};
}

static StringRef getVerb(const AccessRecord &access) {
  return access.traits.writes ? "write" : "read";
}

static std::string describe(const AccessRecord &access) {
  Agent::Kind kind = access.stamp.agent.getKind();
  if (access.traits.initializesMBarrier)
    return "the initialization of the mbarrier";
  if (kind == Agent::Kind::Thread)
    return ("a " + getVerb(access) + " by another thread").str();
  return formatv("the end of a {0} that {1}s it",
                 kind == Agent::Kind::Product ? "wgmma" : "copy",
                 getVerb(access));
}

static Note makeNote(const AccessRecord &earlier) {
  return {("the earlier " + getVerb(earlier)).str(), getSite(earlier)};
}

Scope RaceCheck::getCommonScope(const AccessRecord &a,
                                const AccessRecord &b) const {
  if (a.stamp.cluster != b.stamp.cluster)
    return Scope::Grid;
  return a.warp / warpsPerBlock == b.warp / warpsPerBlock ? Scope::Block
                                                          : Scope::Cluster;
}

bool RaceCheck::areMorallyStrong(const AccessRecord &a,
                                 const AccessRecord &b) const {
  return a.traits.isAsyncProxy == b.traits.isAsyncProxy &&
         std::min(a.traits.scope, b.traits.scope) >= getCommonScope(a, b);
}

bool RaceCheck::isOrdered(const Accessor &accessor,
                          const AccessRecord &earlier) const {
  const WarpKnowledge &knowledge = order[accessor.warp];
  // What has ended in the async proxy has left nothing in a cache to release.
  Agent::Kind kind = earlier.stamp.agent.getKind();
  if (accessor.record.traits.isAsyncProxy && earlier.traits.isAsyncProxy &&
      (kind == Agent::Kind::Product || kind == Agent::Kind::MBarrier) &&
      knowledge.getProgress().knows(earlier.stamp))
    return true;
  return knowledge.knows(accessor.lanes, earlier.stamp) ||
         (earlier.traits.initializesMBarrier &&
          knowledge.knows(accessor.lanes,
                          earlier.stamp.as(Agent::View::InitializationFenced)));
}

void RaceCheck::reportRace(const Accessor &accessor,
                           const AccessRecord &earlier, Location location) {
  const AccessRecord &access = accessor.record;
  if (accessor.changesNothing && earlier.traits.writes &&
      earlier.instruction == access.instruction &&
      getCommonScope(earlier, access) == Scope::Block)
    return reporter.warn(Assumption::SameValueStores, getSite(access),
                         "several threads store the same value to " +
                             describe(location) + " without order",
                         makeNote(earlier));
  // Name lanes that the fault is true of.
  AccessRecord culprit = earlier;
  AccessRecord victim = access;
  for (unsigned lane : eachLane(accessor.lanes)) {
    for (unsigned other : eachLane(earlier.stamp.lanes)) {
      culprit.stamp.lanes = getLaneBit(other);
      victim.stamp.lanes = getLaneBit(lane);
      if (order[accessor.warp].knows(victim.stamp.lanes, culprit.stamp))
        continue;
      return reporter.fault(
          getSite(victim),
          formatv("race: this {0} of {1} is not ordered after {2}",
                  accessor.usesMBarrier ? "use" : getVerb(access),
                  describe(location), describe(earlier)),
          makeNote(culprit));
    }
  }
  llvm_unreachable("some pair of lanes is unordered");
}

void RaceCheck::checkProxyFence(const Accessor &accessor,
                                const AccessRecord &earlier,
                                Location location) {
  const AccessRecord &access = accessor.record;
  ProxyOrder proxyOrder = order[accessor.warp].getProxyOrder(
      accessor.lanes, earlier.stamp, location.space);
  Agent::Kind kind = earlier.stamp.agent.getKind();
  // A copy cannot fence its own accesses.
  if (proxyOrder == ProxyOrder::FencedByOthers && kind == Agent::Kind::Thread)
    reporter.warn(
        Assumption::FenceByAnotherThread, getSite(access),
        "the proxy fence for " + describe(location) +
            " comes after the barrier, and not in the thread that accessed it",
        makeNote(earlier));
  if (proxyOrder != ProxyOrder::Unfenced)
    return;
  std::string cause =
      formatv("missing proxy fence: this {0} of {1} is in the async proxy, and "
              "no fence.proxy.async orders it after a generic {2}",
              getVerb(access), describe(location), getVerb(earlier));
  if (kind == Agent::Kind::PlainCopy &&
      access.stamp.agent.getKind() == Agent::Kind::Product)
    reporter.warn(Assumption::UnfencedCopyBeforeProduct, getSite(access), cause,
                  makeNote(earlier));
  else
    reporter.fault(getSite(access), cause, makeNote(earlier));
}

void RaceCheck::judge(Accessor &accessor, const AccessRecord &earlier,
                      Location start) {
  if (is_contained(accessor.approved, earlier.stamp) || reporter.hasFault())
    return;
  const AccessRecord &access = accessor.record;
  Location location =
      start + countr_zero<ByteMask>(earlier.bytes & access.bytes);
  if (!isOrdered(accessor, earlier))
    return reportRace(accessor, earlier, location);
  // The end of asynchronous work implies a fence in the other direction.
  if (access.traits.isAsyncProxy && !earlier.traits.isAsyncProxy)
    checkProxyFence(accessor, earlier, location);
  accessor.approved[accessor.numApproved++ % accessor.approved.size()] =
      earlier.stamp;
}

void RaceCheck::checkLine(Accessor &accessor, const LineHistory &line,
                          Location start) {
  const AccessRecord &access = accessor.record;
  for (const AccessRecord &earlier : line.getWeakWrites())
    if (earlier.bytes & access.bytes)
      judge(accessor, earlier, start);
  // Strong writes to these bytes precede a read that precedes the access.
  ByteMask observed = 0;
  for (const AccessRecord &earlier : reverse(line.getRivals(access))) {
    ByteMask overlap = earlier.bytes & access.bytes;
    if (!overlap || (earlier.traits.writes && !(overlap & ~observed)))
      continue;
    if ((earlier.traits.writes || access.traits.writes) &&
        !areMorallyStrong(earlier, access))
      judge(accessor, earlier, start);
    if (earlier.traits.observes && isOrdered(accessor, earlier))
      observed |= overlap;
  }
}

void RaceCheck::check(Accessor &accessor, Location location, uint64_t size) {
  bool isInShared = isShared(location.space);
  if (!isInShared && location.space != Space::Global)
    return;
  AccessHistory &history = isInShared ? sharedHistory : globalHistory;
  AccessRecord &access = accessor.record;
  access.traits.hasFullScope =
      access.traits.scope >= (isInShared ? sharedScope : Scope::Grid);
  auto isSealed = [&](uint32_t cluster) { return order.isSealed(cluster); };
  for (uint64_t at = location.address, end = at + size; at < end;) {
    uint64_t start = alignDown(at, LineHistory::sizeInBytes);
    uint64_t next = std::min(end, start + LineHistory::sizeInBytes);
    access.bytes = maskTrailingOnes<uint32_t>(next - at) << (at - start);
    LineHistory &line = history.getLine(at);
    checkLine(accessor, line, {location.space, start});
    line.add(access, isSealed);
    at = next;
  }
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

void RaceCheck::didAccess(Warp &warp, const ThreadAccess &access) {
  Scope scope = access.ordering.scope;
  Accessor accessor =
      makeAccessor(warp, order[warp].stampNow(access.owners),
                   Traits{.writes = access.writes(),
                          .observes = access.reads() && scope != Scope::None,
                          .scope = scope});
  accessor.changesNothing = access.changesNothing;
  check(accessor, access.location, access.size);
}

/// Uses of an mbarrier do not race with each other, so they count as reads.
void RaceCheck::useBarrier(Warp &warp, LaneMask lanes, BarrierId barrier) {
  if (barrier.kind == BarrierId::Kind::MBarrier)
    accessMBarrier(warp, order[warp].stampNow(lanes), barrier, Traits());
}

void RaceCheck::accessMBarrier(Warp &warp, Stamp stamp, BarrierId barrier,
                               Traits traits) {
  Accessor accessor = makeAccessor(warp, stamp, traits);
  accessor.usesMBarrier = !traits.writes;
  check(accessor, {Space::Shared, barrier.address}, MBarrier::sizeInBytes);
}

void RaceCheck::willIssueCopy(Warp &warp, const CopyIssue &issue) {
  const AsyncCopy &copy = issue.copy;
  bool isBulk = issue.completion != CopyIssue::Completion::PlainGroup &&
                copy.getSourceSpace();
  Scope reductionScope = isBulk ? Scope::Grid : Scope::Cluster;
  Accessor reader =
      makeAccessor(warp, order.stampCopy(warp, issue, Access::Read),
                   Traits{.isAsyncProxy = isBulk});
  Accessor writer = makeAccessor(
      warp, order.stampCopy(warp, issue, Access::Write),
      Traits{.writes = true,
             .isAsyncProxy = isBulk,
             .scope = copy.reduces() ? reductionScope : Scope::None});

  if (issue.completion == CopyIssue::Completion::MBarrier) {
    accessMBarrier(warp, writer.record.stamp,
                   BarrierId::getMBarrier(issue.barrier), Traits());
    for (const AccessRecord &earlier :
         sharedHistory.getLine(issue.barrier).getWeakWrites()) {
      bool isOfBarrier =
          earlier.bytes >> (issue.barrier % LineHistory::sizeInBytes) & 1;
      if (isBulk && isOfBarrier &&
          !order[warp].knows(
              writer.lanes,
              earlier.stamp.as(Agent::View::InitializationFenced)) &&
          order[warp].getProxyOrder(writer.lanes, earlier.stamp,
                                    Space::Shared) == ProxyOrder::Unfenced)
        reporter.warn(Assumption::UnfencedInitialization,
                      Site(warp, issue.lane),
                      "neither fence.mbarrier_init nor a proxy fence lies "
                      "between an mbarrier's initialization and this copy",
                      Note{"the initialization", getSite(earlier)});
    }
  }
  for (const AsyncCopy::Piece &piece : copy.getPieces()) {
    if (std::optional<Location> source = copy.getSource(piece))
      check(reader, *source, piece.size);
    check(writer, copy.getDestination(piece), piece.size);
  }
}

void RaceCheck::willIssueProduct(Warp &warp, const ProductIssue &issue) {
  Accessor reader = makeAccessor(warp, order.stampProduct(warp),
                                 Traits{.isAsyncProxy = true});
  for (const SharedMatrix *matrix : {&issue.a, &issue.b})
    for (const uint8_t *chunk : matrix->chunks)
      check(reader, warp.getBlock().locateSharedBytes(chunk),
            SharedMatrix::chunkBytes);
}

std::unique_ptr<Observer> makeRaceCheck(const Launch &launch,
                                        HappensBefore &order) {
  return std::make_unique<RaceCheck>(launch, order);
}

} // namespace tilering::sim
