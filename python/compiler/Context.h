//===- Context.h - An MLIR context that keeps its diagnostics ---*- C++ -*-===//

#ifndef TILERING_PYTHON_COMPILER_CONTEXT_H
#define TILERING_PYTHON_COMPILER_CONTEXT_H

#include "mlir-c/Diagnostics.h"
#include <stdexcept>
#include <string>
#include <vector>

namespace tilering::python {

struct Place {
  std::string file;
  int line, column;
};

struct Diagnostic {
  MlirDiagnosticSeverity severity;
  std::string message;
  /// The place and then its callers; empty if it is unknown.
  std::vector<Place> places;
  std::vector<Diagnostic> notes;
};

/// Has the dialects loaded, and owns its modules. It uses nothing of Python, so
/// diagnostics may arrive without the GIL.
class Context {
public:
  Context();
  Context(const Context &) = delete;
  Context &operator=(const Context &) = delete;
  ~Context();

  MlirContext get() const { return context; }

  /// Returns `module`, which may be null.
  MlirModule adopt(MlirModule module);

  const std::vector<Diagnostic> &getDiagnostics() const { return diagnostics; }

  /// Throws the diagnostic of a checked constructor that has returned null.
  template <typename Handle>
  Handle check(Handle handle) const {
    if (!handle.ptr)
      throw std::invalid_argument(diagnostics.back().message);
    return handle;
  }

private:
  MlirContext context;
  std::vector<MlirModule> modules;
  std::vector<Diagnostic> diagnostics;
};

/// An `MlirStringCallback` whose data is a `std::string`.
void appendToString(MlirStringRef part, void *string);

} // namespace tilering::python

#endif // TILERING_PYTHON_COMPILER_CONTEXT_H
