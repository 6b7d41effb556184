//===- Launch.h - What all blocks of a grid have in common ------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_MACHINE_LAUNCH_H
#define TILERING_LIB_SIM_MACHINE_LAUNCH_H

#include "Machine/Kernel.h"
#include "Machine/Memory.h"
#include "Machine/Observer.h"
#include "tilering/Sim/Simulator.h"

#include "llvm/Support/FormatVariadic.h"

namespace tilering::sim {

/// Returns the position with the given index, where x runs fastest.
inline Dim3 delinearize(uint64_t index, Dim3 extents) {
  Dim3 position;
  for (unsigned axis = 0; axis < position.size(); ++axis) {
    position[axis] = index % extents[axis];
    index /= extents[axis];
  }
  return position;
}

struct Launch {
  unsigned getNumThreads() const {
    return blockSize[0] * blockSize[1] * blockSize[2];
  }
  Dim3 countClusters() const {
    return {gridSize[0] / clusterSize[0], gridSize[1] / clusterSize[1],
            gridSize[2] / clusterSize[2]};
  }
  /// `cluster` counts clusters, not blocks.
  Dim3 locateBlock(Dim3 cluster, unsigned rank) const {
    Dim3 position = delinearize(rank, clusterSize);
    for (unsigned axis = 0; axis < position.size(); ++axis)
      position[axis] += cluster[axis] * clusterSize[axis];
    return position;
  }

  const Kernel &kernel;
  const Options &options;
  GlobalMemory &memory;
  Observers &observers;
  llvm::MutableArrayRef<uint8_t> parameters;
  Dim3 gridSize;
  Dim3 blockSize;
  uint32_t dynamicSharedBytes;
  Dim3 clusterSize = {1, 1, 1};
  /// Whether the launch or the kernel gave a cluster size.
  bool isExplicitCluster = false;
};

/// Returns `(x, y, z)`.
inline std::string formatDim3(Dim3 value) {
  return llvm::formatv("({0}, {1}, {2})", value[0], value[1], value[2]);
}

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_LAUNCH_H
