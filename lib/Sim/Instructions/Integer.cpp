//===- Integer.cpp - Integer arithmetic -----------------------------------===//

#include "Instructions/Decoder.h"

#include "llvm/ADT/APInt.h"

#include <algorithm>

using namespace llvm;

namespace tilering::sim {

using enum Type;

constexpr std::array integerTypes = {U16, U32, U64, S16, S32, S64};
constexpr std::array packableTypes = {U16, U32, U64,   S16,
                                      S32, S64, U16x2, S16x2};

static int64_t asSigned(uint64_t value) { return static_cast<int64_t>(value); }

static bool isLess(uint64_t a, uint64_t b, bool areSigned) {
  return areSigned ? asSigned(a) < asSigned(b) : a < b;
}

static uint64_t clampToS32(uint64_t value) {
  return std::clamp(asSigned(value), minIntN(32), maxIntN(32));
}

static uint64_t multiplyHigh(uint64_t a, uint64_t b, Type type) {
  if (getBitWidth(type) < 64)
    return (a * b) >> getBitWidth(type);
  auto *multiply = type == S64 ? APIntOps::mulhs : APIntOps::mulhu;
  return multiply(APInt(64, a), APInt(64, b)).getZExtValue();
}

/// Like `compute`, but applies `function` to each half of a packed type.
template <typename Function>
static Action computeElements(Decoder &decoder, Type type, Function function) {
  if (!isPacked(type))
    return compute(decoder, type, function, type, type);
  auto onHalves = [=, half = getElementType(type)](uint64_t a, uint64_t b) {
    uint64_t low = function(extend(a, half), extend(b, half));
    uint64_t high = function(extend(a >> 16, half), extend(b >> 16, half));
    return (high << 16) | (low & 0xFFFF);
  };
  return compute(decoder, type, onHalves, type, type);
}

namespace {
enum class Half : uint8_t { Low, High };

/// An addition or subtraction of extended precision.
struct CarryChain {
  uint64_t apply(Warp &warp, unsigned lane, uint64_t a, uint64_t b) const {
    uint64_t mask = maskTrailingOnes<uint64_t>(getBitWidth(type));
    bool carry = readsCarry && (warp.carries & getLaneBit(lane));
    a &= mask;
    b &= mask;
    uint64_t value = (subtracts ? a - b - carry : a + b + carry) & mask;
    bool wraps = value == a ? carry : (value > a) == subtracts;
    if (writesCarry)
      warp.carries = (warp.carries & ~getLaneBit(lane)) | (wraps << lane);
    return value;
  }

