//===- Type.cpp - PTX's types and state spaces ----------------------------===//

#include "PTX/Type.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <array>

using namespace llvm;

namespace tilering::sim {
namespace {

struct TypeInfo {
  StringLiteral name;
  unsigned bitWidth;
  Type element;
};

using enum Type;

/// In the order of `Type`.
constexpr auto typeInfos = std::to_array<TypeInfo>({
    {"pred", 1, Pred},    {"b8", 8, B8},        {"b16", 16, B16},
    {"b32", 32, B32},     {"b64", 64, B64},     {"u4", 4, U4},
    {"u8", 8, U8},        {"u16", 16, U16},     {"u32", 32, U32},
    {"u64", 64, U64},     {"s4", 4, S4},        {"s8", 8, S8},
    {"s16", 16, S16},     {"s32", 32, S32},     {"s64", 64, S64},
    {"e4m3", 8, E4M3},    {"e5m2", 8, E5M2},    {"f16", 16, F16},
    {"bf16", 16, BF16},   {"tf32", 32, TF32},   {"f32", 32, F32},
    {"f64", 64, F64},     {"u16x2", 32, U16},   {"s16x2", 32, S16},
    {"e4m3x2", 16, E4M3}, {"e5m2x2", 16, E5M2}, {"f16x2", 32, F16},
    {"bf16x2", 32, BF16}, {"f32x2", 64, F32},
});

} // namespace

static const TypeInfo &getInfo(Type type) {
  return typeInfos[to_underlying(type)];
}

std::optional<Type> parseType(StringRef name) {
  for (auto [index, info] : enumerate(typeInfos))
    if (info.name == name)
      return static_cast<Type>(index);
  return std::nullopt;
}

StringRef getName(Type type) { return getInfo(type).name; }
unsigned getBitWidth(Type type) { return getInfo(type).bitWidth; }
Type getElementType(Type type) { return getInfo(type).element; }

bool isSigned(Type type) {
  Type element = getElementType(type);
  return element >= S4 && element <= S64;
}

bool isFloat(Type type) {
  Type element = getElementType(type);
  return element >= E4M3 && element <= F64;
}

uint64_t extend(uint64_t bits, Type type) {
  unsigned width = getBitWidth(type);
  return isSigned(type) ? SignExtend64(bits, width)
                        : bits & maskTrailingOnes<uint64_t>(width);
}

StringRef getName(Space space) {
  static constexpr auto names = std::to_array<StringLiteral>(
      {"generic", "global", "const", "param", "local", "shared", "shared"});
  return names[to_underlying(space)];
}

} // namespace tilering::sim
