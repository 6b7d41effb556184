//===- Call.cpp - What the code of a host function calls ------------------===//

#include "Call.h"

#include "tilering/Runtime/CAPI.h"
#include "tilering/Runtime/Error.h"
#include "tilering/Runtime/FunctionCode.h"

using namespace llvm;
using namespace tilering;

static_assert(TileRingMaxRank == maxArgumentRank);

TileRingCall::~TileRingCall() {
  while (!held.empty())
    release(getPointer(held.begin()->first));
}

Expected<void *> TileRingCall::allocate(uint64_t bytes) {
  if (bytes == 0)
    return nullptr;
  if (!allocator)
    return makeError("this needs {0} bytes, but the call has no allocator",
                     bytes);
  void *memory = allocator->allocate(bytes, stream, allocator->userData);
  if (!memory)
    return makeError("the allocator could not give {0} bytes", bytes);
  held[reinterpret_cast<uintptr_t>(memory)] = bytes;
  return memory;
}

void TileRingCall::release(void *memory) {
  if (held.erase(reinterpret_cast<uintptr_t>(memory)))
    allocator->release(memory, stream, allocator->userData);
}

Error TileRingCall::launch(StringRef name, ArrayRef<TileRingArgument> arguments,
                           const int64_t *grid) {
  const Kernel &kernel = *kernels.at(name);
  Expected<ArgumentValues> values =
      unwrapArguments(arguments.data(), arguments.size());
  if (!values)
    return values.takeError();
  LaunchOptions options = {.grid = unwrapGrid(grid), .stream = stream};
  if (Error error = kernel.getWorkspaceBytes(*values, options.grid)
                        .moveInto(options.workspaceBytes))
    return error;
  Expected<void *> workspace = allocate(options.workspaceBytes);
  if (!workspace)
    return workspace.takeError();
  options.workspace = reinterpret_cast<uintptr_t>(*workspace);
  Error error = kernel.launch(*values, options);
  release(*workspace);
  return error;
}

Error TileRingCall::setResults(ArrayRef<TileRingArgument> arrays) {
  Expected<ArgumentValues> values =
      unwrapArguments(arrays.data(), arrays.size());
  if (!values)
    return values.takeError();
  for (auto [result, array, value] : zip_equal(results, arrays, *values)) {
    result = {array.type, array.rank};
    copy(value.sizes, result.sizes);
    copy(value.strides, result.strides);
    if (value.isEmpty())
      continue;
    result.data = getPointer(value.bits);
    auto after = held.upper_bound(value.bits);
    if (after == held.begin())
      continue;
    if (auto [start, bytes] = *std::prev(after); value.bits - start < bytes) {
      result.allocation = getPointer(start);
      held.erase(start);
    }
  }
  return Error::success();
}

bool TileRingCall::check(const char *place, Error error) {
  if (!error)
    return true;
  // A fault is that of an earlier kernel.
  failure = error.isA<KernelFault>() ? std::move(error)
                                     : locate(place, std::move(error));
  return false;
}

static Expected<void *> allocateArray(TileRingCall &call,
                                      const TileRingArgument &array) {
  ArrayRef sizes(array.sizes, array.rank);
  uint64_t bytes = getByteWidth(*unwrapType(array.type));
  for (int64_t size : sizes)
    bytes = SaturatingMultiply<uint64_t>(bytes, size);
  if (any_of(sizes, [](int64_t size) { return size < 0; }) ||
      !isUInt<63>(bytes))
    return makeError("no array can have the sizes [{0}]",
                     iterator_range(sizes));
  return call.allocate(bytes);
}

bool tileRingCallAllocate(TileRingCall *call, const char *place,
                          const TileRingArgument *array, void **memory) {
  return call->check(place, allocateArray(*call, *array).moveInto(*memory));
}

void tileRingCallRelease(TileRingCall *call, void *memory) {
  call->release(memory);
}

bool tileRingCallLaunch(TileRingCall *call, const char *place,
                        const char *kernel, const TileRingArgument *arguments,
                        size_t argumentCount, const int64_t *grid) {
  return call->check(place,
                     call->launch(kernel, {arguments, argumentCount}, grid));
}

bool tileRingCallFail(TileRingCall *call, const char *place,
                      const char *message) {
  return call->check(place, createStringError(message));
}

bool tileRingCallReturn(TileRingCall *call, const char *place,
                        const TileRingArgument *results, size_t resultCount) {
  return call->check(place, call->setResults({results, resultCount}));
}
