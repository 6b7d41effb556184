//===- Numerics.h - Floating-point formats and reductions -------*- C++ -*-===//
//
// A `double` holds every value of every PTX format exactly, so instructions
// compute on doubles and round once.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_SIM_MACHINE_NUMERICS_H
#define TILERING_LIB_SIM_MACHINE_NUMERICS_H

#include "PTX/Type.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/ArrayRef.h"

namespace tilering::sim {

constexpr auto nearestEven = llvm::RoundingMode::NearestTiesToEven;

/// The bits of an f32 that a tf32 keeps.
constexpr uint32_t tf32Mask = 0xFFFF'E000;

const llvm::fltSemantics &getSemantics(Type type);

/// Returns the value of every bit pattern of a type of up to 16 bits.
llvm::ArrayRef<float> getValueTable(Type type);

/// Returns the value of `type` in the low bits of `bits`.
double decodeFloat(uint64_t bits, Type type);

/// Rounds `value` to `type`. Every NaN becomes the canonical one.
uint64_t encodeFloat(double value, Type type,
                     llvm::RoundingMode rounding = nearestEven);

/// Returns a zero of the same sign if `value` is subnormal in `type`.
double flushSubnormal(double value, Type type);

/// Clamps to [0, 1], with NaN becoming 0.
inline double saturate(double value) {
  return value > 0 ? std::min(value, 1.0) : 0;
}

/// Clamps to [0, infinity] and keeps NaN.
inline double rectify(double value) { return value <= 0 ? 0 : value; }

/// These ignore one NaN, and order -0 before +0.
double minimumNumber(double a, double b);
double maximumNumber(double a, double b);

/// How an atomic instruction, `redux` or a reducing copy combines two values.
struct Reduction {
  enum class Kind : uint8_t { Add, Min, Max, Inc, Dec, And, Or, Xor, Exchange };

  uint64_t apply(uint64_t old, uint64_t operand) const;
  /// Whether the operation has a meaning for the type.
  bool isDefined() const;
  /// Whether a bulk copy into `destination` can do it.
  bool isDefinedForBulkCopy(Space destination) const;

  Kind kind;
  Type type;
  bool flushesSubnormals = false;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_NUMERICS_H
