//===- MockGpu.cpp - A driver that records calls and runs nothing ---------===//

#include "MockGpu.h"

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <sstream>

using namespace tilering;
using namespace tilering::test;

/// `MOCK_GPU` holds words: the compute capability of each device, and any of
/// "refuses-cubins" and "racy".
static MockGpu configureFromEnvironment() {
  MockGpu gpu;
  const char *settings = std::getenv("MOCK_GPU");
  if (!settings)
    return gpu;
  gpu.capabilities.clear();
  std::istringstream words(settings);
  for (std::string word; words >> word;) {
    if (word == "refuses-cubins")
      gpu.refusesCubins = true;
    else if (word == "racy")
      gpu.isRacy = true;
    else
      gpu.capabilities.push_back(std::stoi(word));
  }
  return gpu;
}

static MockGpu gpu = configureFromEnvironment();

MockGpu &MockGpu::get() { return gpu; }

DriverTable MockGpu::getDriver() {
  DriverTable table;
#define FILL(name) table.name = &::name;
  TILERING_FOR_EACH_DRIVER_FUNCTION(FILL)
#undef FILL
  return table;
}

/// Records a call, and runs `body` unless the call is to fail.
template <typename Body>
static CUresult call(const char *name, Body body) {
  gpu.calls.emplace_back(name);
  if (gpu.failingCall == gpu.calls.size() - 1)
    return gpu.failure;
  if constexpr (std::is_same_v<decltype(body()), CUresult>)
    return body();
  body();
  return CUDA_SUCCESS;
}

template <typename Body>
static CUresult callInContext(const char *name, Body body) {
  return gpu.pushedContexts > 0 ? call(name, body) : CUDA_ERROR_INVALID_CONTEXT;
}

static void *toHost(CUdeviceptr address) {
  return reinterpret_cast<void *>(address);
}

/// A function's handle points at its entry in `MockGpu::functions`.
static std::pair<const std::string, int> &getEntry(CUfunction function) {
  return *reinterpret_cast<std::pair<const std::string, int> *>(function);
}

