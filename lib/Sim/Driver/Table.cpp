//===- Table.cpp - The simulator's driver functions -----------------------===//

#include "Driver/Device.h"
#include "DriverError.h"
#include "Machine/TensorMap.h"

#include "llvm/Support/Alignment.h"

#include <mutex>

using namespace llvm;

namespace tilering::sim {
namespace {

/// What a function needs. Each level includes those before it.
enum class Needs : uint8_t { Nothing, Init, Context, NoFault };

struct Process {
  std::mutex mutex;
  bool isInitialized = false;
  Device device;
};

/// A pointer argument that must not be null.
struct Required {
  template <typename T>
  Required(T *pointer) : isNull(!pointer) {}

  bool isNull;
};

} // namespace

/// Never destroyed, so that other static objects may call the driver at exit.
static Process &getProcess() {
  static auto *process = new Process;
  return *process;
}

static Device &getDevice() { return getProcess().device; }

/// With one context, a thread's stack of contexts is just a depth.
static thread_local unsigned contextDepth = 0;

/// The report of this thread's last failure with each result.
static std::map<CUresult, std::string> &getReports() {
  thread_local auto *reports = new std::map<CUresult, std::string>;
  return *reports;
}

static Error checkNeeds(Needs needs) {
  if (needs >= Needs::Init && !getProcess().isInitialized)
    return makeError(CUDA_ERROR_NOT_INITIALIZED, "cuInit has not been called");
  if (needs >= Needs::Context && contextDepth == 0)
    return makeError(CUDA_ERROR_INVALID_CONTEXT, "no context is current");
  if (needs >= Needs::Context && !getDevice().isActive())
    return makeError(CUDA_ERROR_CONTEXT_IS_DESTROYED,
                     "the current context has been released");
  return needs == Needs::NoFault ? getDevice().getFault() : Error::success();
}

/// Runs the body of a driver function, none of whose `pointers` may be null.
static CUresult call(Needs needs, ArrayRef<Required> pointers,
                     function_ref<Error()> body) {
  std::scoped_lock lock(getProcess().mutex);
  auto run = [&]() -> Error {
    if (Error error = checkNeeds(needs))
      return error;
    if (any_of(pointers, [](Required pointer) { return pointer.isNull; }))
      return makeError(CUDA_ERROR_INVALID_VALUE, "a pointer is null");
    return body();
  };
  CUresult result = CUDA_SUCCESS;
  handleAllErrors(run(), [&](const DriverError &error) {
    result = error.getResult();
    getReports()[result] = error.message();
  });
  return result;
}

static CUresult callOnDevice(CUdevice device, ArrayRef<Required> pointers,
                             function_ref<Error()> body) {
  return call(Needs::Init, pointers, [&] {
    return device == 0 ? body()
                       : makeError(CUDA_ERROR_INVALID_DEVICE,
                                   "there is no device {0}", device);
  });
}

/// The table cannot create streams, so only the default ones exist.
static CUresult callOnStream(CUstream stream, function_ref<Error()> body) {
  return call(Needs::NoFault, {}, [&] {
    if (stream && stream != CU_STREAM_LEGACY && stream != CU_STREAM_PER_THREAD)
      return makeError(CUDA_ERROR_INVALID_HANDLE, "the stream does not exist");
    return body();
  });
}

template <typename T, typename Value>
static Error store(T *result, Value value) {
  *result = value;
  return Error::success();
}

static const char *getResultName(CUresult result) {
  switch (result) {
#define TILERING_NAME(name)                                                    \
  case name:                                                                   \
    return #name;
    TILERING_NAME(CUDA_SUCCESS)
    TILERING_NAME(CUDA_ERROR_ASSERT)
    TILERING_NAME(CUDA_ERROR_CONTEXT_IS_DESTROYED)
    TILERING_NAME(CUDA_ERROR_HARDWARE_STACK_ERROR)
    TILERING_NAME(CUDA_ERROR_ILLEGAL_ADDRESS)
    TILERING_NAME(CUDA_ERROR_ILLEGAL_INSTRUCTION)
    TILERING_NAME(CUDA_ERROR_INVALID_ADDRESS_SPACE)
    TILERING_NAME(CUDA_ERROR_INVALID_CLUSTER_SIZE)
    TILERING_NAME(CUDA_ERROR_INVALID_CONTEXT)
    TILERING_NAME(CUDA_ERROR_INVALID_DEVICE)
    TILERING_NAME(CUDA_ERROR_INVALID_HANDLE)
    TILERING_NAME(CUDA_ERROR_INVALID_PC)
    TILERING_NAME(CUDA_ERROR_INVALID_PTX)
    TILERING_NAME(CUDA_ERROR_INVALID_VALUE)
    TILERING_NAME(CUDA_ERROR_LAUNCH_FAILED)
    TILERING_NAME(CUDA_ERROR_LAUNCH_TIMEOUT)
    TILERING_NAME(CUDA_ERROR_MISALIGNED_ADDRESS)
    TILERING_NAME(CUDA_ERROR_NO_BINARY_FOR_GPU)
    TILERING_NAME(CUDA_ERROR_NO_DEVICE)
    TILERING_NAME(CUDA_ERROR_NOT_FOUND)
    TILERING_NAME(CUDA_ERROR_NOT_INITIALIZED)
    TILERING_NAME(CUDA_ERROR_NOT_SUPPORTED)
    TILERING_NAME(CUDA_ERROR_OUT_OF_MEMORY)
    TILERING_NAME(CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
#undef TILERING_NAME
  default:
    return nullptr;
  }
}

/// These have the names of the real functions, which `cuda.h` declares.
namespace api {

static CUresult cuInit(unsigned flags) {
  return call(Needs::Nothing, {}, [&] {
    if (flags != 0)
      return makeError(CUDA_ERROR_INVALID_VALUE, "the flags must be 0");
    unsigned capability = getDevice().options.computeCapability;
    if (capability != 90 && capability != 120)
      return makeError(CUDA_ERROR_NO_DEVICE,
                       "the compute capability must be 90 or 120, but is {0}",
                       capability);
    return store(&getProcess().isInitialized, true);
  });
}

static CUresult cuDriverGetVersion(int *version) {
  return call(Needs::Nothing, {version}, [&] { return store(version, 13030); });
}

static CUresult cuGetErrorName(CUresult result, const char **name) {
  if (name)
    *name = getResultName(result);
  return name && *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static CUresult cuGetErrorString(CUresult result, const char **text) {
  auto report = getReports().find(result);
  if (!text || report == getReports().end())
    return api::cuGetErrorName(result, text);
  *text = report->second.c_str();
  return CUDA_SUCCESS;
}

static CUresult cuDeviceGetCount(int *count) {
  return call(Needs::Init, {count}, [&] { return store(count, 1); });
}

static CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  return callOnDevice(ordinal, {device}, [&] { return store(device, 0); });
}

static CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
  return callOnDevice(device, {name}, [&]() -> Error {
    if (size <= 0)
      return makeError(CUDA_ERROR_INVALID_VALUE, "the name has no room");
    std::snprintf(name, size, "TileRing simulator");
    return Error::success();
  });
}

static CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute,
                                     CUdevice device) {
  return callOnDevice(device, {value}, [&] {
    return getDevice().getAttribute(attribute).moveInto(*value);
  });
}

static CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  return callOnDevice(device, {context}, [&] {
    getDevice().retain();
    return store(context, getDevice().getContext());
  });
}

static CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return callOnDevice(device, {}, [] { return getDevice().release(); });
}

static CUresult cuCtxPushCurrent(CUcontext context) {
  return call(Needs::Init, {}, [&] {
    if (context != getDevice().getContext() || !getDevice().isActive())
      return makeError(CUDA_ERROR_INVALID_CONTEXT,
                       "the context is not the retained primary one");
    return store(&contextDepth, contextDepth + 1);
  });
}

static CUresult cuCtxPopCurrent(CUcontext *context) {
  return call(Needs::Init, {}, [&] {
    if (contextDepth == 0)
      return makeError(CUDA_ERROR_INVALID_CONTEXT, "no context is current");
    if (context)
      *context = getDevice().getContext();
    return store(&contextDepth, contextDepth - 1);
  });
}

static CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  return call(Needs::NoFault, {module, image}, [&] {
    const auto *text = static_cast<const char *>(image);
    return getDevice().loadModule(text).moveInto(*module);
  });
}

static CUresult cuModuleUnload(CUmodule module) {
  return call(Needs::NoFault, {},
              [&] { return getDevice().unloadModule(module); });
}

static CUresult cuModuleGetFunction(CUfunction *function, CUmodule module,
                                    const char *name) {
  return call(Needs::NoFault, {function, name}, [&] {
    return getDevice().getFunction(module, name).moveInto(*function);
  });
}

