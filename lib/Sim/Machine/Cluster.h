//===- Cluster.h - Blocks that run together ---------------------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_MACHINE_CLUSTER_H
#define TILERING_LIB_SIM_MACHINE_CLUSTER_H

#include "Machine/Block.h"

#include <list>

namespace tilering::sim {

/// A grid without clusters has clusters of one block.
class Cluster {
public:
  Cluster(const Launch &launch, uint64_t index);
  Cluster(const Cluster &) = delete;
  Cluster &operator=(const Cluster &) = delete;

  const Launch &getLaunch() const { return launch; }
  /// These count clusters, not blocks.
  uint64_t getIndex() const { return index; }
  Dim3 getPosition() const { return position; }

  /// In the order of their ranks. Blocks that have exited stay.
  std::deque<Block> &getBlocks() { return blocks; }
  Block &getBlock(unsigned rank) { return blocks[rank]; }
  unsigned getNumBlocks() const { return blocks.size(); }
  unsigned getNumWarps() { return blocks.size() * blocks[0].getWarps().size(); }

  /// An event is anything that may have ended some warp's wait.
  void noteEvent() { ++events; }
  uint64_t getNumEvents() const { return events; }

  /// Counts the warps with live lanes that the cluster's barrier still lacks.
  unsigned countWarpsMissingAtBarrier();
  void releaseBarrierIfComplete();

  /// What a copy reads while it is in flight.
  enum class Origin : uint8_t { SharedMemory, Elsewhere };

  /// Starts a copy by `lane` of `warp` into the block that has the mbarrier at
  /// `barrier`. It lands, and reports its bytes, once a thread waits there.
  llvm::Error send(Warp &warp, unsigned lane, AsyncCopy copy, Origin origin,
                   Location barrier);

  /// Ends `block`, whose last warp has exited. Fails if a copy between it and a
  /// peer still needs its shared memory.
  llvm::Error retire(Block &block);

private:
  /// A copy in flight from one block to another.
  struct Transfer {
    const Warp &warp;
    unsigned lane;
    unsigned instruction;
    Origin origin;
    const Block &target;
  };

  const Launch &launch;
  uint64_t index;
  Dim3 position;
  uint64_t events = 0;
  std::deque<Block> blocks;
  std::list<Transfer> transfers;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_CLUSTER_H
