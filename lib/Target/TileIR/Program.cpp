//===- Program.cpp - CUDA Tile IR as its bytecode has it ------------------===//

#include "Program.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace tilering;
using namespace tilering::tileir;

namespace {
struct NumberInfo {
  Type::Kind kind;
  StringLiteral name;
  unsigned width;
};
} // namespace

static constexpr NumberInfo numberTypes[] = {
    {Type::I1, "i1", 1},
    {Type::I4, "i4", 4},
    {Type::I8, "i8", 8},
    {Type::I16, "i16", 16},
    {Type::I32, "i32", 32},
    {Type::I64, "i64", 64},
    {Type::F4E2M1FN, "f4E2M1FN", 4},
    {Type::F8E4M3FN, "f8E4M3FN", 8},
    {Type::F8E5M2, "f8E5M2", 8},
    {Type::F8E5M3FNU, "f8E5M3FNU", 8},
    {Type::F8E8M0FNU, "f8E8M0FNU", 8},
    {Type::F16, "f16", 16},
    {Type::BF16, "bf16", 16},
    {Type::TF32, "tf32", 32},
    {Type::F32, "f32", 32},
    {Type::F64, "f64", 64},
};

static NumberInfo getInfo(Type::Kind kind) {
  for (const NumberInfo &info : numberTypes)
    if (info.kind == kind)
      return info;
  return {kind, "", 0};
}

unsigned Type::getWidth() const { return getInfo(kind).width; }

StringRef Type::getName() const { return getInfo(kind).name; }

int64_t Type::getNumElements() const { return product_of(shape); }

const Type *Type::getNumber() const {
  const Type *type = this;
  while (type && !type->getWidth())
    type = type->element;
  return type;
}

bool Type::operator==(const Type &other) const {
  auto getFields = [](const Type &type) {
    return std::tie(type.kind, type.shape, type.strides, type.dimMap,
                    type.padding, type.listedDim, type.parameters);
  };
  return this == &other || (getFields(*this) == getFields(other) &&
                            (!element || *element == *other.element));
}

//===----------------------------------------------------------------------===//
// Constants
//===----------------------------------------------------------------------===//

/// The 19 bits of a tf32 take three bytes.
static int64_t getElementBytes(const Op &constant) {
  const Type &element = *constant.getType().element;
  return element.kind == Type::TF32 ? 3 : divideCeil(element.getWidth(), 8);
}

/// Some writers give each `i1` a byte, and others a bit.
static bool packsBits(const Op &constant) {
  int64_t count = constant.getType().getNumElements();
  return constant.getType().element->kind == Type::I1 && count > 1 &&
         std::ssize(constant.text) == divideCeilSigned(count, 8);
}

bool tileir::isSplat(const Op &constant) {
  if (packsBits(constant))
    return constant.text == "\xff" || constant.text == StringRef("\0", 1);
  return std::ssize(constant.text) == getElementBytes(constant);
}

bool tileir::hasFittingData(const Op &constant) {
  return isSplat(constant) || packsBits(constant) ||
         std::ssize(constant.text) ==
             getElementBytes(constant) * constant.getType().getNumElements();
}

uint64_t tileir::getConstantBits(const Op &constant, int64_t index) {
  if (isSplat(constant))
    index = 0;
  if (packsBits(constant))
    return constant.text.bytes_begin()[index / 8] >> (index % 8) & 1;
  int64_t size = getElementBytes(constant);
  uint64_t bits = 0;
  for (uint8_t byte : reverse(constant.text.substr(index * size, size).bytes()))
    bits = bits << 8 | byte;
  Type::Kind kind = constant.getType().element->kind;
  if (kind == Type::I1)
    return bits != 0;
  return kind == Type::TF32 ? static_cast<uint32_t>(bits << 13) : bits;
}
