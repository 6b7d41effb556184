//===- LaunchChecks.cpp - What must hold before a launch ------------------===//

#include "LaunchChecks.h"

#include "Overlap.h"
#include "Steps.h"
#include "TensorMapRules.h"
#include "tilering/Runtime/Error.h"

#include "llvm/ADT/Sequence.h"

#include <limits>
#include <utility>

using namespace llvm;
using namespace tilering;

static bool isAligned(const ArgumentValue &array, uint64_t bytes) {
  return array.isEmpty() || array.bits % bytes == 0;
}

static Error checkAligned(const ArgumentValue &array, uint64_t bytes) {
  if (isAligned(array, bytes))
    return Error::success();
  return makeError("the address must be a multiple of {0} bytes, but is {1:x}",
                   bytes, array.bits);
}

static Error checkSizes(const ArgumentValue &array) {
  assert(array.sizes.size() == array.strides.size() && "malformed value");
  if (array.sizes.size() > maxArgumentRank)
    return makeError("the rank is limited to {0}, but is {1}", maxArgumentRank,
                     array.sizes.size());
  for (auto [dimension, size] : enumerate(array.sizes))
    if (size < 0)
      return makeError("size {0} must not be negative, but is {1}", dimension,
                       size);
  return Error::success();
}

Error tilering::checkPacked(const ArgumentValue &array, StringRef reason) {
  uint64_t packed = 1;
  for (size_t dimension : reverse(seq(array.sizes.size()))) {
    int64_t stride = array.strides[dimension];
    if (array.usesStride(dimension) && std::cmp_not_equal(stride, packed))
      return makeError("{0}, so the array must be packed in row-major order: "
                       "stride {1} must be {2}, but is {3}",
                       reason, dimension, packed, stride);
    packed = SaturatingMultiply<uint64_t>(packed, array.sizes[dimension]);
  }
  return Error::success();
}

static Error checkShape(const Argument &argument, const ArgumentValue &array) {
  if (array.sizes.size() != argument.sizes.size())
    return makeError("the rank must be {0}, but is {1}", argument.sizes.size(),
                     array.sizes.size());
  for (auto [dimension, size, fixed] : enumerate(array.sizes, argument.sizes))
    if (fixed && size != *fixed)
      return makeError("size {0} must be {1}, but is {2}", dimension, *fixed,
                       size);
  for (auto [dimension, stride, fixed] :
       enumerate(array.strides, argument.strides)) {
    if (!array.usesStride(dimension))
      continue;
    if (stride < 0)
      return makeError("stride {0} must not be negative, but is {1}", dimension,
                       stride);
    if (fixed && stride != *fixed)
      return makeError("stride {0} must be {1}, but is {2}", dimension, *fixed,
                       stride);
  }
  return Error::success();
}

static Error checkMemory(const Argument &argument, const ArgumentValue &array) {
  if (array.isEmpty())
    return Error::success();
  if (array.bits == 0)
    return makeError("the address must not be null");
  if (Error error = checkAligned(array, getByteWidth(array.type)))
    return error;
  uint64_t span = array.getSpanBytes();
  if (span > maxSpanBytes ||
      array.bits > std::numeric_limits<uint64_t>::max() - span)
    return makeError("the array reaches beyond the address space");
  if (!argument.isWritten)
    return Error::success();
  Overlap overlap = findSelfOverlap(array);
  if (overlap == Overlap::No)
    return Error::success();
  return makeError("the kernel writes the array, so its elements must not "
                   "overlap, but with sizes [{0}] and strides [{1}] they {2}",
                   iterator_range(array.sizes), iterator_range(array.strides),
                   overlap == Overlap::Yes ? "do" : "might");
}

static Error checkArgument(const Argument &argument,
                           const ArgumentValue &value) {
  if (value.isArray != argument.isArray)
    return makeError(argument.isArray ? "expected an array, but got a scalar"
                                      : "expected a scalar, but got an array");
  bool takesAnyType = argument.isArray && argument.isOpaque;
  if (!takesAnyType && value.type != argument.type)
    return makeError("the type must be {0}, but is {1}",
                     stringifyElementType(argument.type),
                     stringifyElementType(value.type));
  if (!argument.isArray)
    return Error::success();
  if (Error error = checkSizes(value))
    return error;
  if (Error error = argument.isOpaque
                        ? checkPacked(value, "the kernel takes a raw pointer")
                        : checkShape(argument, value))
    return error;
  return checkMemory(argument, value);
}

