//===- TileIR.h - Imports CUDA Tile IR --------------------------*- C++ -*-===//

#ifndef TILERING_TARGET_TILEIR_H
#define TILERING_TARGET_TILEIR_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace tilering {

/// Returns a verified module with a `tile.kernel` for each kernel of
/// `bytecode`, or emits an error and returns null.
mlir::OwningOpRef<mlir::ModuleOp> importTileIR(llvm::MemoryBufferRef bytecode,
                                               mlir::MLIRContext *context);

} // namespace tilering

#endif // TILERING_TARGET_TILEIR_H
