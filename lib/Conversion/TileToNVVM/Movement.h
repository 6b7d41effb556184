//===- Movement.h - Elements that change threads ----------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_TILETONVVM_MOVEMENT_H
#define TILERING_LIB_CONVERSION_TILETONVVM_MOVEMENT_H

#include "TileToNVVM/Patterns.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

namespace tilering {

/// Returns the `element` of another lane, as `shfl.sync` selects it.
mlir::Value emitShuffle(mlir::ImplicitLocOpBuilder &b, mlir::Value element,
                        mlir::Value lane, mlir::NVVM::ShflKind kind);

/// Changes the layout of a tile by way of the buffer `scratch`.
llvm::SmallVector<mlir::Value> emitTransit(ThreadBuilder &b,
                                           mlir::ValueRange registers,
                                           const Layout &from, const Layout &to,
                                           mlir::Value scratch);

} // namespace tilering

#endif // TILERING_LIB_CONVERSION_TILETONVVM_MOVEMENT_H