Error tilering::checkArguments(ArrayRef<Argument> arguments,
                               ArrayRef<ArgumentValue> values) {
  if (values.size() != arguments.size())
    return makeError("the number of arguments must be {0}, but is {1}",
                     arguments.size(), values.size());
  for (auto [position, argument, value] : enumerate(arguments, values))
    if (Error error = checkArgument(argument, value))
      return locate(describeArgument(arguments, position), std::move(error));
  return Error::success();
}

/// Whether `assumption` is about the layout of one array, and does not hold.
static bool breaksLayout(const Assumption &assumption,
                         ArrayRef<ArgumentValue> values) {
  using enum Assumption::Kind;
  unsigned dimension = assumption.dimension;
  int64_t value = assumption.value;
  auto getArray = [&]() -> auto & { return values[assumption.argument]; };
  switch (assumption.kind) {
  case Aligned:
    return !isAligned(getArray(), value);
  case SizeMultiple:
    return !getArray().isEmpty() && getArray().sizes[dimension] % value != 0;
  case SizeAtMost:
    return getArray().sizes[dimension] > value;
  case StrideMultiple:
    return getArray().usesStride(dimension) &&
           getArray().strides[dimension] % value != 0;
  default:
    return false;
  }
}

bool tilering::suitsLayouts(const Variant &variant,
                            ArrayRef<ArgumentValue> values) {
  return none_of(variant.assumptions, [&](const Assumption &assumption) {
    return breaksLayout(assumption, values);
  });
}

/// Checks an assumption about the array `assumption.argument`.
static Error checkArrayAssumption(const Assumption &assumption,
                                  ArrayRef<Argument> arguments,
                                  ArrayRef<ArgumentValue> values) {
  using enum Assumption::Kind;
  const ArgumentValue &array = values[assumption.argument];
  unsigned dimension = assumption.dimension;
  int64_t value = assumption.value;
  if (assumption.kind != Disjoint && !breaksLayout(assumption, values))
    return Error::success();
  switch (assumption.kind) {
  case Aligned:
    return checkAligned(array, value);
  case SizeMultiple:
    return makeError("size {0} must be a multiple of {1}, but is {2}",
                     dimension, value, array.sizes[dimension]);
  case SizeAtMost:
    return makeError("size {0} must be at most {1}, but is {2}", dimension,
                     value, array.sizes[dimension]);
  case StrideMultiple:
    return makeError(
        "stride {0} must be a multiple of {1} elements, but is {2}", dimension,
        value, array.strides[dimension]);
  case Disjoint: {
    Overlap overlap = findOverlap(array, values[assumption.other]);
    if (overlap == Overlap::No)
      return Error::success();
    return makeError("the array must not overlap {0}, but {1}",
                     describeArgument(arguments, assumption.other),
                     overlap == Overlap::Yes ? "does" : "might");
  }
  default:
    llvm_unreachable("the assumption compares steps");
  }
}

static Error checkAssumption(const Assumption &assumption, ArrayRef<Step> steps,
                             ArrayRef<Argument> arguments,
                             ArrayRef<ArgumentValue> values,
                             ArrayRef<int64_t> results) {
  auto compare = [&](auto holds, StringRef relation) -> Error {
    // A step without a value has an error of its own.
    if (std::max(assumption.lhs, assumption.rhs) >= results.size() ||
        holds(results[assumption.lhs], results[assumption.rhs]))
      return Error::success();
    return makeError("{0} must {1} {2}, but they are {3} and {4}",
                     describeStep(steps, arguments, assumption.lhs), relation,
                     describeStep(steps, arguments, assumption.rhs),
                     results[assumption.lhs], results[assumption.rhs]);
  };
  using enum Assumption::Kind;
  switch (assumption.kind) {
  case Equal:
    return compare(std::equal_to(), "equal");
  case NotEqual:
    return compare(std::not_equal_to(), "differ from");
  case Less:
    return compare(std::less(), "be less than");
  case LessOrEqual:
    return compare(std::less_equal(), "be at most");
  default:
    if (Error error = checkArrayAssumption(assumption, arguments, values))
      return locate(describeArgument(arguments, assumption.argument),
                    std::move(error));
    return Error::success();
  }
}

