//===- MockGpu.h - A driver that records calls and runs nothing -*- C++ -*-===//
//
// It is linked into the unit tests, and built as a library that stands in for
// `libcuda` where a test needs a GPU that is not the simulator.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_TEST_RUNTIME_MOCKGPU_H
#define TILERING_TEST_RUNTIME_MOCKGPU_H

#include "tilering/Runtime/Driver.h"

#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tilering::test {

struct MockGpu {
  /// Returns the state of the process's one mock.
  static MockGpu &get();
  static DriverTable getDriver();

  // What it pretends to be.
  std::string name = "Mock GPU";
  std::vector<int> capabilities = {90};
  int driverVersion = 13030;
  int smCount = 132;
  int maxSharedBytes = 232448;
  /// The bytes of each parameter of its kernels, which a launch records.
  std::vector<size_t> parameterBytes;

  // What goes wrong.
  /// The position in `calls` of the call that returns `failure`.
  std::optional<size_t> failingCall;
  CUresult failure = CUDA_ERROR_UNKNOWN;
  bool refusesCubins = false;
  bool refusesPtx = false;
  /// Each launch stores the count of launches through its first parameter.
  bool isRacy = false;

  // What it has seen.
  struct Launch {
    uint64_t getWord(size_t parameter) const {
      uint64_t word = 0;
      std::memcpy(&word, parameters[parameter].data(),
                  parameters[parameter].size());
      return word;
    }

    std::string symbol;
    std::array<unsigned, 3> grid, block;
    std::optional<std::array<unsigned, 3>> cluster;
    bool startsEarly = false;
    unsigned sharedBytes;
    CUstream stream;
    std::vector<std::vector<uint8_t>> parameters;
  };
  struct TensorMap {
    CUtensorMapDataType type;
    uint64_t address;
    std::vector<uint64_t> sizes, strides;
    std::vector<unsigned> box, steps;
    std::vector<int> lowerCorner, upperCorner;
    CUtensorMapSwizzle swizzle;
    CUtensorMapL2promotion promotion;
    CUtensorMapFloatOOBfill fill;
  };
  struct Memset {
    CUdeviceptr address;
    size_t bytes;
    CUstream stream;
  };
  std::vector<std::string> calls;
  std::vector<Launch> launches;
  std::vector<TensorMap> tensorMaps;
  std::vector<Memset> memsets;
  std::vector<std::string> images;
  std::optional<CUstreamCaptureMode> captureModeAtLoad;
  /// The dynamic shared memory that each symbol has opted in to.
  std::map<std::string, int> functions;

  // What its user holds.
  std::map<CUdeviceptr, std::vector<uint8_t>> allocations;
  int modules = 0;
  int retainedContexts = 0;
  int pushedContexts = 0;
  CUstreamCaptureMode captureMode = CU_STREAM_CAPTURE_MODE_GLOBAL;
};

} // namespace tilering::test

#endif // TILERING_TEST_RUNTIME_MOCKGPU_H
