//===- Device.h - A device, its context and its memory ----------*- C++ -*-===//

#ifndef TILERING_RUNTIME_DEVICE_H
#define TILERING_RUNTIME_DEVICE_H

#include "tilering/Runtime/Driver.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace tilering {

struct DeviceInfo {
  /// Such as "NVIDIA H100 (compute capability 9.0)".
  std::string describe() const;

  CUdevice handle = 0;
  std::string name;
  /// 10 * major + minor.
  unsigned computeCapability = 0;
  unsigned smCount = 0;
  /// The shared memory that a block may have after the opt-in.
  unsigned maxSharedBytes = 0;
  /// The driver's CUDA version: 1000 * major + 10 * minor.
  int driverVersion = 0;
};

/// Initializes `driver` and returns its devices in the order of their ordinals.
llvm::Expected<std::vector<DeviceInfo>> listDevices(const DriverTable &driver);

/// Receives what a user should know but that fails no call: a fallback, or a
/// failure to release a resource.
using NoticeHandler = std::function<void(const std::string &)>;

/// Holds the primary context of a device, which the CUDA runtime and the
/// frameworks on it share. It must outlive its buffers and kernels.
class Device {
public:
  static llvm::Expected<std::unique_ptr<Device>>
  open(const DriverTable &driver, DeviceInfo info, NoticeHandler onNotice);

  Device(const Device &) = delete;
  Device &operator=(const Device &) = delete;
  ~Device();

  const DriverTable &getDriver() const { return driver; }
  const DeviceInfo &getInfo() const { return info; }

  /// Runs `body` with the context current, then restores the thread's own.
  llvm::Error withContext(llvm::function_ref<llvm::Error()> body) const;

  /// Waits for the work on `stream`.
  llvm::Error synchronize(CUstream stream) const;

  void notify(const std::string &message) const { onNotice(message); }

  /// Turns the failure of a destructor into a notice.
  void reportCleanup(llvm::Error error) const;

private:
  Device(const DriverTable &driver, DeviceInfo info, CUcontext context,
         NoticeHandler onNotice)
      : driver(driver), info(std::move(info)), context(context),
        onNotice(std::move(onNotice)) {}

  DriverTable driver;
  DeviceInfo info;
  CUcontext context;
  NoticeHandler onNotice;
};

/// Owns an allocation of device memory.
class DeviceBuffer {
public:
  /// A buffer of no bytes has the address 0.
  static llvm::Expected<DeviceBuffer> allocate(const Device &device,
                                               size_t bytes);

  DeviceBuffer() = default;
  DeviceBuffer(DeviceBuffer &&other) noexcept { *this = std::move(other); }
  DeviceBuffer &operator=(DeviceBuffer &&other) noexcept {
    std::swap(device, other.device);
    std::swap(address, other.address);
    return *this;
  }
  ~DeviceBuffer();

  CUdeviceptr getAddress() const { return address; }

  /// Copy to and from the buffer, on the default stream.
  llvm::Error write(llvm::ArrayRef<uint8_t> bytes, size_t offset = 0) const;
  llvm::Error read(llvm::MutableArrayRef<uint8_t> bytes,
                   size_t offset = 0) const;

private:
  const Device *device = nullptr;
  CUdeviceptr address = 0;
};

} // namespace tilering

#endif // TILERING_RUNTIME_DEVICE_H
