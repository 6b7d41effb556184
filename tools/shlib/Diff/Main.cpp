//===- Main.cpp - Compares kernels by meaning -----------------------------===//

#include "Diff/Diff.h"
#include "Report.h"
#include "shlib/Tools.h"
#include "tilering/Compiler/Source.h"
#include "tilering/Pipelines/Pipelines.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::diff;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
namespace cl = llvm::cl;

namespace {
/// As for `diff`.
enum Status : uint8_t { Same, Different, Trouble };

/// These are not globals, which the library's other tools would see.
struct Flags {
  cl::OptionCategory category{"Comparison"};
  cl::opt<std::string> oldPath{cl::Positional, cl::Required, cl::desc("OLD"),
                               cl::cat(category)};
  cl::opt<std::string> newPath{cl::Positional, cl::Required, cl::desc("NEW"),
                               cl::cat(category)};
  cl::list<std::string> entries{
      "entry", cl::value_desc("name"), cl::cat(category),
      cl::desc(
          "The kernel or its file: once for both sides, or once for each")};
  cl::list<std::string> profiles{
      "profile", cl::value_desc("trace"), cl::cat(category),
      cl::desc("A torch.profiler trace: once for OLD, and once for NEW")};
  cl::list<std::string> parameters{
      "map", cl::CommaSeparated, cl::value_desc("OLD=NEW,..."),
      cl::cat(category),
      cl::desc("Pairs parameters, by name or by position from 0")};
  cl::opt<std::string> target{
      "target", cl::value_desc("sm_120"), cl::cat(category),
      cl::desc("Compare only the hints for this architecture")};
  cl::opt<bool> isStrict{"strict", cl::desc("Make known gaps fail"),
                         cl::cat(category)};
  cl::opt<bool> wantsJson{"json", cl::desc("Print JSON"), cl::cat(category)};
};
} // namespace

static Expected<unsigned> findParameter(tile::KernelOp kernel, StringRef word) {
  word.consume_front("%");
  unsigned count = kernel.getNumArguments();
  if (unsigned position = 0;
      llvm::to_integer(word, position, 10) && position < count)
    return position;
  auto names = llvm::map_to_vector(llvm::seq(count), [&](unsigned position) {
    return kernel.getArgumentName(position);
  });
  if (const auto *found = llvm::find(names, word); found != names.end())
    return found - names.begin();
  return createStringError("--map: '" + kernel.getSymName() +
                           "' has no parameter '" + word + "'; it has " +
                           (count ? llvm::join(names, ", ") : "none"));
}

static Expected<Options> getOptions(const Flags &flags,
                                    Both<tile::KernelOp> kernels) {
  Options options{.target = flags.target};
  Both<DenseSet<unsigned>> paired;
  for (StringRef pair : flags.parameters) {
    if (!pair.contains('='))
      return createStringError("--map takes pairs such as 0=2, but has '" +
                               pair + "'");
    Both<StringRef> words = {pair.split('=').first, pair.split('=').second};
    Both<unsigned> &positions = options.parameters.emplace_back();
    for (Side side : sides) {
      if (Error error = findParameter(kernels[side], words[side])
                            .moveInto(positions[side]))
        return error;
      if (!paired[side].insert(positions[side]).second)
        return createStringError("--map pairs the parameter '" + words[side] +
                                 "' twice");
    }
  }
  return options;
}

