//===- Numerics.cpp - Floating-point formats and reductions ---------------===//

#include "Machine/Numerics.h"

#include "llvm/ADT/bit.h"
#include "llvm/Support/ErrorHandling.h"

#include <bit>
#include <cmath>
#include <vector>

using namespace llvm;

namespace tilering::sim {

using enum Type;

/// A tf32 lies in the high bits of its register.
constexpr unsigned tf32Shift = std::countr_zero(tf32Mask);

const fltSemantics &getSemantics(Type type) {
  switch (type) {
  case E4M3:
    return APFloat::Float8E4M3FN();
  case E5M2:
    return APFloat::Float8E5M2();
  case F16:
    return APFloat::IEEEhalf();
  case BF16:
    return APFloat::BFloat();
  case TF32:
    return APFloat::FloatTF32();
  case F32:
    return APFloat::IEEEsingle();
  case F64:
    return APFloat::IEEEdouble();
  default:
    llvm_unreachable("not a scalar floating-point type");
  }
}

static std::vector<float> buildValueTable(Type type) {
  unsigned width = getBitWidth(type);
  std::vector<float> values(size_t{1} << width);
  for (auto [bits, value] : enumerate(values))
    value =
        isFloat(type)
            ? APFloat(getSemantics(type), APInt(width, bits)).convertToFloat()
            : static_cast<float>(static_cast<int64_t>(extend(bits, type)));
  return values;
}

template <Type type>
static ArrayRef<float> getCachedValueTable() {
  static const std::vector<float> values = buildValueTable(type);
  return values;
}

ArrayRef<float> getValueTable(Type type) {
  switch (type) {
  case U4:
    return getCachedValueTable<U4>();
  case S4:
    return getCachedValueTable<S4>();
  case U8:
    return getCachedValueTable<U8>();
  case S8:
    return getCachedValueTable<S8>();
  case E4M3:
    return getCachedValueTable<E4M3>();
  case E5M2:
    return getCachedValueTable<E5M2>();
  case F16:
    return getCachedValueTable<F16>();
  case BF16:
    return getCachedValueTable<BF16>();
  default:
    llvm_unreachable("the type has no table");
  }
}

double decodeFloat(uint64_t bits, Type type) {
  if (type == F32)
    return bit_cast<float, uint32_t>(bits);
  if (type == F64)
    return bit_cast<double>(bits);
  ArrayRef<float> values = getValueTable(type);
  return values[bits & (values.size() - 1)];
}

/// Rounds to nearest in a 16-bit format with `fractionBits`, unless the result
/// is subnormal or out of range. This is many times faster than `APFloat`.
static std::optional<uint64_t> encodeOrdinary16(double value,
                                                unsigned fractionBits) {
  constexpr unsigned doubleFractionBits = 52;
  constexpr uint64_t doubleBias = 1023;
  uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  if (value == 0)
    return sign;
  uint64_t bias = maxUIntN(14 - fractionBits);
  unsigned dropped = doubleFractionBits - fractionBits;
  auto bits = bit_cast<uint64_t>(std::abs(value));
  bits += maxUIntN(dropped - 1) + ((bits >> dropped) & 1);
  bits = (bits >> dropped) - ((doubleBias - bias) << fractionBits);
  uint64_t exponent = bits >> fractionBits;
  if (exponent == 0 || exponent > 2 * bias)
    return std::nullopt;
  return sign | bits;
}

uint64_t encodeFloat(double value, Type type, RoundingMode rounding) {
  if (std::isnan(value))
    return maxIntN(getBitWidth(type)) & (type == TF32 ? tf32Mask : ~0ULL);
  if (type == F64)
    return bit_cast<uint64_t>(value);
  if (type == F32 && rounding == nearestEven)
    return bit_cast<uint32_t>(static_cast<float>(value));
  if ((type == F16 || type == BF16) && rounding == nearestEven)
    if (auto bits = encodeOrdinary16(value, type == F16 ? 10 : 7))
      return *bits;
  APFloat rounded(value);
  bool losesInfo = false;
  rounded.convert(getSemantics(type), rounding, &losesInfo);
  uint64_t bits = rounded.bitcastToAPInt().getZExtValue();
  return type == TF32 ? bits << tf32Shift : bits;
}

double flushSubnormal(double value, Type type) {
  int minExponent = APFloat::semanticsMinExponent(getSemantics(type));
  bool isSubnormal = value != 0 && std::ilogb(value) < minExponent;
  return isSubnormal && !std::isnan(value) ? std::copysign(0.0, value) : value;
}

double minimumNumber(double a, double b) {
  if (a == b)
    return std::signbit(a) ? a : b;
  return a < b || std::isnan(b) ? a : b;
}

double maximumNumber(double a, double b) { return -minimumNumber(-a, -b); }

static uint64_t reduceFloats(const Reduction &reduction, uint64_t old,
                             uint64_t operand) {
  Type type = getElementType(reduction.type);
  auto flush = [&](double value) {
    return reduction.flushesSubnormals ? flushSubnormal(value, type) : value;
  };
  uint64_t result = 0;
  for (unsigned shift = 0; shift < getBitWidth(reduction.type);
       shift += getBitWidth(type)) {
    double a = flush(decodeFloat(old >> shift, type));
    double b = flush(decodeFloat(operand >> shift, type));
    double value = a + b;
    if (reduction.kind == Reduction::Kind::Min)
      value = minimumNumber(a, b);
    else if (reduction.kind == Reduction::Kind::Max)
      value = maximumNumber(a, b);
    result |= encodeFloat(flush(value), type) << shift;
  }
  return result;
}

uint64_t Reduction::apply(uint64_t old, uint64_t operand) const {
  if (isFloat(type))
    return reduceFloats(*this, old, operand);
  uint64_t a = extend(old, type);
  uint64_t b = extend(operand, type);
  bool isLess = isSigned(type)
                    ? static_cast<int64_t>(a) < static_cast<int64_t>(b)
                    : a < b;
  switch (kind) {
  case Kind::Add:
    return a + b;
  case Kind::Min:
    return isLess ? a : b;
  case Kind::Max:
    return isLess ? b : a;
  case Kind::Inc:
    return a >= b ? 0 : a + 1;
  case Kind::Dec:
    return a == 0 || a > b ? b : a - 1;
  case Kind::And:
    return a & b;
  case Kind::Or:
    return a | b;
  case Kind::Xor:
    return a ^ b;
  case Kind::Exchange:
    return b;
  }
  llvm_unreachable("unknown reduction");
}

bool Reduction::isDefined() const {
  switch (kind) {
  case Kind::Add:
    return isFloat(type) || is_contained({U32, S32, U64, S64}, type);
  case Kind::Min:
  case Kind::Max:
    return is_contained({U32, S32, U64, S64, F16, BF16}, getElementType(type));
  case Kind::Inc:
  case Kind::Dec:
    return type == U32;
  default:
    return !isFloat(type) && getBitWidth(type) >= 32;
  }
}

bool Reduction::isDefinedForBulkCopy(Space destination) const {
  if (!isDefined() || (kind == Kind::Add && type == S64))
    return false;
  return !isShared(destination) || is_contained({B32, U32, S32}, type) ||
         (kind == Kind::Add && type == U64);
}

} // namespace tilering::sim
