//===- Arithmetic.h - The arithmetic of kernels -----------------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_TILE_TRANSFORMS_ARITHMETIC_H
#define TILERING_LIB_DIALECT_TILE_TRANSFORMS_ARITHMETIC_H

#include "mlir/IR/Operation.h"

namespace tilering::tile {

/// Emits an error unless an op of `arith` or `math` can be lowered.
mlir::LogicalResult checkArithmetic(mlir::Operation *op);

} // namespace tilering::tile

#endif // TILERING_LIB_DIALECT_TILE_TRANSFORMS_ARITHMETIC_H
