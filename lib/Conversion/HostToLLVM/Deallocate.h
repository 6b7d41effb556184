//===- Deallocate.h - Frees the temporaries ---------------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_HOSTTOLLVM_DEALLOCATE_H
#define TILERING_LIB_CONVERSION_HOSTTOLLVM_DEALLOCATE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/PassManager.h"

namespace tilering::host {

using PipelineRunner = llvm::function_ref<mlir::LogicalResult(
    mlir::OpPassManager &, mlir::Operation *)>;

/// Frees each allocation that `function` does not return, after its last use.
mlir::LogicalResult deallocate(mlir::func::FuncOp function, PipelineRunner run);

} // namespace tilering::host

#endif // TILERING_LIB_CONVERSION_HOSTTOLLVM_DEALLOCATE_H
