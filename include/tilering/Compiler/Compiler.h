//===- Compiler.h - From a module to any output -----------------*- C++ -*-===//

#ifndef TILERING_COMPILER_COMPILER_H
#define TILERING_COMPILER_COMPILER_H

#include "mlir/IR/BuiltinOps.h"
#include "tilering/Compiler/Options.h"

namespace tilering {

/// Lowers a verified `module` in place, and translates it. Each diagnostic is
/// emitted once.
mlir::FailureOr<Output> compileModule(mlir::ModuleOp module, Emit emit,
                                      const CompileOptions &options);

} // namespace tilering

#endif // TILERING_COMPILER_COMPILER_H
