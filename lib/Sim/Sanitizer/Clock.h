//===- Clock.h - What is known to have happened -----------------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_SANITIZER_CLOCK_H
#define TILERING_LIB_SIM_SANITIZER_CLOCK_H

#include "Machine/Kernel.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/IntrusiveRefCntPtr.h"

#include <compare>

namespace tilering::sim {

/// Counts an agent's steps from 1.
using Time = uint32_t;

/// Something that acts in an order of its own.
struct Agent {
  enum class Kind : uint8_t {
    /// The index is that of a warp in its cluster, whose lanes act separately.
    Thread,
    PlainCopy,
    BulkRead,
    BulkWrite,
    /// The index is that of the first warp of a warpgroup.
    Product,
    /// The index is a `BarrierId::address`, and the time counts phases. A copy
    /// that signals an mbarrier is a part of its phase.
    NamedBarrier,
    ClusterBarrier,
    MBarrier,
  };

  /// A fence makes a thread's accesses known for a further purpose. Each such
  /// view of them is an agent of its own.
  enum class View : uint8_t {
    Plain,
    ProxyFencedShared,
    ProxyFencedGlobal,
    InitializationFenced,
  };

  Agent() = default;
  Agent(Kind kind, uint32_t index)
      : bits((index << indexShift) | static_cast<uint32_t>(kind)) {}
  auto operator<=>(const Agent &) const = default;

  Kind getKind() const { return static_cast<Kind>(bits % (1 << viewShift)); }
  /// Expects the plain view.
  Agent as(View view) const {
    Agent viewed = *this;
    viewed.bits |= static_cast<uint32_t>(view) << viewShift;
    return viewed;
  }

  static constexpr unsigned viewShift = 3;
  static constexpr unsigned indexShift = 5;
  uint32_t bits = 0;
};

/// A step of some lanes of an agent.
struct Stamp {
  bool operator==(const Stamp &) const = default;
  Stamp as(Agent::View view) const {
    return {cluster, agent.as(view), time, lanes};
  }

  uint32_t cluster = 0;
  Agent agent;
  Time time = 0;
  LaneMask lanes = 0;
};

/// For each lane of each agent, the time up to which its steps are known.
/// Clocks share their parts, so a copy is cheap, and so is a join of two that
/// differ in few clusters.
class Clock {
public:
  Clock() = default;
  /// The stamps must be of one cluster.
  explicit Clock(llvm::ArrayRef<Stamp> stamps);

  /// Equal clocks may fail this test.
  bool operator==(const Clock &other) const { return root == other.root; }
  bool isEmpty() const { return !root; }

  /// Returns those of the stamp's lanes whose step is known.
  LaneMask getKnownLanes(const Stamp &stamp) const;
  bool knows(const Stamp &stamp) const {
    return getKnownLanes(stamp) == stamp.lanes;
  }
  void join(const Clock &other) {
    if (other.root && other.root != root)
      root = root ? merge(root, other.root) : other.root;
  }

private:
  struct Node;
  using NodeRef = llvm::IntrusiveRefCntPtr<const Node>;

  /// A Patricia tree over the numbers of clusters.
  struct Node : llvm::RefCountedBase<Node> {
    /// Whether `cluster` belongs under this node.
    bool spans(uint32_t cluster) const;

    /// The number of some cluster under this node.
    uint32_t key = 0;
    /// The bit that tells the children apart, or 0 in a leaf.
    uint32_t branchBit = 0;
    std::array<NodeRef, 2> children;
    /// Of a leaf, by agent and then by falling time. No lane has two.
    llvm::SmallVector<Stamp, 0> stamps;
  };

  static NodeRef makeLeaf(llvm::ArrayRef<Stamp> stamps);
  static NodeRef makeBranch(uint32_t bit, std::array<NodeRef, 2> children);
  static NodeRef mergeLeaves(const NodeRef &a, const NodeRef &b);
  static NodeRef merge(const NodeRef &a, const NodeRef &b);

  NodeRef root;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_SANITIZER_CLOCK_H
