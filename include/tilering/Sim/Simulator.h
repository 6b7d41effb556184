//===- Simulator.h - A CUDA driver that runs PTX on the CPU -----*- C++ -*-===//
//
// The simulator models the results and the ordering of a kernel, not its time.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_SIM_SIMULATOR_H
#define TILERING_SIM_SIMULATOR_H

#include "tilering/Runtime/Driver.h"

#include <cstdint>

namespace tilering::sim {

/// Which warp runs when several could. Each runs until it has to wait.
enum class Schedule { LowWarpsFirst, HighWarpsFirst };

struct Options {
  /// The device to model: 10 * major + minor.
  unsigned computeCapability = 90;
  Schedule schedule = Schedule::LowWarpsFirst;
  /// The most warp instructions that one block may execute.
  uint64_t stepLimit = 50'000'000;
};

/// Configures the process's one simulated device and returns its driver. After
/// a call fails, `cuGetErrorString` describes that failure in full.
const DriverTable &getDriver(const Options &options);

} // namespace tilering::sim

#endif // TILERING_SIM_SIMULATOR_H