  Type type;
  bool subtracts;
  bool readsCarry;
  bool writesCarry;
};
} // namespace

/// With `half`, the first term is that half of a product.
static Action decodeCarryChain(Decoder &decoder, CarryChain chain,
                               std::optional<Half> half = std::nullopt) {
  Register result = decoder.result(chain.type);
  Source a = decoder.source(chain.type);
  Source factor =
      half ? decoder.source(chain.type) : decoder.constant(1, chain.type);
  Source b = decoder.source(chain.type);
  return forEachLane([=](Warp &warp, unsigned lane) {
    uint64_t x = warp.read(a, lane);
    uint64_t y = warp.read(factor, lane);
    uint64_t term = half == Half::High ? multiplyHigh(x, y, chain.type) : x * y;
    warp[result][lane] = chain.apply(warp, lane, term, warp.read(b, lane));
    return Error::success();
  });
}

template <bool subtracts, bool readsCarry>
static Action decodeSum(Decoder &decoder) {
  bool writesCarry = decoder.accept("cc");
  if (readsCarry || writesCarry)
    return decodeCarryChain(decoder, {decoder.expectType({U32, S32, U64, S64}),
                                      subtracts, readsCarry, writesCarry});
  Type type = decoder.expectType(packableTypes);
  bool saturates = type == S32 && decoder.accept("sat");
  return computeElements(decoder, type, [=](uint64_t a, uint64_t b) {
    uint64_t sum = subtracts ? a - b : a + b;
    return saturates ? clampToS32(sum) : sum;
  });
}

static Half expectHalf(Decoder &decoder) {
  return decoder.expectChoice<Half>({{"lo", Half::Low}, {"hi", Half::High}});
}

/// Reads the operands of `mul` or `mad`.
template <typename Multiply>
static Action decodeProductOperands(Decoder &decoder, Type type,
                                    Type resultType, bool adds, bool saturates,
                                    Multiply multiply) {
  if (!adds)
    return compute(decoder, resultType, multiply, type, type);
  auto multiplyAdd = [=](uint64_t a, uint64_t b, uint64_t c) {
    uint64_t product = multiply(a, b);
    return saturates ? clampToS32(extend(product, S32) + c) : product + c;
  };
  return compute(decoder, resultType, multiplyAdd, type, type, resultType);
}

template <bool adds>
static Action decodeProduct(Decoder &decoder) {
  if (decoder.accept("wide")) {
    Type type = decoder.expectType({U16, U32, S16, S32});
    return decodeProductOperands(decoder, type,
                                 getBitWidth(type) == 16 ? B32 : B64, adds,
                                 /*saturates=*/false, std::multiplies());
  }
  Half half = expectHalf(decoder);
  Type type = decoder.expectType(integerTypes);
  if (adds && decoder.accept("cc"))
    return decodeCarryChain(decoder, {.type = type, .writesCarry = true}, half);
  if (half == Half::Low)
    return decodeProductOperands(decoder, type, type, adds,
                                 /*saturates=*/false, std::multiplies());
  bool saturates = adds && type == S32 && decoder.accept("sat");
  return decodeProductOperands(
      decoder, type, type, adds, saturates,
      [=](uint64_t a, uint64_t b) { return multiplyHigh(a, b, type); });
}

static Action decodeMadc(Decoder &decoder) {
  CarryChain chain{.type = decoder.expectType({U32, S32, U64, S64}),
                   .readsCarry = true,
                   .writesCarry = decoder.accept("cc")};
  return decodeCarryChain(decoder, chain, expectHalf(decoder));
}

template <bool adds>
static Action decodeProduct24(Decoder &decoder) {
  unsigned shift = expectHalf(decoder) == Half::High ? 16 : 0;
  Type type = decoder.expectType({U32, S32});
  bool saturates = adds && shift != 0 && type == S32 && decoder.accept("sat");
  auto narrow = [=](uint64_t value) -> uint64_t {
    return type == S32 ? SignExtend64<24>(value) : value & 0xFF'FFFF;
  };
  return decodeProductOperands(
      decoder, type, type, adds, saturates,
      [=](uint64_t a, uint64_t b) { return (narrow(a) * narrow(b)) >> shift; });
}

template <bool isRemainder>
static Action decodeDivision(Decoder &decoder) {
  Type type = decoder.expectType(integerTypes);
  auto divide = [areSigned = isSigned(type)](uint64_t a,
                                             uint64_t b) -> uint64_t {
    // The result is unspecified, but it is no fault.
    if (b == 0)
      return poison;
    if (!areSigned)
      return isRemainder ? a % b : a / b;
    if (asSigned(b) == -1)
      return isRemainder ? 0 : -a;
    return isRemainder ? asSigned(a) % asSigned(b) : asSigned(a) / asSigned(b);
  };
  return compute(decoder, type, divide, type, type);
}

template <bool isMaximum>
static Action decodeExtremum(Decoder &decoder) {
  Type type = decoder.expectType(packableTypes);
  bool areSigned = isSigned(type);
  bool rectifies = (type == S32 || type == S16x2) && decoder.accept("relu");
  return computeElements(decoder, type, [=](uint64_t a, uint64_t b) {
    uint64_t value = isLess(a, b, areSigned) == isMaximum ? b : a;
    return rectifies && asSigned(value) < 0 ? 0 : value;
  });
}

static Action decodeAbs(Decoder &decoder) {
  Type type = decoder.expectType({S16, S32, S64});
  return compute(
      decoder, type, [](uint64_t a) { return asSigned(a) < 0 ? -a : a; }, type);
}

static Action decodeNeg(Decoder &decoder) {
  Type type = decoder.expectType({S16, S32, S64});
  return compute(decoder, type, std::negate(), type);
}

static Action decodeSad(Decoder &decoder) {
  Type type = decoder.expectType(integerTypes);
  auto sum = [areSigned = isSigned(type)](uint64_t a, uint64_t b, uint64_t c) {
    return c + (isLess(a, b, areSigned) ? b - a : a - b);
  };
  return compute(decoder, type, sum, type, type, type);
}

template <unsigned numTerms>
static Action decodeDotProduct(Decoder &decoder) {
  unsigned firstByte =
      numTerms == 2 && expectHalf(decoder) == Half::High ? 2 : 0;
  bool isASigned = decoder.expectType({U32, S32}) == S32;
  Type bType = decoder.expectType({U32, S32}) == S32 ? S8 : U8;
  Type aType = numTerms == 2 ? (isASigned ? S16 : U16) : (isASigned ? S8 : U8);
  auto dot = [=](uint64_t a, uint64_t b, uint64_t sum) {
    for (unsigned term = 0; term < numTerms; ++term)
      sum += extend(a >> (32 / numTerms * term), aType) *
             extend(b >> (8 * (firstByte + term)), bType);
    return sum;
  };
  return compute(decoder, B32, dot, B32, B32, B32);
}

void addIntegerInstructions(InstructionSet &set) {
  set["add"] = decodeSum</*subtracts=*/false, /*readsCarry=*/false>;
  set["addc"] = decodeSum</*subtracts=*/false, /*readsCarry=*/true>;
  set["sub"] = decodeSum</*subtracts=*/true, /*readsCarry=*/false>;
  set["subc"] = decodeSum</*subtracts=*/true, /*readsCarry=*/true>;
  set["mul"] = decodeProduct</*adds=*/false>;
  set["mad"] = decodeProduct</*adds=*/true>;
  set["madc"] = decodeMadc;
  set["mul24"] = decodeProduct24</*adds=*/false>;
  set["mad24"] = decodeProduct24</*adds=*/true>;
  set["div"] = decodeDivision</*isRemainder=*/false>;
  set["rem"] = decodeDivision</*isRemainder=*/true>;
  set["min"] = decodeExtremum</*isMaximum=*/false>;
  set["max"] = decodeExtremum</*isMaximum=*/true>;
  set["abs"] = decodeAbs;
  set["neg"] = decodeNeg;
  set["sad"] = decodeSad;
  set["dp2a"] = decodeDotProduct<2>;
  set["dp4a"] = decodeDotProduct<4>;
}

} // namespace tilering::sim
