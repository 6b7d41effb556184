//===- Device.cpp - A device, its context and its memory ------------------===//

#include "tilering/Runtime/Device.h"

#include "tilering/Runtime/Error.h"

#include <array>

using namespace llvm;
using namespace tilering;

std::string DeviceInfo::describe() const {
  return formatv("{0} (compute capability {1}.{2})", name,
                 computeCapability / 10, computeCapability % 10);
}

static Expected<DeviceInfo> queryDevice(const DriverTable &driver,
                                        int ordinal) {
  DeviceInfo info;
  if (Error error =
          TILERING_CALL_DRIVER(driver, cuDriverGetVersion, &info.driverVersion))
    return error;
  if (Error error =
          TILERING_CALL_DRIVER(driver, cuDeviceGet, &info.handle, ordinal))
    return error;
  std::array<char, 256> name{};
  if (Error error = TILERING_CALL_DRIVER(driver, cuDeviceGetName, name.data(),
                                         name.size() - 1, info.handle))
    return error;
  info.name = name.data();

  int major = 0, minor = 0, smCount = 0, maxSharedBytes = 0;
  const std::pair<int *, CUdevice_attribute> queries[] = {
      {&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
      {&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
      {&smCount, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
      {&maxSharedBytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN},
  };
  for (auto [result, attribute] : queries)
    if (Error error = TILERING_CALL_DRIVER(driver, cuDeviceGetAttribute, result,
                                           attribute, info.handle))
      return error;
  info.computeCapability = (10 * major) + minor;
  info.smCount = smCount;
  info.maxSharedBytes = maxSharedBytes;
  return info;
}

Expected<std::vector<DeviceInfo>>
tilering::listDevices(const DriverTable &driver) {
  if (Error error = TILERING_CALL_DRIVER(driver, cuInit, 0))
    return error;
  int count = 0;
  if (Error error = TILERING_CALL_DRIVER(driver, cuDeviceGetCount, &count))
    return error;
  std::vector<DeviceInfo> devices;
  for (int ordinal = 0; ordinal < count; ++ordinal)
    if (Error error =
            queryDevice(driver, ordinal).moveInto(devices.emplace_back()))
      return error;
  return devices;
}

Expected<std::unique_ptr<Device>> Device::open(const DriverTable &driver,
                                               DeviceInfo info,
                                               NoticeHandler onNotice) {
  CUcontext context = nullptr;
  if (Error error = TILERING_CALL_DRIVER(driver, cuDevicePrimaryCtxRetain,
                                         &context, info.handle))
    return error;
  return std::unique_ptr<Device>(
      new Device(driver, std::move(info), context, std::move(onNotice)));
}

Device::~Device() {
  reportCleanup(
      TILERING_CALL_DRIVER(driver, cuDevicePrimaryCtxRelease, info.handle));
}

Error Device::withContext(function_ref<Error()> body) const {
  if (Error error = TILERING_CALL_DRIVER(driver, cuCtxPushCurrent, context))
    return error;
  Error result = body();
  CUcontext popped = nullptr;
  Error popResult = TILERING_CALL_DRIVER(driver, cuCtxPopCurrent, &popped);
  if (!result)
    return popResult;
  reportCleanup(std::move(popResult));
  return result;
}

Error Device::synchronize(CUstream stream) const {
  return withContext([&] {
    return TILERING_CALL_DRIVER(driver, cuStreamSynchronize, stream);
  });
}

void Device::reportCleanup(Error error) const {
  // After a fault the driver answers every call with that same fault.
  handleAllErrors(
      std::move(error), [](const KernelFault &) {},
      [&](const ErrorInfoBase &failure) { notify(failure.message()); });
}

Expected<DeviceBuffer> DeviceBuffer::allocate(const Device &device,
                                              size_t bytes) {
  DeviceBuffer buffer;
  buffer.device = &device;
  if (bytes == 0)
    return buffer;
  if (Error error = device.withContext([&] {
        return TILERING_CALL_DRIVER(device.getDriver(), cuMemAlloc,
                                    &buffer.address, bytes);
      }))
    return error;
  return buffer;
}

DeviceBuffer::~DeviceBuffer() {
  if (address == 0)
    return;
  device->reportCleanup(device->withContext([&] {
    return TILERING_CALL_DRIVER(device->getDriver(), cuMemFree, address);
  }));
}

Error DeviceBuffer::write(ArrayRef<uint8_t> bytes, size_t offset) const {
  return device->withContext([&] {
    return TILERING_CALL_DRIVER(device->getDriver(), cuMemcpyHtoD,
                                address + offset, bytes.data(), bytes.size());
  });
}

Error DeviceBuffer::read(MutableArrayRef<uint8_t> bytes, size_t offset) const {
  return device->withContext([&] {
    return TILERING_CALL_DRIVER(device->getDriver(), cuMemcpyDtoH, bytes.data(),
                                address + offset, bytes.size());
  });
}