CUresult cuGetErrorName(CUresult result, const char **name) {
  *name = "MOCK_ERROR";
  return result <= CUDA_ERROR_UNKNOWN ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult result, const char **text) {
  *text = "as planned";
  return result <= CUDA_ERROR_UNKNOWN ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuInit(unsigned) {
  return call("cuInit", [] {});
}

CUresult cuDriverGetVersion(int *version) {
  return call("cuDriverGetVersion", [&] { *version = gpu.driverVersion; });
}

CUresult cuDeviceGetCount(int *count) {
  return call("cuDeviceGetCount", [&] { *count = gpu.capabilities.size(); });
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  return call("cuDeviceGet", [&] { *device = ordinal; });
}

CUresult cuDeviceGetName(char *name, int bytes, CUdevice) {
  return call("cuDeviceGetName",
              [&] { std::snprintf(name, bytes, "%s", gpu.name.c_str()); });
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute,
                              CUdevice device) {
  const std::map<CUdevice_attribute, int> values = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
       gpu.capabilities[device] / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
       gpu.capabilities[device] % 10},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, gpu.smCount},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
       gpu.maxSharedBytes},
  };
  return call("cuDeviceGetAttribute", [&] { *value = values.at(attribute); });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice) {
  return call("cuDevicePrimaryCtxRetain", [&] {
    *context = reinterpret_cast<CUcontext>(&gpu);
    ++gpu.retainedContexts;
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice) {
  return call("cuDevicePrimaryCtxRelease", [] { --gpu.retainedContexts; });
}

CUresult cuCtxPushCurrent(CUcontext) {
  return call("cuCtxPushCurrent", [] { ++gpu.pushedContexts; });
}

CUresult cuCtxPopCurrent(CUcontext *) {
  return callInContext("cuCtxPopCurrent", [] { --gpu.pushedContexts; });
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  return callInContext("cuModuleLoadData", [&] {
    std::string text = static_cast<const char *>(image);
    if (text.starts_with("\177ELF") ? gpu.refusesCubins : gpu.refusesPtx)
      return CUDA_ERROR_INVALID_IMAGE;
    gpu.captureModeAtLoad = gpu.captureMode;
    gpu.images.push_back(text);
    *module = reinterpret_cast<CUmodule>(&gpu);
    ++gpu.modules;
    return CUDA_SUCCESS;
  });
}

CUresult cuModuleUnload(CUmodule) {
  return callInContext("cuModuleUnload", [] { --gpu.modules; });
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule, const char *name) {
  return callInContext("cuModuleGetFunction", [&] {
    auto &entry = *gpu.functions.try_emplace(name, 0).first;
    *function = reinterpret_cast<CUfunction>(&entry);
  });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute,
                            int value) {
  return callInContext("cuFuncSetAttribute", [&] {
    if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
      getEntry(function).second = value;
  });
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  return callInContext("cuMemAlloc", [&] {
    constexpr size_t alignment = 256;
    std::vector<uint8_t> memory(bytes + alignment, 0xcc);
    void *start = memory.data();
    size_t space = memory.size();
    *address = reinterpret_cast<CUdeviceptr>(
        std::align(alignment, bytes, start, space));
    gpu.allocations[*address] = std::move(memory);
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return callInContext("cuMemFree", [&] {
    return gpu.allocations.erase(address) ? CUDA_SUCCESS
                                          : CUDA_ERROR_INVALID_VALUE;
  });
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes) {
  return callInContext("cuMemcpyHtoD",
                       [&] { std::memcpy(toHost(to), from, bytes); });
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes) {
  return callInContext("cuMemcpyDtoH",
                       [&] { std::memcpy(to, toHost(from), bytes); });
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t bytes,
                         CUstream stream) {
  return callInContext("cuMemsetD8Async", [&] {
    std::memset(toHost(address), value, bytes);
    gpu.memsets.push_back({address, bytes, stream});
  });
}

static CUresult encode(CUtensorMap *map, MockGpu::TensorMap request) {
  if (reinterpret_cast<uintptr_t>(map) % alignof(CUtensorMap) != 0)
    return CUDA_ERROR_INVALID_VALUE;
  std::memset(map->opaque, 0xff, sizeof(map->opaque));
  gpu.tensorMaps.push_back(std::move(request));
  return CUDA_SUCCESS;
}

CUresult cuTensorMapEncodeTiled(
    CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank, void *address,
    const cuuint64_t *sizes, const cuuint64_t *strides, const cuuint32_t *box,
    const cuuint32_t *steps, CUtensorMapInterleave, CUtensorMapSwizzle swizzle,
    CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  return callInContext("cuTensorMapEncodeTiled", [&] {
    return encode(map, {.type = type,
                        .address = reinterpret_cast<uintptr_t>(address),
                        .sizes = {sizes, sizes + rank},
                        .strides = {strides, strides + rank - 1},
                        .box = {box, box + rank},
                        .steps = {steps, steps + rank},
                        .swizzle = swizzle,
                        .promotion = promotion,
                        .fill = fill});
  });
}

CUresult cuTensorMapEncodeIm2col(
    CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank, void *address,
    const cuuint64_t *sizes, const cuuint64_t *strides, const int *lower,
    const int *upper, cuuint32_t channels, cuuint32_t pixels,
    const cuuint32_t *steps, CUtensorMapInterleave, CUtensorMapSwizzle swizzle,
    CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  return callInContext("cuTensorMapEncodeIm2col", [&] {
    return encode(map, {.type = type,
                        .address = reinterpret_cast<uintptr_t>(address),
                        .sizes = {sizes, sizes + rank},
                        .strides = {strides, strides + rank - 1},
                        .box = {channels, pixels},
                        .steps = {steps, steps + rank},
                        .lowerCorner = {lower, lower + rank - 2},
                        .upperCorner = {upper, upper + rank - 2},
                        .swizzle = swizzle,
                        .promotion = promotion,
                        .fill = fill});
  });
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function,
                          void **parameters, void **) {
  return callInContext("cuLaunchKernelEx", [&] {
    MockGpu::Launch launch = {
        .symbol = getEntry(function).first,
        .grid = {config->gridDimX, config->gridDimY, config->gridDimZ},
        .block = {config->blockDimX, config->blockDimY, config->blockDimZ},
        .sharedBytes = config->sharedMemBytes,
        .stream = config->hStream};
    for (unsigned i = 0; i < config->numAttrs; ++i)
      if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
        auto [x, y, z] = config->attrs[i].value.clusterDim;
        launch.cluster = {x, y, z};
      } else if (config->attrs[i].id ==
                 CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION) {
        launch.startsEarly =
            config->attrs[i].value.programmaticStreamSerializationAllowed;
      }
    for (size_t i = 0; i < gpu.parameterBytes.size(); ++i) {
      const auto *bytes = static_cast<const uint8_t *>(parameters[i]);
      launch.parameters.emplace_back(bytes, bytes + gpu.parameterBytes[i]);
    }
    gpu.launches.push_back(std::move(launch));
    if (gpu.isRacy)
      **static_cast<uint8_t **>(parameters[0]) = gpu.launches.size();
  });
}

CUresult cuStreamSynchronize(CUstream) {
  return callInContext("cuStreamSynchronize", [] {});
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  return callInContext("cuThreadExchangeStreamCaptureMode",
                       [&] { std::swap(*mode, gpu.captureMode); });
}
