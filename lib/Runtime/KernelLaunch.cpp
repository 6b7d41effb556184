//===- KernelLaunch.cpp - Chooses a variant and enqueues it ---------------===//

#include "LaunchChecks.h"
#include "TensorMap.h"
#include "tilering/Runtime/Error.h"
#include "tilering/Runtime/Kernel.h"

#include "llvm/ADT/MapVector.h"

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

  unsigned getSharedBytes() const {
    const std::optional<unsigned> &step = loaded.variant.extraSharedBytes;
    return loaded.variant.sharedBytes + (step ? results[*step] : 0);
  }

  std::array<unsigned, 3> getCluster() const {
    if (const std::optional<unsigned> &step = loaded.variant.clusterBlocks)
      return {static_cast<unsigned>(results[*step]), 1, 1};
    return loaded.variant.cluster;
  }

  const LoadedVariant &loaded;
  StepValues results;
  std::array<int64_t, 3> grid;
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

Expected<Kernel::Match> Kernel::match(ArrayRef<ArgumentValue> values,
                                      const GivenGrid &grid) const {
  if (Error error = checkArguments(arguments, values))
    return error;
  auto attempt = [&](Match &candidate) -> Error {
    const Variant &variant = candidate.loaded.variant;
    if (Error error =
            matchVariant(variant, arguments, values, grid, device.getInfo())
                .moveInto(candidate.results))
      return error;
    for (auto [axis, blocks] : enumerate(candidate.grid))
      blocks = variant.grid ? candidate.results[(*variant.grid)[axis]]
                            : (*grid)[axis];
    return checkGrid(candidate.grid, candidate.getCluster());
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
  Expected<Match> found = match(values, options.grid);
  if (!found)
    return found.takeError();
  return &found->loaded - variants.data();
}

Expected<uint64_t> Kernel::getWorkspaceBytes(ArrayRef<ArgumentValue> values,
                                             const GivenGrid &grid) const {
  Expected<Match> found = match(values, grid);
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
  Expected<Match> found = match(values, options.grid);
  if (!found)
    return found.takeError();
  if (is_contained(found->grid, 0))
    return Error::success();
  if (Error error = checkWorkspace(found->getWorkspaceBytes(), options))
    return error;
  return device.withContext([&] { return enqueue(*found, values, options); });
}

static Error launchFunction(const DriverTable &driver, CUfunction function,
                            const Variant &variant,
                            const std::array<int64_t, 3> &grid,
                            const std::array<unsigned, 3> &cluster,
                            unsigned sharedBytes, CUstream stream,
                            void **parameters) {
  SmallVector<CUlaunchAttribute, 2> attributes;
  if (variant.clusterBlocks || cluster != std::array{1U, 1U, 1U})
    attributes.push_back(
        {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
         .value = {.clusterDim = {cluster[0], cluster[1], cluster[2]}}});
  if (variant.startsEarly)
    attributes.push_back(
        {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
         .value = {.programmaticStreamSerializationAllowed = 1}});
  CUlaunchConfig config = {
      .gridDimX = static_cast<unsigned>(grid[0]),
      .gridDimY = static_cast<unsigned>(grid[1]),
      .gridDimZ = static_cast<unsigned>(grid[2]),
      .blockDimX = variant.block[0],
      .blockDimY = variant.block[1],
      .blockDimZ = variant.block[2],
      .sharedMemBytes = sharedBytes,
      .hStream = stream,
      .attrs = attributes.empty() ? nullptr : attributes.data(),
      .numAttrs = static_cast<unsigned>(attributes.size()),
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

  uint64_t zeroed = variant.zeroWorkspace ? match.getWorkspaceBytes() : 0;
  if (variant.zeroedBytes)
    zeroed = std::min<uint64_t>(zeroed, *variant.zeroedBytes);
  if (zeroed != 0)
    if (Error error =
            TILERING_CALL_DRIVER(device.getDriver(), cuMemsetD8Async,
                                 options.workspace, 0, zeroed, options.stream))
      return error;
  return launchFunction(device.getDriver(), match.loaded.function, variant,
                        match.grid, match.getCluster(), match.getSharedBytes(),
                        options.stream, addresses.data());
}
