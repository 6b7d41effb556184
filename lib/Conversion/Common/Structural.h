//===- Structural.h - Converting types through control flow -----*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_COMMON_STRUCTURAL_H
#define TILERING_LIB_CONVERSION_COMMON_STRUCTURAL_H

#include "mlir/Transforms/DialectConversion.h"

namespace tilering {

/// Lets the types that `converter` changes, to one value or to several, pass
/// through `scf` ops, captures and selects on one condition.
void populateStructuralConversions(const mlir::TypeConverter &converter,
                                   mlir::RewritePatternSet &patterns,
                                   mlir::ConversionTarget &target);

/// Converts all that is in `root`, and removes the casts that this leaves.
mlir::LogicalResult convertWhole(mlir::Operation *root,
                                 const mlir::ConversionTarget &target,
                                 mlir::RewritePatternSet patterns);

} // namespace tilering

#endif // TILERING_LIB_CONVERSION_COMMON_STRUCTURAL_H