static Error addReason(Error error, StringRef reason) {
  if (reason.empty())
    return error;
  return makeError("{0} (required by {1})", toString(std::move(error)), reason);
}

static Error checkExtraSharedBytes(const Variant &variant,
                                   ArrayRef<Argument> arguments,
                                   ArrayRef<int64_t> results,
                                   const DeviceInfo &device) {
  if (!variant.extraSharedBytes)
    return Error::success();
  unsigned step = *variant.extraSharedBytes;
  int64_t bytes = results[step];
  int64_t room = int64_t{device.maxSharedBytes} - variant.sharedBytes;
  if (bytes >= 0 && bytes <= room)
    return Error::success();
  return makeError(
      "the extra shared memory, {0}, must be from 0 to {1} bytes, but is {2}; "
      "the device has {3}, of which the kernel always takes {4}",
      describeStep(variant.steps, arguments, step), room, bytes,
      device.maxSharedBytes, variant.sharedBytes);
}

Expected<StepValues> tilering::matchVariant(const Variant &variant,
                                            ArrayRef<Argument> arguments,
                                            ArrayRef<ArgumentValue> values,
                                            const GivenGrid &grid,
                                            const DeviceInfo &device) {
  if (grid.has_value() != variant.takesGrid())
    return makeError(
        grid ? "the kernel computes its own grid, so none may be given"
             : "the kernel does not compute its grid, so one must be given");
  StepValues results;
  Error evaluation = evaluateSteps(variant.steps, arguments, values,
                                   device.smCount, grid, results);
  // A broken assumption comes first: it explains more than the division by zero
  // that it guards against.
  for (const Assumption &assumption : variant.assumptions)
    if (Error error = checkAssumption(assumption, variant.steps, arguments,
                                      values, results)) {
      consumeError(std::move(evaluation));
      return addReason(std::move(error), assumption.reason);
    }
  if (evaluation)
    return evaluation;

  for (const Parameter &parameter : variant.parameters)
    if (parameter.kind == Parameter::Kind::TensorMap)
      if (Error error =
              checkMappable(parameter.tensorMap, values[parameter.argument]))
        return locate(describeArgument(arguments, parameter.argument),
                      addReason(std::move(error), "its tensor map"));

  if (Error error = checkExtraSharedBytes(variant, arguments, results, device))
    return error;
  if (variant.workspaceBytes && results[*variant.workspaceBytes] < 0)
    return makeError(
        "the size of the workspace, {0}, must not be negative, but is {1}",
        describeStep(variant.steps, arguments, *variant.workspaceBytes),
        results[*variant.workspaceBytes]);
  if (std::optional<unsigned> step = variant.clusterBlocks;
      step && (results[*step] < 1 || results[*step] > maxClusterBlocks))
    return makeError("a cluster, {0}, must have 1 to {1} blocks, but has {2}",
                     describeStep(variant.steps, arguments, *step),
                     maxClusterBlocks, results[*step]);
  return results;
}

Error tilering::checkGrid(const std::array<int64_t, 3> &grid,
                          const std::array<unsigned, 3> &cluster) {
  constexpr std::array<int64_t, 3> limits = {0x7fffffff, 0xffff, 0xffff};
  bool isEmpty = is_contained(grid, 0);
  for (auto [axis, blocks, limit, perCluster] :
       zip_equal(StringRef("xyz"), grid, limits, cluster)) {
    if (blocks < 0 || (blocks > limit && !isEmpty))
      return makeError(
          "the grid must have 0 to {0} blocks along {1}, but has {2}", limit,
          axis, blocks);
    if (blocks % perCluster != 0 && !isEmpty)
      return makeError("the grid must be whole clusters of {0} blocks along "
                       "{1}, but has {2}",
                       perCluster, axis, blocks);
  }
  return Error::success();
}
