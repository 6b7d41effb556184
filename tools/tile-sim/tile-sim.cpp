//===- tile-sim.cpp - Runs PTX from any compiler on the CPU ---------------===//

#include "LaunchFile.h"
#include "SimulatorOptions.h"

#include "tilering/Sim/Simulator.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace tilering;
using namespace tilering::sim;

static cl::OptionCategory category("tile-sim options");

static cl::opt<std::string> launchPath(cl::Positional, cl::Required,
                                       cl::desc("LAUNCH.json"),
                                       cl::cat(category));

static cl::opt<std::string>
    bufferFolder("buffers", cl::Required, cl::value_desc("DIR"),
                 cl::desc("The folder with a NAME.bin for each buffer"),
                 cl::cat(category));

constexpr int refusedInputStatus = 1;
constexpr int kernelFaultStatus = 3;
constexpr uint64_t maxTextBytes = 16 << 20;
constexpr uint64_t maxBufferBytes = uint64_t{4} << 30;

static Expected<std::unique_ptr<MemoryBuffer>> readFile(const Twine &path,
                                                        uint64_t maxSize) {
  sys::fs::file_status status;
  if (std::error_code error = sys::fs::status(path, status))
    return createFileError(path, error);
  if (!sys::fs::is_regular_file(status))
    return createFileError(path, createStringError("not a regular file"));
  if (status.getSize() > maxSize)
    return createFileError(
        path, createStringError(formatv("has {0} bytes, but may have only {1}",
                                        status.getSize(), maxSize)));
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(path);
  if (!file)
    return createFileError(path, file.getError());
  return std::move(*file);
}

static std::string getBufferPath(const BufferSpec &buffer) {
  SmallString<128> path(bufferFolder);
  sys::path::append(path, buffer.name + ".bin");
  return std::string(path);
}

namespace {
/// One launch, step by step. The end of the process frees what it holds.
class Run {
public:
  Run(const LaunchFile &file, const Options &options)
      : file(file), driver(getDriver(options)),
        ptxPath(sys::path::parent_path(launchPath)) {
    sys::path::append(ptxPath, "kernel.ptx");
  }

  Error start();
  Error waitForKernel() {
    return check(driver.cuStreamSynchronize(nullptr), ptxPath);
  }
  Error saveOutputs();

private:
  /// Turns a failure into an error about `place`.
  Error check(CUresult result, const Twine &place = launchPath) const;
  Error openDevice();
  Error loadKernel();
  Error loadBuffer(const BufferSpec &buffer);
  Error checkArguments() const;
  CUresult encodeMap(const TensorMapArgument &map, CUtensorMap &slot) const;
  CUresult encode(const Argument &argument, CUtensorMap &slot) const;
  Error launch();

  const LaunchFile &file;
  const DriverTable &driver;
  SmallString<128> ptxPath;
  CUfunction function = nullptr;
  StringMap<CUdeviceptr> addresses;
};
} // namespace

Error Run::check(CUresult result, const Twine &place) const {
  if (result == CUDA_SUCCESS)
    return Error::success();
  const char *report = nullptr;
  driver.cuGetErrorString(result, &report);
  return createFileError(place, createStringError(Twine(report)));
}

Error Run::openDevice() {
  CUcontext context = nullptr;
  if (Error error = check(driver.cuInit(0)))
    return error;
  if (Error error = check(driver.cuDevicePrimaryCtxRetain(&context, 0)))
    return error;
  return check(driver.cuCtxPushCurrent(context));
}

Error Run::loadKernel() {
  std::unique_ptr<MemoryBuffer> ptx;
  if (Error error = readFile(ptxPath, maxTextBytes).moveInto(ptx))
    return error;
  // The driver would stop reading there.
  if (size_t at = ptx->getBuffer().find('\0'); at != StringRef::npos)
    return createFileError(
        ptxPath, ptx->getBuffer().take_front(at).count('\n') + 1,
        createStringError("unexpected NUL byte; PTX is ASCII text"));
  CUmodule module = nullptr;
  if (Error error = check(
          driver.cuModuleLoadData(&module, ptx->getBufferStart()), ptxPath))
    return error;
  if (Error error = check(
          driver.cuModuleGetFunction(&function, module, file.entry.c_str()),
          ptxPath))
    return error;
  return check(driver.cuFuncSetAttribute(
      function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
      std::min<uint32_t>(file.dynamicSharedBytes, INT_MAX)));
}

Error Run::loadBuffer(const BufferSpec &buffer) {
  std::string path = getBufferPath(buffer);
  if (buffer.size > maxBufferBytes)
    return createFileError(
        path, createStringError(formatv(
                  "cannot allocate {0} bytes: a buffer is limited to {1}",
                  buffer.size, maxBufferBytes)));
  CUdeviceptr &address = addresses[buffer.name];
  if (buffer.size > 0)
    if (Error error = check(driver.cuMemAlloc(&address, buffer.size), path))
      return error;
  // An output without a file starts as poison.
  if (!buffer.isInput && !sys::fs::exists(path))
    return Error::success();
  std::unique_ptr<MemoryBuffer> contents;
  if (Error error = readFile(path, buffer.size).moveInto(contents))
    return error;
  if (contents->getBufferSize() != buffer.size)
    return createFileError(path, createStringError(formatv(
                                     "has {0} bytes, but its buffer needs {1}",
                                     contents->getBufferSize(), buffer.size)));
  return check(
      driver.cuMemcpyHtoD(address, contents->getBufferStart(), buffer.size));
}

