//===- TileIRTarget.cpp - Imports CUDA Tile IR ----------------------------===//

#include "Target.h"

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"
#include "tilering/Target/TileIR.h"

using namespace mlir;
using namespace tilering;

/// MLIR's library is not instrumented, so it would not undo what the inline
/// functions of its allocators have told the sanitizer.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char *__asan_default_options() {
  return "allow_user_poisoning=0:detect_container_overflow=0";
}

llvm::Error fuzz::readInput(StringRef input) {
  // A context is slow to make, but keeps every type and location.
  constexpr unsigned inputsPerContext = 1000;
  static std::optional<MLIRContext> context;
  static unsigned inputs = 0;
  if (inputs++ % inputsPerContext == 0)
    context.emplace(MLIRContext::Threading::DISABLED);

  std::string refusal;
  ScopedDiagnosticHandler handler(
      &*context, [&](Diagnostic &diagnostic) { refusal = diagnostic.str(); });
  OwningOpRef<ModuleOp> module = importTileIR({input, "input"}, &*context);
  require(!module == !refusal.empty(), "a file is imported or has an error");
  if (!module)
    return llvm::createStringError(refusal);
  require(succeeded(verify(*module)), "an imported module verifies");
  return llvm::Error::success();
}
