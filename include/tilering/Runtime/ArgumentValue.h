//===- ArgumentValue.h - What a caller passes to a kernel -------*- C++ -*-===//

#ifndef TILERING_RUNTIME_ARGUMENTVALUE_H
#define TILERING_RUNTIME_ARGUMENTVALUE_H

#include "tilering/Runtime/Bundle.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/MathExtras.h"

namespace tilering {

/// Sizes or strides in elements, outermost first.
using Extents = llvm::SmallVector<int64_t, 5>;

/// A scalar, or a strided view of device memory.
struct ArgumentValue {
  static ArgumentValue getScalar(ElementType type, uint64_t bits) {
    return {.type = type, .bits = bits};
  }
  static ArgumentValue getArray(ElementType type, uint64_t address,
                                llvm::ArrayRef<int64_t> sizes,
                                llvm::ArrayRef<int64_t> strides) {
    return {.type = type,
            .isArray = true,
            .bits = address,
            .sizes = Extents(sizes),
            .strides = Extents(strides)};
  }

  /// Whether this is an array without elements.
  bool isEmpty() const { return llvm::is_contained(sizes, 0); }

  /// Whether the stride along `dimension` affects the address of any element.
  bool usesStride(size_t dimension) const {
    return sizes[dimension] > 1 && !isEmpty();
  }

  /// Returns the bytes from the first element to the end of the last,
  /// saturating. The strides that the array uses must not be negative.
  uint64_t getSpanBytes() const {
    if (isEmpty())
      return 0;
    uint64_t span = 1;
    for (auto [size, stride] : llvm::zip_equal(sizes, strides))
      span = llvm::SaturatingMultiplyAdd<uint64_t>(size - 1, stride, span);
    return llvm::SaturatingMultiply<uint64_t>(span, getByteWidth(type));
  }

  ElementType type = ElementType::I32;
  bool isArray = false;
  /// A scalar in the low bits, or the address of an array's first element.
  uint64_t bits = 0;
  Extents sizes;
  Extents strides;
};

/// The blocks along x, y and z, if the caller of a launch gives them.
using GivenGrid = std::optional<std::array<int64_t, 3>>;

} // namespace tilering

#endif // TILERING_RUNTIME_ARGUMENTVALUE_H
