//===- CompileSource.cpp - Compiling with printed diagnostics -------------===//

#include "Tools.h"
#include "tilering/Compiler/Compiler.h"
#include "tilering/Compiler/Parse.h"
#include "tilering/Compiler/Source.h"
#include "tilering/Pipelines/Pipelines.h"
#include "tilering/Target/Target.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace tilering;

static FailureOr<Output>
compileAdmitted(std::unique_ptr<llvm::MemoryBuffer> source, Emit emit,
                CompileOptions options) {
  // Its locations are the only link to the source of such a kernel.
  options.printsLocations = emit == Emit::Tile && isTileIR(source->getBuffer());
  DialectRegistry registry;
  registerDialects(registry);
  registerTranslations(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);

  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(source), SMLoc());
  SourceMgrDiagnosticHandler handler(sources, &context);
  OwningOpRef<ModuleOp> module = parseModule(sources, &context);
  if (!module)
    return failure();
  return compileModule(*module, emit, options);
}

std::optional<Output> tools::compileSource(llvm::MemoryBufferRef source,
                                           Emit emit,
                                           const CompileOptions &options) {
  std::optional<Output> output;
  if (std::unique_ptr<llvm::MemoryBuffer> admitted = admitSource(source))
    runOnDeepStack(
        [&] { output = compileAdmitted(std::move(admitted), emit, options); });
  return output;
}
