//===- Knowledge.h - What passes between threads ----------------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_SANITIZER_KNOWLEDGE_H
#define TILERING_LIB_SIM_SANITIZER_KNOWLEDGE_H

#include "Machine/Observer.h"
#include "Sanitizer/Clock.h"

namespace tilering::sim {

/// The accesses to memory that are ordered before some point.
struct Knowledge {
  bool operator==(const Knowledge &) const = default;

  bool isEmpty() const { return seen.isEmpty(); }
  void join(const Knowledge &other) {
    seen.join(other.seen);
    seenBeforeSharedFence.join(other.seenBeforeSharedFence);
    seenBeforeGlobalFence.join(other.seenBeforeGlobalFence);
  }

  Clock seen;
  /// What some thread on the way had seen at a proxy fence for that memory.
  Clock seenBeforeSharedFence;
  Clock seenBeforeGlobalFence;
};

/// What has been released at a barrier or at an address. A release reaches an
/// acquire only if the scope of each includes the other's thread.
class Mailbox {
public:
  /// Forgets what only the threads of another cluster could collect.
  void enterCluster(uint32_t index);

  void post(const Knowledge &knowledge, unsigned rank, Scope scope);
  Knowledge collect(unsigned rank, Scope scope) const;

  /// What was executed before the posts, whatever their ordering and scope.
  Clock progress;

private:
  uint32_t cluster = 0;
  Knowledge forGrid;
  Knowledge forCluster;
  /// By rank.
  llvm::SmallVector<Knowledge, 1> forBlocks;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_SANITIZER_KNOWLEDGE_H
