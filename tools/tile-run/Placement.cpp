//===- Placement.cpp - Where an array lies in its allocation --------------===//

#include "Placement.h"

#include "tilering/Runtime/Error.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

#include <map>

using namespace llvm;
using namespace tilering;

using StaticStrides = std::vector<std::optional<int64_t>>;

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

/// Packs the base of `slice`, with its dimensions in the order that
/// `staticStrides` ask for.
static Extents packBase(StaticStrides staticStrides, const Slice &slice) {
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

static Expected<Placement> placeSlice(const StaticStrides &staticStrides,
                                      const Slice &slice,
                                      const HostArray &data) {
  uint64_t width = getByteWidth(data.type);
  uint64_t bytes = width;
  for (int64_t size : slice.baseSizes)
    bytes = SaturatingMultiply<uint64_t>(bytes, std::max<int64_t>(size, 1));
  if (bytes > maxBaseBytes)
    return makeError("the base of a slice is limited to {0} bytes, but sizes "
                     "[{1}] need more",
                     maxBaseBytes, iterator_range(slice.baseSizes));

  Extents baseStrides = packBase(staticStrides, slice);
  Extents strides = slice.getStrides(baseStrides);
  uint64_t offset = slice.getOffset(baseStrides) * width;
  uint64_t dataOffset = offset;
  for (auto [size, dataSize, stride] :
       zip_equal(slice.sizes, data.sizes, strides))
    dataOffset += (size - dataSize) * stride * width;
  return Placement{
      ArgumentValue::getArray(data.type, offset, slice.sizes, strides),
      is_contained(data.sizes, 0) ? offset : dataOffset, bytes};
}

Expected<Placement> tilering::placeArray(const Argument &argument,
                                         const ArrayInput &input) {
  const Extents &sizes = input.data.sizes;
  StaticStrides staticStrides =
      argument.isOpaque ? StaticStrides(sizes.size()) : argument.strides;
  if (input.slice)
    return placeSlice(staticStrides, *input.slice, input.data);
  ArgumentValue value =
      ArgumentValue::getArray(input.data.type, /*address=*/0, sizes,
                              chooseStrides(staticStrides, sizes));
  if (value.getSpanBytes() > maxArrayBytes)
    return makeError("an array is limited to {0} bytes, but its static strides "
                     "spread it over more",
                     maxArrayBytes);
  return Placement{value, /*dataOffset=*/0, value.getSpanBytes()};
}
