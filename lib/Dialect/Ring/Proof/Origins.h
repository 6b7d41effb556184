//===- Origins.h - What a pointer may point into ----------------*- C++ -*-===//
//
// The passes that make schedules have an analysis of their own for this. A
// fault in that one must not blind the proof as well.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_DIALECT_RING_PROOF_ORIGINS_H
#define TILERING_LIB_DIALECT_RING_PROOF_ORIGINS_H

#include "tilering/Dialect/Ring/IR/Ring.h"
#include "llvm/ADT/SetVector.h"

namespace tilering::proof {

/// A read or a write of memory by an op. To free a buffer counts as a write.
struct Touch {
  mlir::Value pointer;
  bool isWrite;
};

/// Returns what `op` itself touches, other than its own scratch buffer.
llvm::SmallVector<Touch, 2> getTouches(mlir::Operation *op);

/// Returns the values that control flow may pass on as `value`.
llvm::SmallVector<mlir::Value> getPassedValues(mlir::Value value);

class Origins {
public:
  explicit Origins(tile::KernelOp kernel);

  /// Returns the arguments, rings and buffers that `pointer` may point into,
  /// and the reads from memory that it may come out of.
  llvm::SmallVector<mlir::Value, 1> get(mlir::Value pointer);

  /// Returns true if a pointer into `origin` goes into memory or an integer.
  bool isHidden(mlir::Value origin) const {
    return hiddenOrigins.contains(origin);
  }

private:
  llvm::SmallVector<mlir::Value> getSources(mlir::Value pointer) const;

  /// Stands for all of the memory that the launch adds.
  mlir::Value dynamicMemory;
  /// The pointers that go into memory or into integers.
  llvm::SmallVector<mlir::Value> hidden;
  llvm::DenseSet<mlir::Value> hiddenOrigins;
  llvm::DenseMap<mlir::Value, llvm::SmallVector<mlir::Value, 1>> known;
};

} // namespace tilering::proof

#endif // TILERING_LIB_DIALECT_RING_PROOF_ORIGINS_H
