//===- Compiler.cpp - From a module to any output -------------------------===//

#include "tilering/Compiler/Compiler.h"

#include "mlir/Pass/PassManager.h"
#include "tilering/Dialect/Tile/IR/Tile.h"
#include "tilering/Pipelines/Pipelines.h"
#include "tilering/Target/Target.h"
#include <set>

using namespace mlir;
using namespace tilering;

static constexpr const char *defaultPtxas =
#include "DefaultPtxas.inc"
    ;

static LogicalResult checkKernels(ModuleOp module) {
  WalkResult nested = module.walk([&](tile::KernelOp kernel) -> WalkResult {
    if (kernel->getParentOp() != module)
      return kernel.emitOpError("must be at the top level of the file");
    return success();
  });
  if (nested.wasInterrupted())
    return failure();
  if (module.getOps<tile::KernelOp>().empty())
    return module.emitError("there is no 'tile.kernel' to compile");
  return success();
}

static LogicalResult lower(ModuleOp module, Emit emit,
                           const CompileOptions &options) {
  if (emit == Emit::Tile)
    return success();
  TileToNVVMOptions pipeline;
  pipeline.target = options.target;
  pipeline.stages = options.stages;
  pipeline.warpSpecialize = options.warpSpecialize;
  pipeline.remarks = options.remarks;
  pipeline.optLevel = options.optLevel;
  pipeline.ptxVersion = options.ptxVersion;
  PassManager pm(module.getContext());
  buildTileToNVVMPipeline(pm, pipeline,
                          emit == Emit::Ring  ? Level::Ring
                          : emit == Emit::Tma ? Level::Tma
                                              : Level::NVVM);
  return pm.run(module);
}

static FailureOr<std::string> translate(gpu::GPUModuleOp kernels, Emit emit,
                                        const CompileOptions &options) {
  if (emit == Emit::LLVM)
    return translateToLLVM(kernels);
  if (emit == Emit::Ptx)
    return translateToPtx(kernels);
  FailureOr<Bundle> bundle =
      translateToBundle(kernels, options.ptxas.value_or(defaultPtxas));
  if (failed(bundle))
    return failure();
  return emit == Emit::Cubin ? bundle->modules.front().cubin
                             : printBundle(*bundle);
}

FailureOr<std::string> tilering::compileModule(ModuleOp module, Emit emit,
                                               const CompileOptions &options) {
  // The variants of a kernel would each say the same.
  std::set<std::pair<const void *, std::string>> said;
  ScopedDiagnosticHandler dropRepeats(
      module.getContext(), [&](Diagnostic &diagnostic) {
        const void *place = diagnostic.getLocation().getAsOpaquePointer();
        return failure(said.emplace(place, diagnostic.str()).second);
      });
  if (failed(checkKernels(module)) || failed(lower(module, emit, options)))
    return failure();

  if (emit >= Emit::NVVM) {
    // The pipeline puts its module last.
    auto kernels = cast<gpu::GPUModuleOp>(module.getBody()->back());
    if (options.libdevice)
      setLibdevice(kernels, *options.libdevice);
    if (emit != Emit::NVVM)
      return translate(kernels, emit, options);
  }
  std::string text;
  llvm::raw_string_ostream(text) << module << '\n';
  return text;
}
