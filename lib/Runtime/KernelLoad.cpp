//===- KernelLoad.cpp - Puts the code of a kernel on a device -------------===//

#include "TensorMap.h"
#include "tilering/Runtime/Error.h"
#include "tilering/Runtime/Kernel.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace tilering;

/// Loads the cubin of `code`, or its PTX if the driver refuses the cubin.
static Expected<CUmodule> loadModule(const Device &device,
                                     const CodeModule &code) {
  CUmodule module = nullptr;
  auto loadImage = [&](const std::string &image) {
    return TILERING_CALL_DRIVER(device.getDriver(), cuModuleLoadData, &module,
                                image.c_str());
  };

  if (!code.cubin.empty()) {
    Error refusal = loadImage(code.cubin);
    if (!refusal)
      return module;
    if (refusal.isA<KernelFault>())
      return refusal;
    std::string cause = toString(std::move(refusal));
    // The simulator runs nothing but PTX, so its refusal is no news.
    const DeviceInfo &info = device.getInfo();
    if (info.name != "TileRing simulator")
      device.notify(
          formatv("the driver, which is for CUDA {0}.{1}, refused the "
                  "cubin from ptxas {2}, so it is given the PTX: {3}",
                  info.driverVersion / 1000, info.driverVersion % 1000 / 10,
                  code.ptxasVersion, cause));
  }
  if (Error error = loadImage(code.ptx))
    return locate("cannot load the PTX for " + code.target, std::move(error));
  return module;
}

static Expected<DeviceBuffer> allocatePlaceholders(const Device &device,
                                                   const Variant &variant) {
  SmallVector<const TensorMapRecipe *> recipes;
  for (const Parameter &parameter : variant.parameters)
    if (parameter.kind == Parameter::Kind::TensorMap)
      recipes.push_back(&parameter.tensorMap);
  Expected<DeviceBuffer> buffer =
      DeviceBuffer::allocate(device, recipes.size() * placeholderBytes);
  if (!buffer || recipes.empty())
    return buffer;
  for (auto [position, recipe] : enumerate(recipes))
    if (Error error = fillPlaceholder(device, *recipe,
                                      buffer->getAddress() +
                                          (position * placeholderBytes),
                                      /*stream=*/nullptr))
      return error;
  // A launch may come on a stream that does not wait for the default one.
  if (Error error = device.synchronize(nullptr))
    return error;
  return buffer;
}

/// Allows `function` all the dynamic shared memory that any launch may ask for.
/// Launches could not do so themselves without racing each other.
Error Kernel::optInToSharedMemory(CUfunction function) const {
  unsigned bytes = 0;
  for (const LoadedVariant &loaded : variants)
    if (loaded.function == function)
      bytes = std::max(bytes, loaded.variant.extraSharedBytes
                                  ? device.getInfo().maxSharedBytes
                                  : loaded.variant.sharedBytes);
  // Static shared memory counts against the 48 KiB that need no opt-in, so no
  // dynamic size is safe without one.
  if (bytes == 0)
    return Error::success();
  return TILERING_CALL_DRIVER(device.getDriver(), cuFuncSetAttribute, function,
                              CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                              static_cast<int>(bytes));
}

Error Kernel::loadVariant(const Variant &variant, const CodeModule &code) {
  const DriverTable &driver = device.getDriver();
  if (!modules.contains(variant.module)) {
    Expected<CUmodule> module = loadModule(device, code);
    if (!module)
      return module.takeError();
    modules[variant.module].reset(*module, [&owner = device](CUmodule loaded) {
      owner.reportCleanup(owner.withContext([&] {
        return TILERING_CALL_DRIVER(owner.getDriver(), cuModuleUnload, loaded);
      }));
    });
  }

  LoadedVariant &loaded = variants.emplace_back(LoadedVariant{variant});
  if (Error error = TILERING_CALL_DRIVER(
          driver, cuModuleGetFunction, &loaded.function,
          modules[variant.module].get(), variant.symbol.c_str()))
    return locate("symbol '" + variant.symbol + "'", std::move(error));
  if (Error error = optInToSharedMemory(loaded.function))
    return error;
  return allocatePlaceholders(device, variant).moveInto(loaded.placeholders);
}

/// Returns the variants of `manifest` that the device can run: at least one.
static Expected<SmallVector<const Variant *>>
findFittingVariants(const Bundle &bundle, const KernelManifest &manifest,
                    const DeviceInfo &info) {
  SmallVector<const Variant *> fitting;
  SetVector<StringRef> otherTargets;
  std::optional<unsigned> tooManyBytes;
  for (const Variant &variant : manifest.variants) {
    const CodeModule &code = bundle.modules[variant.module];
    if (code.computeCapability != info.computeCapability)
      otherTargets.insert(code.target);
    else if (variant.sharedBytes > info.maxSharedBytes)
      tooManyBytes = variant.sharedBytes;
    else
      fitting.push_back(&variant);
  }
  if (!fitting.empty())
    return fitting;
  if (tooManyBytes)
    return makeError(
        "kernel '{0}' needs {1} bytes of shared memory, but {2} has {3}",
        manifest.name, *tooManyBytes, info.describe(), info.maxSharedBytes);
  return makeError("kernel '{0}' is compiled for {1}, which {2} cannot run",
                   manifest.name, join(otherTargets, " and "), info.describe());
}

/// Lets `body` allocate and wait while some stream is being captured, which the
/// driver forbids by default since a graph would not repeat it.
static Error despiteCapture(const DriverTable &driver,
                            function_ref<Error()> body) {
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  auto exchange = [&] {
    return TILERING_CALL_DRIVER(driver, cuThreadExchangeStreamCaptureMode,
                                &mode);
  };
  if (Error error = exchange())
    return error;
  Error result = body();
  Error restored = exchange();
  if (!result)
    return restored;
  consumeError(std::move(restored));
  return result;
}

Expected<std::unique_ptr<Kernel>> Kernel::load(const Device &device,
                                               const Bundle &bundle,
                                               const KernelManifest &manifest,
                                               Modules &modules) {
  auto fitting = findFittingVariants(bundle, manifest, device.getInfo());
  if (!fitting)
    return fitting.takeError();

  std::unique_ptr<Kernel> kernel(new Kernel(device, manifest.arguments));
  kernel->modules = modules;
  auto loadVariants = [&]() -> Error {
    for (const Variant *variant : *fitting)
      if (Error error =
              kernel->loadVariant(*variant, bundle.modules[variant->module]))
        return error;
    return Error::success();
  };
  if (Error error = device.withContext(
          [&] { return despiteCapture(device.getDriver(), loadVariants); }))
    return error;
  modules = kernel->modules;
  return kernel;
}

Expected<std::unique_ptr<Kernel>>
Kernel::load(const Device &device, const Bundle &bundle, StringRef name) {
  if (Error error = verifyBundle(bundle))
    return error;
  Expected<const KernelManifest &> manifest = findKernel(bundle, name);
  if (!manifest)
    return manifest.takeError();
  Modules modules;
  return load(device, bundle, *manifest, modules);
}

Expected<StringMap<std::unique_ptr<Kernel>>>
Kernel::loadAll(const Device &device, const Bundle &bundle) {
  if (Error error = verifyBundle(bundle))
    return error;
  StringMap<std::unique_ptr<Kernel>> kernels;
  Modules modules;
  for (const KernelManifest &manifest : bundle.kernels)
    if (Error error = load(device, bundle, manifest, modules)
                          .moveInto(kernels[manifest.name]))
      return error;
  return kernels;
}
