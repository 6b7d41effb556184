//===- TensorMapRules.cpp - What a tensor map can describe ----------------===//

#include "TensorMapRules.h"

#include "tilering/Runtime/Error.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>

using namespace llvm;
using namespace tilering;

static constexpr unsigned maxBoxExtent = 256;
static constexpr unsigned maxPixelsPerColumn = 1024;
static constexpr unsigned maxStep = 8;
/// The dimensions of an im2col map that have no corners: C and N.
static constexpr size_t numNonSpatialDimensions = 2;
/// The offsets of one corner share this many bits.
static constexpr size_t cornerBits = 16;

static Error verifyRange(StringRef what, int64_t value, int64_t min,
                         int64_t max) {
  if (value >= min && value <= max)
    return Error::success();
  return makeError("{0} must be from {1} to {2}, but is {3}", what, min, max,
                   value);
}

static Error verifyOrder(const TensorMapRecipe &recipe, size_t rank) {
  if (Error error = recipe.isIm2col()
                        ? verifyRange("the rank of an im2col map", rank,
                                      numNonSpatialDimensions + 1, maxMapRank)
                        : verifyRange("the rank", rank, 1, maxMapRank))
    return error;
  if (!std::ranges::is_permutation(recipe.order,
                                   to_vector(seq<unsigned>(rank))))
    return makeError("the order must list each of the {0} dimensions once",
                     rank);
  return Error::success();
}

static Error verifyTiledBox(ArrayRef<unsigned> box, size_t rank) {
  if (box.size() != rank)
    return makeError("the box must have {0} extents, but has {1}", rank,
                     box.size());
  for (unsigned extent : box)
    if (Error error = verifyRange("a box extent", extent, 1, maxBoxExtent))
      return error;
  return Error::success();
}

static Error verifyIm2colBox(ArrayRef<unsigned> box) {
  if (box.size() != 2)
    return makeError(
        "the box of an im2col map must have 2 extents, but has {0}",
        box.size());
  if (Error error = verifyRange("the number of channels per pixel", box[0], 1,
                                maxBoxExtent))
    return error;
  return verifyRange("the number of pixels per column", box[1], 1,
                     maxPixelsPerColumn);
}

static Error verifyCorners(const TensorMapRecipe &recipe, size_t rank) {
  if (recipe.lowerCorner.size() != recipe.upperCorner.size())
    return makeError(
        "the corners must have equally many offsets, but have {0} and {1}",
        recipe.lowerCorner.size(), recipe.upperCorner.size());
  if (!recipe.isIm2col())
    return Error::success();
  size_t numAxes = rank - numNonSpatialDimensions;
  if (recipe.lowerCorner.size() != numAxes)
    return makeError(
        "at rank {0} the number of offsets in a corner must be {1}, but is {2}",
        rank, numAxes, recipe.lowerCorner.size());
  auto bits = static_cast<int64_t>(cornerBits / numAxes);
  for (int offset : concat<const int>(recipe.lowerCorner, recipe.upperCorner))
    if (Error error = verifyRange("a corner's offset", offset, minIntN(bits),
                                  maxIntN(bits)))
      return error;
  return Error::success();
}

static Error verifySteps(ArrayRef<unsigned> steps, size_t rank) {
  if (steps.empty())
    return Error::success();
  if (steps.size() != rank)
    return makeError("there must be {0} steps or none, but there are {1}", rank,
                     steps.size());
  // The driver would take another, and the hardware would ignore it.
  if (steps.front() != 1)
    return makeError("the innermost step must be 1, but is {0}", steps.front());
  for (unsigned step : steps)
    if (Error error = verifyRange("a step", step, 1, maxStep))
      return error;
  return Error::success();
}

static Error verifyRows(const TensorMapRecipe &recipe, ElementType type) {
  unsigned rowBytes = recipe.box.front() * getByteWidth(type);
  if (rowBytes % mapGranule != 0)
    return makeError(
        "the inner box extent must be a multiple of {0} bytes, but is {1}",
        mapGranule, rowBytes);
  if (!is_contained({0U, 32U, 64U, 128U}, recipe.swizzleBytes))
    return makeError("the swizzle must be 0, 32, 64 or 128 bytes, but is {0}",
                     recipe.swizzleBytes);
  if (recipe.swizzleBytes != 0 && rowBytes > recipe.swizzleBytes)
    return makeError(
        "the inner box extent must fit the {0}-byte swizzle, but is {1} bytes",
        recipe.swizzleBytes, rowBytes);
  return Error::success();
}

