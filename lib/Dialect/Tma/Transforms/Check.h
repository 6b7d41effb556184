//===- Check.h - The parts of --tma-check -----------------------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_TMA_TRANSFORMS_CHECK_H
#define TILERING_LIB_DIALECT_TMA_TRANSFORMS_CHECK_H

#include "mlir/IR/BuiltinOps.h"
#include "tilering/Dialect/Tma/IR/Tma.h"

namespace tilering::tma {

/// Returns the values that may become `value` unchanged, within its function.
llvm::SmallVector<mlir::Value> getSources(mlir::Value value);

/// Checks the operands that are constants, and the addresses that follow from
/// constants.
mlir::LogicalResult checkConstants(mlir::ModuleOp module);

/// Checks that no pointer into the cluster is seen to become the block's own.
mlir::LogicalResult checkLaundering(mlir::ModuleOp module);

} // namespace tilering::tma

#endif // TILERING_LIB_DIALECT_TMA_TRANSFORMS_CHECK_H
