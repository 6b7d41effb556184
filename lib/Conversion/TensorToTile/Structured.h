//===- Structured.h - What a structured op computes -------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_TENSORTOTILE_STRUCTURED_H
#define TILERING_LIB_CONVERSION_TENSORTOTILE_STRUCTURED_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "tilering/Analysis/ArrayWindow.h"

namespace tilering::fusion {

/// Returns the indexing map of the outputs of `op`.
inline mlir::AffineMap getOutputMap(mlir::linalg::LinalgOp op) {
  return op.getMatchingIndexingMap(op.getDpsInitOperand(0));
}

/// Returns the loops of `op` that its outputs do not depend on.
llvm::SmallVector<unsigned> getReducedLoops(mlir::linalg::LinalgOp op);

/// Returns the first operand with a dimension that is exactly `loop`, and that
/// dimension. The op's verifier has made sure of one.
std::pair<mlir::OpOperand *, unsigned>
findOperandAlong(mlir::linalg::LinalgOp op, unsigned loop);

/// Returns true if `op` only moves the elements of one operand.
bool onlyMoves(mlir::linalg::LinalgOp op);

/// Returns false for an output of a structured op that only gives its shape.
bool readsElements(mlir::OpOperand &use);

/// Returns a number that a dimension of `shaped` never exceeds.
int64_t getSizeBound(mlir::Value shaped, int64_t dim);

/// A structured op that sums products of its two inputs.
struct Product {
  static std::optional<Product> match(mlir::linalg::LinalgOp op);

  /// A loop that only the first input follows, one that only the second does,
  /// and one that is summed over.
  unsigned m, n, k;
  /// The values of the body to multiply, less a widening that both have.
  std::array<mlir::Value, 2> factors;
};

/// Returns true if a `Product` is in `op`.
bool holdsProduct(mlir::Operation *op);

} // namespace tilering::fusion

#endif // TILERING_LIB_CONVERSION_TENSORTOTILE_STRUCTURED_H
