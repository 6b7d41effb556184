//===- CAPI.cpp - The C interface of the runtime --------------------------===//

#include "tilering/Runtime/CAPI.h"

#include "tilering/Runtime/DriverLoader.h"
#include "tilering/Runtime/Error.h"
#include "tilering/Runtime/Function.h"

#include <cstring>

using namespace llvm;
using namespace tilering;

struct TileRingError {
  std::string message;
  bool isFault;
};

struct TileRingKernel {
  std::unique_ptr<Device> device;
  std::unique_ptr<Kernel> kernel;
};

struct TileRingFunction {
  std::unique_ptr<Device> device;
  std::unique_ptr<Function> function;
};

TileRingError *tilering::wrapError(Error error) {
  if (!error)
    return nullptr;
  bool isFault = error.isA<KernelFault>();
  return new TileRingError{toString(std::move(error)), isFault};
}

static constexpr std::pair<int32_t, ElementType> types[] = {
    {TileRingTypeI8, ElementType::I8},
    {TileRingTypeI16, ElementType::I16},
    {TileRingTypeI32, ElementType::I32},
    {TileRingTypeI64, ElementType::I64},
    {TileRingTypeF16, ElementType::F16},
    {TileRingTypeBF16, ElementType::BF16},
    {TileRingTypeF32, ElementType::F32},
    {TileRingTypeF64, ElementType::F64},
    {TileRingTypeF8E4M3FN, ElementType::F8E4M3FN},
    {TileRingTypeF8E5M2, ElementType::F8E5M2},
};

int32_t tilering::wrapType(ElementType type) {
  for (auto [constant, element] : types)
    if (element == type)
      return constant;
  llvm_unreachable("every type has a constant");
}

std::optional<ElementType> tilering::unwrapType(int32_t type) {
  for (auto [constant, element] : types)
    if (constant == type)
      return element;
  return std::nullopt;
}

static Expected<ArgumentValue>
unwrapArgument(const TileRingArgument &argument) {
  std::optional<ElementType> type = unwrapType(argument.type);
  if (!type)
    return makeError("there is no type {0}", argument.type);
  if (argument.rank == TileRingRankScalar) {
    if (!argument.data)
      return makeError("the data of a scalar must not be null");
    uint64_t bits = 0;
    std::memcpy(&bits, argument.data, getByteWidth(*type));
    return ArgumentValue::getScalar(*type, bits);
  }

  auto rank = static_cast<unsigned>(argument.rank);
  if (rank > maxArgumentRank)
    return makeError("the rank must be from 0 to {0}, but is {1}",
                     maxArgumentRank, argument.rank);
  if (rank != 0 && (!argument.sizes || !argument.strides))
    return makeError("the sizes and strides must not be null");
  return ArgumentValue::getArray(
      *type, reinterpret_cast<uintptr_t>(argument.data), {argument.sizes, rank},
      {argument.strides, rank});
}

Expected<ArgumentValues>
tilering::unwrapArguments(const TileRingArgument *arguments, size_t count) {
  ArgumentValues values;
  for (auto [position, argument] : enumerate(ArrayRef(arguments, count)))
    if (Error error = unwrapArgument(argument).moveInto(values.emplace_back()))
      return locate("argument " + Twine(position), std::move(error));
  return values;
}

static Expected<DeviceInfo> findDevice(const DriverTable &driver, int ordinal) {
  auto devices = listDevices(driver);
  if (!devices)
    return devices.takeError();
  if (static_cast<size_t>(ordinal) >= devices->size())
    return makeError("there is no device {0}; the driver reports {1}", ordinal,
                     devices->size());
  return (*devices)[ordinal];
}

Expected<std::unique_ptr<Device>>
tilering::openDevice(const DriverTable &driver, int ordinal,
                     NoticeHandler onNotice) {
  Expected<DeviceInfo> info = findDevice(driver, ordinal);
  if (!info)
    return info.takeError();
  return Device::open(driver, std::move(*info), std::move(onNotice));
}

static Expected<std::unique_ptr<Device>>
openGpu(int ordinal, TileRingNoticeHandler onNotice, void *userData) {
  Expected<DriverTable> driver = loadDriver();
  if (!driver)
    return driver.takeError();
  return openDevice(*driver, ordinal, [=](const std::string &message) {
    if (onNotice)
      onNotice(message.c_str(), userData);
  });
}

