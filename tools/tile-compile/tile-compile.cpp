//===- tile-compile.cpp - Compiles kernels --------------------------------===//

#include "support/Compile.h"
#include "tilering/Chip/Chip.h"
#include "tilering/Compiler/Source.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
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
    cl::values(
        clEnumValN(Emit::Tile, "tile", "MLIR in the tile dialect"),
        clEnumValN(Emit::NVVM, "nvvm", "MLIR in the NVVM dialect"),
        clEnumValN(Emit::LLVM, "llvm", "Optimized LLVM IR"),
        clEnumValN(Emit::Ptx, "ptx", "PTX"),
        clEnumValN(Emit::Cubin, "cubin", "Machine code"),
        clEnumValN(Emit::Bundle, "bundle",
                   "PTX, machine code and manifests (the default)"),
        clEnumValN(Emit::Object, "object",
                   "Host code with its kernels, and a C header beside it")),
    cl::cat(getCompileCategory()));

static cl::list<unsigned>
    grid("grid", cl::CommaSeparated, cl::value_desc("X,Y,Z"),
         cl::desc("A fixed grid, for kernels that would take one at launch"),
         cl::cat(getCompileCategory()));

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  cl::HideUnrelatedOptions(getCompileCategory());
  cl::ParseCommandLineOptions(argc, argv, "Compiles TileRing kernels\n");
  ExitOnError check("tile-compile: error: ");

  SmallString<128> headerPath(outputPath);
  sys::path::replace_extension(headerPath, "h");
  if (emit == Emit::Object && (outputPath == "-" || headerPath == outputPath))
    check(createStringError("--emit=object needs an output such as -o gemm.o, "
                            "beside which it writes gemm.h"));

  if (grid.size() > 3)
    check(createStringError("--grid takes at most 3 numbers"));

  std::unique_ptr<MemoryBuffer> source = check(readSource(inputPath));
  std::optional<Output> output =
      compile(*source, emit, getChips().front().name, grid);
  if (!output)
    return 1;
  // An object is kept only if its header could be written.
  check(writeToOutput(outputPath, [&](raw_ostream &os) -> Error {
    os << output->contents;
    if (emit != Emit::Object)
      return Error::success();
    return writeToOutput(headerPath, [&](raw_ostream &header) {
      header << output->header;
      return Error::success();
    });
  }));
  return 0;
}
