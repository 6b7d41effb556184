//===- Arithmetic.h - The arithmetic of kernels -----------------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_TILE_TRANSFORMS_ARITHMETIC_H
#define TILERING_LIB_DIALECT_TILE_TRANSFORMS_ARITHMETIC_H

#include "mlir/IR/PatternMatch.h"

namespace tilering::tile {

/// Emits an error unless an op of `arith` or `math` can be lowered.
mlir::LogicalResult checkArithmetic(mlir::Operation *op);

/// Returns whether `op` computes with floats of `width` bits in a way that
/// `promote` can express.
bool isPromotable(mlir::Operation *op, unsigned width);

/// Replaces `op` with the same op on wider floats, and one rounding.
void promote(mlir::RewriterBase &rewriter, mlir::Operation *op);

/// Promotes all fp8 arithmetic under `root`. This must precede any folding:
/// MLIR's folders overflow to NaN or infinity where the chip saturates.
void promoteFp8Arithmetic(mlir::Operation *root);

} // namespace tilering::tile

#endif // TILERING_LIB_DIALECT_TILE_TRANSFORMS_ARITHMETIC_H
