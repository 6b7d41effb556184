//===- KernelLaunch.cpp - Chooses a variant and enqueues it ---------------===//

#include "LaunchChecks.h"
#include "TensorMap.h"
#include "tilering/Runtime/Error.h"
#include "tilering/Runtime/Kernel.h"

#include "llvm/ADT/StringMap.h"

#include <bit>

using namespace llvm;
using namespace tilering;

static_assert(std::endian::native == std::endian::little,
              "a narrow scalar is passed as the first bytes of a 64-bit word");

static bool hasClusters(const Variant &variant) {
  return variant.cluster != std::array{1U, 1U, 1U};
}

/// A variant that fits some arguments, with the values of its steps.
struct Kernel::Match {
  uint64_t getWorkspaceBytes() const {
    const std::optional<unsigned> &step = loaded.variant.workspaceBytes;
    return step ? results[*step] : 0;
  }

  unsigned getSharedBytes() const {
    const std::optional<unsigned> &step = loaded.variant.extraSharedBytes;
    return loaded.variant.sharedBytes + (step ? results[*step] : 0);
  }

  Error checkGrid(const LaunchOptions &options) const {
    if (loaded.variant.grid && options.grid)
      return makeError(
          "the kernel computes its own grid, so none may be given");
    if (!loaded.variant.grid && !options.grid)
      return makeError(
          "the kernel does not compute its grid, so one must be given");
    return tilering::checkGrid(getGrid(options), loaded.variant.cluster);
  }

  std::array<int64_t, 3> getGrid(const LaunchOptions &options) const {
    if (const auto &steps = loaded.variant.grid)
      return {results[(*steps)[0]], results[(*steps)[1]], results[(*steps)[2]]};
    assert(options.grid && "the grid was checked");
    return *options.grid;
  }

  const LoadedVariant &loaded;
  SmallVector<int64_t, 32> results;
};

/// The positions of the variants that each reason rules out.
using Refusals =
    MapVector<std::string, SmallVector<size_t>, StringMap<unsigned>>;

static Error reportRefusals(const Refusals &refusals) {
  if (refusals.size() == 1)
    return createStringError(refusals.front().first);
  std::string report = "no variant of the kernel fits the arguments:";
  for (const auto &[reason, positions] : refusals)
    report += formatv("\n  {0} {1}: {2}",
                      positions.size() == 1 ? "variant" : "variants",
                      iterator_range(positions), reason);
  return createStringError(report);
}

Expected<Kernel::Match>
Kernel::match(ArrayRef<ArgumentValue> values,
              function_ref<Error(const Match &)> check) const {
  if (Error error = checkArguments(arguments, values))
    return error;
  auto attempt = [&](Match &candidate) -> Error {
    if (Error error = matchVariant(candidate.loaded.variant, arguments, values,
                                   device.getInfo())
                          .moveInto(candidate.results))
      return error;
    return check(candidate);
  };
  // Wording a reason takes as long as a launch, so it waits until all fail.
  for (const LoadedVariant &loaded : variants)
    if (Match candidate{loaded}; suitsLayouts(loaded.variant, values) &&
                                 !errorToBool(attempt(candidate)))
      return candidate;

  Refusals refusals;
  for (auto [position, loaded] : enumerate(variants)) {
    Match candidate{loaded};
    refusals[toString(attempt(candidate))].push_back(position);
  }
  return reportRefusals(refusals);
}

Expected<size_t> Kernel::chooseVariant(ArrayRef<ArgumentValue> values,
                                       const LaunchOptions &options) const {
  Expected<Match> found =
      match(values, [&](const Match &each) { return each.checkGrid(options); });
  if (!found)
    return found.takeError();
  return &found->loaded - variants.data();
}

Expected<uint64_t>
Kernel::getWorkspaceBytes(ArrayRef<ArgumentValue> values) const {
  // The caller's grid decides whether a variant with clusters runs, so those
  // after it may run too.
  std::optional<uint64_t> bytes;
  Expected<Match> last = match(values, [&](const Match &each) -> Error {
    const Variant &variant = each.loaded.variant;
    if (variant.grid)
      if (Error error = each.checkGrid({}))
        return error;
    bytes = std::max(bytes.value_or(0), each.getWorkspaceBytes());
    if (!variant.grid && hasClusters(variant))
      return makeError("the grid is not known");
    return Error::success();
  });
  if (!bytes)
    return last.takeError();
  consumeError(last.takeError());
  return *bytes;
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
  Expected<Match> found =
      match(values, [&](const Match &each) { return each.checkGrid(options); });
  if (!found)
    return found.takeError();
  if (is_contained(found->getGrid(options), 0))
    return Error::success();
  if (Error error = checkWorkspace(found->getWorkspaceBytes(), options))
    return error;
  return device.withContext([&] { return enqueue(*found, values, options); });
}

static Error launchFunction(const DriverTable &driver, CUfunction function,
                            const Variant &variant,
                            const std::array<int64_t, 3> &grid,
                            unsigned sharedBytes, CUstream stream,
                            void **parameters) {
  CUlaunchAttribute cluster = {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};
  cluster.value.clusterDim = {variant.cluster[0], variant.cluster[1],
                              variant.cluster[2]};
  CUlaunchConfig config = {
      .gridDimX = static_cast<unsigned>(grid[0]),
      .gridDimY = static_cast<unsigned>(grid[1]),
      .gridDimZ = static_cast<unsigned>(grid[2]),
      .blockDimX = variant.block[0],
      .blockDimY = variant.block[1],
      .blockDimZ = variant.block[2],
      .sharedMemBytes = sharedBytes,
      .hStream = stream,
      .attrs = hasClusters(variant) ? &cluster : nullptr,
      .numAttrs = hasClusters(variant) ? 1U : 0U,
  };
  return TILERING_CALL_DRIVER(driver, cuLaunchKernelEx, &config, function,
                              parameters, nullptr);
}

Error Kernel::enqueue(const Match &match, ArrayRef<ArgumentValue> values,
                      const LaunchOptions &options) const {
  const Variant &variant = match.loaded.variant;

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
        if (Error error = fillPlaceholder(device, parameter.tensorMap,
                                          placeholder, options.stream))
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
    if (Error error = TILERING_CALL_DRIVER(
            device.getDriver(), cuMemsetD8Async, options.workspace, 0,
            match.getWorkspaceBytes(), options.stream))
      return error;
  return launchFunction(device.getDriver(), match.loaded.function, variant,
                        match.getGrid(options), match.getSharedBytes(),
                        options.stream, addresses.data());
}
