//===- Views.h - Arrays in global memory ------------------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_TILETONVVM_VIEWS_H
#define TILERING_LIB_CONVERSION_TILETONVVM_VIEWS_H

#include "mlir/IR/Builders.h"

namespace tilering {

/// Where an array lies. Sizes and strides are `index` values, and are constants
/// where the type knows them.
struct ArrayFields {
  static ArrayFields of(mlir::ImplicitLocOpBuilder &b, mlir::Value array);

  /// Returns a global pointer to the first element.
  mlir::Value emitFirst(mlir::ImplicitLocOpBuilder &b) const;

  /// Returns `pointer` plus `count` elements.
  mlir::Value emitStep(mlir::ImplicitLocOpBuilder &b, mlir::Value pointer,
                       mlir::Value count) const;

  mlir::Type elementType;
  mlir::Value buffer, offset;
  llvm::SmallVector<mlir::Value> sizes, strides;
};

/// An element of an array, which may be accessed only if it `isInside`.
struct ElementPlace {
  /// Moves by `position`, a signed integer, along a dimension of `array`.
  void advance(mlir::ImplicitLocOpBuilder &b, const ArrayFields &array,
               int64_t dim, mlir::Value position);
  void require(mlir::ImplicitLocOpBuilder &b, mlir::Value condition);

  mlir::Value pointer, isInside;
};

} // namespace tilering

#endif // TILERING_LIB_CONVERSION_TILETONVVM_VIEWS_H
