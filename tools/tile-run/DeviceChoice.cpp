//===- DeviceChoice.cpp - Chooses a GPU or the simulator ------------------===//

#include "DeviceChoice.h"

#include "tilering/Runtime/DriverLoader.h"
#include "tilering/Runtime/Error.h"

#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace tilering;

static Error loadGpus(Gpus &gpus) {
  if (Error error = loadDriver().moveInto(gpus.driver))
    return error;
  if (Error error = listDevices(gpus.driver).moveInto(gpus.devices))
    return error;
  if (gpus.devices.empty())
    return makeError("the driver reports no device");
  return Error::success();
}

Expected<Gpus> tilering::findGpus(DeviceKind kind) {
  Gpus gpus;
  if (kind == DeviceKind::Sim)
    return gpus;
  if (Error error = locate("no GPU", loadGpus(gpus))) {
    if (kind == DeviceKind::Cuda)
      return error;
    gpus.absence = toString(std::move(error));
  }
  return gpus;
}

static Expected<std::unique_ptr<Device>>
announceAndOpen(const DriverTable &driver, const DeviceInfo &info,
                StringRef reason = "") {
  outs() << "device: " << info.describe() << (reason.empty() ? "" : "; ")
         << reason << '\n';
  outs().flush();
  return Device::open(driver, info, [](const std::string &notice) {
    WithColor::warning() << notice << '\n';
  });
}

Expected<std::unique_ptr<Device>> tilering::openDevice(DeviceKind kind,
                                                       const Gpus &gpus,
                                                       const Bundle &bundle,
                                                       sim::Options simulator) {
  SmallVector<const CodeModule *> codes;
  if (!bundle.kernels.empty())
    for (const Variant &variant : bundle.kernels.front().variants)
      codes.push_back(&bundle.modules[variant.module]);
  for (const DeviceInfo &gpu : gpus.devices)
    if (codes.empty() || any_of(codes, [&](const CodeModule *code) {
          return code->computeCapability == gpu.computeCapability;
        }))
      return announceAndOpen(gpus.driver, gpu);

  std::string reason = gpus.absence;
  if (!gpus.devices.empty())
    reason = formatv("no GPU runs {0}: the first is {1}", codes.front()->target,
                     gpus.devices.front().describe());
  if (kind == DeviceKind::Cuda)
    return createStringError(reason);

  if (!codes.empty())
    simulator.computeCapability = codes.front()->computeCapability;
  const DriverTable &driver = sim::getDriver(simulator);
  auto devices = listDevices(driver);
  if (!devices)
    return devices.takeError();
  return announceAndOpen(driver, devices->front(), reason);
}
