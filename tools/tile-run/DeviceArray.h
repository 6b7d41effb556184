//===- DeviceArray.h - An array between sentinels ---------------*- C++ -*-===//

#ifndef TILERING_TOOLS_TILE_RUN_DEVICEARRAY_H
#define TILERING_TOOLS_TILE_RUN_DEVICEARRAY_H

#include "HostArray.h"
#include "tilering/Runtime/ArgumentValue.h"
#include "tilering/Runtime/Device.h"

namespace tilering {

/// Holds an array at the strides that its argument asks for. Every other byte
/// of its allocation, before, after and between the elements, is a sentinel.
class DeviceArray {
public:
  /// Arrays with different `position`s get different sentinels, so that a copy
  /// that overruns both is caught.
  static llvm::Expected<DeviceArray> create(const Device &device,
                                            const Argument &argument,
                                            size_t position,
                                            const HostArray &contents);

  const ArgumentValue &getValue() const { return value; }

  /// Puts the initial contents and the sentinels on the device.
  llvm::Error upload() const { return buffer.write(image); }

  /// Returns the contents now, or a `KernelFault` that calls the array `name`
  /// if a byte changed that the kernel had no right to write.
  llvm::Expected<HostArray> download(llvm::StringRef name) const;

private:
  ArgumentValue value;
  bool isWritten = false;
  /// The whole allocation, as it is before a launch.
  std::vector<uint8_t> image;
  DeviceBuffer buffer;
};

} // namespace tilering

#endif // TILERING_TOOLS_TILE_RUN_DEVICEARRAY_H