static Error verifyOptions(const TensorMapRecipe &recipe, ElementType type) {
  // The driver has no fp8 types, so it takes them for integers.
  if (recipe.padsWithNaN && (!isFloat(type) || getByteWidth(type) == 1))
    return makeError(
        "padding with NaN needs f16, bf16, f32 or f64, but the type is {0}",
        stringifyElementType(type));
  if (recipe.isUnsigned && isFloat(type))
    return makeError("only integers can be unsigned, but the type is {0}",
                     stringifyElementType(type));
  if (!is_contained({0U, 64U, 128U, 256U}, recipe.promotionBytes))
    return makeError(
        "the L2 promotion must be 0, 64, 128 or 256 bytes, but is {0}",
        recipe.promotionBytes);
  return Error::success();
}

Error tilering::verifyRecipe(const TensorMapRecipe &recipe,
                             const Argument &argument) {
  size_t rank = argument.sizes.size();
  if (Error error = verifyOrder(recipe, rank))
    return error;
  if (Error error = verifyCorners(recipe, rank))
    return error;
  if (Error error = recipe.isIm2col() ? verifyIm2colBox(recipe.box)
                                      : verifyTiledBox(recipe.box, rank))
    return error;
  if (Error error = verifySteps(recipe.steps, rank))
    return error;
  if (Error error = verifyRows(recipe, argument.type))
    return error;
  return verifyOptions(recipe, argument.type);
}

int64_t tilering::getMinImageSize(const TensorMapRecipe &recipe, size_t axis) {
  // The bounding box runs from `lower` to `size - 1 + upper`.
  return std::max(1, 1 + recipe.lowerCorner[axis] - recipe.upperCorner[axis]);
}

static Error checkDimension(const ArgumentValue &array, unsigned dimension,
                            bool isInnermost) {
  if (array.sizes[dimension] > maxMapSize)
    return makeError("size {0} must be at most {1}, but is {2}", dimension,
                     maxMapSize, array.sizes[dimension]);
  if (!array.usesStride(dimension))
    return Error::success();
  int64_t stride = array.strides[dimension];
  if (isInnermost) {
    if (stride != 1)
      return makeError("stride {0} must be 1, but is {1}", dimension, stride);
    return Error::success();
  }
  // NVIDIA's reference also has each stride span the dimension before it, but
  // the driver does not ask for that. See docs/runtime.md.
  int64_t bytes = stride * getByteWidth(array.type);
  if (bytes % mapGranule != 0 || bytes > maxMapStrideBytes)
    return makeError("stride {0} must be a multiple of {1} bytes and below "
                     "2^40, but is {2} bytes",
                     dimension, mapGranule, bytes);
  return Error::success();
}

static Error checkBoundingBox(const TensorMapRecipe &recipe,
                              const ArgumentValue &array) {
  for (auto [axis, lower, upper] :
       enumerate(recipe.lowerCorner, recipe.upperCorner)) {
    unsigned dimension = recipe.order[axis + 1];
    if (int64_t minSize = getMinImageSize(recipe, axis);
        array.sizes[dimension] < minSize)
      return makeError("size {0} must be at least {1} for the im2col corners "
                       "{2} and {3} to enclose a pixel, but is {4}",
                       dimension, minSize, lower, upper,
                       array.sizes[dimension]);
  }
  return Error::success();
}

Error tilering::checkMappable(const TensorMapRecipe &recipe,
                              const ArgumentValue &array) {
  if (array.isEmpty())
    return Error::success();
  if (array.bits % mapGranule != 0)
    return makeError(
        "the address must be a multiple of {0} bytes, but is {1:x}", mapGranule,
        array.bits);
  for (unsigned dimension : recipe.order)
    if (Error error =
            checkDimension(array, dimension, dimension == recipe.order.front()))
      return error;
  return checkBoundingBox(recipe, array);
}
