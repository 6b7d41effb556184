//===- Carriers.h - What can hold a pointer ---------------------*- C++ -*-===//
//
// Pointers keep their types in aggregates (tuples, LLVM structs and LLVM
// arrays) and in memory. Memory has one layout, which is NVPTX's default:
// scalars are aligned to their size, and every pointer has 8 bytes.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_DIALECT_TMA_IR_CARRIERS_H
#define TILERING_DIALECT_TMA_IR_CARRIERS_H

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Types.h"

namespace tilering::tma {

/// The limits of an aggregate, over all its levels.
inline constexpr size_t maxFields = 4096;
inline constexpr size_t maxFieldDepth = 64;

bool isAggregate(mlir::Type type);

/// Returns the fields of an aggregate. Of an array that is over the limit it
/// returns only enough to show that.
llvm::SmallVector<mlir::Type> getFieldTypes(mlir::Type aggregate);

/// The position of a field within each of the aggregates around it.
using FieldPath = llvm::ArrayRef<int64_t>;

/// Returns a name such as "params.1.0".
std::string nameField(llvm::StringRef whole, FieldPath path);

using ErrorEmitter = llvm::function_ref<mlir::InFlightDiagnostic()>;

bool fitsLimits(mlir::Type type);

/// Calls `verifyLeaf` with each field of `type` that is no aggregate, or with
/// `type` itself. Emits an error for an aggregate that is over the limits.
mlir::LogicalResult verifyLeaves(
    ErrorEmitter emitError, mlir::Type type,
    llvm::function_ref<mlir::LogicalResult(mlir::Type, FieldPath)> verifyLeaf);

/// Returns true if `verifyField` would pass.
bool canBeField(mlir::Type type);

/// Checks that `type` can be a field of an aggregate, or an element in memory.
mlir::LogicalResult verifyField(ErrorEmitter emitError, mlir::Type type);
mlir::LogicalResult verifyElement(ErrorEmitter emitError, mlir::Type type);

/// Checks that a kernel's parameter holds no pointer to memory that exists only
/// once the kernel runs.
mlir::LogicalResult verifyKernelParameter(ErrorEmitter emitError,
                                          llvm::StringRef name,
                                          mlir::Type type);

struct Extent {
  int64_t bytes, alignment;
};

/// Returns the room that a value takes in memory. Its type must fit the limits.
Extent getExtent(mlir::Type element);

} // namespace tilering::tma

#endif // TILERING_DIALECT_TMA_IR_CARRIERS_H
