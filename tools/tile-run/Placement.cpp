//===- Placement.cpp - Where an array lies in its allocation --------------===//

#include "Placement.h"

#include "tilering/Runtime/Error.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

#include <map>

using namespace llvm;
using namespace tilering;

/// Returns strides for an array of `sizes` that keep `staticStrides`,
/// and otherwise pack it in row-major order.
static Extents chooseStrides(ArrayRef<std::optional<int64_t>> staticStrides,
                             ArrayRef<int64_t> sizes) {
  // The size of each dimension that has its place, by its stride.
  std::multimap<uint64_t, uint64_t> placed;
  for (auto [size, stride] : zip_equal(sizes, staticStrides))
    if (stride && size > 1)
      placed.emplace(*stride, size);

  Extents strides(sizes.size());
  for (size_t dimension = sizes.size(); dimension-- > 0;) {
    if (std::optional<int64_t> fixed = staticStrides[dimension]) {
      strides[dimension] = *fixed;
      continue;
    }
    // Take the innermost gap that is wide enough, or else go outermost.
    uint64_t size = sizes[dimension];
    uint64_t stride = 1;
    for (auto [otherStride, otherSize] : placed) {
      if (SaturatingMultiply(stride, size) <= otherStride)
        break;
      stride = std::max(stride, SaturatingMultiply(otherStride, otherSize));
    }
    strides[dimension] = stride;
    if (size > 1)
      placed.emplace(stride, size);
  }
  return strides;
}

/// Packs the base of `slice`, with its dimensions in the order that `argument`
/// asks for.
static Extents packBase(const Argument &argument, const Slice &slice) {
  std::vector<std::optional<int64_t>> staticStrides = argument.strides;
  for (auto [stride, step] : zip_equal(staticStrides, slice.steps))
    if (stride)
      *stride /= step;
  Extents strides = chooseStrides(staticStrides, slice.baseSizes);
  auto order = to_vector(seq(strides.size()));
  // Of two dimensions that tie, the later is the inner one.
  sort(order, [&](size_t a, size_t b) {
    return std::pair(strides[a], b) < std::pair(strides[b], a);
  });
  uint64_t stride = 1;
  for (size_t dimension : order)
    strides[dimension] =
        std::exchange(stride, stride * slice.baseSizes[dimension]);
  return strides;
}

static Expected<Placement> placeSlice(const Argument &argument,
                                      const Slice &slice,
                                      ArrayRef<int64_t> dataSizes) {
  uint64_t width = getByteWidth(argument.type);
  uint64_t bytes = width;
  for (int64_t size : slice.baseSizes)
    bytes = SaturatingMultiply<uint64_t>(bytes, std::max<int64_t>(size, 1));
  if (bytes > maxBaseBytes)
    return makeError("the base of a slice is limited to {0} bytes, but sizes "
                     "[{1}] need more",
                     maxBaseBytes, iterator_range(slice.baseSizes));

  Extents baseStrides = packBase(argument, slice);
  Extents strides = slice.getStrides(baseStrides);
  uint64_t offset = slice.getOffset(baseStrides) * width;
  uint64_t dataOffset = offset;
  for (auto [size, dataSize, stride] :
       zip_equal(slice.sizes, dataSizes, strides))
    dataOffset += (size - dataSize) * stride * width;
  return Placement{
      ArgumentValue::getArray(argument.type, offset, slice.sizes, strides),
      is_contained(dataSizes, 0) ? offset : dataOffset, bytes};
}

Expected<Placement> tilering::placeArray(const Argument &argument,
                                         const ArrayInput &input) {
  const Extents &sizes = input.data.sizes;
  if (input.slice)
    return placeSlice(argument, *input.slice, sizes);
  ArgumentValue value =
      ArgumentValue::getArray(argument.type, /*address=*/0, sizes,
                              chooseStrides(argument.strides, sizes));
  if (value.getSpanBytes() > maxArrayBytes)
    return makeError("an array is limited to {0} bytes, but its static strides "
                     "spread it over more",
                     maxArrayBytes);
  return Placement{value, /*dataOffset=*/0, value.getSpanBytes()};
}
