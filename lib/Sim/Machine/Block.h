//===- Block.h - A thread block and what its warps share --------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_MACHINE_BLOCK_H
#define TILERING_LIB_SIM_MACHINE_BLOCK_H

#include "Machine/Barriers.h"
#include "Machine/Launch.h"
#include "Machine/Warp.h"

#include <deque>
#include <map>

namespace tilering::sim {

class Cluster;

class Block {
public:
  Block(Cluster &cluster, unsigned rank, Dim3 position);
  Block(const Block &) = delete;
  Block &operator=(const Block &) = delete;

  const Launch &getLaunch() const { return launch; }
  Cluster &getCluster() const { return cluster; }
  unsigned getRank() const { return rank; }
  Dim3 getPosition() const { return position; }
  std::string describe() const;
  /// Names the block within a report on its cluster.
  std::string describeAsPeer() const;

  std::deque<Warp> &getWarps() { return warps; }
  unsigned getNumLiveWarps() const { return numLiveWarps; }
  bool hasExited() const { return numLiveWarps == 0; }
  void noteWarpExit();

  /// Starts at `getFirstSharedAddress()`.
  llvm::MutableArrayRef<uint8_t> getSharedMemory() { return sharedMemory; }
  uint64_t getFirstSharedAddress() const {
    return getSharedBase(rank) + firstSharedOffset;
  }
  /// Returns where bytes of `getSharedMemory()` are.
  Location locateSharedBytes(const uint8_t *bytes) const {
    return {Space::Shared,
            getFirstSharedAddress() + (bytes - sharedMemory.data())};
  }

  void addSteps(uint64_t count) { steps += count; }
  bool isOutOfSteps() const { return steps >= launch.options.stepLimit; }

  NamedBarrier &getNamedBarrier(unsigned id) { return namedBarriers[id]; }
  /// Releases the threads at a barrier if all that it expects have arrived.
  void releaseIfComplete(unsigned id);

  /// These check the address, as an access by `lane` of `warp`. The first two
  /// reach only this block, and the last whichever block `location` is in.
  llvm::Error initializeMBarrier(Warp &warp, unsigned lane, Location location,
                                 int64_t arrivals);
  llvm::Error invalidateMBarrier(Warp &warp, unsigned lane, Location location);
  static llvm::Expected<MBarrier &> getMBarrier(Warp &warp, unsigned lane,
                                                Location location);
  /// Returns null if no mbarrier is initialized at the shared `address`.
  MBarrier *findMBarrier(uint64_t address);

  unsigned getFreeRegisters() const { return freeRegisters; }
  /// Gives each thread of `warp` `count` registers, if the pool has enough.
  bool tryToResizeRegisters(Warp &warp, unsigned count);

  /// Ends the life of shared memory, and finishes the copies still in flight.
  void retire();

private:
  const Launch &launch;
  Cluster &cluster;
  unsigned rank;
  Dim3 position;
  std::vector<uint8_t> sharedMemory;
  std::deque<Warp> warps;
  unsigned numLiveWarps;
  uint64_t steps = 0;
  /// In registers for each thread of one warp.
  unsigned freeRegisters = 0;
  std::array<NamedBarrier, NamedBarrier::countPerBlock> namedBarriers;
  std::map<uint64_t, MBarrier> mbarriers;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_BLOCK_H
