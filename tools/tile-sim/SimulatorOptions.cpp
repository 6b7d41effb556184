//===- SimulatorOptions.cpp - The simulator's command line ----------------===//

#include "SimulatorOptions.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace tilering;
using sim::Schedule;

static cl::OptionCategory category("Simulator options");

static cl::opt<Schedule> schedule(
    "schedule", cl::cat(category), cl::init(sim::Options().schedule),
    cl::desc(
        "Which warp, and which block of a cluster, runs when several could"),
    cl::values(clEnumValN(Schedule::LowWarpsFirst, "low-warps-first",
                          "The lowest (default)"),
               clEnumValN(Schedule::HighWarpsFirst, "high-warps-first",
                          "The highest"),
               clEnumValN(Schedule::Random, "random",
                          "Any, by the seed (default with --seed)")));
static cl::opt<uint64_t>
    seed("seed", cl::cat(category), cl::value_desc("N"),
         cl::desc("The seed of the random schedule, and of random arrays"));
static cl::opt<uint64_t>
    stepLimit("step-limit", cl::cat(category), cl::value_desc("N"),
              cl::init(sim::Options().stepLimit),
              cl::desc("The most warp instructions that a block may execute"));
static cl::opt<bool> sanitizes(
    "sanitize", cl::cat(category), cl::init(sim::Options().sanitizes),
    cl::desc(
        "Make races and other undefined behaviour faults (default: true)"));
static cl::opt<bool>
    isStrict("strict", cl::cat(category),
             cl::desc("Make the sanitizer's warnings faults too"));
static cl::opt<std::string>
    tracePath("trace", cl::cat(category), cl::value_desc("file"),
              cl::desc("Write a timeline of roles and stages for Perfetto"));

static bool printsStatistics = false;

cl::OptionCategory &tilering::registerSimulatorOptions() {
  // LLVM has a hidden option of this name, for its own counters.
  if (cl::Option *hidden = cl::getRegisteredOptions().lookup("stats"))
    hidden->removeArgument();
  static cl::opt<bool, /*ExternalStorage=*/true> statistics(
      "stats", cl::cat(category), cl::location(printsStatistics),
      cl::desc("Print instructions, bytes and bank conflicts by source line"));
  return category;
}

uint64_t tilering::getSeed() { return seed; }

bool tilering::needsSimulator() {
  return printsStatistics || !tracePath.empty();
}

/// Runs with a trace in a temporary file, which is kept if it has any content.
static Error withTrace(sim::Options options,
                       function_ref<Error(const sim::Options &)> run) {
  if (sys::fs::is_directory(tracePath))
    return createFileError(tracePath,
                           std::make_error_code(std::errc::is_a_directory));
  Expected<sys::fs::TempFile> file =
      sys::fs::TempFile::create(tracePath + ".temp-%%%%%%");
  if (!file)
    return createFileError(tracePath, file.takeError());
  raw_fd_ostream os(file->FD, /*shouldClose=*/false);
  options.trace = &os;
  Error outcome = run(options);
  // An empty grid launches nothing.
  if (os.tell() == 0 && !outcome)
    os << "[]";
  os.flush();
  std::error_code code = os.error();
  os.clear_error();
  Error saving = code || os.tell() == 0
                     ? joinErrors(errorCodeToError(code), file->discard())
                     : file->keep(tracePath);
  if (!saving)
    return outcome;
  return joinErrors(std::move(outcome),
                    createFileError(tracePath, std::move(saving)));
}

Error tilering::withSimulatorOptions(
    function_ref<Error(const sim::Options &)> run) {
  if (isStrict && !sanitizes)
    return createStringError(
        "--strict needs the sanitizer, which --sanitize=false turns off");
  bool isRandom = seed.getNumOccurrences() && !schedule.getNumOccurrences();
  sim::Options options{.schedule =
                           isRandom ? Schedule::Random : schedule.getValue(),
                       .stepLimit = stepLimit,
                       .seed = seed,
                       .sanitizes = sanitizes,
                       .isStrict = isStrict,
                       .statistics = printsStatistics ? &outs() : nullptr};
  return tracePath.empty() ? run(options) : withTrace(options, run);
}