static CUresult cuFuncSetAttribute(CUfunction function,
                                   CUfunction_attribute attribute, int value) {
  return call(Needs::NoFault, {}, [&] {
    return getDevice().setAttribute(function, attribute, value);
  });
}

static CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
  return call(Needs::NoFault, {address}, [&] {
    if (size == 0)
      return makeError(CUDA_ERROR_INVALID_VALUE, "cannot allocate 0 bytes");
    return getDevice().getMemory().allocate(size).moveInto(*address);
  });
}

static CUresult cuMemFree(CUdeviceptr address) {
  return call(Needs::NoFault, {},
              [&] { return getDevice().getMemory().deallocate(address); });
}

/// Gives `body` the device's side of a copy from or to `host`.
static Error withBytes(CUdeviceptr address, size_t size, const void *host,
                       function_ref<void(MutableArrayRef<uint8_t>)> body) {
  if (!host && size != 0)
    return makeError(CUDA_ERROR_INVALID_VALUE, "the host pointer is null");
  MutableArrayRef<uint8_t> bytes;
  if (Error error = getDevice().getBytes(address, size).moveInto(bytes))
    return error;
  body(bytes);
  return Error::success();
}

static CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size) {
  return call(Needs::NoFault, {}, [&] {
    return withBytes(to, size, from, [&](MutableArrayRef<uint8_t> bytes) {
      std::copy_n(static_cast<const uint8_t *>(from), size, bytes.begin());
    });
  });
}

static CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t size) {
  return call(Needs::NoFault, {}, [&] {
    return withBytes(from, size, to, [&](MutableArrayRef<uint8_t> bytes) {
      copy(bytes, static_cast<uint8_t *>(to));
    });
  });
}

static CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value,
                                size_t size, CUstream stream) {
  return callOnStream(stream, [&] {
    return withBytes(to, size, &value, [&](MutableArrayRef<uint8_t> bytes) {
      fill(bytes, value);
    });
  });
}

/// Fills the front of `to`. A `count` that does not fit stems from a bad rank,
/// which the map's verifier reports.
template <typename T, size_t capacity>
static void readArray(std::array<T, capacity> &to, const T *from,
                      uint32_t count) {
  if (count <= capacity)
    std::copy_n(from, count, to.begin());
}

/// Completes `map` with the arrays that both modes have, and encodes it.
static Error encodeMap(CUtensorMap *encoded, TensorMap map,
                       const cuuint64_t *sizes, const cuuint64_t *strides,
                       const cuuint32_t *elementStrides) {
  if (!isAddrAligned(Align::Of<CUtensorMap>(), encoded))
    return makeError(CUDA_ERROR_INVALID_VALUE,
                     "a CUtensorMap must be aligned to {0} bytes",
                     alignof(CUtensorMap));
  readArray(map.sizes, sizes, map.rank);
  readArray(map.strides, strides, map.rank - 1);
  readArray(map.elementStrides, elementStrides, map.rank);
  if (Error error = map.verify())
    return error;
  map.encode(*encoded);
  return Error::success();
}

