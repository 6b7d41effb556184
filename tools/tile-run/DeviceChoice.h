//===- DeviceChoice.h - Chooses a GPU or the simulator ----------*- C++ -*-===//

#ifndef TILERING_TOOLS_TILE_RUN_DEVICECHOICE_H
#define TILERING_TOOLS_TILE_RUN_DEVICECHOICE_H

#include "tilering/Runtime/Bundle.h"
#include "tilering/Runtime/Device.h"
#include "tilering/Sim/Simulator.h"

namespace tilering {

enum class DeviceKind { Auto, Cuda, Sim };

/// The GPUs that a run may use.
struct Gpus {
  DriverTable driver;
  std::vector<DeviceInfo> devices;
  /// Why there are none.
  std::string absence;
};

/// Only for `DeviceKind::Cuda` is it an error to find none.
llvm::Expected<Gpus> findGpus(DeviceKind kind);

/// Opens the first of `gpus` that the first kernel of `bundle` has code for, or
/// else a simulator of the target of its first variant, and prints which.
/// Without a kernel, any device serves.
llvm::Expected<std::unique_ptr<Device>> openDevice(DeviceKind kind,
                                                   const Gpus &gpus,
                                                   const Bundle &bundle,
                                                   sim::Options simulator);

} // namespace tilering

#endif // TILERING_TOOLS_TILE_RUN_DEVICECHOICE_H
