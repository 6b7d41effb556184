//===- Block.h - A thread block and what its warps share --------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_MACHINE_BLOCK_H
#define TILERING_LIB_SIM_MACHINE_BLOCK_H

#include "Machine/Barriers.h"
#include "Machine/Warp.h"
#include "tilering/Sim/Simulator.h"

#include <deque>
#include <map>

namespace tilering::sim {

/// What all blocks of a grid have in common.
struct Launch {
  unsigned getNumThreads() const {
    return blockSize[0] * blockSize[1] * blockSize[2];
  }

  const Kernel &kernel;
  const Options &options;
  GlobalMemory &memory;
  llvm::MutableArrayRef<uint8_t> parameters;
  Dim3 gridSize;
  Dim3 blockSize;
  uint32_t dynamicSharedBytes;
  Dim3 clusterSize = {1, 1, 1};
};

/// Returns `(x, y, z)`.
std::string formatDim3(Dim3 value);

class Block {
public:
  Block(const Launch &launch, Dim3 position);
  Block(const Block &) = delete;
  Block &operator=(const Block &) = delete;

  const Launch &getLaunch() const { return launch; }
  Dim3 getPosition() const { return position; }
  std::string describe() const;

  std::deque<Warp> &getWarps() { return warps; }
  unsigned getNumLiveWarps() const { return numLiveWarps; }
  void noteWarpExit();

  /// Starts at `firstSharedAddress`.
  llvm::MutableArrayRef<uint8_t> getSharedMemory() { return sharedMemory; }

  void addSteps(uint64_t count) { steps += count; }
  bool isOutOfSteps() const { return steps >= launch.options.stepLimit; }

  /// Counts everything that may have ended some warp's wait.
  uint64_t getNumEvents() const { return events; }

  NamedBarrier &getNamedBarrier(unsigned id) { return namedBarriers[id]; }
  /// Releases the threads at `barrier` if all that it expects have arrived.
  void releaseIfComplete(NamedBarrier &barrier);

  /// These check the address, as an access by `lane` of `warp`.
  llvm::Error initializeMBarrier(Warp &warp, unsigned lane, Location location,
                                 int64_t arrivals);
  llvm::Error invalidateMBarrier(Warp &warp, unsigned lane, Location location);
  llvm::Expected<MBarrier &> getMBarrier(Warp &warp, unsigned lane,
                                         Location location);
  /// Returns null if no mbarrier is initialized at the shared `address`.
  MBarrier *findMBarrier(uint64_t address);

  /// Gives each thread of `warp` `count` registers, if the pool has enough.
  bool tryToResizeRegisters(Warp &warp, unsigned count);

  /// Ends the life of shared memory, and finishes the copies still in flight.
  void retire();

private:
  const Launch &launch;
  Dim3 position;
  std::vector<uint8_t> sharedMemory;
  std::deque<Warp> warps;
  unsigned numLiveWarps;
  uint64_t steps = 0;
  uint64_t events = 0;
  /// In registers for each thread of one warp.
  unsigned freeRegisters = 0;
  std::array<NamedBarrier, NamedBarrier::countPerBlock> namedBarriers;
  std::map<uint64_t, MBarrier> mbarriers;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_BLOCK_H
