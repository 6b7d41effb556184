//===- HostArray.h - Arrays in the memory of the host -----------*- C++ -*-===//

#ifndef TILERING_TOOLS_TILE_RUN_HOSTARRAY_H
#define TILERING_TOOLS_TILE_RUN_HOSTARRAY_H

#include "tilering/Runtime/ArgumentValue.h"

#include "llvm/ADT/APFloat.h"

namespace tilering {

/// The most bytes that one array may take, on the host or on the device.
inline constexpr uint64_t maxArrayBytes = uint64_t{4} << 30U;

/// A packed, row-major array in the host's byte order.
struct HostArray {
  /// Returns an array of zeros, unless it would be over the limits.
  static llvm::Expected<HostArray> create(ElementType type, Extents sizes);

  size_t getElementCount() const { return bytes.size() / getByteWidth(type); }
  uint64_t getBits(size_t index) const;
  void setBits(size_t index, uint64_t bits);

  /// Calls `visit(packed, strided, bytes)` with the byte offsets of each run of
  /// elements that is contiguous both here and at `strides`.
  void forEachRun(llvm::ArrayRef<int64_t> strides,
                  llvm::function_ref<void(size_t, size_t, size_t)> visit) const;

  /// Copies the elements from `memory`, where they lie at `strides`.
  void gather(const uint8_t *memory, llvm::ArrayRef<int64_t> strides);

  /// Draws floats from [-1, 1] and integers from [-8, 7], the same on every
  /// machine. Each `stream` of a `seed` is independent.
  void randomize(uint64_t seed, unsigned stream);

  /// Such as "2x3xf16, min -1, max 4, mean 0.5, first [0, 1, ...]".
  std::string summarize() const;

  ElementType type = ElementType::I8;
  Extents sizes;
  std::vector<uint8_t> bytes;
};

/// Returns the bytes of a packed array, unless it would be over the limits.
llvm::Expected<uint64_t> getPackedBytes(ElementType type,
                                        llvm::ArrayRef<int64_t> sizes);

/// `type` must be a floating-point type.
const llvm::fltSemantics &getSemantics(ElementType type);

} // namespace tilering

#endif // TILERING_TOOLS_TILE_RUN_HOSTARRAY_H
