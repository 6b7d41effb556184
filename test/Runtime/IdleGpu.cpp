//===- IdleGpu.cpp - A driver and a producer of arrays that do nothing ----===//
//
// What a launch costs against these is the cost of our own code.
//
//===----------------------------------------------------------------------===//

#include <cuda.h>

#include <cstdint>
#include <cstring>

static uint64_t numLaunches = 0;
static uint64_t numTensorMaps = 0;

template <typename T, typename Value>
static CUresult store(T *result, Value value) {
  *result = value;
  return CUDA_SUCCESS;
}

static int getAttribute(CUdevice_attribute attribute) {
  switch (attribute) {
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
    return 9;
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
    return 132;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
    return 232448;
  default:
    return 0;
  }
}

#define IDLE(name, ...)                                                        \
  CUresult name(__VA_ARGS__) { return CUDA_SUCCESS; }
IDLE(cuInit, unsigned)
IDLE(cuDeviceGet, CUdevice *, int)
IDLE(cuDeviceGetName, char *, int, CUdevice)
IDLE(cuDevicePrimaryCtxRetain, CUcontext *, CUdevice)
IDLE(cuDevicePrimaryCtxRelease, CUdevice)
IDLE(cuCtxPushCurrent, CUcontext)
IDLE(cuCtxPopCurrent, CUcontext *)
IDLE(cuModuleLoadData, CUmodule *, const void *)
IDLE(cuModuleUnload, CUmodule)
IDLE(cuModuleGetFunction, CUfunction *, CUmodule, const char *)
IDLE(cuFuncSetAttribute, CUfunction, CUfunction_attribute, int)
IDLE(cuMemAlloc, CUdeviceptr *, size_t)
IDLE(cuMemFree, CUdeviceptr)
IDLE(cuMemcpyHtoD, CUdeviceptr, const void *, size_t)
IDLE(cuMemcpyDtoH, void *, CUdeviceptr, size_t)
IDLE(cuMemsetD8Async, CUdeviceptr, unsigned char, size_t, CUstream)
IDLE(cuStreamSynchronize, CUstream)
IDLE(cuThreadExchangeStreamCaptureMode, CUstreamCaptureMode *)
IDLE(cuTensorMapEncodeIm2col, CUtensorMap *, CUtensorMapDataType, cuuint32_t,
     void *, const cuuint64_t *, const cuuint64_t *, const int *, const int *,
     cuuint32_t, cuuint32_t, const cuuint32_t *, CUtensorMapInterleave,
     CUtensorMapSwizzle, CUtensorMapL2promotion, CUtensorMapFloatOOBfill)
#undef IDLE

CUresult cuGetErrorName(CUresult, const char **name) { return store(name, ""); }
CUresult cuGetErrorString(CUresult, const char **text) {
  return store(text, "");
}
CUresult cuDriverGetVersion(int *version) { return store(version, 13030); }
CUresult cuDeviceGetCount(int *count) { return store(count, 1); }

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute,
                              CUdevice) {
  return store(value, getAttribute(attribute));
}

CUresult cuTensorMapEncodeTiled(CUtensorMap *, CUtensorMapDataType, cuuint32_t,
                                void *, const cuuint64_t *, const cuuint64_t *,
                                const cuuint32_t *, const cuuint32_t *,
                                CUtensorMapInterleave, CUtensorMapSwizzle,
                                CUtensorMapL2promotion,
                                CUtensorMapFloatOOBfill) {
  return store(&numTensorMaps, numTensorMaps + 1);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *, CUfunction, void **,
                          void **) {
  return store(&numLaunches, numLaunches + 1);
}

extern "C" {

uint64_t countLaunches() { return numLaunches; }
uint64_t countTensorMaps() { return numTensorMaps; }

// The Python that loads this library defines it.
// NOLINTNEXTLINE(readability-identifier-naming)
int PyBytes_AsStringAndSize(void *object, char **bytes, intptr_t *size);

/// These two are for a `DLPackExchangeAPI`. The object is a `bytes` that holds
/// its own `DLTensor`.
int borrowTensor(void *object, void *tensor) {
  char *bytes = nullptr;
  intptr_t size = 0;
  if (PyBytes_AsStringAndSize(object, &bytes, &size) != 0)
    return -1;
  std::memcpy(tensor, bytes, size);
  return 0;
}

int getCurrentStream(int32_t, int32_t, void **stream) {
  *stream = nullptr;
  return 0;
}

} // extern "C"
