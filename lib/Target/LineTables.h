//===- LineTables.h - Source locations in PTX -------------------*- C++ -*-===//

#ifndef TILERING_LIB_TARGET_LINETABLES_H
#define TILERING_LIB_TARGET_LINETABLES_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace tilering {

/// Rewrites the locations in `function` so that they reach the PTX as `.file`
/// and `.loc`. An op of an inlined function gets its place in that function.
void addLineTable(mlir::LLVM::LLVMFuncOp function);

} // namespace tilering

#endif // TILERING_LIB_TARGET_LINETABLES_H