/// A driver takes it on trust that arguments fit the kernel's parameters.
Error Run::checkArguments() const {
  std::vector<size_t> sizes = getParameterSizes(function);
  if (sizes.size() != file.arguments.size())
    return createStringError(
        formatv("params has {0} entries, but the kernel takes {1}",
                file.arguments.size(), sizes.size()));
  for (auto [index, argument, size] : enumerate(file.arguments, sizes))
    if (getSize(argument) != size)
      return createStringError(
          formatv("params[{0}] has {1} bytes, but the kernel takes {2}", index,
                  getSize(argument), size));
  return Error::success();
}

CUresult Run::encodeMap(const TensorMapArgument &map, CUtensorMap &slot) const {
  auto *address = reinterpret_cast<void *>(addresses.at(map.buffer));
  if (const std::optional<PixelBox> &box = map.im2col)
    return driver.cuTensorMapEncodeIm2col(
        &slot, map.dataType, map.sizes.size(), address, map.sizes.data(),
        map.strides.data(), box->lowerCorner.data(), box->upperCorner.data(),
        box->channels, box->pixels, map.elementStrides.data(), map.interleave,
        map.swizzle, CU_TENSOR_MAP_L2_PROMOTION_NONE, map.fill);
  return driver.cuTensorMapEncodeTiled(
      &slot, map.dataType, map.sizes.size(), address, map.sizes.data(),
      map.strides.data(), map.box.data(), map.elementStrides.data(),
      map.interleave, map.swizzle, CU_TENSOR_MAP_L2_PROMOTION_NONE, map.fill);
}

/// Writes `argument` to the start of `slot`, which can hold any argument.
CUresult Run::encode(const Argument &argument, CUtensorMap &slot) const {
  if (const auto *map = std::get_if<TensorMapArgument>(&argument))
    return encodeMap(*map, slot);
  if (const auto *pointer = std::get_if<BufferArgument>(&argument))
    slot.opaque[0] = addresses.at(pointer->buffer);
  else
    slot.opaque[0] = std::get<ScalarArgument>(argument).bits;
  return CUDA_SUCCESS;
}

Error Run::launch() {
  std::vector<CUtensorMap> slots(file.arguments.size());
  std::vector<void *> pointers;
  for (auto [index, argument, slot] : enumerate(file.arguments, slots)) {
    if (Error error =
            check(encode(argument, slot), "params[" + Twine(index) + "]"))
      return createFileError(launchPath, std::move(error));
    pointers.push_back(&slot);
  }
  CUlaunchAttribute cluster{.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};
  if (file.cluster) {
    auto [x, y, z] = *file.cluster;
    cluster.value.clusterDim = {x, y, z};
  }
  CUlaunchConfig config{.gridDimX = file.grid[0],
                        .gridDimY = file.grid[1],
                        .gridDimZ = file.grid[2],
                        .blockDimX = file.block[0],
                        .blockDimY = file.block[1],
                        .blockDimZ = file.block[2],
                        .sharedMemBytes = file.dynamicSharedBytes,
                        .attrs = &cluster,
                        .numAttrs = file.cluster ? 1U : 0U};
  return check(
      driver.cuLaunchKernelEx(&config, function, pointers.data(), nullptr));
}

Error Run::start() {
  if (!sys::fs::is_directory(bufferFolder))
    return createFileError(bufferFolder, createStringError("not a folder"));
  if (Error error = openDevice())
    return error;
  if (Error error = loadKernel())
    return error;
  if (Error error = checkArguments())
    return createFileError(launchPath, std::move(error));
  for (const BufferSpec &buffer : file.buffers)
    if (Error error = loadBuffer(buffer))
      return error;
  return launch();
}

Error Run::saveOutputs() {
  for (const BufferSpec &buffer : file.buffers) {
    if (!buffer.isOutput)
      continue;
    std::string bytes(buffer.size, 0);
    if (Error error = check(driver.cuMemcpyDtoH(
            bytes.data(), addresses.at(buffer.name), bytes.size())))
      return error;
    if (Error error =
            writeToOutput(getBufferPath(buffer), [&](raw_ostream &os) {
              os << bytes;
              return Error::success();
            }))
      return error;
  }
  return Error::success();
}

static int report(Error error, int status) {
  outs().flush();
  WithColor::error(errs(), "tile-sim") << toString(std::move(error)) << '\n';
  return status;
}

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  cl::HideUnrelatedOptions({&category, &registerSimulatorOptions()});
  cl::ParseCommandLineOptions(
      argc, argv, "Runs the kernel.ptx beside a launch file on the CPU\n");

  std::unique_ptr<MemoryBuffer> text;
  if (Error error = readFile(launchPath, maxTextBytes).moveInto(text))
    return report(std::move(error), refusedInputStatus);
  Expected<LaunchFile> file = parseLaunchFile(text->getBuffer());
  if (!file)
    return report(createFileError(launchPath, file.takeError()),
                  refusedInputStatus);

  std::optional<Run> run;
  int status = refusedInputStatus;
  auto simulate = [&](Options options) {
    options.computeCapability = file->computeCapability;
    if (Error error = run.emplace(*file, options).start())
      return error;
    Error fault = run->waitForKernel();
    if (fault)
      status = kernelFaultStatus;
    return fault;
  };
  if (Error error = withSimulatorOptions(simulate))
    return report(std::move(error), status);
  if (Error error = run->saveOutputs())
    return report(std::move(error), refusedInputStatus);
  return 0;
}
