//===- tile-compile.cpp - Compiles kernels --------------------------------===//

#include "support/Compile.h"
#include "tilering/Chip/Chip.h"
#include "tilering/Compiler/Source.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace tilering;

static cl::opt<std::string> inputPath(cl::Positional, cl::Required,
                                      cl::desc("FILE"),
                                      cl::cat(getCompileCategory()));
static cl::opt<std::string>
    outputPath("o", cl::desc("The output file (default: standard output)"),
               cl::value_desc("OUT"), cl::init("-"),
               cl::cat(getCompileCategory()));
static cl::opt<Emit> emit(
    "emit", cl::desc("What to write"), cl::init(Emit::Bundle),
    cl::values(clEnumValN(Emit::NVVM, "nvvm", "MLIR in the NVVM dialect"),
               clEnumValN(Emit::LLVM, "llvm", "Optimized LLVM IR"),
               clEnumValN(Emit::Ptx, "ptx", "PTX"),
               clEnumValN(Emit::Cubin, "cubin", "Machine code"),
               clEnumValN(Emit::Bundle, "bundle",
                          "PTX, machine code and manifests (the default)")),
    cl::cat(getCompileCategory()));

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  cl::HideUnrelatedOptions(getCompileCategory());
  cl::ParseCommandLineOptions(argc, argv, "Compiles TileRing kernels\n");
  ExitOnError check("tile-compile: error: ");

  std::unique_ptr<MemoryBuffer> source = check(readSource(inputPath));
  std::optional<std::string> output =
      compile(*source, emit, getChips().front().name);
  if (!output)
    return 1;
  check(writeToOutput(outputPath, [&](raw_ostream &os) {
    os << *output;
    return Error::success();
  }));
  return 0;
}
