//===- Compile.cpp - What tile-compile and tile-run share -----------------===//

#include "support/Compile.h"

#include "shlib/Tools.h"
#include "tilering/Chip/Chip.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace tilering;

cl::OptionCategory &tilering::getCompileCategory() {
  static cl::OptionCategory category("Compilation");
  return category;
}

static cl::opt<std::string> targetFlag("target",
                                       cl::desc("The chip: sm_90a or sm_120a"),
                                       cl::value_desc("chip"),
                                       cl::cat(getCompileCategory()));
static cl::opt<unsigned>
    stagesFlag("stages",
               cl::desc("Stages per ring (default: the most that fit)"),
               cl::value_desc("count"), cl::cat(getCompileCategory()));
static cl::opt<bool> warpSpecializeFlag(
    "warp-specialize",
    cl::desc("Give loads warps of their own (default: true)"), cl::init(true),
    cl::cat(getCompileCategory()));
static cl::opt<bool>
    remarksFlag("remarks", cl::desc("Explain the choice of copies and roles"),
                cl::cat(getCompileCategory()));
static cl::opt<unsigned> optLevelFlag(
    "O", cl::desc("How hard LLVM is to optimize, from 0 to 3 (default: 2)"),
    cl::Prefix, cl::value_desc("level"), cl::init(2),
    cl::cat(getCompileCategory()));
static cl::opt<std::string> ptxVersionFlag(
    "ptx-version",
    cl::desc("The PTX ISA, such as 8.6 (default: the oldest that serves)"),
    cl::value_desc("version"), cl::cat(getCompileCategory()));
static cl::opt<std::string>
    ptxasFlag("ptxas",
              cl::desc("The assembler (default: the one found at build time)"),
              cl::value_desc("program"), cl::cat(getCompileCategory()));
static cl::opt<std::string> libdeviceFlag(
    "libdevice",
    cl::desc("NVIDIA's math library (default: the one found at build time)"),
    cl::value_desc("file"), cl::cat(getCompileCategory()));

StringRef tilering::getTargetFlag() { return targetFlag; }

std::optional<Output> tilering::compile(llvm::MemoryBufferRef source, Emit emit,
                                        StringRef defaultTarget,
                                        ArrayRef<unsigned> grid) {
  StringRef target =
      targetFlag.getNumOccurrences() ? StringRef(targetFlag) : defaultTarget;
  if (!findChip(target)) {
    llvm::WithColor::error()
        << "--target: " << describeUnknownChip(target) << '\n';
    return std::nullopt;
  }
  if (stagesFlag.getNumOccurrences() && stagesFlag == 0) {
    llvm::WithColor::error() << "--stages must be at least 1\n";
    return std::nullopt;
  }

  CompileOptions options{.target = target.str(),
                         .stages = stagesFlag,
                         .warpSpecialize = warpSpecializeFlag,
                         .remarks = remarksFlag,
                         .optLevel = optLevelFlag,
                         .ptxVersion = ptxVersionFlag,
                         .grid = grid.vec()};
  if (ptxasFlag.getNumOccurrences())
    options.ptxas = ptxasFlag;
  if (libdeviceFlag.getNumOccurrences())
    options.libdevice = libdeviceFlag;
  return tools::compileSource(source, emit, options);
}
