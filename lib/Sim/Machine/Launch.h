//===- Launch.h - What all blocks of a grid have in common ------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_MACHINE_LAUNCH_H
#define TILERING_LIB_SIM_MACHINE_LAUNCH_H

#include "Machine/Kernel.h"
#include "Machine/Memory.h"
#include "tilering/Sim/Simulator.h"

#include "llvm/Support/FormatVariadic.h"

namespace tilering::sim {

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
  /// Whether the launch or the kernel gave a cluster size.
  bool isExplicitCluster = false;
};

/// Returns `(x, y, z)`.
inline std::string formatDim3(Dim3 value) {
  return llvm::formatv("({0}, {1}, {2})", value[0], value[1], value[2]);
}

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_LAUNCH_H
