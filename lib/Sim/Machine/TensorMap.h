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

/// The arguments of `cuTensorMapEncodeTiled`. Dimensions run innermost first.
struct TensorMap {
  static constexpr unsigned maxRank = 5;
  /// What a kernel's copy of a map must be aligned to.
  static constexpr unsigned deviceAlignment = 64;

  /// Checks the rules that the Driver API documents.
  llvm::Error verify() const;

  /// The encoding is the simulator's own, and needs a verified map.
  void encode(CUtensorMap &encoded) const;
  static llvm::Expected<TensorMap> decode(const uint8_t *encoded);

  /// Returns nothing for the types that have less than a byte.
  std::optional<Type> getElementType() const;
  /// Returns 16 for no swizzle.
  unsigned getSwizzleWidth() const;

  uint64_t address = 0;
  uint32_t rank = 0;
  std::array<uint64_t, maxRank> sizes = {};
  /// In bytes, from dimension 1 up.
  std::array<uint64_t, maxRank - 1> strides = {};
  std::array<uint32_t, maxRank> box = {};
  std::array<uint32_t, maxRank> elementStrides = {};
  // Plain integers, because a caller may pass values outside the enumerations.
  uint32_t dataType = 0;
  uint32_t interleave = 0;
  uint32_t swizzleMode = 0;
  uint32_t l2Promotion = 0;
  uint32_t fill = 0;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_TENSORMAP_H
