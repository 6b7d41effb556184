//===- Simulator.h - A CUDA driver that runs PTX on the CPU -----*- C++ -*-===//
//
// The simulator models the results and the ordering of a kernel, not its time.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_SIM_SIMULATOR_H
#define TILERING_SIM_SIMULATOR_H

#include "tilering/Runtime/Driver.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdint>
#include <vector>

namespace tilering::sim {

/// Which warp, and which block of a cluster, runs when several could. Under the
/// first two, each runs until it has to wait.
enum class Schedule { LowWarpsFirst, HighWarpsFirst, Random };

struct Options {
  /// The device to model: 10 * major + minor.
  unsigned computeCapability = 90;
  Schedule schedule = Schedule::LowWarpsFirst;
  /// The most warp instructions that one block may execute. A `wgmma` or a bulk
  /// copy counts as many as would do its work.
  uint64_t stepLimit = 5'000'000;
  /// Of the random schedule.
  uint64_t seed = 0;
  /// Whether races and other undefined behaviour are faults.
  bool sanitizes = true;
  /// Whether the sanitizer's warnings are faults too. Otherwise they go to the
  /// standard error.
  bool isStrict = false;
  /// Receives a table of counts by source line after each launch.
  llvm::raw_ostream *statistics = nullptr;
  /// Receives a timeline of each launch, in the JSON format of Chrome's traces.
  llvm::raw_ostream *trace = nullptr;
  /// These take the place of the standard output, for what a kernel prints, and
  /// of the standard error, for the sanitizer's warnings.
  llvm::function_ref<void(llvm::StringRef)> onPrint;
  llvm::function_ref<void(llvm::StringRef)> onWarning;
  /// Is asked before each step. Once it says yes, the kernel faults.
  llvm::function_ref<bool()> isInterrupted;
};

/// Returns the options that the `TILERING_SIM_` variables give.
llvm::Expected<Options> getOptionsFromEnvironment();

/// Configures the process's one simulated device and returns its driver. After
/// a call fails, `cuGetErrorString` describes that failure in full.
const DriverTable &getDriver(const Options &options);

/// Returns the size of each parameter of a kernel that the simulator has
/// loaded, which the table has no function for.
std::vector<size_t> getParameterSizes(CUfunction function);

/// Gives `bytes` of the host an address on the device, with the same alignment,
/// until `unmapHostMemory` gets that address.
llvm::Expected<CUdeviceptr> mapHostMemory(llvm::MutableArrayRef<uint8_t> bytes);
void unmapHostMemory(CUdeviceptr address);

/// Makes the context usable again after a fault, as no GPU can.
void forgetFault();

} // namespace tilering::sim

#endif // TILERING_SIM_SIMULATOR_H
