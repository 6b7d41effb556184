//===- WarpKnowledge.cpp - What the lanes of one warp know ----------------===//

#include "Sanitizer/WarpKnowledge.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace tilering::sim {

using View = Agent::View;

constexpr std::array scopes = {Scope::Block, Scope::Cluster, Scope::Grid};

//===----------------------------------------------------------------------===//
// OwnTimes
//===----------------------------------------------------------------------===//

const OwnTimes::LaneTimes *OwnTimes::find(Agent agent) const {
  for (const auto &[each, laneTimes] : times)
    if (each == agent)
      return &laneTimes;
  return nullptr;
}

OwnTimes::LaneTimes &OwnTimes::getOrAdd(Agent agent) {
  for (auto &[each, laneTimes] : times)
    if (each == agent)
      return laneTimes;
  return times.emplace_back(agent, LaneTimes{}).second;
}

void OwnTimes::raise(Agent agent, LaneMask lanes, Time time) {
  if (time == 0)
    return;
  LaneTimes &laneTimes = getOrAdd(agent);
  for (unsigned lane : eachLane(lanes))
    laneTimes[lane] = std::max(laneTimes[lane], time);
}

void OwnTimes::raise(const OwnTimes &other, LaneMask lanes) {
  for (const auto &[agent, laneTimes] : other.times)
    for (unsigned lane : eachLane(lanes))
      raise(agent, getLaneBit(lane), laneTimes[lane]);
}

Time OwnTimes::get(Agent agent, unsigned lane) const {
  const LaneTimes *laneTimes = find(agent);
  return laneTimes ? (*laneTimes)[lane] : 0;
}

LaneMask OwnTimes::getKnownLanes(const Stamp &stamp) const {
  LaneMask known = 0;
  if (const LaneTimes *laneTimes = find(stamp.agent))
    for (unsigned lane : eachLane(stamp.lanes))
      if ((*laneTimes)[lane] >= stamp.time)
        known |= getLaneBit(lane);
  return known;
}

Clock OwnTimes::share(uint32_t cluster, LaneMask lanes) const {
  SmallVector<Stamp, 16> stamps;
  for (const auto &[agent, laneTimes] : times) {
    stamps.push_back({cluster, agent, laneTimes[getFirstLane(lanes)]});
    for (unsigned lane : eachLane(lanes)) {
      if (stamps.back().time != laneTimes[lane])
        stamps.push_back({cluster, agent, laneTimes[lane]});
      stamps.back().lanes |= getLaneBit(lane);
    }
  }
  return Clock(stamps);
}

//===----------------------------------------------------------------------===//
// Questions
//===----------------------------------------------------------------------===//

/// Returns the lanes of `earlier` that are among `lanes` and know their step.
LaneMask WarpKnowledge::getOwnLanes(LaneMask lanes,
                                    const Stamp &earlier) const {
  lanes &= earlier.lanes;
  if (!lanes || earlier.cluster != cluster)
    return 0;
  if (earlier.agent == Agent(Agent::Kind::Thread, index))
    return lanes;
  return own.getKnownLanes({cluster, earlier.agent, earlier.time, lanes});
}

bool WarpKnowledge::knows(LaneMask lanes, const Stamp &earlier) const {
  Stamp rest = earlier;
  rest.lanes &= ~getOwnLanes(lanes, earlier);
  return !rest.lanes || all_of(groups, [&](const Group &group) {
    return !(group.lanes & lanes) || group.state.known.seen.knows(rest);
  });
}

ProxyOrder WarpKnowledge::getProxyOrder(LaneMask lanes, const Stamp &earlier,
                                        Space space) const {
  Stamp fenced = earlier.as(isShared(space) ? View::ProxyFencedShared
                                            : View::ProxyFencedGlobal);
  LaneMask ownLanes = getOwnLanes(lanes, fenced);
  ProxyOrder order = ProxyOrder::FencedByItself;
  for (const auto &[members, state] : groups) {
    if (!(members & lanes))
      continue;
    const Knowledge &known = state.known;
    Stamp rest = earlier;
    rest.lanes &= ~(ownLanes | known.seen.getKnownLanes(fenced));
    if (!rest.lanes)
      continue;
    if (!(isShared(space) ? known.seenBeforeSharedFence
                          : known.seenBeforeGlobalFence)
             .knows(rest))
      return ProxyOrder::Unfenced;
    order = ProxyOrder::FencedByOthers;
  }
  return order;
}

