//===- Compile.cpp - What tile-compile and tile-run share -----------------===//

#include "support/Compile.h"

#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "support/Source.h"
#include "tilering/Dialect/Tile/IR/Tile.h"
#include "tilering/Pipelines/Pipelines.h"
#include "tilering/Target/Target.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"
#include <set>

using namespace mlir;
using namespace tilering;
namespace cl = llvm::cl;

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
    "O", cl::desc("How hard LLVM is to optimize, from 0 to 3 (default: 3)"),
    cl::Prefix, cl::value_desc("level"), cl::init(3),
    cl::cat(getCompileCategory()));
static cl::opt<std::string> ptxVersionFlag(
    "ptx-version",
    cl::desc("The PTX ISA, such as 8.6 (default: the oldest that serves)"),
    cl::value_desc("version"), cl::cat(getCompileCategory()));
static cl::opt<std::string>
    ptxasFlag("ptxas",
              cl::desc("The assembler (default: the one found at build time)"),
              cl::value_desc("program"),
              cl::init(
#include "DefaultPtxas.inc"
                  ),
              cl::cat(getCompileCategory()));
static cl::opt<std::string> libdeviceFlag(
    "libdevice",
    cl::desc("NVIDIA's math library (default: the one found at build time)"),
    cl::value_desc("file"), cl::cat(getCompileCategory()));

StringRef tilering::getTargetFlag() { return targetFlag; }

static FailureOr<std::string> emitOutput(ModuleOp module, Emit emit) {
  // The pipeline puts its module last.
  auto kernels = cast<gpu::GPUModuleOp>(module.getBody()->back());
  if (libdeviceFlag.getNumOccurrences())
    setLibdevice(kernels, libdeviceFlag);
  switch (emit) {
  case Emit::NVVM: {
    std::string text;
    llvm::raw_string_ostream(text) << module << '\n';
    return text;
  }
  case Emit::LLVM:
    return translateToLLVM(kernels);
  case Emit::Ptx:
    return translateToPtx(kernels);
  case Emit::Cubin:
  case Emit::Bundle:
    break;
  }
  FailureOr<Bundle> bundle = translateToBundle(kernels, ptxasFlag);
  if (failed(bundle))
    return failure();
  return emit == Emit::Cubin ? bundle->modules.front().cubin
                             : printBundle(*bundle);
}

static FailureOr<std::string>
compileAdmitted(std::unique_ptr<llvm::MemoryBuffer> source, Emit emit,
                StringRef target) {
  DialectRegistry registry;
  registerDialects(registry);
  registerTranslations(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);

  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(source), SMLoc());
  SourceMgrDiagnosticHandler handler(sources, &context);
  // The variants of a kernel would each say the same.
  std::set<std::pair<const void *, std::string>> said;
  ScopedDiagnosticHandler dropRepeats(&context, [&](Diagnostic &diagnostic) {
    return failure(said.emplace(diagnostic.getLocation().getAsOpaquePointer(),
                                diagnostic.str())
                       .second);
  });
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module)
    return failure();
  WalkResult nested = module->walk([&](tile::KernelOp kernel) -> WalkResult {
    if (kernel->getParentOp() != *module)
      return kernel.emitOpError("must be at the top level of the file");
    return success();
  });
  if (nested.wasInterrupted())
    return failure();
  if (module->getOps<tile::KernelOp>().empty())
    return module->emitError("there is no 'tile.kernel' to compile");

  TileToNVVMOptions options;
  options.target = target.str();
  options.stages = stagesFlag.getValue();
  options.warpSpecialize = warpSpecializeFlag.getValue();
  options.remarks = remarksFlag.getValue();
  options.optLevel = optLevelFlag.getValue();
  options.ptxVersion = ptxVersionFlag.getValue();
  PassManager pm(&context);
  buildTileToNVVMPipeline(pm, options);
  if (failed(pm.run(*module)))
    return failure();
  return emitOutput(*module, emit);
}

std::optional<std::string> tilering::compile(llvm::MemoryBufferRef source,
                                             Emit emit,
                                             StringRef defaultTarget) {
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

  std::optional<std::string> output;
  if (std::unique_ptr<llvm::MemoryBuffer> admitted = admitSource(source))
    runOnDeepStack(
        [&] { output = compileAdmitted(std::move(admitted), emit, target); });
  return output;
}
