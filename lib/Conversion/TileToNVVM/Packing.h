//===- Packing.h - Elements as bits and words -------------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_TILETONVVM_PACKING_H
#define TILERING_LIB_CONVERSION_TILETONVVM_PACKING_H

#include "mlir/IR/Builders.h"

namespace tilering {

/// Converts an element to the type that `getStorageType` gives, and back.
mlir::Value toStorage(mlir::ImplicitLocOpBuilder &b, mlir::Value element);
mlir::Value fromStorage(mlir::ImplicitLocOpBuilder &b, mlir::Value stored,
                        mlir::Type elementType);

/// Converts between elements and one vector of their storage type.
mlir::Value packVector(mlir::ImplicitLocOpBuilder &b,
                       mlir::ValueRange elements);
llvm::SmallVector<mlir::Value> unpackVector(mlir::ImplicitLocOpBuilder &b,
                                            mlir::Value vector,
                                            mlir::Type elementType);

/// Converts between `count` elements and the `i32` words that hold them. Fewer
/// than four bytes are the low ones of a word.
llvm::SmallVector<mlir::Value> packWords(mlir::ImplicitLocOpBuilder &b,
                                         mlir::ValueRange elements);
llvm::SmallVector<mlir::Value> unpackWords(mlir::ImplicitLocOpBuilder &b,
                                           mlir::ValueRange words,
                                           mlir::Type elementType,
                                           int64_t count);

/// Converts between scalars and an LLVM struct of them.
mlir::Value packStruct(mlir::ImplicitLocOpBuilder &b, mlir::ValueRange fields);
llvm::SmallVector<mlir::Value> unpackStruct(mlir::ImplicitLocOpBuilder &b,
                                            mlir::Value packed);
mlir::Type getStructOf(mlir::TypeRange fields);

} // namespace tilering

#endif // TILERING_LIB_CONVERSION_TILETONVVM_PACKING_H
