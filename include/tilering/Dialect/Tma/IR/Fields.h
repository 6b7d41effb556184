//===- Fields.h - Following the fields of aggregates ------------*- C++ -*-===//

#ifndef TILERING_DIALECT_TMA_IR_FIELDS_H
#define TILERING_DIALECT_TMA_IR_FIELDS_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Value.h"
#include "tilering/Dialect/Tma/IR/Carriers.h"

namespace tilering::tma {

/// A value, or the field within it at a path, which is a dense array.
using Field = std::pair<mlir::Value, mlir::Attribute>;

/// Returns the field of `value` at `outer`, and within that at `inner`.
Field getField(mlir::Value value, FieldPath outer = {}, FieldPath inner = {});

FieldPath getPath(Field field);
mlir::Type getType(Field field);

/// Returns the fields of `value` that are pointers, which may be `value`
/// itself.
llvm::SmallVector<Field> getPointerFields(mlir::Value value);

/// If an op that makes or takes apart an aggregate defines `leaf`, returns the
/// field of its operand that `leaf` is.
std::optional<Field> lookThroughAggregate(Field leaf);

} // namespace tilering::tma

#endif // TILERING_DIALECT_TMA_IR_FIELDS_H
