//===- Float.cpp - Floating-point arithmetic ------------------------------===//
//
// An approximate instruction gives the rounded exact result, which is within
// every error bound of the ISA.
//
//===----------------------------------------------------------------------===//

#include "Instructions/Decoder.h"

#include <cmath>

using namespace llvm;

namespace tilering::sim {

using enum Type;

constexpr std::array floatTypes = {F32, F64, F16, BF16, F16x2, BF16x2, F32x2};

namespace {

using Arguments = std::array<double, 3>;

/// What the modifiers of all floating-point instructions have in common.
struct FloatForm {
  FloatForm(Decoder &decoder, ArrayRef<Type> allowed)
      : type(decoder.expectType(allowed)), element(getElementType(type)),
        flushes(decoder.accept("ftz")) {}

  double read(uint64_t bits) const {
    double value = decodeFloat(bits, element);
    return flushes ? flushSubnormal(value, element) : value;
  }

  uint64_t write(double value) const {
    if (saturates)
      value = saturate(value);
    if (rectifies)
      value = rectify(value);
    uint64_t bits = encodeFloat(value, element);
    return flushes ? encodeFloat(read(bits), element) : bits;
  }

  Type type;
  Type element;
  bool flushes;
  bool saturates = false;
  bool rectifies = false;
};

enum class Operation : uint8_t { Add, Subtract, Multiply, Divide, Fma };

} // namespace

/// Reads the operands, and applies `function` to each element of them.
static Action computeFloats(Decoder &decoder, FloatForm form, unsigned arity,
                            std::function<double(Arguments)> function) {
  Register result = decoder.result(form.type);
  SmallVector<Source, 3> sources;
  while (sources.size() < arity)
    sources.push_back(decoder.source(form.type));
  unsigned width = getBitWidth(form.type);
  unsigned step = getBitWidth(form.element);
  return forEachLane(
      [=, function = std::move(function)](Warp &warp, unsigned lane) {
        uint64_t bits = 0;
        for (unsigned shift = 0; shift < width; shift += step) {
          Arguments arguments = {};
          for (auto [argument, source] : zip(arguments, sources))
            argument = form.read(warp.read(source, lane) >> shift);
          bits |= form.write(function(arguments)) << shift;
        }
        warp[result][lane] = bits;
        return Error::success();
      });
}

static double evaluateInSoftware(Operation operation, Arguments arguments,
                                 Type type, RoundingMode rounding) {
  auto get = [&](unsigned index) {
    APFloat value(arguments[index]);
    bool losesInfo = false;
    value.convert(getSemantics(type), rounding, &losesInfo);
    return value;
  };
  APFloat value = get(0);
  switch (operation) {
  case Operation::Add:
    value.add(get(1), rounding);
    break;
  case Operation::Subtract:
    value.subtract(get(1), rounding);
    break;
  case Operation::Multiply:
    value.multiply(get(1), rounding);
    break;
  case Operation::Divide:
    value.divide(get(1), rounding);
    break;
  case Operation::Fma:
    value.fusedMultiplyAdd(get(1), get(2), rounding);
    break;
  }
  return value.convertToDouble();
}

/// Returns a double that rounds to the right value of `type`. A double has more
/// than twice the digits of the other types, so rounding to nearest twice does
/// no harm, except in a fused multiply-add.
static double evaluate(Operation operation, Arguments arguments, Type type,
                       RoundingMode rounding) {
  auto [a, b, c] = arguments;
  if (rounding != nearestEven)
    return evaluateInSoftware(operation, arguments, type, rounding);
  switch (operation) {
  case Operation::Add:
    return a + b;
  case Operation::Subtract:
    return a - b;
  case Operation::Multiply:
    return a * b;
  case Operation::Divide:
    return a / b;
  case Operation::Fma:
    if (type == F32)
      return std::fmaf(a, b, c);
    // The product of 16-bit values is exact, and so is the sum in most cases.
    if (double sum = std::fma(a, b, c);
        type == F64 || !std::isfinite(sum) ||
        (sum - c == a * b && sum - (a * b) == c))
      return sum;
    return evaluateInSoftware(operation, arguments, type, rounding);
  }
  llvm_unreachable("unknown operation");
}

static RoundingMode expectRounding(Decoder &decoder) {
  std::optional<RoundingMode> rounding = decoder.acceptRounding();
  if (!rounding)
    decoder.fail("expected a rounding mode");
  return rounding.value_or(nearestEven);
}

/// Decodes the forms of `add`, `sub` and `fma` that take an f32 last, after
/// operands of a 16-bit type.
static Action decodeMixed(Decoder &decoder, Operation operation, FloatForm form,
                          RoundingMode rounding) {
  Type narrow = decoder.expectType({F16, BF16});
  if (operation == Operation::Fma) {
    auto fma = [=](uint64_t a, uint64_t b, uint64_t c) {
      Arguments arguments = {decodeFloat(a, narrow), decodeFloat(b, narrow),
                             form.read(c)};
      return form.write(evaluate(operation, arguments, F32, rounding));
    };
    return compute(decoder, F32, fma, narrow, narrow, F32);
  }
  auto sum = [=](uint64_t a, uint64_t b) {
    Arguments arguments = {decodeFloat(a, narrow), form.read(b)};
    return form.write(evaluate(operation, arguments, F32, rounding));
  };
  return compute(decoder, F32, sum, narrow, F32);
}

template <Operation operation>
static Action decodeArithmetic(Decoder &decoder) {
  constexpr bool isFma = operation == Operation::Fma;
  FloatForm form(decoder, floatTypes);
  RoundingMode rounding = isFma
                              ? expectRounding(decoder)
                              : decoder.acceptRounding().value_or(nearestEven);
  form.saturates = decoder.accept("sat");
  form.rectifies = isFma && decoder.accept("relu");
  if (operation != Operation::Multiply && form.type == F32 &&
      decoder.peekType())
    return decodeMixed(decoder, operation, form, rounding);
  return computeFloats(decoder, form, isFma ? 3 : 2, [=](Arguments arguments) {
    return evaluate(operation, arguments, form.element, rounding);
  });
}

static Action decodeDiv(Decoder &decoder) {
  FloatForm form(decoder, {F32, F64});
  if (decoder.accept("approx"))
    return computeFloats(decoder, form, 2, [](Arguments x) {
      // This form multiplies by a reciprocal, which is flushed if subnormal.
      return std::abs(x[1]) > 0x1p126 ? x[0] * std::copysign(0.0, x[1])
                                      : x[0] / x[1];
    });
  RoundingMode rounding =
      decoder.accept("full") ? nearestEven : expectRounding(decoder);
  return computeFloats(decoder, form, 2, [=](Arguments arguments) {
    return evaluate(Operation::Divide, arguments, form.type, rounding);
  });
}

static Action decodeRcp(Decoder &decoder) {
  FloatForm form(decoder, {F32, F64});
  RoundingMode rounding =
      decoder.accept("approx") ? nearestEven : expectRounding(decoder);
  return computeFloats(decoder, form, 1, [=](Arguments x) {
    return evaluate(Operation::Divide, {1, x[0]}, form.type, rounding);
  });
}

template <typename Float>
static Float roundedSqrt(Float value, RoundingMode rounding) {
  Float root = std::sqrt(value);
  if (rounding == nearestEven || !std::isnormal(root))
    return root;
  // Scaled to about 1, the error of the square cannot underflow.
  int exponent = std::ilogb(root);
  Float scaled = std::scalbn(root, -exponent);
  Float excess = std::fma(scaled, scaled, -std::scalbn(value, -2 * exponent));
  if (rounding == RoundingMode::TowardPositive)
    return excess < 0 ? std::nextafter(root, 2 * root) : root;
  return excess > 0 ? std::nextafter(root, Float{0}) : root;
}

static Action decodeSqrt(Decoder &decoder) {
  FloatForm form(decoder, {F32, F64});
  RoundingMode rounding =
      decoder.accept("approx") ? nearestEven : expectRounding(decoder);
  return computeFloats(decoder, form, 1, [=](Arguments x) {
    return form.type == F32 ? roundedSqrt<float>(x[0], rounding)
                            : roundedSqrt(x[0], rounding);
  });
}

static Action decodeApproximation(Decoder &decoder, ArrayRef<Type> types,
                                  double (*function)(double)) {
  decoder.expect("approx");
  return computeFloats(decoder, FloatForm(decoder, types), 1,
                       [=](Arguments x) { return function(x[0]); });
}

template <bool isMaximum>
static Action decodeExtremum(Decoder &decoder) {
  FloatForm form(decoder, floatTypes);
  bool keepsNaN = decoder.accept("NaN");
  bool xorsSigns = decoder.accept("xorsign");
  bool dropsSigns = decoder.accept("abs");
  unsigned arity = decoder.peek(3) ? 3 : 2;
  return computeFloats(decoder, form, arity, [=](Arguments x) {
    double best = NAN;
    for (double value : ArrayRef(x).take_front(arity)) {
      if (keepsNaN && std::isnan(value))
        return value;
      value = dropsSigns ? std::abs(value) : value;
      best =
          isMaximum ? maximumNumber(best, value) : minimumNumber(best, value);
    }
    return xorsSigns && std::signbit(x[0]) != std::signbit(x[1]) ? -best : best;
  });
}

template <bool negates>
static Action decodeSignChange(Decoder &decoder) {
  return computeFloats(
      decoder, FloatForm(decoder, floatTypes), 1,
      [](Arguments x) { return negates ? -x[0] : std::abs(x[0]); });
}

static Action decodeCopysign(Decoder &decoder) {
  Type type = decoder.expectType({F32, F64});
  uint64_t sign = uint64_t{1} << (getBitWidth(type) - 1);
  auto copySign = [=](uint64_t from, uint64_t to) {
    return (from & sign) | (to & ~sign);
  };
  return compute(decoder, type, copySign, type, type);
}

static Action decodeTestp(Decoder &decoder) {
  auto classes = decoder.expectChoice<FPClassTest>({
      {"finite", fcFinite},
      {"infinite", fcInf},
      {"number", ~fcNan},
      {"notanumber", fcNan},
      {"normal", fcNormal | fcZero},
      {"subnormal", fcSubnormal},
  });
  Type type = decoder.expectType({F32, F64});
  auto test = [=](uint64_t bits) {
    APFloat value(getSemantics(type), APInt(getBitWidth(type), bits));
    return (value.classify() & classes) != fcNone;
  };
  return compute(decoder, Pred, test, type);
}

void addFloatInstructions(InstructionSet &set) {
  set["add"] = decodeArithmetic<Operation::Add>;
  set["sub"] = decodeArithmetic<Operation::Subtract>;
  set["mul"] = decodeArithmetic<Operation::Multiply>;
  set["fma"] = set["mad"] = decodeArithmetic<Operation::Fma>;
  set["div"] = decodeDiv;
  set["rcp"] = decodeRcp;
  set["sqrt"] = decodeSqrt;
  set["min"] = decodeExtremum</*isMaximum=*/false>;
  set["max"] = decodeExtremum</*isMaximum=*/true>;
  set["abs"] = decodeSignChange</*negates=*/false>;
  set["neg"] = decodeSignChange</*negates=*/true>;
  set["copysign"] = decodeCopysign;
  set["testp"] = decodeTestp;
  set["rsqrt"] = [](Decoder &decoder) {
    return decodeApproximation(decoder, {F32, F64},
                               [](double x) { return 1 / std::sqrt(x); });
  };
  set["sin"] = [](Decoder &decoder) {
    return decodeApproximation(decoder, {F32}, std::sin);
  };
  set["cos"] = [](Decoder &decoder) {
    return decodeApproximation(decoder, {F32}, std::cos);
  };
  set["lg2"] = [](Decoder &decoder) {
    return decodeApproximation(decoder, {F32}, std::log2);
  };
  set["ex2"] = [](Decoder &decoder) {
    return decodeApproximation(decoder, {F32, F16, BF16, F16x2, BF16x2},
                               std::exp2);
  };
  set["tanh"] = [](Decoder &decoder) {
    return decodeApproximation(decoder, {F32, F16, BF16, F16x2, BF16x2},
                               std::tanh);
  };
}

} // namespace tilering::sim
