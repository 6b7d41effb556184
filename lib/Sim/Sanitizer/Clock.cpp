//===- Clock.cpp - What is known to have happened -------------------------===//

#include "Sanitizer/Clock.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace tilering::sim {

static bool comesFirst(const Stamp &a, const Stamp &b) {
  return a.agent != b.agent ? a.agent < b.agent : a.time > b.time;
}

/// Leaves each lane of the sorted `stamps` only its latest, and one stamp for
/// each agent and time.
static void normalize(SmallVectorImpl<Stamp> &stamps) {
  size_t size = 0;
  LaneMask covered = 0;
  for (Stamp stamp : stamps) {
    Stamp *last = size > 0 && stamps[size - 1].agent == stamp.agent
                      ? &stamps[size - 1]
                      : nullptr;
    if (!last)
      covered = 0;
    stamp.lanes &= ~covered;
    covered |= stamp.lanes;
    if (last && last->time == stamp.time)
      last->lanes |= stamp.lanes;
    else if (stamp.lanes && stamp.time > 0)
      stamps[size++] = stamp;
  }
  stamps.truncate(size);
}

Clock::Clock(ArrayRef<Stamp> stamps) {
  SmallVector<Stamp, 16> sorted(stamps);
  sort(sorted, comesFirst);
  normalize(sorted);
  if (!sorted.empty())
    root = makeLeaf(sorted);
}

bool Clock::Node::spans(uint32_t cluster) const {
  return bit_floor(cluster ^ key) <= branchBit;
}

LaneMask Clock::getKnownLanes(const Stamp &stamp) const {
  const Node *node = root.get();
  while (node && node->branchBit)
    node = node->children[(stamp.cluster & node->branchBit) != 0].get();
  if (!node || node->key != stamp.cluster)
    return 0;
  const Stamp *known = partition_point(node->stamps, [&](const Stamp &each) {
    return each.agent < stamp.agent;
  });
  LaneMask lanes = 0;
  for (; known != node->stamps.end() && !comesFirst(stamp, *known); ++known)
    lanes |= known->lanes;
  return lanes & stamp.lanes;
}

Clock::NodeRef Clock::makeLeaf(ArrayRef<Stamp> stamps) {
  auto leaf = makeIntrusiveRefCnt<Node>();
  leaf->key = stamps.front().cluster;
  leaf->stamps.assign(stamps);
  return leaf;
}

Clock::NodeRef Clock::makeBranch(uint32_t bit,
                                 std::array<NodeRef, 2> children) {
  auto branch = makeIntrusiveRefCnt<Node>();
  branch->key = children[0]->key;
  branch->branchBit = bit;
  branch->children = std::move(children);
  return branch;
}

Clock::NodeRef Clock::mergeLeaves(const NodeRef &a, const NodeRef &b) {
  SmallVector<Stamp, 128> merged;
  merged.resize_for_overwrite(a->stamps.size() + b->stamps.size());
  std::merge(a->stamps.begin(), a->stamps.end(), b->stamps.begin(),
             b->stamps.end(), merged.begin(), comesFirst);
  normalize(merged);
  if (merged == b->stamps)
    return b;
  return merged == a->stamps ? a : makeLeaf(merged);
}

/// Returns `b`, or else `a`, if that already is the result.
Clock::NodeRef Clock::merge(const NodeRef &a, const NodeRef &b) {
  if (a == b)
    return b;
  bool isAWider = a->branchBit > b->branchBit;
  const NodeRef &wide = isAWider ? a : b;
  const NodeRef &other = isAWider ? b : a;
  if (!wide->spans(other->key)) {
    uint32_t bit = bit_floor(a->key ^ b->key);
    return a->key & bit ? makeBranch(bit, {b, a}) : makeBranch(bit, {a, b});
  }
  if (!wide->branchBit)
    return mergeLeaves(a, b);

  std::array<NodeRef, 2> children = wide->children;
  if (a->branchBit == b->branchBit) {
    for (auto [child, ofA] : zip_equal(children, a->children))
      child = merge(ofA, child);
  } else {
    NodeRef &child = children[(other->key & wide->branchBit) != 0];
    child = isAWider ? merge(child, b) : merge(a, child);
  }
  if (children == b->children)
    return b;
  return children == a->children ? a : makeBranch(wide->branchBit, children);
}

} // namespace tilering::sim
