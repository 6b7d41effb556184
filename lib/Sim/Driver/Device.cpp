//===- Device.cpp - The state behind the driver's functions ---------------===//

#include "Driver/Device.h"

#include "DriverError.h"
#include "Instructions/KernelDecoder.h"
#include "Machine/AddressSpaces.h"
#include "Machine/Scheduler.h"
#include "PTX/Parser.h"
#include "Profile/Statistics.h"
#include "Profile/Trace.h"
#include "Sanitizer/Sanitizer.h"

using namespace llvm;

namespace tilering::sim {

constexpr unsigned newestPTXVersion = 93;
constexpr uint32_t defaultSharedBytes = 48 << 10;
constexpr uint32_t maxThreadsPerBlock = 1024;
/// The portable size. The simulator has no opt-in to larger ones.
constexpr uint32_t maxBlocksPerCluster = 8;
constexpr Dim3 maxBlockSize = {1024, 1024, 64};
constexpr Dim3 maxGridSize = {0x7FFF'FFFF, 0xFFFF, 0xFFFF};

uint32_t Device::getMaxSharedBytes() const {
  return (options.computeCapability == 90 ? 227 : 99) << 10;
}

Expected<int> Device::getAttribute(CUdevice_attribute attribute) const {
  switch (attribute) {
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
    return options.computeCapability / 10;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
    return options.computeCapability % 10;
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
    // Those of an H100 SXM and of an RTX 5090.
    return options.computeCapability == 90 ? 132 : 170;
  case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
    return warpSize;
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
    return maxThreadsPerBlock;
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y:
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z:
    return maxBlockSize[attribute - CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X];
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z:
    return maxGridSize[attribute - CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X];
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK:
    return defaultSharedBytes;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
    return getMaxSharedBytes();
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR:
    return getMaxSharedBytes() + firstSharedOffset;
  default:
    return makeError(CUDA_ERROR_INVALID_VALUE,
                     "the simulator does not model device attribute {0}",
                     to_underlying(attribute));
  }
}

Error Device::release() {
  if (!isActive())
    return makeError(CUDA_ERROR_INVALID_CONTEXT,
                     "the primary context is not retained");
  if (--numRetains == 0) {
    modules.clear();
    memory = {};
    faultResult = CUDA_SUCCESS;
  }
  return Error::success();
}

Error Device::getFault() const {
  if (faultResult == CUDA_SUCCESS)
    return Error::success();
  return make_error<DriverError>(faultResult, faultReport);
}

Expected<MutableArrayRef<uint8_t>> Device::getBytes(CUdeviceptr address,
                                                    size_t size) {
  MutableArrayRef<uint8_t> bytes = memory.getBytesFrom(address);
  if (bytes.size() < size)
    return makeError(CUDA_ERROR_INVALID_VALUE,
                     "{0} bytes at {1:x} are out of bounds: {2}", size, address,
                     memory.describe(address));
  if (Error error = memory.commit(address, size))
    return error;
  return bytes.take_front(size);
}

//===----------------------------------------------------------------------===//
// Modules
//===----------------------------------------------------------------------===//

Error Device::checkTarget(const ptx::Module &syntax) const {
  if (syntax.version > newestPTXVersion)
    return makeError(CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
                     "PTX {0}.{1} is newer than the simulator's {2}.{3}",
                     syntax.version / 10, syntax.version % 10,
                     newestPTXVersion / 10, newestPTXVersion % 10);
  auto [wanted, suffix] = syntax.target;
  unsigned actual = options.computeCapability;
  if (wanted > actual || (suffix == "a" && wanted != actual) ||
      (suffix == "f" && wanted / 10 != actual / 10))
    return makeError(CUDA_ERROR_INVALID_PTX,
                     "PTX for sm_{0}{1} does not run on compute capability "
                     "{2}.{3}",
                     wanted, suffix, actual / 10, actual % 10);
  return Error::success();
}

/// Writes the initial value of `variable` to its `bytes`.
static Error initialize(const ptx::Variable &variable,
                        MutableArrayRef<uint8_t> bytes,
                        const ptx::Module &syntax,
                        const GlobalAddresses &globals) {
  fillWith(bytes, 0);
  copy(variable.initializer, bytes.begin());
  for (const ptx::Relocation &relocation : variable.relocations) {
    auto target = syntax.variables.find(relocation.variable);
    if (target == syntax.variables.end() || !globals.contains(&target->second))
      return makeError(
          CUDA_ERROR_INVALID_PTX,
          "PTX line {0}: '{1}' is not a .global or .const variable",
          relocation.line, relocation.variable);
    uint64_t address = globals.at(&target->second) + relocation.addend;
    storeBits(&bytes[relocation.offset], address >> relocation.shift,
              relocation.size);
  }
  return Error::success();
}

Error Device::decodeModule(const ptx::Module &syntax, Module &module) {
  GlobalAddresses globals;
  auto variables = make_filter_range(
      map_range(syntax.variables,
                [](const auto &named) { return &named.second; }),
      [](const ptx::Variable *variable) {
        return variable->space != Space::Shared;
      });
  for (const ptx::Variable *variable : variables) {
    if (Error error =
            memory.allocate(variable->size).moveInto(globals[variable]))
      return error;
    module.allocations.push_back(globals[variable]);
  }
  for (const ptx::Variable *variable : variables) {
    MutableArrayRef<uint8_t> bytes;
    if (Error error =
            getBytes(globals[variable], variable->size).moveInto(bytes))
      return error;
    if (Error error = initialize(*variable, bytes, syntax, globals))
      return error;
  }
  for (const ptx::Function &entry : syntax.entries)
    if (Error error = decodeKernel(syntax, entry, globals)
                          .moveInto(module.functions.emplace_back().kernel))
      return error;
  return Error::success();
}

Expected<CUmodule> Device::loadModule(StringRef image) {
  constexpr StringLiteral cubinMagic = "\177ELF";
  constexpr StringLiteral fatbinMagic = "\x50\xED\x55\xBA";
  if (image.starts_with(cubinMagic) || image.starts_with(fatbinMagic))
    return makeError(CUDA_ERROR_NO_BINARY_FOR_GPU,
                     "the simulator runs PTX, not machine code");
  Expected<ptx::Module> syntax = ptx::parseModule(image);
  if (!syntax)
    return syntax.takeError();
  if (Error error = checkTarget(*syntax))
    return error;
  auto *handle = reinterpret_cast<CUmodule>(&modules.emplace_back());
  if (Error error = decodeModule(*syntax, modules.back()))
    return joinErrors(unloadModule(handle), std::move(error));
  return handle;
}

Expected<std::list<Device::Module>::iterator>
Device::findModule(CUmodule handle) {
  auto found = find_if(modules, [&](Module &module) {
    return reinterpret_cast<CUmodule>(&module) == handle;
  });
  if (found == modules.end())
    return makeError(CUDA_ERROR_INVALID_HANDLE, "the module is not loaded");
  return found;
}

Error Device::unloadModule(CUmodule handle) {
  std::list<Module>::iterator module;
  if (Error error = findModule(handle).moveInto(module))
    return error;
  for (uint64_t address : module->allocations)
    if (Error error = memory.deallocate(address))
      return error;
  modules.erase(module);
  return Error::success();
}

Expected<CUfunction> Device::getFunction(CUmodule handle, StringRef name) {
  std::list<Module>::iterator module;
  if (Error error = findModule(handle).moveInto(module))
    return error;
  for (Function &function : module->functions)
    if (function.kernel.name == name)
      return reinterpret_cast<CUfunction>(&function);
  return makeError(CUDA_ERROR_NOT_FOUND, "the module has no kernel '{0}'",
                   name);
}

Expected<Function &> Device::findFunction(CUfunction handle) {
  for (Module &module : modules)
    for (Function &function : module.functions)
      if (reinterpret_cast<CUfunction>(&function) == handle)
        return function;
  return makeError(CUDA_ERROR_INVALID_HANDLE,
                   "the function is in no loaded module");
}

Error Device::setAttribute(CUfunction handle, CUfunction_attribute attribute,
                           int value) {
  Expected<Function &> function = findFunction(handle);
  if (!function)
    return function.takeError();
  if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT &&
      value >= -1 && value <= 100)
    return Error::success();
  if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
    return makeError(CUDA_ERROR_INVALID_VALUE,
                     "function attribute {0} cannot be set to {1}",
                     to_underlying(attribute), value);
  uint64_t staticBytes = function->kernel.staticSharedBytes;
  if (value < 0 || value + staticBytes > getMaxSharedBytes())
    return makeError(CUDA_ERROR_INVALID_VALUE,
                     "{0} dynamic and {1} static bytes of shared memory do not "
                     "fit the device's {2}",
                     value, staticBytes, getMaxSharedBytes());
  function->maxDynamicSharedBytes = value;
  return Error::success();
}

//===----------------------------------------------------------------------===//
// Launches
//===----------------------------------------------------------------------===//

static uint32_t getVolume(Dim3 extents) {
  auto [x, y, z] = extents;
  return SaturatingMultiply(SaturatingMultiply(x, y), z);
}

static Error checkExtents(StringRef what, Dim3 extents, Dim3 limits) {
  for (auto [extent, limit] : zip_equal(extents, limits))
    if (extent == 0 || extent > limit)
      return makeError(CUDA_ERROR_INVALID_VALUE,
                       "the {0} must be (1, 1, 1) to {1}, but is {2}", what,
                       formatDim3(limits), formatDim3(extents));
  return Error::success();
}

static Error checkShape(const Launch &launch) {
  if (Error error = checkExtents("grid", launch.gridSize, maxGridSize))
    return error;
  if (Error error = checkExtents("block", launch.blockSize, maxBlockSize))
    return error;
  const ptx::LaunchBounds &bounds = launch.kernel.bounds;
  if (bounds.requiredThreads && launch.blockSize != *bounds.requiredThreads)
    return makeError(CUDA_ERROR_INVALID_VALUE,
                     "the block must be {0} by .reqntid, but is {1}",
                     formatDim3(*bounds.requiredThreads),
                     formatDim3(launch.blockSize));
  uint32_t maxThreads = maxThreadsPerBlock;
  if (bounds.maxThreads)
    maxThreads = std::min(maxThreads, getVolume(*bounds.maxThreads));
  if (launch.getNumThreads() > maxThreads)
    return makeError(CUDA_ERROR_INVALID_VALUE,
                     "the block may have {0} threads, but has {1}", maxThreads,
                     launch.getNumThreads());
  return Error::success();
}

/// Returns the size of the clusters, if the launch or the kernel gives one.
static Expected<std::optional<Dim3>>
getClusterSize(const CUlaunchConfig &config, const ptx::LaunchBounds &bounds) {
  std::optional<Dim3> size = bounds.requiredCluster;
  for (const CUlaunchAttribute &each :
       ArrayRef(config.attrs, config.numAttrs)) {
    if (each.id != CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
      continue;
    auto [x, y, z] = each.value.clusterDim;
    size = {x, y, z};
    if (bounds.requiredCluster && size != bounds.requiredCluster)
      return makeError(
          CUDA_ERROR_INVALID_CLUSTER_SIZE,
          "the cluster must be {0} by .reqnctapercluster, but is {1}",
          formatDim3(*bounds.requiredCluster), formatDim3(*size));
  }
  if (!size && bounds.needsExplicitCluster)
    return makeError(CUDA_ERROR_INVALID_CLUSTER_SIZE,
                     "the launch must give a cluster size by .explicitcluster");
  return size;
}

static Error checkCluster(const Launch &launch) {
  uint32_t limit = std::min(
      maxBlocksPerCluster,
      launch.kernel.bounds.maxBlocksPerCluster.value_or(maxBlocksPerCluster));
  if (uint32_t blocks = getVolume(launch.clusterSize);
      blocks == 0 || blocks > limit)
    return makeError(CUDA_ERROR_INVALID_CLUSTER_SIZE,
                     "a cluster must have 1 to {0} blocks, but is {1}", limit,
                     formatDim3(launch.clusterSize));
  for (auto [blocks, perCluster] :
       zip_equal(launch.gridSize, launch.clusterSize))
    if (blocks % perCluster != 0)
      return makeError(CUDA_ERROR_INVALID_CLUSTER_SIZE,
                       "the grid must be whole clusters of {0}, but is {1}",
                       formatDim3(launch.clusterSize),
                       formatDim3(launch.gridSize));
  return Error::success();
}

static Error checkAttribute(const CUlaunchAttribute &attribute) {
  switch (attribute.id) {
  case CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION:
  // These allow an order, and ask for none.
  case CU_LAUNCH_ATTRIBUTE_IGNORE:
  case CU_LAUNCH_ATTRIBUTE_PRIORITY:
  case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION:
    return Error::success();
  default:
    return makeError(CUDA_ERROR_NOT_SUPPORTED,
                     "the simulator does not model launch attribute {0}",
                     to_underlying(attribute.id));
  }
}

static Error checkConfig(const CUlaunchConfig &config,
                         const Function &function) {
  uint64_t allowed = function.maxDynamicSharedBytes.value_or(
      defaultSharedBytes - function.kernel.staticSharedBytes);
  if (config.sharedMemBytes > allowed)
    return makeError(CUDA_ERROR_INVALID_VALUE,
                     "the launch asks for {0} bytes of dynamic shared memory, "
                     "but only {1} are allowed; see cuFuncSetAttribute",
                     config.sharedMemBytes, allowed);
  if (config.numAttrs > 0 && !config.attrs)
    return makeError(CUDA_ERROR_INVALID_VALUE, "the attributes are null");
  for (const CUlaunchAttribute &each : ArrayRef(config.attrs, config.numAttrs))
    if (Error error = checkAttribute(each))
      return error;
  return Error::success();
}

Error Device::launch(const CUlaunchConfig &config, CUfunction handle,
                     void **arguments) {
  Expected<Function &> function = findFunction(handle);
  if (!function)
    return function.takeError();
  const Kernel &kernel = function->kernel;
  std::vector<uint8_t> parameters = makePoisonedBytes(kernel.parameterBytes);
  Observers observers;
  Launch launch{kernel,
                options,
                memory,
                observers,
                parameters,
                {config.gridDimX, config.gridDimY, config.gridDimZ},
                {config.blockDimX, config.blockDimY, config.blockDimZ},
                config.sharedMemBytes};
  if (Error error = checkShape(launch))
    return error;
  if (Error error = checkConfig(config, *function))
    return error;
  Expected<std::optional<Dim3>> clusterSize =
      getClusterSize(config, kernel.bounds);
  if (!clusterSize)
    return clusterSize.takeError();
  launch.clusterSize = clusterSize->value_or(launch.clusterSize);
  launch.isExplicitCluster = clusterSize->has_value();
  if (Error error = checkCluster(launch))
    return error;
  for (auto [index, parameter] : enumerate(kernel.parameters)) {
    if (!arguments || !arguments[index])
      return makeError(CUDA_ERROR_INVALID_VALUE, "argument {0} is missing",
                       index);
    std::memcpy(parameters.data() + parameter.offset, arguments[index],
                parameter.size);
  }
  if (options.sanitizes)
    addSanitizer(launch);
  if (options.statistics)
    addStatistics(launch, *options.statistics);
  if (options.trace)
    addTrace(launch, *options.trace);
  handleAllErrors(runGrid(launch), [&](const DriverError &fault) {
    faultResult = fault.getResult();
    faultReport = fault.message();
  });
  return Error::success();
}

} // namespace tilering::sim
