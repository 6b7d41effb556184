//===- Outline.h - Helpers as functions -------------------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_KERNELTOLLVM_OUTLINE_H
#define TILERING_LIB_CONVERSION_KERNELTOLLVM_OUTLINE_H

#include "mlir/IR/SymbolTable.h"

namespace tilering {

/// Returns a name that is an identifier of PTX and, thanks to `prefix`, means
/// nothing else there.
std::string getPtxName(llvm::StringRef prefix, llvm::StringRef name);

/// Replaces each `tile.helper` in the module of `symbols` with a call of an
/// internal function there.
void outlineHelpers(mlir::SymbolTable &symbols);

} // namespace tilering

#endif // TILERING_LIB_CONVERSION_KERNELTOLLVM_OUTLINE_H
