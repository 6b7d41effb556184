//===- Driver.h - The table of CUDA driver functions ------------*- C++ -*-===//
//
// The runtime reaches a device only through this table. `libcuda` and the
// simulator both fill it, so one launch path serves both.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_RUNTIME_DRIVER_H
#define TILERING_RUNTIME_DRIVER_H

#include <cuda.h>

/// Applies `X` to every driver function that the runtime calls. `cuda.h`
/// defines some of these names as macros for versioned symbols, such as
/// `cuMemAlloc_v2`; the members of the table follow those macros.
#define TILERING_FOR_EACH_DRIVER_FUNCTION(X)                                   \
  X(cuInit)                                                                    \
  X(cuDriverGetVersion)                                                        \
  X(cuGetErrorName)                                                            \
  X(cuGetErrorString)                                                          \
  X(cuDeviceGetCount)                                                          \
  X(cuDeviceGet)                                                               \
  X(cuDeviceGetName)                                                           \
  X(cuDeviceGetAttribute)                                                      \
  X(cuDevicePrimaryCtxRetain)                                                  \
  X(cuDevicePrimaryCtxRelease)                                                 \
  X(cuCtxPushCurrent)                                                          \
  X(cuCtxPopCurrent)                                                           \
  X(cuModuleLoadData)                                                          \
  X(cuModuleUnload)                                                            \
  X(cuModuleGetFunction)                                                       \
  X(cuFuncSetAttribute)                                                        \
  X(cuMemAlloc)                                                                \
  X(cuMemFree)                                                                 \
  X(cuMemcpyHtoD)                                                              \
  X(cuMemcpyDtoH)                                                              \
  X(cuMemsetD8Async)                                                           \
  X(cuTensorMapEncodeTiled)                                                    \
  X(cuTensorMapEncodeIm2col)                                                   \
  X(cuLaunchKernelEx)                                                          \
  X(cuStreamSynchronize)                                                       \
  X(cuThreadExchangeStreamCaptureMode)

namespace tilering {

struct DriverTable {
#define TILERING_DECLARE_MEMBER(name) decltype(&::name) name = nullptr;
  TILERING_FOR_EACH_DRIVER_FUNCTION(TILERING_DECLARE_MEMBER)
#undef TILERING_DECLARE_MEMBER
};

} // namespace tilering

#endif // TILERING_RUNTIME_DRIVER_H
