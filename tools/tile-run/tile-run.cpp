//===- tile-run.cpp - Runs a kernel from the command line -----------------===//
//
// This is the main file of `tile-launch` too.
//
//===----------------------------------------------------------------------===//

#include "Compiler.h"
#include "DeviceChoice.h"
#include "Execute.h"
#include "SimulatorOptions.h"
#include "tilering/Runtime/Error.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace tilering;

namespace {
enum ExitStatus { Success = 0, Refused = 1, Faulted = 3 };
} // namespace

static cl::OptionCategory category("Run options");

static cl::opt<std::string> inputPath(cl::Positional, cl::cat(category),
                                      cl::desc("FILE|BUNDLE"));
static cl::list<std::string> argumentWords(cl::Positional, cl::cat(category),
                                           cl::desc("ARG..."));
static cl::opt<std::string>
    entry("entry", cl::cat(category), cl::value_desc("name"),
          cl::desc("The kernel or function to run, if there are several"));
static cl::opt<DeviceKind> deviceKind(
    "device", cl::cat(category), cl::desc("Where to run"),
    cl::init(DeviceKind::Auto),
    cl::values(clEnumValN(DeviceKind::Auto, "auto",
                          "A GPU that fits the target, else the simulator"),
               clEnumValN(DeviceKind::Cuda, "cuda", "A GPU"),
               clEnumValN(DeviceKind::Sim, "sim", "The simulator")));
static cl::opt<bool> listGpus("list-gpus", cl::cat(category),
                              cl::desc("Print the GPUs and run nothing"));
static cl::list<unsigned> gridBlocks(
    "grid", cl::cat(category), cl::CommaSeparated, cl::value_desc("X,Y,Z"),
    cl::desc("The grid, for a kernel that does not compute its own"));
static cl::opt<std::string> saveDirectory(
    "save", cl::cat(category), cl::value_desc("dir"),
    cl::desc("Write each array after the run, as argN.npy or resultN.npy"));
static cl::opt<bool> printsSummary(
    "summary", cl::cat(category), cl::init(true),
    cl::desc("Print a line about each written array (default: true)"));
static cl::opt<unsigned>
    runs("repeat", cl::cat(category), cl::init(1), cl::value_desc("N"),
         cl::desc("Run N times from the same inputs; results must not differ"));

static constexpr StringLiteral overview =
    "runs a kernel or a tensor program on a GPU or in the simulator\n\n"
    "  An ARG is a number, a .npy file, or a shape such as 512x512xf16 for\n"
    "  random data. A slice such as [1:, ::2] may follow a file or a shape.\n"
    "  A kernel's outputs are arguments too.\n";

static bool isNegativeNumber(StringRef word) {
  double value = 0;
  return word.starts_with('-') && !word.getAsDouble(value);
}

static void parseCommandLine(ArrayRef<const char *> argv) {
  // A space before the sign keeps a negative number from being an option.
  BumpPtrAllocator allocator;
  StringSaver saver(allocator);
  SmallVector<const char *> words(argv);
  for (const char *&word : words)
    if (isNegativeNumber(word))
      word = saver.save(" " + Twine(word)).data();

  // Of all that the linked libraries register, show ours and the compiler's.
  SmallVector<const cl::OptionCategory *> shown = {&category,
                                                   &registerSimulatorOptions()};
  append_range(shown, cl::getRegisteredOptions().at("target")->Categories);
  cl::HideUnrelatedOptions(shown);
  cl::ParseCommandLineOptions(words.size(), words.data(), overview);
}

static Expected<std::optional<std::array<int64_t, 3>>> getGrid() {
  std::array<int64_t, 3> grid = {1, 1, 1};
  if (gridBlocks.empty())
    return std::nullopt;
  if (gridBlocks.size() > grid.size())
    return makeError("--grid takes at most 3 numbers, but has {0}",
                     gridBlocks.size());
  copy(gridBlocks, grid.begin());
  return grid;
}

static bool isBundle(StringRef contents) {
  // MLIR starts with a brace only if it starts with its metadata.
  contents = contents.ltrim();
  return contents.starts_with('{') && !contents.starts_with("{-#");
}

static Expected<Bundle> readBundle(StringRef contents) {
  for (StringRef name : {"stages", "warp-specialize"})
    if (const cl::Option *option = cl::getRegisteredOptions().lookup(name);
        option && option->getNumOccurrences() != 0)
      return makeError("a bundle is already compiled, so --{0} cannot apply",
                       name);
  return parseBundle(contents);
}

