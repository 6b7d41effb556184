//===- Conversion.cpp - The cvt instruction -------------------------------===//

#include "Instructions/Decoder.h"

#include "llvm/ADT/APSInt.h"

#include <algorithm>
#include <cmath>

using namespace llvm;

namespace tilering::sim {

using enum Type;

constexpr std::array convertibleTypes = {U8,  U16,   U32,    U64,    S8,    S16,
                                         S32, S64,   F16,    BF16,   TF32,  F32,
                                         F64, F16x2, BF16x2, E4M3x2, E5M2x2};

static std::optional<RoundingMode> acceptIntegerRounding(Decoder &decoder) {
  return decoder.acceptChoice<RoundingMode>(
      {{"rni", nearestEven},
       {"rzi", RoundingMode::TowardZero},
       {"rmi", RoundingMode::TowardNegative},
       {"rpi", RoundingMode::TowardPositive}});
}

static uint64_t clampInteger(uint64_t value, bool isNegative, Type type) {
  unsigned width = getBitWidth(type);
  if (!isSigned(type))
    return isNegative ? 0 : std::min(value, maxUIntN(width));
  return isNegative ? std::max(static_cast<int64_t>(value), minIntN(width))
                    : std::min<uint64_t>(value, maxIntN(width));
}

static Action convertIntegerToInteger(Decoder &decoder, Type to, Type from) {
  bool saturates = decoder.accept("sat");
  auto convert = [=](uint64_t value) {
    if (!saturates)
      return extend(value, to);
    return clampInteger(value,
                        isSigned(from) && static_cast<int64_t>(value) < 0, to);
  };
  return compute(decoder, to, convert, from);
}

static Action convertIntegerToFloat(Decoder &decoder, Type to, Type from) {
  std::optional<RoundingMode> rounding = decoder.acceptRounding();
  if (!rounding)
    return decoder.fail("expected a rounding mode");
  // No integer is subnormal.
  decoder.accept("ftz");
  bool saturates = decoder.accept("sat");
  auto convert = [=](uint64_t bits) {
    // A double holds these exactly.
    if (getBitWidth(from) < 64 && !saturates)
      return encodeFloat(static_cast<int64_t>(bits), to, *rounding);
    APFloat rounded(getSemantics(to));
    rounded.convertFromAPInt(APInt(64, bits), isSigned(from), *rounding);
    double value = rounded.convertToDouble();
    return encodeFloat(saturates ? saturate(value) : value, to);
  };
  return compute(decoder, to, convert, from);
}

static Action convertFloatToInteger(Decoder &decoder, Type to, Type from) {
  std::optional<RoundingMode> rounding = acceptIntegerRounding(decoder);
  if (!rounding)
    return decoder.fail("expected an integer rounding mode");
  bool flushes = decoder.accept("ftz") && from == F32;
  // The result is clamped in any case.
  decoder.accept("sat");
  unsigned width = getBitWidth(to);
  auto convert = [=](uint64_t bits) -> uint64_t {
    double value = decodeFloat(bits, from);
    if (std::isnan(value))
      return from == F64 || width == 64 ? extend(1ULL << (width - 1), to) : 0;
    APSInt integer(width, /*isUnsigned=*/!isSigned(to));
    bool isExact = false;
    APFloat(flushes ? flushSubnormal(value, F32) : value)
        .convertToInteger(integer, *rounding, &isExact);
    return extend(integer.getZExtValue(), to);
  };
  return compute(decoder, to, convert, from);
}

namespace {
/// Converts one element between floating-point types.
struct FloatConversion {
  uint64_t operator()(uint64_t bits) const {
    double value = decodeFloat(bits, from);
    if (flushes && from == F32)
      value = flushSubnormal(value, F32);
    if (integerRounding) {
      APFloat integral(value);
      integral.roundToIntegral(*integerRounding);
      value = integral.convertToDouble();
    }
    if (saturates)
      value = saturate(value);
    if (rectifies)
      value = rectify(value);
    bits = encodeFloat(std::clamp(value, -limit, limit), to, rounding);
    if (flushes && to == F32)
      return encodeFloat(flushSubnormal(decodeFloat(bits, F32), F32), F32);
    return bits;
  }

  Type to;
  Type from;
  RoundingMode rounding = nearestEven;
  std::optional<RoundingMode> integerRounding;
  bool flushes;
  bool saturates;
  bool rectifies;
  double limit = INFINITY;
};
} // namespace

static Action convertFloatToFloat(Decoder &decoder, Type to, Type from) {
  FloatConversion convert{.to = getElementType(to),
                          .from = getElementType(from),
                          .integerRounding = acceptIntegerRounding(decoder),
                          .flushes = decoder.accept("ftz"),
                          .saturates = decoder.accept("sat"),
                          .rectifies = decoder.accept("relu")};
  unsigned toWidth = getBitWidth(convert.to);
  unsigned fromWidth = getBitWidth(convert.from);
  if (to == TF32 && decoder.accept("rna"))
    convert.rounding = RoundingMode::NearestTiesToAway;
  else if (std::optional<RoundingMode> rounding = decoder.acceptRounding())
    convert.rounding = *rounding;
  else if (toWidth < fromWidth || to == TF32)
    return decoder.fail("expected a rounding mode");
  if (decoder.accept("satfinite"))
    convert.limit =
        APFloat::getLargest(getSemantics(convert.to)).convertToDouble();
  else if (toWidth == 8)
    return decoder.fail("expected .satfinite");

  if (!isPacked(to))
    return compute(decoder, to, convert, from);
  auto pack = [=](uint64_t high, uint64_t low) {
    return (convert(high) << toWidth) | convert(low);
  };
  if (!isPacked(from))
    return compute(decoder, to, pack, from, from);
  return compute(
      decoder, to, [=](uint64_t pair) { return pack(pair >> fromWidth, pair); },
      from);
}

static Action decodeCvt(Decoder &decoder) {
  Type to = decoder.expectType(convertibleTypes);
  Type from = decoder.expectType(convertibleTypes);
  bool isDefined = isPacked(to) ? isPacked(from) || from == F32
                                : !isPacked(from) && from != TF32;
  if (!isDefined || (to == TF32 && from != F32))
    return decoder.fail("there is no conversion between these types");
  if (isFloat(from))
    return isFloat(to) ? convertFloatToFloat(decoder, to, from)
                       : convertFloatToInteger(decoder, to, from);
  return isFloat(to) ? convertIntegerToFloat(decoder, to, from)
                     : convertIntegerToInteger(decoder, to, from);
}

static Action decodeCvtPack(Decoder &decoder) {
  decoder.expect("sat");
  Type to = decoder.expectType({U16, S16, U8, S8, U4, S4});
  decoder.expectType({S32});
  unsigned width = getBitWidth(to);
  auto narrow = [=](uint64_t value) {
    return clampInteger(value, static_cast<int64_t>(value) < 0, to) &
           maskTrailingOnes<uint64_t>(width);
  };
  auto pack = [=](uint64_t high, uint64_t low, uint64_t rest = 0) {
    return (((rest << width) | narrow(high)) << width) | narrow(low);
  };
  if (width == 16)
    return compute(decoder, B32, pack, S32, S32);
  return compute(decoder, B32, pack, S32, S32, decoder.expectType({B32}));
}

void addConversionInstructions(InstructionSet &set) {
  set["cvt"] = decodeCvt;
  set["cvt.pack"] = decodeCvtPack;
}

} // namespace tilering::sim
