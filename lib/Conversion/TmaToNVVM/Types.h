//===- Types.h - The tma types in LLVM --------------------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_TMATONVVM_TYPES_H
#define TILERING_LIB_CONVERSION_TMATONVVM_TYPES_H

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Transforms/DialectConversion.h"

namespace tilering {

/// Converts the types of the tma dialect and the aggregates, and leaves all
/// others as they are.
class TmaTypeConverter : public mlir::TypeConverter {
public:
  explicit TmaTypeConverter(mlir::MLIRContext *context);

  /// Converts the rest, where LLVM's own ops have to hold them.
  const mlir::LLVMTypeConverter &getLLVMConverter() const { return llvm; }

  /// Returns the LLVM type of a field or an element, or null if it has none.
  mlir::Type getStoredType(mlir::Type type) const;

  /// Returns true if `op` has only converted types, in its regions' arguments
  /// and its signature too.
  bool hasLegalTypes(mlir::Operation *op) const;

private:
  mlir::Type convertAggregate(mlir::Type aggregate) const;

  mlir::LLVMTypeConverter llvm;
};

/// Returns `value` as `type`, by a cast that a later conversion cancels.
mlir::Value castTo(mlir::OpBuilder &builder, mlir::Location loc,
                   mlir::Type type, mlir::Value value);

/// Adds a pattern that converts the types of any op that only passes values on.
void populateRetypingPattern(const TmaTypeConverter &converter,
                             mlir::RewritePatternSet &patterns);

} // namespace tilering

#endif // TILERING_LIB_CONVERSION_TMATONVVM_TYPES_H
