//===- Dependents.h - What may differ between blocks ------------*- C++ -*-===//

#ifndef TILERING_ANALYSIS_DEPENDENTS_H
#define TILERING_ANALYSIS_DEPENDENTS_H

#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering {

/// The values of a kernel that may differ between two blocks in which only the
/// results of some source ops are known to. What is read from memory that the
/// kernel writes counts as a source too.
class Dependents {
public:
  Dependents(tile::KernelOp kernel,
             llvm::function_ref<bool(mlir::Operation *)> isSource);

  bool contains(mlir::Value value) const { return values.contains(value); }
  bool containsOperandOf(mlir::Operation *op) const;

  /// Returns true if `op` is a loop or a branch that may go different ways.
  bool diverges(mlir::Operation *op) const { return divergent.contains(op); }
  /// Returns the outermost such op around `op`, or null.
  mlir::Operation *findDivergenceAround(mlir::Operation *op) const;

private:
  void follow(mlir::OpOperand &use);

  llvm::SetVector<mlir::Value> values;
  llvm::DenseSet<mlir::Operation *> divergent;
};

} // namespace tilering

#endif // TILERING_ANALYSIS_DEPENDENTS_H
