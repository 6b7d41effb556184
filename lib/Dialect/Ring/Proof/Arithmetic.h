//===- Arithmetic.h - Integer ops as terms ----------------------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_RING_PROOF_ARITHMETIC_H
#define TILERING_LIB_DIALECT_RING_PROOF_ARITHMETIC_H

#include "Term.h"
#include "mlir/IR/Operation.h"

namespace tilering::proof {

/// Returns the range of an integer type. An `i1` is 0 or 1, and others are
/// signed.
Interval getRange(mlir::Type type);

/// Returns the result of an op of `arith` on scalar integers, or null if terms
/// cannot express it. `unknown` stands for it in the cases that they cannot.
Term translateArithmetic(mlir::Operation *op, llvm::ArrayRef<Term> operands,
                         Term unknown);

} // namespace tilering::proof

#endif // TILERING_LIB_DIALECT_RING_PROOF_ARITHMETIC_H