const char *tileRingErrorGetMessage(const TileRingError *error) {
  return error->message.c_str();
}

bool tileRingErrorIsFault(const TileRingError *error) { return error->isFault; }

void tileRingErrorDestroy(TileRingError *error) { delete error; }

TileRingError *tileRingBundleVerify(const char *bundle, size_t bundleBytes,
                                    const char *name) {
  Expected<Bundle> parsed = parseBundle({bundle, bundleBytes});
  if (!parsed)
    return wrapError(parsed.takeError());
  return wrapError(findKernel(*parsed, name).takeError());
}

TileRingError *tileRingDeviceGetComputeCapability(int device, int *capability) {
  Expected<DriverTable> driver = loadDriver();
  if (!driver)
    return wrapError(driver.takeError());
  Expected<DeviceInfo> info = findDevice(*driver, device);
  if (!info)
    return wrapError(info.takeError());
  *capability = info->computeCapability;
  return nullptr;
}

TileRingError *tileRingKernelLoad(const char *bundle, size_t bundleBytes,
                                  const char *name, int device,
                                  TileRingNoticeHandler onNotice,
                                  void *userData, TileRingKernel **kernel) {
  *kernel = nullptr;
  Expected<Bundle> parsed = parseBundle({bundle, bundleBytes});
  if (!parsed)
    return wrapError(parsed.takeError());
  auto loaded = std::make_unique<TileRingKernel>();
  if (Error error =
          openGpu(device, onNotice, userData).moveInto(loaded->device))
    return wrapError(std::move(error));
  if (Error error =
          Kernel::load(*loaded->device, *parsed, name).moveInto(loaded->kernel))
    return wrapError(std::move(error));
  *kernel = loaded.release();
  return nullptr;
}

void tileRingKernelDestroy(TileRingKernel *kernel) { delete kernel; }

GivenGrid tilering::unwrapGrid(const int64_t *grid) {
  return grid ? GivenGrid({grid[0], grid[1], grid[2]}) : std::nullopt;
}

TileRingError *tileRingKernelGetWorkspaceBytes(
    const TileRingKernel *kernel, const TileRingArgument *arguments,
    size_t argumentCount, const int64_t *grid, size_t *bytes) {
  Expected<ArgumentValues> values = unwrapArguments(arguments, argumentCount);
  if (!values)
    return wrapError(values.takeError());
  return wrapError(kernel->kernel->getWorkspaceBytes(*values, unwrapGrid(grid))
                       .moveInto(*bytes));
}

TileRingError *tileRingKernelLaunch(const TileRingKernel *kernel,
                                    const TileRingArgument *arguments,
                                    size_t argumentCount, const int64_t *grid,
                                    void *workspace, size_t workspaceBytes,
                                    TileRingStream stream) {
  Expected<ArgumentValues> values = unwrapArguments(arguments, argumentCount);
  if (!values)
    return wrapError(values.takeError());
  LaunchOptions options = {.grid = unwrapGrid(grid),
                           .stream = stream,
                           .workspace = reinterpret_cast<uintptr_t>(workspace),
                           .workspaceBytes = workspaceBytes};
  return wrapError(kernel->kernel->launch(*values, options));
}

TileRingError *tileRingFunctionLoad(const TileRingFunctionCode *code,
                                    int device, TileRingNoticeHandler onNotice,
                                    void *userData,
                                    TileRingFunction **function) {
  *function = nullptr;
  auto loaded = std::make_unique<TileRingFunction>();
  if (Error error =
          openGpu(device, onNotice, userData).moveInto(loaded->device))
    return wrapError(std::move(error));
  if (Error error =
          Function::load(*loaded->device, *code).moveInto(loaded->function))
    return wrapError(std::move(error));
  *function = loaded.release();
  return nullptr;
}

void tileRingFunctionDestroy(TileRingFunction *function) { delete function; }

TileRingError *tileRingFunctionCall(const TileRingFunction *function,
                                    const TileRingArgument *arguments,
                                    size_t argumentCount,
                                    TileRingResult *results, size_t resultCount,
                                    const TileRingAllocator *allocator,
                                    TileRingStream stream) {
  Expected<ArgumentValues> values = unwrapArguments(arguments, argumentCount);
  if (!values)
    return wrapError(values.takeError());
  return wrapError(function->function->call(*values, {results, resultCount},
                                            allocator, stream));
}
