//===- SharedLibrary.cpp - The simulator in the place of libcuda ----------===//
//
// Exports the driver's functions under their versioned names. The options come
// from the environment.
//
//===----------------------------------------------------------------------===//

#include "tilering/Sim/Simulator.h"

#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace tilering;

static std::optional<sim::Options> readOptions() {
  Expected<sim::Options> options = sim::getOptionsFromEnvironment();
  if (options)
    return *options;
  handleAllErrors(options.takeError(), [](const ErrorInfoBase &error) {
    errs() << "error: " << error.message() << '\n';
  });
  return std::nullopt;
}

static const std::optional<sim::Options> &getOptions() {
  static const std::optional<sim::Options> options = readOptions();
  return options;
}

static const DriverTable &getTable() {
  static const DriverTable &table =
      sim::getDriver(getOptions().value_or(sim::Options()));
  return table;
}

// `cuda.h` gives these C linkage and their versioned names.

CUresult cuInit(unsigned flags) {
  return getOptions() ? getTable().cuInit(flags) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDriverGetVersion(int *version) {
  return getTable().cuDriverGetVersion(version);
}

CUresult cuGetErrorName(CUresult result, const char **name) {
  return getTable().cuGetErrorName(result, name);
}

CUresult cuGetErrorString(CUresult result, const char **text) {
  return getTable().cuGetErrorString(result, text);
}

CUresult cuDeviceGetCount(int *count) {
  return getTable().cuDeviceGetCount(count);
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  return getTable().cuDeviceGet(device, ordinal);
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
  return getTable().cuDeviceGetName(name, size, device);
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute,
                              CUdevice device) {
  return getTable().cuDeviceGetAttribute(value, attribute, device);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  return getTable().cuDevicePrimaryCtxRetain(context, device);
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return getTable().cuDevicePrimaryCtxRelease(device);
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return getTable().cuCtxPushCurrent(context);
}

CUresult cuCtxPopCurrent(CUcontext *context) {
  return getTable().cuCtxPopCurrent(context);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  return getTable().cuModuleLoadData(module, image);
}

CUresult cuModuleUnload(CUmodule module) {
  return getTable().cuModuleUnload(module);
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module,
                             const char *name) {
  return getTable().cuModuleGetFunction(function, module, name);
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute,
                            int value) {
  return getTable().cuFuncSetAttribute(function, attribute, value);
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
  return getTable().cuMemAlloc(address, size);
}

CUresult cuMemFree(CUdeviceptr address) {
  return getTable().cuMemFree(address);
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size) {
  return getTable().cuMemcpyHtoD(to, from, size);
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t size) {
  return getTable().cuMemcpyDtoH(to, from, size);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t size,
                         CUstream stream) {
  return getTable().cuMemsetD8Async(to, value, size, stream);
}

CUresult cuTensorMapEncodeTiled(
    CUtensorMap *encoded, CUtensorMapDataType dataType, cuuint32_t rank,
    void *address, const cuuint64_t *sizes, const cuuint64_t *strides,
    const cuuint32_t *box, const cuuint32_t *elementStrides,
    CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzleMode,
    CUtensorMapL2promotion l2Promotion, CUtensorMapFloatOOBfill fill) {
  return getTable().cuTensorMapEncodeTiled(
      encoded, dataType, rank, address, sizes, strides, box, elementStrides,
      interleave, swizzleMode, l2Promotion, fill);
}

CUresult cuTensorMapEncodeIm2col(
    CUtensorMap *encoded, CUtensorMapDataType dataType, cuuint32_t rank,
    void *address, const cuuint64_t *sizes, const cuuint64_t *strides,
    const int *lowerCorner, const int *upperCorner, cuuint32_t channels,
    cuuint32_t pixels, const cuuint32_t *elementStrides,
    CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzleMode,
    CUtensorMapL2promotion l2Promotion, CUtensorMapFloatOOBfill fill) {
  return getTable().cuTensorMapEncodeIm2col(
      encoded, dataType, rank, address, sizes, strides, lowerCorner,
      upperCorner, channels, pixels, elementStrides, interleave, swizzleMode,
      l2Promotion, fill);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function,
                          void **arguments, void **extra) {
  return getTable().cuLaunchKernelEx(config, function, arguments, extra);
}

CUresult cuStreamSynchronize(CUstream stream) {
  return getTable().cuStreamSynchronize(stream);
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  return getTable().cuThreadExchangeStreamCaptureMode(mode);
}
