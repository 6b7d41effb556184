//===- Threads.h - Telling threads apart ------------------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_COMMON_THREADS_H
#define TILERING_LIB_CONVERSION_COMMON_THREADS_H

#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/IR/Builders.h"
#include "tilering/Interfaces/ThreadGroup.h"

namespace tilering {

/// Where a thread is within its kernel body or role, as `i32` values.
struct ThreadPlace {
  mlir::Value lane;
  /// The warp within its instance.
  mlir::Value warp;
  mlir::Value instance;
};

/// Computes a `ThreadPlace` once for each kernel, role or function, at its
/// start. Outside a kernel or a role, the group is the whole block.
class ThreadPlaces {
public:
  /// Returns the place of the threads that run `op`.
  ThreadPlace get(mlir::OpBuilder &builder, mlir::Operation *op);

private:
  llvm::DenseMap<mlir::Operation *, ThreadPlace> places;
};

/// Passes an `i32` that all lanes have through a shuffle. ptxas then knows it
/// to be uniform, and keeps what follows from it in uniform registers.
mlir::Value emitUniform(mlir::ImplicitLocOpBuilder &b, mlir::Value value);

/// Returns the index of the warp in its block, as a uniform value.
mlir::Value emitWarpInBlock(mlir::ImplicitLocOpBuilder &b);

mlir::Value emitI32(mlir::ImplicitLocOpBuilder &b, int64_t value);

mlir::LLVM::LLVMPointerType getSharedPointerType(mlir::MLIRContext *context);

/// Returns `pointer` plus `count` elements of `type`.
mlir::Value emitOffset(mlir::ImplicitLocOpBuilder &b, mlir::Value pointer,
                       mlir::Type type, mlir::Value count);

} // namespace tilering

#endif // TILERING_LIB_CONVERSION_COMMON_THREADS_H
