//===- Slice.cpp - NumPy-style slices of arrays ---------------------------===//

#include "Slice.h"

#include "tilering/Runtime/Error.h"

#include <algorithm>

using namespace llvm;
using namespace tilering;

Slice Slice::getWhole(const Extents &baseSizes) {
  size_t rank = baseSizes.size();
  return {baseSizes, Extents(rank, 0), baseSizes, Extents(rank, 1)};
}

/// Narrows `dimension` of `slice`, which is whole, to `range`.
static Error applyRange(StringRef range, size_t dimension, Slice &slice) {
  int64_t size = slice.baseSizes[dimension];
  std::array<int64_t, 3> numbers = {0, size, 1};
  SmallVector<StringRef, 3> words;
  range.split(words, ':');
  bool isMalformed = words.size() < 2 || words.size() > numbers.size();
  for (auto [word, number] : zip(words, numbers))
    isMalformed |= !word.trim().empty() && word.trim().getAsInteger(10, number);
  if (isMalformed)
    return makeError("expected a range such as 1:9 or ::2, but got '{0}'",
                     range);

  auto [start, stop, step] = numbers;
  if (step < 1)
    return makeError("a step must be positive, but is {0}", step);
  auto clip = [&](int64_t bound) {
    return std::clamp<int64_t>(bound < 0 ? bound + size : bound, 0, size);
  };
  int64_t length = std::max<int64_t>(clip(stop) - clip(start), 0);
  slice.starts[dimension] = clip(start);
  slice.sizes[dimension] = divideCeil(length, step);
  // A step that is never taken could overflow a stride.
  slice.steps[dimension] = step < length ? step : 1;
  return Error::success();
}

Expected<Slice> Slice::parse(StringRef ranges, const Extents &baseSizes) {
  SmallVector<StringRef> words;
  ranges.split(words, ',');
  if (words.size() > baseSizes.size())
    return makeError("a slice of rank {0} cannot have {1} ranges",
                     baseSizes.size(), words.size());
  Slice slice = getWhole(baseSizes);
  for (auto [dimension, word] : enumerate(words))
    if (Error error = applyRange(word.trim(), dimension, slice))
      return error;
  return slice;
}

int64_t Slice::getOffset(ArrayRef<int64_t> baseStrides) const {
  if (is_contained(sizes, 0))
    return 0;
  int64_t offset = 0;
  for (auto [start, stride] : zip_equal(starts, baseStrides))
    offset += start * stride;
  return offset;
}

Extents Slice::getStrides(ArrayRef<int64_t> baseStrides) const {
  Extents strides;
  for (auto [step, stride] : zip_equal(steps, baseStrides))
    strides.push_back(step * stride);
  return strides;
}

HostArray Slice::extractFrom(const HostArray &base) const {
  assert(base.sizes == baseSizes && "this is a slice of another array");
  HostArray part = cantFail(HostArray::create(base.type, sizes));
  if (part.bytes.empty())
    return part;
  Extents baseStrides(baseSizes.size());
  int64_t stride = 1;
  for (auto [size, result] : reverse(zip_equal(baseSizes, baseStrides)))
    result = std::exchange(stride, stride * size);
  part.gather(&base.bytes[getOffset(baseStrides) * getByteWidth(base.type)],
              getStrides(baseStrides));
  return part;
}
