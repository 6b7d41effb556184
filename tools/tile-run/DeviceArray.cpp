//===- DeviceArray.cpp - An array between sentinels -----------------------===//

#include "DeviceArray.h"

#include "tilering/Runtime/Error.h"

#include "llvm/Support/MathExtras.h"

#include <map>

using namespace llvm;
using namespace tilering;

/// The sentinel bytes on each side. It keeps the allocation's alignment.
static constexpr int64_t guardBytes = 256;

/// Returns strides for an array of `sizes` that keep the static strides of
/// `argument`, and otherwise pack it in row-major order.
static Extents chooseStrides(const Argument &argument,
                             ArrayRef<int64_t> sizes) {
  // The size of each dimension that has its place, by its stride.
  std::multimap<uint64_t, uint64_t> placed;
  for (auto [size, stride] : zip_equal(sizes, argument.strides))
    if (stride && size > 1)
      placed.emplace(*stride, size);

  Extents strides(sizes.size());
  for (size_t dimension = sizes.size(); dimension-- > 0;) {
    if (std::optional<int64_t> fixed = argument.strides[dimension]) {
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

Expected<DeviceArray> DeviceArray::create(const Device &device,
                                          const Argument &argument,
                                          size_t position,
                                          const HostArray &contents) {
  Extents strides = chooseStrides(argument, contents.sizes);
  DeviceArray array;
  array.isWritten = argument.isWritten;
  array.value = ArgumentValue::getArray(contents.type, /*address=*/0,
                                        contents.sizes, strides);
  uint64_t bytes = array.value.getSpanBytes();
  if (bytes > maxArrayBytes)
    return makeError("an array is limited to {0} bytes, but its static strides "
                     "spread it over more",
                     maxArrayBytes);

  // The pattern is a NaN of every float type, so a stray load shows too.
  array.image.assign(bytes + (2 * guardBytes), 0x7f);
  for (size_t i = 0; i < array.image.size(); i += 2)
    array.image[i] = 0xf1 + (position % 14);
  contents.scatter(&array.image[guardBytes], strides);

  // The launch refuses a written array that overlaps itself.
  if (!argument.isWritten) {
    HostArray laidOut = contents;
    laidOut.gather(&array.image[guardBytes], strides);
    if (laidOut.bytes != contents.bytes)
      return makeError("with strides [{0}], elements that differ would share "
                       "an address",
                       iterator_range(strides));
  }

  if (Error error = DeviceBuffer::allocate(device, array.image.size())
                        .moveInto(array.buffer))
    return error;
  array.value.bits = array.buffer.getAddress() + guardBytes;
  return array;
}

Expected<HostArray> DeviceArray::download(StringRef name) const {
  std::vector<uint8_t> actual(image.size());
  if (Error error = buffer.read(actual))
    return error;
  HostArray contents = cantFail(HostArray::create(value.type, value.sizes));
  contents.gather(&actual[guardBytes], value.strides);

  std::vector<uint8_t> allowed = image;
  if (isWritten)
    contents.scatter(&allowed[guardBytes], value.strides);
  if (actual == allowed)
    return contents;
  int64_t offset = std::ranges::mismatch(actual, allowed).in1 - actual.begin();
  return make_error<KernelFault>(
      formatv("the kernel wrote {0} {1}, at byte {2} from its first element",
              isWritten ? "outside" : "in or near the read-only", name,
              offset - guardBytes));
}