/// Leaves `bundle` only the kernel to run, with its variants for `--target`.
static Error selectKernel(Bundle &bundle) {
  Expected<const KernelManifest &> found = findKernel(bundle, entry);
  if (!found)
    return found.takeError();
  KernelManifest manifest = *found;
  SetVector<StringRef> held;
  StringRef requested = getRequestedTarget();
  erase_if(manifest.variants, [&](const Variant &variant) {
    StringRef target = bundle.modules[variant.module].target;
    held.insert(target);
    return !requested.empty() && target != requested &&
           target.rtrim('a') != requested;
  });
  if (manifest.variants.empty())
    return makeError("kernel '{0}' is compiled for {1}, not for {2}",
                     manifest.name, join(held, " and "), requested);
  bundle.kernels = {std::move(manifest)};
  return Error::success();
}

/// Places the command line's inputs for `arguments`, and passes them to `work`.
static Error
run(const Bundle &bundle, ArrayRef<Argument> arguments, const Gpus &gpus,
    function_ref<Expected<Outcome>(const Device &, ArrayRef<Input>)> work) {
  auto inputs = parseInputs(arguments, argumentWords, getSeed());
  if (!inputs)
    return inputs.takeError();

  Outcome outcome;
  auto launch = [&](const sim::Options &simulator) {
    auto device = openDevice(deviceKind, gpus, bundle, simulator);
    if (!device)
      return device.takeError();
    return work(**device, *inputs).moveInto(outcome);
  };
  if (Error error = withSimulatorOptions(launch))
    return error;

  if (printsSummary) {
    for (const auto &[position, array] : outcome.arguments)
      if (arguments[position].isWritten)
        outs() << describeArgument(arguments, position) << ": "
               << array.summarize() << '\n';
    for (auto [position, array] : enumerate(outcome.results))
      outs() << "result " << position << ": " << array.summarize() << '\n';
  }
  return saveDirectory.empty() ? Error::success()
                               : saveArrays(saveDirectory, outcome);
}

static Error runKernel(Bundle &bundle, const Gpus &gpus) {
  if (Error error = selectKernel(bundle))
    return createFileError(inputPath, std::move(error));
  const KernelManifest &manifest = bundle.kernels.front();
  auto grid = getGrid();
  if (!grid)
    return grid.takeError();
  return run(bundle, manifest.arguments, gpus,
             [&](const Device &device, ArrayRef<Input> inputs) {
               return execute(device, bundle, manifest, inputs, *grid, runs);
             });
}

/// Runs a host function, unless there is none or `--entry` names a kernel.
static Error runProgram(Program &program, const Gpus &gpus) {
  SmallVector<StringRef> names;
  for (const auto &[signature, code] : program.functions) {
    names.push_back(signature.name);
    if (entry.empty() ? program.functions.size() > 1 : signature.name != entry)
      continue;
    if (!gridBlocks.empty())
      return makeError("--grid is for a kernel, but '{0}' is a function",
                       signature.name);
    return run(program.bundle, signature.arguments, gpus,
               [&](const Device &device, ArrayRef<Input> inputs) {
                 return execute(device, *code, signature, inputs, runs);
               });
  }
  if (!names.empty() &&
      (entry.empty() ||
       errorToBool(findKernel(program.bundle, entry).takeError())))
    return makeError("'{0}': --entry must name one of the functions: {1}",
                     inputPath, join(names, ", "));
  return runKernel(program.bundle, gpus);
}

static ExitStatus report(Error error) {
  if (!error)
    return Success;
  ExitStatus status = error.isA<KernelFault>() ? Faulted : Refused;
  outs().flush();
  WithColor::error() << toString(std::move(error)) << '\n';
  return status;
}

int main(int argc, char **argv) {
  InitLLVM initLLVM(argc, argv);
  parseCommandLine(ArrayRef<const char *>(argv, argc));
  if (runs == 0)
    return report(makeError("--repeat must be at least 1"));
  if (needsSimulator()) {
    if (deviceKind == DeviceKind::Cuda || runs > 1)
      return report(
          makeError("--stats and --trace are for one run in the simulator"));
    deviceKind = DeviceKind::Sim;
  }
  if (inputPath.empty() && !listGpus)
    return report(makeError("no file to run; see --help"));

  Expected<Gpus> gpus =
      findGpus(listGpus ? DeviceKind::Cuda : deviceKind.getValue());
  if (!gpus)
    return report(gpus.takeError());
  if (listGpus) {
    for (const DeviceInfo &gpu : gpus->devices)
      outs() << gpu.describe() << '\n';
    return Success;
  }

  auto file = readFile(inputPath, maxBundleBytes);
  if (!file)
    return report(file.takeError());
  if (isBundle((*file)->getBuffer())) {
    Expected<Bundle> bundle = readBundle((*file)->getBuffer());
    return report(bundle ? runKernel(*bundle, *gpus)
                         : createFileError(inputPath, bundle.takeError()));
  }

  SmallVector<unsigned> capabilities;
  for (const DeviceInfo &gpu : gpus->devices)
    capabilities.push_back(gpu.computeCapability);
  std::optional<Program> program = compileForRun(**file, capabilities);
  return program ? report(runProgram(*program, *gpus)) : Refused;
}
