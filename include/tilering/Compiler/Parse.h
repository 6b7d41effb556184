//===- Parse.h - From any input to a module ---------------------*- C++ -*-===//

#ifndef TILERING_COMPILER_PARSE_H
#define TILERING_COMPILER_PARSE_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/SourceMgr.h"

namespace tilering {

/// Returns the verified module that the main buffer of `sources` holds as MLIR
/// text, MLIR bytecode or CUDA Tile IR bytecode. Emits an error and returns
/// null if it holds none. The buffer should have passed `admitSource`.
mlir::OwningOpRef<mlir::ModuleOp> parseModule(const llvm::SourceMgr &sources,
                                              mlir::MLIRContext *context);

} // namespace tilering

#endif // TILERING_COMPILER_PARSE_H
