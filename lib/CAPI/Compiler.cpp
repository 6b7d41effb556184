//===- Compiler.cpp - Compiles kernels from C -----------------------------===//

#include "tilering-c/Compiler.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "tilering/Chip/Chip.h"
#include "tilering/Compiler/Compiler.h"
#include "tilering/Compiler/Source.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace tilering;

DEFINE_C_API_PTR_METHODS(TileRingOptions, CompileOptions)

TileRingOptions tileRingOptionsCreate(MlirStringRef target) {
  return wrap(new CompileOptions{.target = unwrap(target).str()});
}

void tileRingOptionsDestroy(TileRingOptions options) { delete unwrap(options); }

void tileRingOptionsSetStages(TileRingOptions options, unsigned stages) {
  unwrap(options)->stages = stages;
}

void tileRingOptionsSetWarpSpecialize(TileRingOptions options, bool enable) {
  unwrap(options)->warpSpecialize = enable;
}

void tileRingOptionsSetPtxas(TileRingOptions options, MlirStringRef path) {
  unwrap(options)->ptxas = unwrap(path).str();
}

void tileRingOptionsSetLibdevice(TileRingOptions options, MlirStringRef path) {
  unwrap(options)->libdevice = unwrap(path).str();
}

/// Runs `work` as the tools do: on a deep stack, and with diagnostics that do
/// not repeat their op in a note.
static void runInContext(MLIRContext *context, function_ref<void()> work) {
  bool printedOps = context->shouldPrintOpOnDiagnostic();
  context->printOpOnDiagnostic(false);
  runOnDeepStack(work);
  context->printOpOnDiagnostic(printedOps);
}

MlirModule tileRingModuleCreateParse(MlirContext context, MlirStringRef source,
                                     MlirStringRef name) {
  std::unique_ptr<llvm::MemoryBuffer> admitted = admitSource(
      {unwrap(source), unwrap(name)}, [&](const SourceFault &fault) {
        emitError(FileLineColLoc::get(unwrap(context), unwrap(name), fault.line,
                                      fault.column),
                  fault.message);
      });
  if (!admitted)
    return {};
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(admitted), SMLoc());
  ModuleOp module;
  runInContext(unwrap(context), [&] {
    module = parseSourceFile<ModuleOp>(sources, unwrap(context)).release();
  });
  return wrap(module);
}

static std::optional<Emit> getEmit(TileRingOutput output) {
  switch (output) {
  case TileRingOutputTile:
    return Emit::Tile;
  case TileRingOutputRing:
    return Emit::Ring;
  case TileRingOutputTma:
    return Emit::Tma;
  case TileRingOutputNVVM:
    return Emit::NVVM;
  case TileRingOutputLLVM:
    return Emit::LLVM;
  case TileRingOutputPtx:
    return Emit::Ptx;
  case TileRingOutputBundle:
    return Emit::Bundle;
  }
  return std::nullopt;
}

static FailureOr<std::string> compileCopy(ModuleOp module,
                                          const CompileOptions &options,
                                          TileRingOutput output) {
  std::optional<Emit> emit = getEmit(output);
  if (!emit)
    return module.emitError("unknown kind of output");
  if (!findChip(options.target))
    return module.emitError(describeUnknownChip(options.target));
  if (failed(verify(module)))
    return failure();
  OwningOpRef<ModuleOp> copy = module.clone();
  return compileModule(*copy, *emit, options);
}

MlirLogicalResult tileRingModuleCompile(MlirModule module,
                                        TileRingOptions options,
                                        TileRingOutput output,
                                        MlirStringCallback callback,
                                        void *userData) {
  std::optional<std::string> contents;
  runInContext(unwrap(module).getContext(), [&] {
    contents = compileCopy(unwrap(module), *unwrap(options), output);
  });
  if (contents)
    callback(wrap(StringRef(*contents)), userData);
  return wrap(success(contents.has_value()));
}
