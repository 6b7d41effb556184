//===- Compiler.cpp - From a module to any output -------------------------===//

#include "tilering/Compiler/Compiler.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Pass/PassManager.h"
#include "tilering/Conversion/Passes.h"
#include "tilering/Dialect/Tile/IR/Tile.h"
#include "tilering/Pipelines/Pipelines.h"
#include "tilering/Target/Target.h"
#include <set>

using namespace mlir;
using namespace tilering;

static constexpr const char *defaultPtxas =
#include "DefaultPtxas.inc"
    ;

static bool hasHostFunctions(ModuleOp module) {
  return llvm::any_of(module.getOps<func::FuncOp>(), [](func::FuncOp function) {
    return function->hasAttr(hostAttrName);
  });
}

static LogicalResult convertTensors(ModuleOp module) {
  WalkResult nested = module.walk([&](tile::KernelOp kernel) -> WalkResult {
    if (kernel->getParentOp() != module)
      return kernel.emitOpError("must be at the top level of the file");
    return success();
  });
  PassManager pm(module.getContext());
  buildTensorToTilePipeline(pm);
  return failure(nested.wasInterrupted() || failed(pm.run(module)));
}

/// Gives each kernel a host function that launches it. One without a grid takes
/// three extents after its arguments.
static LogicalResult addLaunchers(ModuleOp module) {
  module.getContext()->loadDialect<func::FuncDialect>();
  SymbolTable symbols(module);
  for (auto kernel : llvm::to_vector(module.getOps<tile::KernelOp>())) {
    ImplicitLocOpBuilder b(kernel.getLoc(), kernel.getContext());
    auto function =
        func::FuncOp::create(b, kernel.getSymName(), kernel.getFunctionType());
    function->setAttr(hostAttrName, kernel.getSymNameAttr());
    symbols.insert(function);
    Block *body = b.createBlock(&function.getBody());
    auto add = [&](Type type, const Twine &name) {
      return body->addArgument(type, NameLoc::get(b.getStringAttr(name)));
    };
    SmallVector<Value> arguments, grid;
    for (auto [position, type] : llvm::enumerate(kernel.getArgumentTypes())) {
      if (!isa<FloatType, IndexType, IntegerType, MemRefType>(type))
        return kernel.emitError("a kernel that takes a pointer or a struct can "
                                "be launched only from a bundle");
      arguments.push_back(add(type, kernel.getArgumentName(position)));
    }
    if (kernel.getOps<tile::GridOp>().empty())
      for (StringRef axis : {"x", "y", "z"})
        grid.push_back(add(b.getIndexType(), "blocks_" + axis));
    function.setType(b.getFunctionType(body->getArgumentTypes(), {}));
    tile::LaunchKernelOp::create(b, SymbolRefAttr::get(kernel), arguments,
                                 grid);
    func::ReturnOp::create(b);
  }
  return success();
}

static LogicalResult addGrids(ModuleOp module, ArrayRef<unsigned> grid) {
  for (auto kernel : module.getOps<tile::KernelOp>()) {
    if (auto own = kernel.getOps<tile::GridOp>(); !own.empty())
      return (*own.begin())
          .emitError("--grid is for a kernel that does not compute its own");
    auto b =
        ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), kernel.getBody());
    tile::GridOp::create(
        b, llvm::map_to_vector(grid, [&](unsigned extent) -> Value {
          return arith::ConstantIndexOp::create(b, extent);
        }));
  }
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
  pipeline.convertTensors = false;
  pipeline.lowerHost = emit == Emit::Object;
  PassManager pm(module.getContext());
  buildTileToNVVMPipeline(pm, pipeline,
                          emit == Emit::Ring  ? Level::Ring
                          : emit == Emit::Tma ? Level::Tma
                                              : Level::NVVM);
  return pm.run(module);
}

static FailureOr<Output> translateHost(ModuleOp host, const Bundle &bundle) {
  embedBundle(host, bundle);
  FailureOr<std::string> object = translateToObject(host);
  FailureOr<std::string> header = translateToHeader(host);
  if (failed(object) || failed(header))
    return failure();
  Output output{std::move(*object), std::move(*header)};
  for (auto global : host.getOps<LLVM::GlobalOp>())
    if (global->hasAttr(signatureAttrName))
      output.symbols.push_back(global.getSymName().str());
  return output;
}

static FailureOr<Output> translate(gpu::GPUModuleOp kernels, Emit emit,
                                   const CompileOptions &options) {
  if (emit == Emit::LLVM || emit == Emit::Ptx) {
    FailureOr<std::string> text =
        emit == Emit::LLVM ? translateToLLVM(kernels) : translateToPtx(kernels);
    if (failed(text))
      return failure();
    return Output{std::move(*text)};
  }
  FailureOr<Bundle> bundle =
      translateToBundle(kernels, options.ptxas.value_or(defaultPtxas));
  if (failed(bundle))
    return failure();
  if (emit == Emit::Object)
    return translateHost(findHostModule(kernels->getParentOfType<ModuleOp>()),
                         *bundle);
  return Output{emit == Emit::Cubin ? bundle->modules.front().cubin
                                    : printBundle(*bundle)};
}

FailureOr<Output> tilering::compileModule(ModuleOp module, Emit emit,
                                          const CompileOptions &options) {
  // The variants of a kernel would each say the same.
  std::set<std::pair<const void *, std::string>> said;
  ScopedDiagnosticHandler dropRepeats(
      module.getContext(), [&](Diagnostic &diagnostic) {
        const void *place = diagnostic.getLocation().getAsOpaquePointer();
        return failure(said.emplace(place, diagnostic.str()).second);
      });
  if (failed(convertTensors(module)) ||
      (!options.grid.empty() && failed(addGrids(module, options.grid))))
    return failure();
  bool hasHost = hasHostFunctions(module);
  bool hasKernels = !module.getOps<tile::KernelOp>().empty();
  if (emit == Emit::Runnable)
    emit = hasHost ? Emit::Object : Emit::Bundle;
  if (!hasKernels && !(hasHost && (emit == Emit::Tile || emit == Emit::Object)))
    return module.emitError("there is no 'tile.kernel' to compile");
  if ((emit == Emit::Object && !hasHost && failed(addLaunchers(module))) ||
      failed(lower(module, emit, options)))
    return failure();

  if (emit >= Emit::NVVM) {
    if (!hasKernels)
      return translateHost(findHostModule(module), Bundle());
    // The pipeline puts its module last.
    auto kernels = cast<gpu::GPUModuleOp>(module.getBody()->back());
    if (options.libdevice)
      setLibdevice(kernels, *options.libdevice);
    if (emit != Emit::NVVM)
      return translate(kernels, emit, options);
  }
  Output output;
  llvm::raw_string_ostream os(output.contents);
  if (options.printsLocations)
    module->print(os, OpPrintingFlags().enableDebugInfo());
  else
    os << module << '\n';
  return output;
}
