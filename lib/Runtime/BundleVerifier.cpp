//===- BundleVerifier.cpp - Consistency of bundles ------------------------===//
//
// A launch indexes a verified bundle without further checks.
//
//===----------------------------------------------------------------------===//

#include "TensorMapRules.h"
#include "tilering/Runtime/Bundle.h"
#include "tilering/Runtime/Error.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace tilering;

static constexpr uint64_t maxBlockThreads = 1024;
static constexpr unsigned maxBlockDepth = 64;

/// Applies `verify` to each element of the field `name`, and adds the element
/// to the path of a failure.
template <typename T, typename Verify>
static Error verifyEach(StringRef name, const std::vector<T> &elements,
                        Verify verify, StringRef separator = ": ") {
  for (auto [index, element] : enumerate(elements))
    if (Error error = verify(element))
      return makeError("{0}[{1}]{2}{3}", name, index, separator,
                       toString(std::move(error)));
  return Error::success();
}

static Error verifyPosition(StringRef what, unsigned position, size_t count) {
  if (position < count)
    return Error::success();
  return makeError("{0} must be less than {1}, but is {2}", what, count,
                   position);
}

static Error verifyVolume(const std::array<unsigned, 3> &extents,
                          uint64_t limit) {
  uint64_t volume = 1;
  for (unsigned extent : extents)
    volume = SaturatingMultiply<uint64_t>(volume, extent);
  if (volume >= 1 && volume <= limit)
    return Error::success();
  return makeError("the product must be from 1 to {0}, but is {1}", limit,
                   volume);
}

static Error verifyArgument(const Argument &argument) {
  size_t rank = argument.sizes.size();
  if (rank > maxArgumentRank)
    return makeError("the rank is limited to {0}, but is {1}", maxArgumentRank,
                     rank);
  if (argument.strides.size() != rank)
    return makeError("there are {0} sizes, but {1} strides", rank,
                     argument.strides.size());
  for (const auto *values : {&argument.sizes, &argument.strides})
    for (std::optional<int64_t> value : *values)
      if (value && *value < 0)
        return makeError(
            "sizes and strides must not be negative, but one is {0}", *value);
  return Error::success();
}

namespace {
class VariantVerifier {
public:
  VariantVerifier(ArrayRef<Argument> arguments, const Variant &variant)
      : arguments(arguments), variant(variant) {}

  Error verify() const {
    auto verifyElement = [&](const auto &element) { return verify(element); };
    if (Error error = verifyEach("steps", variant.steps, verifyElement))
      return error;
    if (Error error =
            verifyEach("assumptions", variant.assumptions, verifyElement))
      return error;
    if (Error error =
            verifyEach("parameters", variant.parameters, verifyElement))
      return error;
    if (variant.grid)
      if (Error error = verifySteps(*variant.grid))
        return locate("grid_steps", std::move(error));
    if (variant.workspaceBytes)
      if (Error error = verifySteps(*variant.workspaceBytes))
        return locate("workspace_step", std::move(error));
    if (variant.extraSharedBytes)
      if (Error error = verifySteps(*variant.extraSharedBytes))
        return locate("extra_shared_step", std::move(error));
    if (variant.clusterBlocks)
      if (Error error = verifySteps(*variant.clusterBlocks))
        return locate("cluster_step", std::move(error));
    if (Error error = verifyVolume(variant.block, maxBlockThreads))
      return locate("block", std::move(error));
    if (variant.block[2] > maxBlockDepth)
      return makeError("block: z must be at most {0}, but is {1}",
                       maxBlockDepth, variant.block[2]);
    return locate("cluster", verifyVolume(variant.cluster, maxClusterBlocks));
  }

private:
  Error verify(const Step &step) const {
    using enum Step::Kind;
    switch (step.kind) {
    case Constant:
    case SmCount:
      return Error::success();
    case Grid:
      return verifyPosition("the dimension", step.dimension, 3);
    case Scalar:
      if (Error error = verifyKind(step.argument, /*isArray=*/false))
        return error;
      if (isFloat(arguments[step.argument].type))
        return makeError("{0} must be an integer",
                         describeArgument(arguments, step.argument));
      return Error::success();
    case Size:
    case Stride:
      return verifyDimension(step.argument, step.dimension);
    default:
      return verifyPosition("an operand", std::max(step.lhs, step.rhs),
                            &step - variant.steps.data());
    }
  }

