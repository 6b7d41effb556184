//===- TensorMap.cpp - What a CUtensorMap holds ---------------------------===//

#include "Machine/TensorMap.h"

#include "DriverError.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/xxhash.h"

#include <cstring>

using namespace llvm;

namespace tilering::sim {

std::optional<Type> TensorMap::getElementType() const {
  using enum Type;
  // In the order of `CUtensorMapDataType`.
  static constexpr std::array types = {U8,  U16, U32,  S32, U64,  S64, F16,
                                       F32, F64, BF16, F32, TF32, TF32};
  if (dataType >= types.size())
    return std::nullopt;
  return types[dataType];
}

unsigned TensorMap::getSwizzleWidth() const {
  return 16U << std::min<uint32_t>(swizzleMode, CU_TENSOR_MAP_SWIZZLE_128B);
}

uint64_t TensorMap::countRows() const {
  if (mode == Mode::Im2col)
    return box[1];
  uint64_t count = 1;
  for (unsigned dim = 1; dim < rank; ++dim)
    count *= divideCeil(box[dim], elementStrides[dim]);
  return count;
}

//===----------------------------------------------------------------------===//
// The driver's rules
//===----------------------------------------------------------------------===//

template <typename... Args>
static Error refuse(const char *format, const Args &...args) {
  return makeError(CUDA_ERROR_INVALID_VALUE, "illegal tensor map: {0}",
                   formatv(format, args...).str());
}

static Error verifyModes(const TensorMap &map) {
  if (map.dataType > CU_TENSOR_MAP_DATA_TYPE_16U6_ALIGN16B)
    return refuse("{0} is no data type", map.dataType);
  if (map.interleave > CU_TENSOR_MAP_INTERLEAVE_32B)
    return refuse("{0} is no interleave mode", map.interleave);
  if (map.swizzleMode > CU_TENSOR_MAP_SWIZZLE_128B_ATOM_64B)
    return refuse("{0} is no swizzle mode", map.swizzleMode);
  if (map.l2Promotion > CU_TENSOR_MAP_L2_PROMOTION_L2_256B)
    return refuse("{0} is no L2 promotion", map.l2Promotion);
  if (map.fill > CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA)
    return refuse("{0} is no fill mode", map.fill);

  unsigned minRank = map.mode == TensorMap::Mode::Im2col ? 3 : 1;
  if (map.rank < minRank || map.rank > TensorMap::maxRank)
    return refuse("the rank must be {0} to 5, but is {1}", minRank, map.rank);
  if (map.interleave != CU_TENSOR_MAP_INTERLEAVE_NONE && map.rank < 3)
    return refuse("interleaving needs a rank of 3 or more, but it is {0}",
                  map.rank);
  if (map.interleave == CU_TENSOR_MAP_INTERLEAVE_32B &&
      map.swizzleMode != CU_TENSOR_MAP_SWIZZLE_32B)
    return refuse("32-byte interleaving needs the 32-byte swizzle");
  if (map.fill != CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE &&
      !isFloat(map.getElementType().value_or(Type::U4)))
    return refuse("NaN fill needs a floating-point type");
  return Error::success();
}

/// Whether 16 values of 4 or 6 bits take 16 bytes of shared memory.
static bool hasPaddedElements(const TensorMap &map) {
  return map.dataType == CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN16B ||
         map.dataType == CU_TENSOR_MAP_DATA_TYPE_16U6_ALIGN16B;
}

static Error verifyExtents(const TensorMap &map) {
  unsigned alignment =
      map.interleave == CU_TENSOR_MAP_INTERLEAVE_32B || hasPaddedElements(map)
          ? 32
          : 16;
  if (map.address == 0 || map.address % alignment != 0)
    return refuse("the address must be a nonzero multiple of {0}, but is {1:x}",
                  alignment, map.address);
  for (auto [dim, stride] :
       enumerate(ArrayRef(map.strides).take_front(map.rank - 1)))
    if (stride % alignment != 0 || !isUInt<40>(stride))
      return refuse("the stride of dimension {0} must be a multiple of {1} "
                    "bytes below 2^40, but is {2}",
                    dim + 1, alignment, stride);
  for (unsigned dim = 0; dim < map.rank; ++dim) {
    if (!isUInt<32>(map.sizes[dim] - 1))
      return refuse("the size of dimension {0} must be 1 to 2^32, but is {1}",
                    dim, map.sizes[dim]);
    if (map.elementStrides[dim] == 0 || map.elementStrides[dim] > 8)
      return refuse(
          "the element stride of dimension {0} must be 1 to 8, but is {1}", dim,
          map.elementStrides[dim]);
  }
  return Error::success();
}

static Error verifyTiledBox(const TensorMap &map) {
  for (auto [dim, extent] : enumerate(ArrayRef(map.box).take_front(map.rank)))
    if (extent == 0 || extent > 256)
      return refuse("the box of dimension {0} must be 1 to 256, but is {1}",
                    dim, extent);
  return Error::success();
}

static Error verifyIm2colBox(const TensorMap &map) {
  if (map.box[0] == 0 || map.box[0] > 256)
    return refuse("the channels per pixel must be 1 to 256, but are {0}",
                  map.box[0]);
  if (map.box[1] == 0 || map.box[1] > 1024)
    return refuse("the pixels per column must be 1 to 1024, but are {0}",
                  map.box[1]);
  unsigned width = map.getSpatialBitWidth();
  for (unsigned dim = 1; dim + 1 < map.rank; ++dim) {
    for (int32_t corner : {map.lowerCorner[dim - 1], map.upperCorner[dim - 1]})
      if (!isIntN(width, corner))
        return refuse("the corners of dimension {0} must be {1} to {2} at rank "
                      "{3}, but one is {4}",
                      dim, minIntN(width), maxIntN(width), map.rank, corner);
    if (map.getFirstPosition(dim) > map.getLastPosition(dim))
      return refuse("the corners of dimension {0} must enclose a pixel, but "
                    "lie at {1} and {2}",
                    dim, map.getFirstPosition(dim), map.getLastPosition(dim));
  }
  return Error::success();
}

static Error verifyPackedElements(const TensorMap &map) {
  if (map.dataType == CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN8B &&
      map.sizes[0] % 2 != 0)
    return refuse("the inner size of 4-bit values must be even, but is {0}",
                  map.sizes[0]);
  if (!hasPaddedElements(map))
    return Error::success();
  if (map.sizes[0] % 128 != 0 || map.box[0] != 128)
    return refuse("padded values need an inner size that is a multiple of 128 "
                  "and an inner box of 128, but have {0} and {1}",
                  map.sizes[0], map.box[0]);
  bool hasSixBits = map.dataType == CU_TENSOR_MAP_DATA_TYPE_16U6_ALIGN16B;
  if (hasSixBits && map.interleave != CU_TENSOR_MAP_INTERLEAVE_NONE)
    return refuse("6-bit values cannot be interleaved");
  if (map.swizzleMode != CU_TENSOR_MAP_SWIZZLE_NONE &&
      map.swizzleMode != CU_TENSOR_MAP_SWIZZLE_128B &&
      map.swizzleMode != CU_TENSOR_MAP_SWIZZLE_128B_ATOM_32B &&
      (map.swizzleMode != CU_TENSOR_MAP_SWIZZLE_128B_ATOM_64B || !hasSixBits))
    return refuse("padded values cannot use swizzle mode {0}", map.swizzleMode);
  return Error::success();
}

static Error verifyInnerBox(const TensorMap &map) {
  if (map.interleave != CU_TENSOR_MAP_INTERLEAVE_NONE)
    return Error::success();
  Type packed = hasPaddedElements(map) ? Type::U8 : Type::U4;
  unsigned bits =
      map.box[0] * getBitWidth(map.getElementType().value_or(packed));
  if (bits % 128 != 0)
    return refuse("the inner box must be a multiple of 16 bytes, but is {0}",
                  bits / 8);
  if (map.swizzleMode != CU_TENSOR_MAP_SWIZZLE_NONE &&
      bits / 8 > map.getSwizzleWidth())
    return refuse("the inner box must fit the swizzle's {0} bytes, but is {1}",
                  map.getSwizzleWidth(), bits / 8);
  return Error::success();
}

Error TensorMap::verify() const {
  auto *verifyBox = mode == Mode::Tiled ? verifyTiledBox : verifyIm2colBox;
  for (auto *check : {verifyModes, verifyExtents, verifyBox,
                      verifyPackedElements, verifyInnerBox})
    if (Error error = check(*this))
      return error;
  return Error::success();
}

//===----------------------------------------------------------------------===//
// Encoding
//===----------------------------------------------------------------------===//

namespace {
struct Encoding {
  uint64_t computeChecksum() const {
    const auto *bytes = reinterpret_cast<const uint8_t *>(this);
    return xxh3_64bits(
        ArrayRef(bytes, sizeof(*this)).drop_front(offsetof(Encoding, address)));
  }

