//===- Compiler.cpp - Compiles kernels from C -----------------------------===//

#include "tilering-c/Compiler.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/Verifier.h"
#include "tilering/Chip/Chip.h"
#include "tilering/Compiler/Compiler.h"
#include "tilering/Compiler/Parse.h"
#include "tilering/Compiler/Source.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/SourceMgr.h"

#include <cstdlib>
#include <mutex>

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

namespace {
/// Handlers of signals belong to the whole process, which is not ours. So they
/// are installed only while some thread compiles.
class CrashHandlers {
public:
  CrashHandlers() {
    std::scoped_lock lock(mutex);
    if (users++ != 0)
      return;
    llvm::CrashRecoveryContext::Enable();
    // LLVM would end some fatal errors with `exit`, which nothing catches.
    llvm::install_fatal_error_handler([](void *, const char *reason, bool) {
      llvm::errs() << "LLVM ERROR: " << reason << '\n';
      std::abort();
    });
  }
  CrashHandlers(const CrashHandlers &) = delete;
  CrashHandlers &operator=(const CrashHandlers &) = delete;
  ~CrashHandlers() {
    std::scoped_lock lock(mutex);
    if (--users != 0)
      return;
    llvm::remove_fatal_error_handler();
    llvm::CrashRecoveryContext::Disable();
  }

private:
  static inline std::mutex mutex;
  static inline unsigned users = 0;
};
} // namespace

/// Reports a crash of `work` as an error at `loc`. What it held is leaked.
static void runSurvivingCrash(Location loc, function_ref<void()> work) {
  DiagnosticEngine &engine = loc.getContext()->getDiagEngine();
  auto takeHandlerId = [&] {
    auto id = engine.registerHandler([](Diagnostic &) { return failure(); });
    engine.eraseHandler(id);
    return id;
  };
  DiagnosticEngine::HandlerID firstId = takeHandlerId();
  const void *trace = llvm::SavePrettyStackState();
  CrashHandlers handlers;
  if (llvm::CrashRecoveryContext().RunSafely(work))
    return;

  // These point into the frames that were abandoned.
  llvm::RestorePrettyStackState(trace);
  for (auto id = takeHandlerId(); id > firstId; --id)
    engine.eraseHandler(id);
  emitError(loc, "the compiler has crashed, which is a bug of TileRing; the "
                 "standard error may say more");
}

/// Runs `work` as the tools do: on a deep stack, and with diagnostics that do
/// not repeat their op in a note.
static void runInContext(Location loc, function_ref<void()> work) {
  MLIRContext *context = loc.getContext();
  bool printedOps = context->shouldPrintOpOnDiagnostic();
  context->printOpOnDiagnostic(false);
  runOnDeepStack([&] { runSurvivingCrash(loc, work); });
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
  runInContext(FileLineColLoc::get(unwrap(context), unwrap(name), 0, 0), [&] {
    module = parseModule(sources, unwrap(context)).release();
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
  case TileRingOutputObject:
  case TileRingOutputHeader:
    return Emit::Object;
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
  FailureOr<Output> files = compileModule(*copy, *emit, options);
  if (failed(files))
    return failure();
  return std::move(output == TileRingOutputHeader ? files->header
                                                  : files->contents);
}

MlirLogicalResult tileRingModuleCompile(MlirModule module,
                                        TileRingOptions options,
                                        TileRingOutput output,
                                        MlirStringCallback callback,
                                        void *userData) {
  std::optional<std::string> contents;
  runInContext(unwrap(module).getLoc(), [&] {
    contents = compileCopy(unwrap(module), *unwrap(options), output);
  });
  if (contents)
    callback(wrap(StringRef(*contents)), userData);
  return wrap(success(contents.has_value()));
}
