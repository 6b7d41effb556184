//===- Export.h - Host functions for the runtime ----------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_HOSTTOLLVM_EXPORT_H
#define TILERING_LIB_CONVERSION_HOSTTOLLVM_EXPORT_H

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tilering::host {

/// Moves the body of `function`, which is left without one, to a function of
/// `module` as a `TileRingFunctionCode` has it, and adds that code. Its
/// launches then name their kernels as the bundle does.
mlir::LogicalResult exportFunction(mlir::func::FuncOp function,
                                   mlir::ModuleOp module,
                                   const mlir::LLVMTypeConverter &converter,
                                   mlir::SymbolTableCollection &symbols);

} // namespace tilering::host

#endif // TILERING_LIB_CONVERSION_HOSTTOLLVM_EXPORT_H
