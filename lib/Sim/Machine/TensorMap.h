//===- TensorMap.h - What a CUtensorMap holds -------------------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_MACHINE_TENSORMAP_H
#define TILERING_LIB_SIM_MACHINE_TENSORMAP_H

#include "PTX/Type.h"

#include "llvm/Support/Error.h"

#include <cuda.h>

#include <array>

namespace tilering::sim {

/// Returns where the byte at a shared `address` lies under a swizzle of `width`
/// bytes: its 16-byte chunk is XORed with its 128-byte line, counted from
/// `firstLine`. A width of 16 changes nothing.
constexpr uint64_t swizzle(uint64_t address, uint64_t width,
                           uint64_t firstLine = 0) {
  return address ^ ((((address >> 7) - firstLine) << 4) & (width - 1));
}

/// The arguments of `cuTensorMapEncodeTiled` or `cuTensorMapEncodeIm2col`.
/// Dimensions run innermost first, which for im2col is C, W, H, D, N.
struct TensorMap {
  enum class Mode : uint8_t { Tiled, Im2col };

  static constexpr unsigned maxRank = 5;
  /// The dimensions of an im2col map that are not spatial: C and N.
  static constexpr unsigned numNonSpatialDims = 2;
  using Corner = std::array<int32_t, maxRank - numNonSpatialDims>;
  /// What a kernel's copy of a map must be aligned to.
  static constexpr unsigned deviceAlignment = 64;
  /// The unit that swizzles move, and at which stores are clipped.
  static constexpr int64_t chunkBytes = 16;

  /// Checks the rules that the Driver API documents.
  llvm::Error verify() const;

  /// The encoding is the simulator's own, and needs a verified map.
  void encode(CUtensorMap &encoded) const;
  static llvm::Expected<TensorMap> decode(const uint8_t *encoded);

  /// Returns nothing for the types that have less than a byte.
  std::optional<Type> getElementType() const;
  /// Returns 16 for no swizzle.
  unsigned getSwizzleWidth() const;
  /// Counts the rows of a box, which have `box[0]` elements each.
  uint64_t countRows() const;

  /// The bits that the hardware has for each corner and offset of an im2col
  /// map.
  unsigned getSpatialBitWidth() const {
    return 16 / (rank - numNonSpatialDims);
  }
  /// The first and the last position of an im2col filter along `dim`, from 1
  /// up.
  int64_t getFirstPosition(unsigned dim) const { return lowerCorner[dim - 1]; }
  int64_t getLastPosition(unsigned dim) const {
    return static_cast<int64_t>(sizes[dim]) - 1 + upperCorner[dim - 1];
  }

  Mode mode = Mode::Tiled;
  uint64_t address = 0;
  uint32_t rank = 0;
  std::array<uint64_t, maxRank> sizes = {};
  /// In bytes, from dimension 1 up.
  std::array<uint64_t, maxRank - 1> strides = {};
  /// An im2col map has two extents: its channels and its pixels.
  std::array<uint32_t, maxRank> box = {};
  std::array<uint32_t, maxRank> elementStrides = {};
  /// Only for im2col, from dimension 1 up.
  Corner lowerCorner = {};
  Corner upperCorner = {};
  // Plain integers, because a caller may pass values outside the enumerations.
  uint32_t dataType = 0;
  uint32_t interleave = 0;
  uint32_t swizzleMode = 0;
  uint32_t l2Promotion = 0;
  uint32_t fill = 0;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_TENSORMAP_H
