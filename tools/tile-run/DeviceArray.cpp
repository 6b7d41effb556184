//===- DeviceArray.cpp - An array between sentinels -----------------------===//

#include "DeviceArray.h"

#include "tilering/Runtime/Error.h"

#include <algorithm>
#include <cstring>

using namespace llvm;
using namespace tilering;

/// The sentinel bytes on each side. It keeps the allocation's alignment.
static constexpr uint64_t guardBytes = 256;
/// With more room than this around its data, an allocation is not watched
/// whole.
static constexpr uint64_t maxGapBytes = 64 << 20;

/// Returns bytes that are NaNs if `type` has any, so a stray load shows too.
static std::vector<uint8_t> makeSentinels(size_t size, ElementType type,
                                          size_t position) {
  // Only two bytes are a NaN in both fp8 types.
  if (isFloat(type) && getByteWidth(type) == 1)
    return std::vector<uint8_t>(size, position % 2 == 0 ? 0x7f : 0xff);
  std::vector<uint8_t> bytes(size, 0x7f);
  for (size_t i = 0; i < size; i += 2)
    bytes[i] = 0xf1 + (position % 14);
  return bytes;
}

void DeviceArray::forEachRun(
    const HostArray &data,
    function_ref<void(size_t packed, size_t inImage, size_t count)> visit)
    const {
  data.forEachRun(placement.value.strides, [&](size_t packed, size_t strided,
                                               size_t count) {
    size_t offset = guardBytes + placement.dataOffset + strided;
    const Window &window = *std::prev(partition_point(
        windows, [&](const Window &each) { return each.offset <= offset; }));
    visit(packed, window.offsetInImage + (offset - window.offset), count);
  });
}

HostArray DeviceArray::gather(ArrayRef<uint8_t> from) const {
  HostArray data = cantFail(HostArray::create(getValue().type, dataSizes));
  forEachRun(data, [&](size_t packed, size_t inImage, size_t count) {
    std::memcpy(&data.bytes[packed], &from[inImage], count);
  });
  return data;
}

void DeviceArray::scatter(const HostArray &data,
                          MutableArrayRef<uint8_t> to) const {
  forEachRun(data, [&](size_t packed, size_t inImage, size_t count) {
    std::memcpy(&to[inImage], &data.bytes[packed], count);
  });
}

Error DeviceArray::chooseWindows(const HostArray &data) {
  if (placement.allocationBytes <= data.bytes.size() + maxGapBytes) {
    windows = {{.size = placement.allocationBytes + (2 * guardBytes)}};
    return Error::success();
  }

  constexpr size_t maxRuns = 1 << 20;
  size_t numRuns = 0;
  std::vector<Window> guarded;
  data.forEachRun(placement.value.strides,
                  [&](size_t, size_t strided, size_t count) {
                    if (++numRuns <= maxRuns)
                      guarded.push_back({placement.dataOffset + strided,
                                         count + (2 * guardBytes)});
                  });
  // So many pieces are better watched as one, if the host can hold that.
  if (numRuns > maxRuns) {
    ArgumentValue whole = ArgumentValue::getArray(
        data.type, /*address=*/0, data.sizes, placement.value.strides);
    if (whole.getSpanBytes() > maxArrayBytes)
      return makeError("data that spans over {0} bytes is limited to {1} "
                       "contiguous pieces, but has {2}",
                       maxArrayBytes, maxRuns, numRuns);
    guarded = {{placement.dataOffset, whole.getSpanBytes() + (2 * guardBytes)}};
  }

  std::ranges::sort(guarded, {}, &Window::offset);
  for (const Window &next : guarded) {
    if (windows.empty() ||
        next.offset > windows.back().offset + windows.back().size)
      windows.push_back({next.offset, next.size, getImageBytes()});
    else
      windows.back().size = next.offset + next.size - windows.back().offset;
  }
  return Error::success();
}

Expected<DeviceArray> DeviceArray::create(const Device &device,
                                          const Argument &argument,
                                          size_t position,
                                          const ArrayInput &input) {
  DeviceArray array;
  array.isWritten = argument.isWritten;
  array.dataSizes = input.data.sizes;
  if (Error error = placeArray(argument, input).moveInto(array.placement))
    return error;
  if (Error error = array.chooseWindows(input.data))
    return error;

  array.image = makeSentinels(array.getImageBytes(), input.data.type, position);
  array.scatter(input.data, array.image);

  // The launch refuses a written array that overlaps itself.
  if (!argument.isWritten &&
      array.gather(array.image).bytes != input.data.bytes)
    return makeError("with strides [{0}], elements that differ would share "
                     "an address",
                     iterator_range(array.getValue().strides));

  if (Error error =
          DeviceBuffer::allocate(device, array.placement.allocationBytes +
                                             (2 * guardBytes))
              .moveInto(array.buffer))
    return error;
  array.placement.value.bits += array.buffer.getAddress() + guardBytes;
  return array;
}

Error DeviceArray::upload() const {
  for (const Window &window : windows)
    if (Error error = buffer.write(
            ArrayRef(image).slice(window.offsetInImage, window.size),
            window.offset))
      return error;
  return Error::success();
}

Expected<HostArray> DeviceArray::download(StringRef name) const {
  std::vector<uint8_t> actual(image.size());
  for (const Window &window : windows)
    if (Error error = buffer.read(
            MutableArrayRef(actual).slice(window.offsetInImage, window.size),
            window.offset))
      return error;
  HostArray data = gather(actual);

  std::vector<uint8_t> allowed = image;
  if (isWritten)
    scatter(data, allowed);
  if (actual == allowed)
    return data;
  size_t inImage = std::ranges::mismatch(actual, allowed).in1 - actual.begin();
  const Window &window =
      *std::prev(partition_point(windows, [&](const Window &each) {
        return each.offsetInImage <= inImage;
      }));
  uint64_t address =
      buffer.getAddress() + window.offset + (inImage - window.offsetInImage);
  return make_error<KernelFault>(
      formatv("the kernel wrote {0} {1}, at byte {2} from its first element",
              isWritten ? "outside" : "in or near the read-only", name,
              static_cast<int64_t>(address - getValue().bits)));
}
