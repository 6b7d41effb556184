//===- CAPI.cpp - Runs kernels on arrays of the host ----------------------===//

#include "tilering/Runtime/CAPI.h"

#include "tilering/Runtime/Error.h"
#include "tilering/Runtime/Kernel.h"
#include "tilering/Sim/Simulator.h"

#include "llvm/ADT/ScopeExit.h"

#include <mutex>

using namespace llvm;
using namespace tilering;

struct TileRingSimulatedKernel {
  std::unique_ptr<Device> device;
  std::unique_ptr<Kernel> kernel;
};

/// The process has one simulated device, whose options and fault belong to one
/// call at a time.
static std::mutex turn;

static Error load(TileRingSimulatedKernel &loaded, StringRef contents,
                  StringRef name, unsigned capability) {
  Expected<Bundle> bundle = parseBundle(contents);
  if (!bundle)
    return bundle.takeError();
  const DriverTable &driver = sim::getDriver({.computeCapability = capability});
  if (Error error = openDevice(driver, 0, [](const std::string &) {
                    }).moveInto(loaded.device))
    return error;
  return Kernel::load(*loaded.device, *bundle, name).moveInto(loaded.kernel);
}

/// Replaces the address of each array by one on the device. Arrays whose spans
/// meet share a mapping, so that the sanitizer knows their common bytes.
static Error mapArrays(MutableArrayRef<ArgumentValue> values,
                       SmallVectorImpl<CUdeviceptr> &mappings) {
  SmallVector<ArgumentValue *> arrays;
  for (ArgumentValue &value : values)
    if (value.isArray && !value.isEmpty())
      arrays.push_back(&value);
  sort(arrays, [](auto *lhs, auto *rhs) { return lhs->bits < rhs->bits; });

  for (ArrayRef<ArgumentValue *> rest = arrays; !rest.empty();) {
    uint64_t start = rest.front()->bits;
    uint64_t end = start + 1;
    size_t count = 0;
    for (; count < rest.size() && rest[count]->bits < end; ++count)
      end = std::max(end, rest[count]->bits + rest[count]->getSpanBytes());
    Expected<CUdeviceptr> mapping =
        sim::mapHostMemory({reinterpret_cast<uint8_t *>(start), end - start});
    if (!mapping)
      return mapping.takeError();
    mappings.push_back(*mapping);
    for (ArgumentValue *array : rest.take_front(count))
      array->bits += *mapping - start;
    rest = rest.drop_front(count);
  }
  return Error::success();
}

static Error launchAndWait(const TileRingSimulatedKernel &loaded,
                           MutableArrayRef<ArgumentValue> values,
                           LaunchOptions launch) {
  // Only arrays that pass the checks have a span.
  const Kernel &kernel = *loaded.kernel;
  if (Error error = kernel.chooseVariant(values, launch).takeError())
    return error;
  SmallVector<CUdeviceptr> mappings;
  scope_exit unmap([&] { for_each(mappings, sim::unmapHostMemory); });
  if (Error error = mapArrays(values, mappings))
    return error;

  if (Error error = kernel.getWorkspaceBytes(values, launch.grid)
                        .moveInto(launch.workspaceBytes))
    return error;
  Expected<DeviceBuffer> workspace =
      DeviceBuffer::allocate(*loaded.device, launch.workspaceBytes);
  if (!workspace)
    return workspace.takeError();
  launch.workspace = workspace->getAddress();

  // While a fault stands, the workspace cannot be freed.
  scope_exit recover(sim::forgetFault);
  if (Error error = kernel.launch(values, launch))
    return error;
  return loaded.device->synchronize(launch.stream);
}

static Error run(const TileRingSimulatedKernel &loaded,
                 MutableArrayRef<ArgumentValue> values,
                 const LaunchOptions &launch,
                 const TileRingSimulatorHooks &hooks) {
  auto onPrint = [&](StringRef text) {
    hooks.onPrint(text.data(), text.size(), hooks.userData);
  };
  auto onWarning = [&](StringRef report) {
    hooks.onWarning(report.str().c_str(), hooks.userData);
  };
  auto isInterrupted = [&] { return hooks.isInterrupted(hooks.userData); };

  Expected<sim::Options> options = sim::getOptionsFromEnvironment();
  if (!options)
    return options.takeError();
  options->computeCapability = loaded.device->getInfo().computeCapability;
  if (hooks.onPrint)
    options->onPrint = onPrint;
  if (hooks.onWarning)
    options->onWarning = onWarning;
  if (hooks.isInterrupted)
    options->isInterrupted = isInterrupted;

  std::scoped_lock lock(turn);
  sim::getDriver(*options);
  scope_exit dropHooks([] { sim::getDriver({}); });
  return launchAndWait(loaded, values, launch);
}

TileRingError *tileRingSimulatedKernelLoad(const char *bundle,
                                           size_t bundleBytes, const char *name,
                                           int capability,
                                           TileRingSimulatedKernel **kernel) {
  *kernel = nullptr;
  std::scoped_lock lock(turn);
  auto loaded = std::make_unique<TileRingSimulatedKernel>();
  if (Error error = load(*loaded, {bundle, bundleBytes}, name, capability))
    return wrapError(std::move(error));
  *kernel = loaded.release();
  return nullptr;
}

void tileRingSimulatedKernelDestroy(TileRingSimulatedKernel *kernel) {
  std::scoped_lock lock(turn);
  delete kernel;
}

TileRingError *tileRingSimulatedKernelRun(const TileRingSimulatedKernel *kernel,
                                          const TileRingArgument *arguments,
                                          size_t argumentCount,
                                          const int64_t *grid,
                                          const TileRingSimulatorHooks *hooks) {
  Expected<ArgumentValues> values = unwrapArguments(arguments, argumentCount);
  if (!values)
    return wrapError(values.takeError());
  LaunchOptions launch;
  if (grid)
    launch.grid = {grid[0], grid[1], grid[2]};
  return wrapError(
      run(*kernel, *values, launch, hooks ? *hooks : TileRingSimulatorHooks{}));
}