static CUresult cuTensorMapEncodeTiled(
    CUtensorMap *encoded, CUtensorMapDataType dataType, cuuint32_t rank,
    void *address, const cuuint64_t *sizes, const cuuint64_t *strides,
    const cuuint32_t *box, const cuuint32_t *elementStrides,
    CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzleMode,
    CUtensorMapL2promotion l2Promotion, CUtensorMapFloatOOBfill fill) {
  auto encode = [&] {
    TensorMap map{.address = reinterpret_cast<uint64_t>(address),
                  .rank = rank,
                  .dataType = dataType,
                  .interleave = interleave,
                  .swizzleMode = swizzleMode,
                  .l2Promotion = l2Promotion,
                  .fill = fill};
    readArray(map.box, box, rank);
    return encodeMap(encoded, map, sizes, strides, elementStrides);
  };
  return call(Needs::Context,
              {encoded, sizes, rank > 1 ? strides : sizes, box, elementStrides},
              encode);
}

static CUresult cuTensorMapEncodeIm2col(
    CUtensorMap *encoded, CUtensorMapDataType dataType, cuuint32_t rank,
    void *address, const cuuint64_t *sizes, const cuuint64_t *strides,
    const int *lowerCorner, const int *upperCorner, cuuint32_t channels,
    cuuint32_t pixels, const cuuint32_t *elementStrides,
    CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzleMode,
    CUtensorMapL2promotion l2Promotion, CUtensorMapFloatOOBfill fill) {
  auto encode = [&] {
    TensorMap map{.mode = TensorMap::Mode::Im2col,
                  .address = reinterpret_cast<uint64_t>(address),
                  .rank = rank,
                  .box = {channels, pixels},
                  .dataType = dataType,
                  .interleave = interleave,
                  .swizzleMode = swizzleMode,
                  .l2Promotion = l2Promotion,
                  .fill = fill};
    uint32_t spatialRank = rank - TensorMap::numNonSpatialDims;
    readArray(map.lowerCorner, lowerCorner, spatialRank);
    readArray(map.upperCorner, upperCorner, spatialRank);
    return encodeMap(encoded, map, sizes, strides, elementStrides);
  };
  return call(
      Needs::Context,
      {encoded, sizes, strides, lowerCorner, upperCorner, elementStrides},
      encode);
}

static CUresult cuLaunchKernelEx(const CUlaunchConfig *config,
                                 CUfunction function, void **arguments,
                                 void **extra) {
  return callOnStream(config ? config->hStream : nullptr, [&] {
    if (!config)
      return makeError(CUDA_ERROR_INVALID_VALUE, "the configuration is null");
    if (extra)
      return makeError(CUDA_ERROR_NOT_SUPPORTED,
                       "the simulator takes no arguments through `extra`");
    return getDevice().launch(*config, function, arguments);
  });
}

static CUresult cuStreamSynchronize(CUstream stream) {
  return callOnStream(stream, [] { return Error::success(); });
}

/// No stream captures, so the mode has no effect.
static CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  thread_local CUstreamCaptureMode current = CU_STREAM_CAPTURE_MODE_GLOBAL;
  return call(Needs::Init, {mode},
              [&] { return store(mode, std::exchange(current, *mode)); });
}

} // namespace api

const DriverTable &getDriver(const Options &options) {
#define TILERING_SET_MEMBER(name) .name = api::name,
  static constexpr DriverTable table = {
      TILERING_FOR_EACH_DRIVER_FUNCTION(TILERING_SET_MEMBER)};
#undef TILERING_SET_MEMBER
  std::scoped_lock lock(getProcess().mutex);
  getDevice().options = options;
  return table;
}

std::vector<size_t> getParameterSizes(CUfunction function) {
  std::scoped_lock lock(getProcess().mutex);
  const Kernel &kernel = cantFail(getDevice().findFunction(function)).kernel;
  std::vector<size_t> sizes;
  sizes.reserve(kernel.parameters.size());
  for (const Parameter &parameter : kernel.parameters)
    sizes.push_back(parameter.size);
  return sizes;
}

Expected<CUdeviceptr> mapHostMemory(MutableArrayRef<uint8_t> bytes) {
  std::scoped_lock lock(getProcess().mutex);
  return getDevice().getMemory().borrow(bytes);
}

void unmapHostMemory(CUdeviceptr address) {
  std::scoped_lock lock(getProcess().mutex);
  cantFail(getDevice().getMemory().deallocate(address));
}

void forgetFault() {
  std::scoped_lock lock(getProcess().mutex);
  getDevice().forgetFault();
}

} // namespace tilering::sim
