//===- Slice.h - The part of a kernel that a role needs ---------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_RING_TRANSFORMS_SLICE_H
#define TILERING_LIB_DIALECT_RING_TRANSFORMS_SLICE_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SetVector.h"

namespace tilering::ring {

/// A set of ops with all that they depend on: the definitions of their
/// operands, the ops around them, and the values that control flow forwards.
/// A loop is in the slice with only those carried values that it needs.
class Slice {
public:
  /// The slice stays within the body of `scope`.
  explicit Slice(mlir::Operation *scope) : scope(scope) {}

  void add(mlir::Operation *op);
  /// Adds what decides whether and how often `op` runs, but not `op`.
  void addControlOf(mlir::Operation *op);

  bool contains(mlir::Operation *op) const { return ops.contains(op); }
  /// The ops in the order of their addition.
  llvm::ArrayRef<mlir::Operation *> getOps() const { return ops.getArrayRef(); }

  /// Clones the slice's part of `block`, less its terminator. Carried values
  /// that it does not need become poison. `cloneOther` sees each op first, and
  /// returns true if it has dealt with it.
  void clone(mlir::Block &block, mlir::OpBuilder &builder,
             mlir::IRMapping &mapping,
             llvm::function_ref<bool(mlir::Operation *)> cloneOther) const;

private:
  void visit(mlir::Operation *op);
  mlir::Operation *cloneShell(mlir::Operation &op, mlir::OpBuilder &builder,
                              mlir::IRMapping &mapping) const;

  mlir::Operation *scope;
  llvm::SetVector<mlir::Operation *> ops;
  llvm::DenseSet<mlir::Value> values;
  llvm::DenseSet<mlir::OpOperand *> operands;
  llvm::SmallVector<mlir::OpOperand *> worklist;
};

} // namespace tilering::ring

#endif // TILERING_LIB_DIALECT_RING_TRANSFORMS_SLICE_H