static void compareLaunches(const Both<Input> &inputs, Comparison &comparison) {
  Both<tile::KernelOp> kernels = {comparison.variants[Old].kernel,
                                  comparison.variants[New].kernel};
  auto compare = [&](Rule rule, StringRef what, auto getSizes) {
    Both<std::string> sizes;
    for (Side side : sides)
      if (const std::optional<Profile> &profile = inputs[side].profile)
        sizes[side] =
            std::invoke(getSizes, *profile, kernels[side].getSymName());
    auto describe = [&](Side side) -> Remark {
      return {kernels[side].getLoc(),
              ("launched with " + what + " of " + sizes[side]).str()};
    };
    bool hasData = !sizes[Old].empty() && !sizes[New].empty();
    if (hasData && sizes[Old] != sizes[New])
      comparison.findings.push_back({rule, {describe(Old), describe(New)}});
    return hasData;
  };
  auto has = [&](Rule rule) {
    return llvm::any_of(comparison.findings,
                        [&](const Finding &each) { return each.rule == rule; });
  };
  auto statesGrid = [](tile::KernelOp kernel) {
    return !kernel.getOps<tile::GridOp>().empty();
  };
  if (!compare(Rule::Grid, "a grid", &Profile::getGrids) &&
      !llvm::all_of(kernels, statesGrid))
    comparison.unchecked.push_back(Rule::Grid);
  if (!compare(has(Rule::WarpCount) ? Rule::WarpCount : Rule::BlockSize,
               "blocks", &Profile::getBlocks) &&
      !has(Rule::BlockSize))
    comparison.unchecked.push_back(Rule::BlockSize);
}

static Error readInputs(const Flags &flags, MLIRContext &context,
                        Both<Input> &inputs) {
  if (flags.entries.size() > 2)
    return createStringError("--entry may be given once or twice");
  if (!flags.profiles.empty() && flags.profiles.size() != 2)
    return createStringError(
        "--profile must be given twice: for OLD, and for NEW");
  if (!flags.target.empty() && !StringRef(flags.target).starts_with("sm_"))
    return createStringError("--target takes an architecture such as sm_120");
  for (Side side : sides) {
    Input &input = inputs[side];
    input.path = side == Old ? flags.oldPath : flags.newPath;
    if (!flags.entries.empty())
      input.entry =
          side == Old ? flags.entries.front() : *std::prev(flags.entries.end());
    if (!flags.profiles.empty())
      if (Error error =
              Profile::read(flags.profiles[side]).moveInto(input.profile))
        return error;
    if (Error error = readVariants(input, context))
      return error;
  }
  return Error::success();
}

/// Returns true if the inputs differ.
static Expected<bool> compareInputs(const Flags &flags) {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  Both<Input> inputs;
  std::vector<Both<Variant>> pairs;
  if (Error error = readInputs(flags, context, inputs))
    return error;
  if (Error error = pairVariants(inputs).moveInto(pairs))
    return error;

  std::vector<Comparison> comparisons;
  for (const Both<Variant> &pair : pairs) {
    Both<tile::KernelOp> kernels = {pair[Old].kernel, pair[New].kernel};
    Expected<Options> options = getOptions(flags, kernels);
    if (!options)
      return options.takeError();
    comparisons.push_back({pair, compareKernels(kernels, *options), {}});
    compareLaunches(inputs, comparisons.back());
  }
  (flags.wantsJson ? printJson : printChecklist)(llvm::outs(), comparisons,
                                                 flags.isStrict);
  return llvm::any_of(comparisons, [&](const Comparison &each) {
    return each.differs(flags.isStrict);
  });
}

int tools::runDiff(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  Flags flags;
  cl::HideUnrelatedOptions({&flags.category, &llvm::getColorCategory()});
  if (!cl::ParseCommandLineOptions(
          argc, argv, "Compares two kernels by meaning\n", &llvm::errs()))
    return Trouble;
  Status status = Trouble;
  runOnDeepStack([&] {
    Expected<bool> differs = compareInputs(flags);
    llvm::outs().flush();
    if (differs && llvm::outs().has_error())
      differs = llvm::createFileError("standard output", llvm::outs().error());
    llvm::outs().clear_error();
    if (differs)
      status = *differs ? Different : Same;
    else
      llvm::WithColor::error(llvm::errs(), "tile-diff")
          << toString(differs.takeError()) << '\n';
  });
  return status;
}
