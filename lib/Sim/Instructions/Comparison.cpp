//===- Comparison.cpp - Comparison and selection --------------------------===//

#include "Instructions/Decoder.h"

#include <compare>

using namespace llvm;

namespace tilering::sim {

using enum Type;

constexpr std::array selectableTypes = {B16, B32, B64, U16, U32, U64,
                                        S16, S32, S64, F32, F64};

namespace {

/// The operator and the sources of `setp` and `set`.
class Comparison {
public:
  /// Consumes the modifiers.
  explicit Comparison(Decoder &decoder);
  void readOperands(Decoder &decoder);

  bool isPair() const { return isPacked(type); }
  /// Compares one half of a packed type, or the whole of another.
  bool test(const Warp &warp, unsigned lane, unsigned half) const;
  /// Applies the Boolean operator, if there is one.
  bool combine(const Warp &warp, unsigned lane, bool value) const {
    return (truthTable >> ((2 * value) + warp.read(extra, lane))) & 1;
  }

private:
  enum Outcome : uint8_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

  std::partial_ordering compare(uint64_t x, uint64_t y) const;

  Type type;
  bool flushes;
  unsigned acceptedOutcomes;
  static constexpr unsigned passThrough = 0b1100;
  unsigned truthTable;
  Source a;
  Source b;
  Source extra;
};

} // namespace

Comparison::Comparison(Decoder &decoder)
    : type(decoder.expectType({B16, B32, B64, U16, U32, U64, S16, S32, S64, F16,
                               BF16, F32, F64, F16x2, BF16x2})),
      flushes(isFloat(type) && decoder.accept("ftz")),
      acceptedOutcomes(decoder.expectChoice<unsigned>({
          {"eq", Equal},
          {"ne", Less | Greater},
          {"lt", Less},
          {"le", Less | Equal},
          {"gt", Greater},
          {"ge", Greater | Equal},
          {"lo", Less},
          {"ls", Less | Equal},
          {"hi", Greater},
          {"hs", Greater | Equal},
          {"equ", Unordered | Equal},
          {"neu", Unordered | Less | Greater},
          {"ltu", Unordered | Less},
          {"leu", Unordered | Less | Equal},
          {"gtu", Unordered | Greater},
          {"geu", Unordered | Greater | Equal},
          {"num", Less | Equal | Greater},
          {"nan", Unordered},
      })),
      truthTable(decoder
                     .acceptChoice<unsigned>(
                         {{"and", 0b1000}, {"or", 0b1110}, {"xor", 0b0110}})
                     .value_or(passThrough)) {}

void Comparison::readOperands(Decoder &decoder) {
  a = decoder.source(type);
  b = decoder.source(type);
  extra = truthTable == passThrough ? decoder.constant(0, Pred)
                                    : decoder.source(Pred);
}

std::partial_ordering Comparison::compare(uint64_t x, uint64_t y) const {
  if (!isFloat(type))
    return isSigned(type) ? static_cast<int64_t>(x) <=> static_cast<int64_t>(y)
                          : x <=> y;
  auto read = [&, element = getElementType(type)](uint64_t bits) {
    double value = decodeFloat(bits, element);
    return flushes ? flushSubnormal(value, element) : value;
  };
  return read(x) <=> read(y);
}

bool Comparison::test(const Warp &warp, unsigned lane, unsigned half) const {
  std::partial_ordering order = compare(warp.read(a, lane) >> (16 * half),
                                        warp.read(b, lane) >> (16 * half));
  if (std::is_lt(order))
    return acceptedOutcomes & Less;
  if (std::is_gt(order))
    return acceptedOutcomes & Greater;
  return acceptedOutcomes & (std::is_eq(order) ? Equal : Unordered);
}

static Action decodeSetp(Decoder &decoder) {
  Comparison comparison(decoder);
  auto [first, second] = decoder.resultPair(Pred, Pred);
  comparison.readOperands(decoder);
  bool isPair = comparison.isPair();
  return forEachLane([=](Warp &warp, unsigned lane) {
    bool low = comparison.test(warp, lane, 0);
    bool high = isPair ? comparison.test(warp, lane, 1) : !low;
    low = comparison.combine(warp, lane, low);
    warp[second][lane] = comparison.combine(warp, lane, high);
    warp[first][lane] = low;
    return Error::success();
  });
}

static Action decodeSet(Decoder &decoder) {
  Type type =
      decoder.expectType({U16, S16, U32, S32, F16, BF16, F32, F16x2, BF16x2});
  Comparison comparison(decoder);
  Register result = decoder.result(type);
  comparison.readOperands(decoder);
  unsigned numHalves = comparison.isPair() ? 2 : 1;
  uint64_t truth = isFloat(type) ? encodeFloat(1, getElementType(type))
                                 : maskTrailingOnes<uint64_t>(32 / numHalves);
  return forEachLane([=](Warp &warp, unsigned lane) {
    uint64_t bits = 0;
    for (unsigned half = 0; half < numHalves; ++half)
      if (comparison.combine(warp, lane, comparison.test(warp, lane, half)))
        bits |= truth << (16 * half);
    warp[result][lane] = bits;
    return Error::success();
  });
}

static Action decodeSelp(Decoder &decoder) {
  Type type = decoder.expectType(selectableTypes);
  auto select = [](uint64_t a, uint64_t b, uint64_t c) { return c ? a : b; };
  return compute(decoder, type, select, type, type, Pred);
}

static Action decodeSlct(Decoder &decoder) {
  Type type = decoder.expectType(selectableTypes);
  Type testType = decoder.expectType({S32, F32});
  bool flushes = testType == F32 && decoder.accept("ftz");
  auto select = [=](uint64_t a, uint64_t b, uint64_t c) {
    double value =
        testType == F32 ? decodeFloat(c, F32) : static_cast<int32_t>(c);
    return (flushes ? flushSubnormal(value, F32) : value) >= 0 ? a : b;
  };
  return compute(decoder, type, select, type, type, testType);
}

void addComparisonInstructions(InstructionSet &set) {
  set["setp"] = decodeSetp;
  set["set"] = decodeSet;
  set["selp"] = decodeSelp;
  set["slct"] = decodeSlct;
}

} // namespace tilering::sim