Clock WarpKnowledge::shareProgress(LaneMask lanes) const {
  Clock shared({stampNow(lanes), lastMeeting});
  shared.join(progress);
  return shared;
}

//===----------------------------------------------------------------------===//
// Synchronization
//===----------------------------------------------------------------------===//

bool WarpKnowledge::State::operator==(const State &other) const {
  return known == other.known && equal(fenced, other.fenced) &&
         equal(observed, other.observed);
}

void WarpKnowledge::update(LaneMask lanes, function_ref<void(State &)> change) {
  for (size_t at = 0; lanes; ++at) {
    LaneMask changed = groups[at].lanes & lanes;
    if (!changed)
      continue;
    lanes &= ~changed;
    State state = groups[at].state;
    change(state);
    groups[at].lanes &= ~changed;
    Group *same = find_if(
        groups, [&](const Group &group) { return group.state == state; });
    if (same != groups.end())
      same->lanes |= changed;
    else
      groups.push_back({changed, std::move(state)});
  }
  erase_if(groups, [](const Group &group) { return !group.lanes; });
}

void WarpKnowledge::learn(LaneMask lanes, const Knowledge &knowledge) {
  if (!knowledge.isEmpty())
    update(lanes, [&](State &state) { state.known.join(knowledge); });
}

Knowledge WarpKnowledge::share(LaneMask lanes) {
  learnOwn(stampNow(lanes));
  Knowledge shared{own.share(cluster, lanes)};
  for (const Group &group : groups)
    if (group.lanes & lanes)
      shared.join(group.state.known);
  return shared;
}

void WarpKnowledge::release(LaneMask lanes, Ordering ordering,
                            Mailbox &mailbox) {
  mailbox.progress.join(shareProgress(lanes));
  if (ordering.releases)
    return mailbox.post(share(lanes), rank, ordering.scope);
  for (Scope scope : scopes) {
    Knowledge fenced{ownAtFence[scope].share(cluster, lanes)};
    for (const Group &group : groups)
      if (group.lanes & lanes)
        fenced.join(group.state.fenced[scope]);
    mailbox.post(fenced, rank, std::min(scope, ordering.scope));
  }
}

void WarpKnowledge::acquire(LaneMask lanes, Ordering ordering,
                            const Mailbox &mailbox) {
  progress.join(mailbox.progress);
  if (ordering.acquires)
    return learn(lanes, mailbox.collect(rank, ordering.scope));
  update(lanes, [&](State &state) {
    for (Scope scope : scopes)
      state.observed[scope].join(
          mailbox.collect(rank, std::min(scope, ordering.scope)));
  });
}

void WarpKnowledge::meet(LaneMask lanes, bool ordersMemory) {
  if (lastMeeting.lanes & ~lanes)
    progress.join(Clock(lastMeeting));
  lastMeeting = stampNow(lanes);
  if (ordersMemory)
    learn(lanes, share(lanes));
}

void WarpKnowledge::fence(LaneMask lanes, Ordering ordering) {
  update(lanes, [&](State &state) {
    if (ordering.acquires)
      state.known.join(state.observed[ordering.scope]);
    if (ordering.releases)
      state.fenced[ordering.scope] = state.known;
  });
  if (!ordering.releases)
    return;
  learnOwn(stampNow(lanes));
  ownAtFence[ordering.scope].raise(own, lanes);
  widestFence = std::max(widestFence, ordering.scope);
}

void WarpKnowledge::fenceProxy(LaneMask lanes, Space space) {
  auto fenceFor = [&](View view, Clock Knowledge::*seenBeforeFence) {
    learnOwn(stampNow(lanes).as(view));
    Agent copies(Agent::Kind::PlainCopy, index);
    for (unsigned lane : eachLane(lanes))
      own.raise(copies.as(view), getLaneBit(lane), own.get(copies, lane));
    update(lanes, [&](State &state) {
      state.known.*seenBeforeFence = state.known.seen;
    });
  };
  if (space != Space::Global)
    fenceFor(View::ProxyFencedShared, &Knowledge::seenBeforeSharedFence);
  if (!isShared(space))
    fenceFor(View::ProxyFencedGlobal, &Knowledge::seenBeforeGlobalFence);
}

void WarpKnowledge::fenceInitializations(LaneMask lanes) {
  Stamp fenced = stampNow(lanes).as(View::InitializationFenced);
  learnOwn(fenced);
  ownAtFence[Scope::Cluster].raise(fenced.agent, lanes, now);
  widestFence = std::max(widestFence, Scope::Cluster);
}

} // namespace tilering::sim
