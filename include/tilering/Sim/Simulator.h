//===- Simulator.h - A CUDA driver that runs PTX on the CPU -----*- C++ -*-===//
//
// The simulator models the results and the ordering of a kernel, not its time.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_SIM_SIMULATOR_H
#define TILERING_SIM_SIMULATOR_H

#include "tilering/Runtime/Driver.h"

#include <cstdint>
#include <vector>

namespace tilering::sim {

/// Which warp, and which block of a cluster, runs when several could. Each runs
/// until it has to wait.
enum class Schedule { LowWarpsFirst, HighWarpsFirst };

struct Options {
  /// The device to model: 10 * major + minor.
  unsigned computeCapability = 90;
  Schedule schedule = Schedule::LowWarpsFirst;
  /// The most warp instructions that one block may execute. A `wgmma` or a bulk
  /// copy counts as many as would do its work.
  uint64_t stepLimit = 5'000'000;
};

/// Configures the process's one simulated device and returns its driver. After
/// a call fails, `cuGetErrorString` describes that failure in full.
const DriverTable &getDriver(const Options &options);

/// Returns the size of each parameter of a kernel that the simulator has
/// loaded, which the table has no function for.
std::vector<size_t> getParameterSizes(CUfunction function);

} // namespace tilering::sim

#endif // TILERING_SIM_SIMULATOR_H
