//===- NoCompiler.cpp - What tile-launch has in place of a compiler -------===//

#include "Compiler.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace tilering;

static cl::OptionCategory category("Bundle options");
static cl::opt<std::string> target("target", cl::cat(category),
                                   cl::desc("Run the code for this target"),
                                   cl::value_desc("name"));

StringRef tilering::getRequestedTarget() { return target; }

std::optional<Program> tilering::compileForRun(MemoryBufferRef source,
                                               ArrayRef<unsigned>) {
  WithColor::error() << source.getBufferIdentifier()
                     << ": not a bundle; tile-launch has no compiler, so use "
                        "tile-run or tile-compile --emit=bundle\n";
  return std::nullopt;
}
