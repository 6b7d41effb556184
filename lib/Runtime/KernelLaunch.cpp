//===- KernelLaunch.cpp - Chooses a variant and enqueues it ---------------===//

#include "LaunchChecks.h"
#include "TensorMap.h"
#include "tilering/Runtime/Error.h"
#include "tilering/Runtime/Kernel.h"

#include <bit>

using namespace llvm;
using namespace tilering;

static_assert(std::endian::native == std::endian::little,
              "a narrow scalar is passed as the first bytes of a 64-bit word");

/// A variant that fits some arguments, with the values of its steps.
struct Kernel::Match {
  uint64_t getWorkspaceBytes() const {
    const std::optional<unsigned> &step = loaded.variant.workspaceBytes;
    return step ? results[*step] : 0;
  }

  Expected<std::array<int64_t, 3>> getGrid(const LaunchOptions &options) const {
    const auto &steps = loaded.variant.grid;
    if (steps && options.grid)
      return makeError(
          "the kernel computes its own grid, so none may be given");
    if (steps)
      return std::array{results[(*steps)[0]], results[(*steps)[1]],
                        results[(*steps)[2]]};
    if (options.grid)
      return *options.grid;
    return makeError(
        "the kernel does not compute its grid, so one must be given");
  }

  const LoadedVariant &loaded;
  SmallVector<int64_t, 32> results;
};

Expected<Kernel::Match> Kernel::match(ArrayRef<ArgumentValue> values) const {
  if (Error error = checkArguments(arguments, values))
    return error;
  std::string refusals;
  for (auto [index, loaded] : enumerate(variants)) {
    auto results = matchVariant(loaded.variant, arguments, values,
                                device.getInfo().smCount);
    if (results)
      return Match{loaded, std::move(*results)};
    if (variants.size() == 1)
      return results.takeError();
    refusals +=
        formatv("\n  variant {0}: {1}", index, toString(results.takeError()));
  }
  return makeError("no variant of the kernel fits the arguments:{0}", refusals);
}

Expected<uint64_t>
Kernel::getWorkspaceBytes(ArrayRef<ArgumentValue> values) const {
  Expected<Match> found = match(values);
  if (!found)
    return found.takeError();
  return found->getWorkspaceBytes();
}

static Error checkWorkspace(uint64_t needed, const LaunchOptions &options) {
  if (needed == 0)
    return Error::success();
  if (options.workspaceBytes < needed)
    return makeError("the workspace must have {0} bytes, but has {1}", needed,
                     options.workspaceBytes);
  if (options.workspace == 0 || options.workspace % workspaceAlignment != 0)
    return makeError("the address of the workspace must be a nonzero multiple "
                     "of {0} bytes, but is {1:x}",
                     workspaceAlignment, options.workspace);
  return Error::success();
}

Error Kernel::launch(ArrayRef<ArgumentValue> values,
                     const LaunchOptions &options) const {
  Expected<Match> found = match(values);
  if (!found)
    return found.takeError();
  auto grid = found->getGrid(options);
  if (!grid)
    return grid.takeError();
  if (Error error = checkGrid(*grid, found->loaded.variant.cluster))
    return error;
  if (is_contained(*grid, 0))
    return Error::success();
  if (Error error = checkWorkspace(found->getWorkspaceBytes(), options))
    return error;
  return device.withContext(
      [&] { return enqueue(*found, values, *grid, options); });
}

static Error launchFunction(const DriverTable &driver, CUfunction function,
                            const Variant &variant,
                            const std::array<int64_t, 3> &grid, CUstream stream,
                            void **parameters) {
  CUlaunchAttribute cluster = {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};
  cluster.value.clusterDim = {variant.cluster[0], variant.cluster[1],
                              variant.cluster[2]};
  bool hasClusters = variant.cluster != std::array{1U, 1U, 1U};
  CUlaunchConfig config = {
      .gridDimX = static_cast<unsigned>(grid[0]),
      .gridDimY = static_cast<unsigned>(grid[1]),
      .gridDimZ = static_cast<unsigned>(grid[2]),
      .blockDimX = variant.block[0],
      .blockDimY = variant.block[1],
      .blockDimZ = variant.block[2],
      .sharedMemBytes = variant.sharedBytes,
      .hStream = stream,
      .attrs = hasClusters ? &cluster : nullptr,
      .numAttrs = hasClusters ? 1U : 0U,
  };
  return TILERING_CALL_DRIVER(driver, cuLaunchKernelEx, &config, function,
                              parameters, nullptr);
}

Error Kernel::enqueue(const Match &match, ArrayRef<ArgumentValue> values,
                      const std::array<int64_t, 3> &grid,
                      const LaunchOptions &options) const {
  const Variant &variant = match.loaded.variant;
  auto zero = [&](CUdeviceptr address, size_t bytes) {
    return TILERING_CALL_DRIVER(device.getDriver(), cuMemsetD8Async, address, 0,
                                bytes, options.stream);
  };

  // Room for each parameter, whatever its kind, with the alignment of a map.
  union Slot {
    uint64_t word;
    CUtensorMap map;
  };
  // Unlike a SmallVector, this keeps the alignment of a slot on the heap.
  std::vector<Slot> slots(variant.parameters.size());
  SmallVector<void *, 32> addresses;
  CUdeviceptr placeholder = match.loaded.placeholders.getAddress();
  for (auto [parameter, slot] : zip_equal(variant.parameters, slots)) {
    addresses.push_back(&slot);
    switch (parameter.kind) {
    case Parameter::Kind::Scalar:
    case Parameter::Kind::Pointer: {
      // Null has every alignment that the code may assume of an empty array.
      const ArgumentValue &value = values[parameter.argument];
      slot.word = value.isEmpty() ? 0 : value.bits;
      break;
    }
    case Parameter::Kind::Integer:
      slot.word = match.results[parameter.step];
      break;
    case Parameter::Kind::Workspace:
      slot.word = options.workspace;
      break;
    case Parameter::Kind::TensorMap: {
      const ArgumentValue &array = values[parameter.argument];
      // An earlier launch may have stored through this map.
      if (array.isEmpty() && arguments[parameter.argument].isWritten)
        if (Error error = zero(placeholder, placeholderBytes))
          return error;
      slot.map = {};
      if (Error error = encodeTensorMap(device, parameter.tensorMap, array,
                                        placeholder, slot.map))
        return locate(describeArgument(arguments, parameter.argument),
                      std::move(error));
      placeholder += placeholderBytes;
      break;
    }
    }
  }

  if (variant.zeroWorkspace && match.getWorkspaceBytes() != 0)
    if (Error error = zero(options.workspace, match.getWorkspaceBytes()))
      return error;
  return launchFunction(device.getDriver(), match.loaded.function, variant,
                        grid, options.stream, addresses.data());
}
