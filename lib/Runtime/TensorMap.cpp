//===- TensorMap.cpp - Tensor maps, encoded on the host -------------------===//

#include "TensorMap.h"

#include "TensorMapRules.h"
#include "tilering/Runtime/Error.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>

using namespace llvm;
using namespace tilering;

static CUtensorMapSwizzle getSwizzle(unsigned bytes) {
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
    llvm_unreachable("the recipe was verified");
  }
}

static CUtensorMapL2promotion getPromotion(unsigned bytes) {
  switch (bytes) {
  case 0:
    return CU_TENSOR_MAP_L2_PROMOTION_NONE;
  case 64:
    return CU_TENSOR_MAP_L2_PROMOTION_L2_64B;
  case 128:
    return CU_TENSOR_MAP_L2_PROMOTION_L2_128B;
  case 256:
    return CU_TENSOR_MAP_L2_PROMOTION_L2_256B;
  default:
    llvm_unreachable("the recipe was verified");
  }
}

static CUtensorMapDataType getDataType(ElementType type, bool isUnsigned) {
  switch (type) {
  case ElementType::I8:
  case ElementType::F8E4M3FN:
  case ElementType::F8E5M2:
    return CU_TENSOR_MAP_DATA_TYPE_UINT8;
  case ElementType::I16:
    return CU_TENSOR_MAP_DATA_TYPE_UINT16;
  case ElementType::I32:
    return isUnsigned ? CU_TENSOR_MAP_DATA_TYPE_UINT32
                      : CU_TENSOR_MAP_DATA_TYPE_INT32;
  case ElementType::I64:
    return isUnsigned ? CU_TENSOR_MAP_DATA_TYPE_UINT64
                      : CU_TENSOR_MAP_DATA_TYPE_INT64;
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

Error tilering::fillPlaceholder(const Device &device,
                                const TensorMapRecipe &recipe,
                                CUdeviceptr placeholder, CUstream stream) {
  // All ones are a NaN in every type that can be padded with one.
  return TILERING_CALL_DRIVER(device.getDriver(), cuMemsetD8Async, placeholder,
                              recipe.padsWithNaN ? 0xff : 0, placeholderBytes,
                              stream);
}

/// Returns what to map in place of the empty `array`: a view in which every
/// element is the one at `placeholder`.
static ArgumentValue getStandIn(const TensorMapRecipe &recipe,
                                const ArgumentValue &array,
                                CUdeviceptr placeholder) {
  size_t rank = recipe.order.size();
  Extents sizes(rank, 1);
  // An im2col copy must start inside the bounding box, so images keep their
  // size as far as the driver allows.
  for (size_t axis : seq(recipe.lowerCorner.size())) {
    unsigned dimension = recipe.order[axis + 1];
    sizes[dimension] = std::clamp(array.sizes[dimension],
                                  getMinImageSize(recipe, axis), maxMapSize);
  }
  return ArgumentValue::getArray(array.type, placeholder, sizes,
                                 Extents(rank, 0));
}

/// Drivers up to CUDA 13.1 set a bit that is wrong for tensors under 128 KiB,
/// in tiled and im2col maps alike.
static void repairSmallTensorMap(int driverVersion, uint64_t spanBytes,
                                 CUtensorMap &map) {
  if (driverVersion <= 13010 && spanBytes < (uint64_t{128} << 10U))
    map.opaque[1] &= ~(uint64_t{1} << 21U);
}

static Error callEncoder(const DriverTable &driver,
                         const TensorMapRecipe &recipe,
                         const ArgumentValue &array, CUtensorMap &map) {
  uint64_t width = getByteWidth(array.type);
  std::array<cuuint64_t, maxMapRank> sizes{}, strides{};
  // The driver checks the stride of a dimension of size 1 too, so it gets the
  // one that it would have in a packed array.
  uint64_t packedStride = width;
  for (auto [i, dimension] : enumerate(recipe.order)) {
    sizes[i] = array.sizes[dimension];
    strides[i] = array.usesStride(dimension) ? array.strides[dimension] * width
                                             : packedStride;
    packedStride =
        std::clamp<uint64_t>(alignTo(sizes[i] * strides[i], mapGranule),
                             mapGranule, maxMapStrideBytes);
  }
  std::array<cuuint32_t, maxMapRank> steps = {1, 1, 1, 1, 1};
  copy(recipe.steps, steps.begin());

  CUtensorMapDataType type = getDataType(array.type, recipe.isUnsigned);
  size_t rank = recipe.order.size();
  auto *address = llvm::bit_cast<void *>(array.bits);
  CUtensorMapSwizzle swizzle = getSwizzle(recipe.swizzleBytes);
  CUtensorMapL2promotion promotion = getPromotion(recipe.promotionBytes);
  CUtensorMapFloatOOBfill fill =
      recipe.padsWithNaN ? CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA
                         : CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE;
  if (recipe.isIm2col())
    return TILERING_CALL_DRIVER(
        driver, cuTensorMapEncodeIm2col, &map, type, rank, address,
        sizes.data(), &strides[1], recipe.lowerCorner.data(),
        recipe.upperCorner.data(), recipe.box[0], recipe.box[1], steps.data(),
        CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, promotion, fill);
  return TILERING_CALL_DRIVER(
      driver, cuTensorMapEncodeTiled, &map, type, rank, address, sizes.data(),
      &strides[1], recipe.box.data(), steps.data(),
      CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, promotion, fill);
}

Error tilering::encodeTensorMap(const Device &device,
                                const TensorMapRecipe &recipe,
                                const ArgumentValue &array,
                                CUdeviceptr placeholder, CUtensorMap &map) {
  ArgumentValue mapped =
      array.isEmpty() ? getStandIn(recipe, array, placeholder) : array;
  if (Error error = callEncoder(device.getDriver(), recipe, mapped, map))
    return error;
  repairSmallTensorMap(device.getInfo().driverVersion, mapped.getSpanBytes(),
                       map);
  return Error::success();
}