  Error verify(const Assumption &assumption) const {
    using enum Assumption::Kind;
    if (is_contained({Aligned, SizeMultiple, StrideMultiple},
                     assumption.kind) &&
        assumption.value <= 0)
      return makeError("the value must be positive, but is {0}",
                       assumption.value);
    switch (assumption.kind) {
    case Aligned:
      return verifyKind(assumption.argument, /*isArray=*/true);
    case SizeMultiple:
    case SizeAtMost:
    case StrideMultiple:
      return verifyDimension(assumption.argument, assumption.dimension);
    case Disjoint:
      if (Error error = verifyKind(assumption.argument, /*isArray=*/true))
        return error;
      return verifyKind(assumption.other, /*isArray=*/true);
    default:
      return verifySteps({assumption.lhs, assumption.rhs});
    }
  }

  Error verify(const Parameter &parameter) const {
    using enum Parameter::Kind;
    switch (parameter.kind) {
    case Scalar:
    case Pointer:
      return verifyKind(parameter.argument, parameter.kind == Pointer);
    case Integer:
      return verifySteps(parameter.step);
    case TensorMap:
      if (Error error = verifyShaped(parameter.argument))
        return error;
      // A name may be long, so it is copied only for an error.
      if (Error error =
              verifyRecipe(parameter.tensorMap, arguments[parameter.argument]))
        return locate("the tensor map of " +
                          describeArgument(arguments, parameter.argument),
                      std::move(error));
      return Error::success();
    case Workspace:
      if (!variant.workspaceBytes)
        return makeError("the variant has no workspace");
      return Error::success();
    }
    llvm_unreachable("unknown kind of parameter");
  }

  Error verifySteps(ArrayRef<unsigned> steps) const {
    return verifyPosition("a step", *max_element(steps), variant.steps.size());
  }

  Error verifyKind(unsigned argument, bool isArray) const {
    if (Error error =
            verifyPosition("the argument", argument, arguments.size()))
      return error;
    if (arguments[argument].isArray == isArray)
      return Error::success();
    return makeError("{0} must be {1}", describeArgument(arguments, argument),
                     isArray ? "an array" : "a scalar");
  }

  /// Checks that `argument` is an array of a known type and rank.
  Error verifyShaped(unsigned argument) const {
    if (Error error = verifyKind(argument, /*isArray=*/true))
      return error;
    if (!arguments[argument].isOpaque)
      return Error::success();
    return makeError("{0} is opaque, so only its address may be used",
                     describeArgument(arguments, argument));
  }

  Error verifyDimension(unsigned argument, unsigned dimension) const {
    if (Error error = verifyShaped(argument))
      return error;
    return verifyPosition("the dimension", dimension,
                          arguments[argument].sizes.size());
  }

  ArrayRef<Argument> arguments;
  const Variant &variant;
};
} // namespace

Error tilering::verifyManifest(const KernelManifest &manifest) {
  if (Error error = verifyEach("arguments", manifest.arguments, verifyArgument))
    return error;
  if (manifest.variants.empty())
    return makeError("variants: a kernel needs at least one");
  auto verifyVariant = [&](const Variant &variant) {
    return VariantVerifier(manifest.arguments, variant).verify();
  };
  return verifyEach("variants", manifest.variants, verifyVariant, ".");
}

Error tilering::verifyBundle(const Bundle &bundle) {
  StringSet<> names;
  auto verifyModuleOf = [&](const Variant &variant) {
    return verifyPosition("the module", variant.module, bundle.modules.size());
  };
  auto verifyKernel = [&](const KernelManifest &kernel) -> Error {
    if (!names.insert(kernel.name).second)
      return makeError("name: an earlier kernel is also called '{0}'",
                       kernel.name);
    if (Error error = verifyManifest(kernel))
      return error;
    return verifyEach("variants", kernel.variants, verifyModuleOf);
  };
  return verifyEach("kernels", bundle.kernels, verifyKernel, ".");
}