  uint64_t checksum;
  /// Runtimes patch this word to work around older drivers.
  uint64_t ignored;
  uint64_t address;
  std::array<uint64_t, TensorMap::maxRank - 1> strides;
  /// Each is one less than a size, which may be 2^32.
  std::array<uint32_t, TensorMap::maxRank> lastIndices;
  std::array<uint16_t, TensorMap::maxRank> box;
  std::array<uint16_t, TensorMap::maxRank> elementStrides;
  std::array<int16_t, std::tuple_size_v<TensorMap::Corner>> lowerCorner,
      upperCorner;
  uint16_t isIm2col, rank, dataType, interleave, swizzleMode, l2Promotion, fill;
  std::array<uint16_t, 3> unused;
};
static_assert(sizeof(Encoding) == sizeof(CUtensorMap) &&
              std::has_unique_object_representations_v<Encoding>);
} // namespace

void TensorMap::encode(CUtensorMap &encoded) const {
  Encoding fields{.address = address, .strides = strides};
  for (unsigned dim = 0; dim < rank; ++dim)
    fields.lastIndices[dim] = sizes[dim] - 1;
  copy(box, fields.box.begin());
  copy(elementStrides, fields.elementStrides.begin());
  copy(lowerCorner, fields.lowerCorner.begin());
  copy(upperCorner, fields.upperCorner.begin());
  fields.isIm2col = mode == Mode::Im2col;
  fields.rank = rank;
  fields.dataType = dataType;
  fields.interleave = interleave;
  fields.swizzleMode = swizzleMode;
  fields.l2Promotion = l2Promotion;
  fields.fill = fill;
  fields.checksum = fields.computeChecksum();
  encoded = bit_cast<CUtensorMap>(fields);
}

Expected<TensorMap> TensorMap::decode(const uint8_t *encoded) {
  Encoding fields;
  std::memcpy(&fields, encoded, sizeof(fields));
  if (fields.checksum != fields.computeChecksum())
    return refuse("the driver did not encode these bytes");
  TensorMap map{.mode = fields.isIm2col ? Mode::Im2col : Mode::Tiled,
                .address = fields.address,
                .rank = fields.rank,
                .strides = fields.strides,
                .dataType = fields.dataType,
                .interleave = fields.interleave,
                .swizzleMode = fields.swizzleMode,
                .l2Promotion = fields.l2Promotion,
                .fill = fields.fill};
  for (auto [size, lastIndex] : zip_equal(map.sizes, fields.lastIndices))
    size = uint64_t{lastIndex} + 1;
  copy(fields.lowerCorner, map.lowerCorner.begin());
  copy(fields.upperCorner, map.upperCorner.begin());
  copy(fields.box, map.box.begin());
  copy(fields.elementStrides, map.elementStrides.begin());
  if (Error error = map.verify())
    return error;
  return map;
}

} // namespace tilering::sim
