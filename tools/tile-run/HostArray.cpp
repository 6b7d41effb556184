//===- HostArray.cpp - Arrays in the memory of the host -------------------===//

#include "HostArray.h"

#include "tilering/Runtime/Error.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>
#include <cstring>
#include <random>

using namespace llvm;
using namespace tilering;

const fltSemantics &tilering::getSemantics(ElementType type) {
  switch (type) {
  case ElementType::F8E4M3FN:
    return APFloat::Float8E4M3FN();
  case ElementType::F8E5M2:
    return APFloat::Float8E5M2();
  case ElementType::F16:
    return APFloat::IEEEhalf();
  case ElementType::BF16:
    return APFloat::BFloat();
  case ElementType::F32:
    return APFloat::IEEEsingle();
  case ElementType::F64:
    return APFloat::IEEEdouble();
  default:
    llvm_unreachable("not a floating-point type");
  }
}

Expected<uint64_t> tilering::getPackedBytes(ElementType type,
                                            ArrayRef<int64_t> sizes) {
  if (sizes.size() > maxArgumentRank)
    return makeError("the rank is limited to {0}, but is {1}", maxArgumentRank,
                     sizes.size());
  uint64_t bytes = getByteWidth(type);
  for (int64_t size : sizes)
    bytes = SaturatingMultiply<uint64_t>(bytes, size);
  if (bytes > maxArrayBytes)
    return makeError(
        "an array is limited to {0} bytes, but sizes [{1}] need more",
        maxArrayBytes, iterator_range(sizes));
  return bytes;
}

Expected<HostArray> HostArray::create(ElementType type, Extents sizes) {
  Expected<uint64_t> bytes = getPackedBytes(type, sizes);
  if (!bytes)
    return bytes.takeError();
  return HostArray{type, std::move(sizes), std::vector<uint8_t>(*bytes)};
}

uint64_t HostArray::getBits(size_t index) const {
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes[index * getByteWidth(type)], getByteWidth(type));
  return bits;
}

void HostArray::setBits(size_t index, uint64_t bits) {
  std::memcpy(&bytes[index * getByteWidth(type)], &bits, getByteWidth(type));
}

void HostArray::forEachRun(
    ArrayRef<int64_t> strides,
    function_ref<void(size_t, size_t, size_t)> visit) const {
  if (bytes.empty())
    return;
  size_t width = getByteWidth(type);
  ArrayRef<int64_t> outer = sizes;
  int64_t run = 1;
  while (!outer.empty() && strides[outer.size() - 1] == run)
    run *= outer.consume_back();

  for (size_t first = 0; first < getElementCount(); first += run) {
    size_t offset = 0;
    size_t rest = first / run;
    for (size_t dimension = outer.size(); dimension-- > 0;) {
      offset += rest % outer[dimension] * strides[dimension];
      rest /= outer[dimension];
    }
    visit(first * width, offset * width, run * width);
  }
}

void HostArray::gather(const uint8_t *memory, ArrayRef<int64_t> strides) {
  forEachRun(strides, [&](size_t packed, size_t strided, size_t count) {
    std::memcpy(&bytes[packed], memory + strided, count);
  });
}

void HostArray::randomize(uint64_t seed, unsigned stream) {
  // The standard fixes what its engines produce, but not its distributions.
  std::seed_seq seeds = {Lo_32(seed), Hi_32(seed), stream};
  std::mt19937 engine(seeds);
  for (size_t i = 0, count = getElementCount(); i < count; ++i) {
    auto draw = static_cast<int32_t>(engine());
    if (!isFloat(type)) {
      setBits(i, draw >> 28);
      continue;
    }
    APFloat value(std::ldexp(draw, -31));
    bool isRounded = false;
    value.convert(getSemantics(type), APFloat::rmNearestTiesToEven, &isRounded);
    setBits(i, value.bitcastToAPInt().getZExtValue());
  }
}

static double getAsDouble(const HostArray &array, size_t index) {
  APInt bits(8 * getByteWidth(array.type), array.getBits(index));
  if (isFloat(array.type))
    return APFloat(getSemantics(array.type), bits).convertToDouble();
  return static_cast<double>(bits.getSExtValue());
}

std::string HostArray::summarize() const {
  constexpr size_t maxShown = 4;
  std::string text;
  raw_string_ostream os(text);
  for (int64_t size : sizes)
    os << size << 'x';
  os << stringifyElementType(type);
  size_t count = getElementCount();
  if (count == 0)
    return text + ", empty";

  double min = INFINITY, max = -INFINITY, sum = 0;
  size_t nans = 0;
  for (size_t i = 0; i < count; ++i) {
    double value = getAsDouble(*this, i);
    if (std::isnan(value)) {
      ++nans;
      continue;
    }
    min = std::min(min, value);
    max = std::max(max, value);
    sum += value;
  }
  if (nans != count)
    os << format(", min %g, max %g, mean %g", min, max, sum / (count - nans));
  if (nans != 0)
    os << ", " << nans << " NaN";

  os << ", first [";
  ListSeparator comma;
  for (size_t i = 0; i < std::min(count, maxShown); ++i)
    os << comma << format("%g", getAsDouble(*this, i));
  os << (count > maxShown ? ", ...]" : "]");
  return text;
}
