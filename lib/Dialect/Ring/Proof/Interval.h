//===- Interval.h - Ranges of integers --------------------------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_RING_PROOF_INTERVAL_H
#define TILERING_LIB_DIALECT_RING_PROOF_INTERVAL_H

#include "llvm/ADT/DynamicAPInt.h"

#include <optional>

namespace tilering::proof {

using Int = llvm::DynamicAPInt;

/// The integers between two bounds, either of which may be missing.
struct Interval {
  static Interval exactly(const Int &value) { return {value, value}; }
  static Interval atLeast(int64_t min) { return {Int(min), std::nullopt}; }
  static Interval atMost(int64_t max) { return {std::nullopt, Int(max)}; }
  static Interval between(int64_t min, int64_t max) {
    return {Int(min), Int(max)};
  }

  bool operator==(const Interval &) const = default;
  bool isEmpty() const { return min && max && *min > *max; }
  bool isPoint() const { return min && min == max; }
  bool isBounded() const { return min && max; }
  bool isWithin(const Interval &other) const { return meet(other) == *this; }

  Interval meet(const Interval &other) const;
  Interval hull(const Interval &other) const;

  Interval operator+(const Interval &other) const;
  Interval operator*(const Int &factor) const;
  /// Returns the quotients, rounded down, by a positive divisor.
  Interval floorDiv(const Int &divisor) const;
  /// Returns the integers whose product with `factor` is in this interval.
  Interval divideExactly(const Int &factor) const;

  std::optional<Int> min, max;
};

} // namespace tilering::proof

#endif // TILERING_LIB_DIALECT_RING_PROOF_INTERVAL_H
