//===- Overlap.h - Whether strided arrays share bytes -----------*- C++ -*-===//

#ifndef TILERING_LIB_RUNTIME_OVERLAP_H
#define TILERING_LIB_RUNTIME_OVERLAP_H

#include "tilering/Runtime/ArgumentValue.h"

namespace tilering {

/// The most bytes that an array may span. It keeps the sums here in 64 bits.
inline constexpr uint64_t maxSpanBytes = uint64_t{1} << 56;

/// The question is NP-complete, so the search gives up on irregular strides.
enum class Overlap { No, Yes, Unknown };

/// Whether two elements of `array` have the same address.
Overlap findSelfOverlap(const ArgumentValue &array);

/// Whether some byte belongs to both arrays.
Overlap findOverlap(const ArgumentValue &lhs, const ArgumentValue &rhs);

} // namespace tilering

#endif // TILERING_LIB_RUNTIME_OVERLAP_H
