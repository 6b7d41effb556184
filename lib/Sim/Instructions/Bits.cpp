//===- Bits.cpp - Logic, shifts and bit fields ----------------------------===//

#include "Instructions/Decoder.h"

using namespace llvm;

namespace tilering::sim {

using enum Type;

constexpr std::array logicTypes = {Pred, B16, B32, B64};

static uint64_t lowBits(uint64_t count) {
  return maskTrailingOnes<uint64_t>(std::min<uint64_t>(count, 64));
}

template <typename Operator>
static Action decodeLogic(Decoder &decoder) {
  Type type = decoder.expectType(logicTypes);
  return compute(decoder, type, Operator(), type, type);
}

template <typename Operator>
static Action decodeNot(Decoder &decoder) {
  Type type = decoder.expectType(logicTypes);
  return compute(decoder, type, Operator(), type);
}

static Action decodeLop3(Decoder &decoder) {
  decoder.expectType({B32});
  auto lookUp = [](uint64_t a, uint64_t b, uint64_t c, uint64_t table) {
    uint64_t value = 0;
    for (unsigned row = 0; row < 8; ++row)
      if ((table >> row) & 1)
        value |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return value;
  };
  return compute(decoder, B32, lookUp, B32, B32, B32, B8);
}

static Action decodeShl(Decoder &decoder) {
  Type type = decoder.expectType({B16, B32, B64});
  auto shift = [](uint64_t a, uint64_t count) {
    return count < 64 ? a << count : 0;
  };
  return compute(decoder, type, shift, type, U32);
}

static Action decodeShr(Decoder &decoder) {
  Type type = decoder.expectType({B16, B32, B64, U16, U32, U64, S16, S32, S64});
  auto shift = [isArithmetic = isSigned(type)](uint64_t a,
                                               uint64_t count) -> uint64_t {
    if (isArithmetic)
      return static_cast<int64_t>(a) >> std::min<uint64_t>(count, 63);
    return count < 64 ? a >> count : 0;
  };
  return compute(decoder, type, shift, type, U32);
}

/// Consumes `.clamp` or `.wrap`, and returns what limits a count to 32 so.
static auto expectCountLimit(Decoder &decoder) {
  bool clamps = decoder.expectChoice<bool>({{"clamp", true}, {"wrap", false}});
  return [=](uint64_t count) {
    return clamps ? std::min<uint64_t>(count, 32) : count % 32;
  };
}

static Action decodeShf(Decoder &decoder) {
  bool isLeft = decoder.expectChoice<bool>({{"l", true}, {"r", false}});
  auto limit = expectCountLimit(decoder);
  decoder.expectType({B32});
  auto shift = [=](uint64_t low, uint64_t high, uint64_t count) {
    return Make_64(high, low) >> (isLeft ? 32 - limit(count) : limit(count));
  };
  return compute(decoder, B32, shift, B32, B32, U32);
}

static Action decodeBmsk(Decoder &decoder) {
  auto limit = expectCountLimit(decoder);
  decoder.expectType({B32});
  auto mask = [=](uint64_t start, uint64_t count) {
    return lowBits(limit(count)) << limit(start);
  };
  return compute(decoder, B32, mask, U32, U32);
}

static Action decodeSzext(Decoder &decoder) {
  auto limit = expectCountLimit(decoder);
  Type type = decoder.expectType({U32, S32});
  auto extendField = [=](uint64_t a, uint64_t count) -> uint64_t {
    return type == S32 ? SignExtend64(a, limit(count))
                       : a & lowBits(limit(count));
  };
  return compute(decoder, type, extendField, type, U32);
}

static Action decodeBfe(Decoder &decoder) {
  Type type = decoder.expectType({U32, U64, S32, S64});
  auto extract = [isArithmetic = isSigned(type)](uint64_t a, uint64_t start,
                                                 uint64_t count) -> uint64_t {
    start &= 0xFF;
    count = std::min<uint64_t>(count & 0xFF, 64);
    if (isArithmetic)
      return SignExtend64(
          static_cast<int64_t>(a) >> std::min<uint64_t>(start, 63), count);
    return start < 64 ? (a >> start) & lowBits(count) : 0;
  };
  return compute(decoder, type, extract, type, U32, U32);
}

static Action decodeBfi(Decoder &decoder) {
  Type type = decoder.expectType({B32, B64});
  auto insert = [](uint64_t field, uint64_t base, uint64_t start,
                   uint64_t count) {
    start &= 0xFF;
    if (start >= 64)
      return base;
    uint64_t mask = lowBits(count & 0xFF) << start;
    return (base & ~mask) | ((field << start) & mask);
  };
  return compute(decoder, type, insert, type, type, U32, U32);
}

static Action decodePopc(Decoder &decoder) {
  return compute(
      decoder, U32, [](uint64_t a) { return popcount(a); },
      decoder.expectType({B32, B64}));
}

static Action decodeClz(Decoder &decoder) {
  Type type = decoder.expectType({B32, B64});
  auto count = [width = getBitWidth(type)](uint64_t a) {
    return width - bit_width(a);
  };
  return compute(decoder, U32, count, type);
}

static Action decodeBrev(Decoder &decoder) {
  Type type = decoder.expectType({B32, B64});
  auto reverse = [width = getBitWidth(type)](uint64_t a) {
    return reverseBits(a) >> (64 - width);
  };
  return compute(decoder, type, reverse, type);
}

static Action decodeBfind(Decoder &decoder) {
  bool countsFromTop = decoder.accept("shiftamt");
  Type type = decoder.expectType({U32, U64, S32, S64});
  auto find = [=](uint64_t a) -> uint64_t {
    bool isNegative = isSigned(type) && static_cast<int64_t>(a) < 0;
    int length = bit_width(isNegative ? ~a : a);
    return countsFromTop && length > 0 ? getBitWidth(type) - length
                                       : length - 1;
  };
  return compute(decoder, U32, find, type);
}

static Action decodePrmt(Decoder &decoder) {
  decoder.expectType({B32});
  // A mode is four fixed selectors, of which the third operand picks one.
  using Selectors = std::array<uint16_t, 4>;
  std::optional<Selectors> mode = decoder.acceptChoice<Selectors>({
      {"f4e", {0x3210, 0x4321, 0x5432, 0x6543}},
      {"b4e", {0x5670, 0x6701, 0x7012, 0x0123}},
      {"rc8", {0x0000, 0x1111, 0x2222, 0x3333}},
      {"ecl", {0x3210, 0x3211, 0x3222, 0x3333}},
      {"ecr", {0x0000, 0x1110, 0x2210, 0x3210}},
      {"rc16", {0x1010, 0x3232, 0x1010, 0x3232}},
  });
  auto permute = [=](uint64_t low, uint64_t high, uint64_t control) {
    uint64_t selector = mode ? (*mode)[control % 4] : control;
    uint64_t value = 0;
    for (unsigned place = 0; place < 4; ++place, selector >>= 4) {
      auto byte =
          static_cast<int8_t>(Make_64(high, low) >> (8 * (selector & 7)));
      value |= uint64_t{static_cast<uint8_t>(selector & 8 ? byte >> 7 : byte)}
               << (8 * place);
    }
    return value;
  };
  return compute(decoder, B32, permute, B32, B32, B32);
}

void addBitInstructions(InstructionSet &set) {
  set["and"] = decodeLogic<std::bit_and<>>;
  set["or"] = decodeLogic<std::bit_or<>>;
  set["xor"] = decodeLogic<std::bit_xor<>>;
  set["not"] = decodeNot<std::bit_not<>>;
  set["cnot"] = decodeNot<std::logical_not<>>;
  set["lop3"] = decodeLop3;
  set["shl"] = decodeShl;
  set["shr"] = decodeShr;
  set["shf"] = decodeShf;
  set["bmsk"] = decodeBmsk;
  set["szext"] = decodeSzext;
  set["bfe"] = decodeBfe;
  set["bfi"] = decodeBfi;
  set["popc"] = decodePopc;
  set["clz"] = decodeClz;
  set["brev"] = decodeBrev;
  set["bfind"] = decodeBfind;
  set["prmt"] = decodePrmt;
}

} // namespace tilering::sim
