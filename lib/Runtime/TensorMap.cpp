//===- TensorMap.cpp - Tensor maps, encoded on the host -------------------===//

#include "TensorMap.h"

#include "tilering/Runtime/Error.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>

using namespace llvm;
using namespace tilering;

static constexpr size_t maxRank = 5;
static constexpr unsigned maxBoxExtent = 256;
static constexpr int64_t maxSize = int64_t{1} << 32;
/// Addresses, strides and the rows of a box come in units of this many bytes.
static constexpr int64_t granule = 16;
static constexpr int64_t maxStrideBytes = (int64_t{1} << 40) - granule;

static std::optional<CUtensorMapSwizzle> getSwizzle(unsigned bytes) {
  switch (bytes) {
  case 0:
    return CU_TENSOR_MAP_SWIZZLE_NONE;
  case 32:
    return CU_TENSOR_MAP_SWIZZLE_32B;
  case 64:
    return CU_TENSOR_MAP_SWIZZLE_64B;
  case 128:
    return CU_TENSOR_MAP_SWIZZLE_128B;
  default:
    return std::nullopt;
  }
}

static CUtensorMapDataType getDataType(ElementType type) {
  switch (type) {
  case ElementType::I8:
  case ElementType::F8E4M3FN:
  case ElementType::F8E5M2:
    return CU_TENSOR_MAP_DATA_TYPE_UINT8;
  case ElementType::I16:
    return CU_TENSOR_MAP_DATA_TYPE_UINT16;
  case ElementType::I32:
    return CU_TENSOR_MAP_DATA_TYPE_INT32;
  case ElementType::I64:
    return CU_TENSOR_MAP_DATA_TYPE_INT64;
  case ElementType::F16:
    return CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
  case ElementType::BF16:
    return CU_TENSOR_MAP_DATA_TYPE_BFLOAT16;
  case ElementType::F32:
    return CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
  case ElementType::F64:
    return CU_TENSOR_MAP_DATA_TYPE_FLOAT64;
  }
  llvm_unreachable("unknown element type");
}

Error tilering::verifyRecipe(const TensorMapRecipe &recipe,
                             const Argument &argument) {
  size_t rank = argument.sizes.size();
  if (rank < 1 || rank > maxRank)
    return makeError("the rank must be from 1 to {0}, but is {1}", maxRank,
                     rank);
  if (!std::ranges::is_permutation(recipe.order,
                                   to_vector(seq<unsigned>(rank))))
    return makeError("the order must list each of the {0} dimensions once",
                     rank);
  if (recipe.box.size() != rank)
    return makeError("the box must have {0} extents, but has {1}", rank,
                     recipe.box.size());
  for (unsigned extent : recipe.box)
    if (extent < 1 || extent > maxBoxExtent)
      return makeError("a box extent must be from 1 to {0}, but is {1}",
                       maxBoxExtent, extent);

  unsigned rowBytes = recipe.box.front() * getByteWidth(argument.type);
  if (rowBytes % granule != 0)
    return makeError(
        "the inner box extent must be a multiple of {0} bytes, but is {1}",
        granule, rowBytes);
  if (!getSwizzle(recipe.swizzleBytes))
    return makeError("the swizzle must be 0, 32, 64 or 128 bytes, but is {0}",
                     recipe.swizzleBytes);
  if (recipe.swizzleBytes != 0 && rowBytes > recipe.swizzleBytes)
    return makeError(
        "the inner box extent must fit the {0}-byte swizzle, but is {1} bytes",
        recipe.swizzleBytes, rowBytes);
  return Error::success();
}

Error tilering::checkMappable(const TensorMapRecipe &recipe,
                              const ArgumentValue &array) {
  if (array.isEmpty())
    return Error::success();
  if (array.bits % granule != 0)
    return makeError(
        "the address must be a multiple of {0} bytes, but is {1:x}", granule,
        array.bits);
  for (unsigned dimension : recipe.order) {
    if (array.sizes[dimension] > maxSize)
      return makeError("size {0} must be at most {1}, but is {2}", dimension,
                       maxSize, array.sizes[dimension]);
    if (!array.usesStride(dimension))
      continue;
    int64_t stride = array.strides[dimension];
    if (dimension == recipe.order.front()) {
      if (stride != 1)
        return makeError("stride {0} must be 1, but is {1}", dimension, stride);
      continue;
    }
    int64_t bytes = stride * getByteWidth(array.type);
    if (bytes % granule != 0 || bytes > maxStrideBytes)
      return makeError("stride {0} must be a multiple of {1} bytes and below "
                       "2^40, but is {2} bytes",
                       dimension, granule, bytes);
  }
  return Error::success();
}

/// Drivers up to CUDA 13.1 set a bit that is wrong for tensors under 128 KiB.
static void repairSmallTensorMap(int driverVersion, uint64_t spanBytes,
                                 CUtensorMap &map) {
  if (driverVersion <= 13010 && spanBytes < (uint64_t{128} << 10U))
    map.opaque[1] &= ~(uint64_t{1} << 21U);
}

Error tilering::encodeTensorMap(const Device &device,
                                const TensorMapRecipe &recipe,
                                const ArgumentValue &array,
                                CUdeviceptr placeholder, CUtensorMap &map) {
  bool isEmpty = array.isEmpty();
  uint64_t width = getByteWidth(array.type);
  std::array<cuuint64_t, maxRank> sizes{}, strides{};
  // The driver checks the stride of a dimension of size 1 too, so it gets the
  // one that it would have in a packed array.
  uint64_t packedStride = width;
  for (auto [i, dimension] : enumerate(recipe.order)) {
    sizes[i] = isEmpty ? 1 : array.sizes[dimension];
    strides[i] = array.usesStride(dimension) ? array.strides[dimension] * width
                                             : packedStride;
    packedStride = std::clamp<uint64_t>(alignTo(sizes[i] * strides[i], granule),
                                        granule, maxStrideBytes);
  }

  constexpr std::array<cuuint32_t, maxRank> everyElement = {1, 1, 1, 1, 1};
  std::optional<CUtensorMapSwizzle> swizzle = getSwizzle(recipe.swizzleBytes);
  assert(swizzle && "the recipe was verified");
  if (Error error = TILERING_CALL_DRIVER(
          device.getDriver(), cuTensorMapEncodeTiled, &map,
          getDataType(array.type), recipe.order.size(),
          llvm::bit_cast<void *>(isEmpty ? placeholder : array.bits),
          sizes.data(), &strides[1], recipe.box.data(), everyElement.data(),
          CU_TENSOR_MAP_INTERLEAVE_NONE, *swizzle,
          CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
          CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE))
    return error;
  repairSmallTensorMap(device.getInfo().driverVersion, array.getSpanBytes(),
                       map);
  return Error::success();
}
