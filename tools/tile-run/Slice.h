//===- Slice.h - NumPy-style slices of arrays -------------------*- C++ -*-===//

#ifndef TILERING_TOOLS_TILE_RUN_SLICE_H
#define TILERING_TOOLS_TILE_RUN_SLICE_H

#include "HostArray.h"

namespace tilering {

/// Evenly spaced elements along each dimension of a larger array, the base.
struct Slice {
  static Slice getWhole(const Extents &baseSizes);

  /// Reads ranges such as "1:, 3:-1:2". As in NumPy, a negative bound counts
  /// from the end, bounds are clipped, and dimensions left over are whole.
  static llvm::Expected<Slice> parse(llvm::StringRef ranges,
                                     const Extents &baseSizes);

  /// Return where the slice lies, in elements, if the base has `baseStrides`.
  int64_t getOffset(llvm::ArrayRef<int64_t> baseStrides) const;
  Extents getStrides(llvm::ArrayRef<int64_t> baseStrides) const;

  /// Copies the elements of the slice out of `base`.
  HostArray extractFrom(const HostArray &base) const;

  Extents baseSizes;
  Extents starts;
  Extents sizes;
  Extents steps;
};

} // namespace tilering

#endif // TILERING_TOOLS_TILE_RUN_SLICE_H
