//===- DeviceArray.h - An array between sentinels ---------------*- C++ -*-===//

#ifndef TILERING_TOOLS_TILE_RUN_DEVICEARRAY_H
#define TILERING_TOOLS_TILE_RUN_DEVICEARRAY_H

#include "Placement.h"
#include "tilering/Runtime/Device.h"

namespace tilering {

/// Holds an array on a device. The bytes before, after and between the elements
/// of its data are sentinels: all of them, or in a huge allocation those near
/// the data.
class DeviceArray {
public:
  /// Arrays with different `position`s get different sentinels, so that a copy
  /// that overruns both is caught.
  static llvm::Expected<DeviceArray> create(const Device &device,
                                            const Argument &argument,
                                            size_t position,
                                            const ArrayInput &input);

  const ArgumentValue &getValue() const { return placement.value; }

  /// Puts the initial contents and the sentinels on the device.
  llvm::Error upload() const;

  /// Returns the contents now, or a `KernelFault` that calls the array `name`
  /// if a byte changed that the kernel had no right to write.
  llvm::Expected<HostArray> download(llvm::StringRef name) const;

private:
  /// A part of the buffer that is filled and compared.
  struct Window {
    size_t offset = 0;
    size_t size = 0;
    size_t offsetInImage = 0;
  };

  llvm::Error chooseWindows(const HostArray &data);
  size_t getImageBytes() const {
    return windows.empty() ? 0
                           : windows.back().offsetInImage + windows.back().size;
  }

  /// These move the data between its packed form and an image.
  void forEachRun(const HostArray &data,
                  llvm::function_ref<void(size_t, size_t, size_t)> visit) const;
  HostArray gather(llvm::ArrayRef<uint8_t> from) const;
  void scatter(const HostArray &data, llvm::MutableArrayRef<uint8_t> to) const;

  Placement placement;
  Extents dataSizes;
  bool isWritten = false;
  /// In the order of their offsets.
  std::vector<Window> windows;
  /// The windows one after the other, as they are before a launch.
  std::vector<uint8_t> image;
  DeviceBuffer buffer;
};

} // namespace tilering

#endif // TILERING_TOOLS_TILE_RUN_DEVICEARRAY_H
