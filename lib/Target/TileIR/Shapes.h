//===- Shapes.h - Rearranges tiles and scalars alike ------------*- C++ -*-===//
//
// A tile of rank 0 in Tile IR is a scalar in `tile`.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_TARGET_TILEIR_SHAPES_H
#define TILERING_LIB_TARGET_TILEIR_SHAPES_H

#include "mlir/IR/Builders.h"

namespace tilering::importer {

using Shape = llvm::ArrayRef<int64_t>;

Shape getShape(mlir::Value tile);
mlir::Type getTileType(Shape shape, mlir::Type element);

/// Returns an integer of `type`, or a tile that repeats it.
mlir::Value emitInteger(mlir::ImplicitLocOpBuilder &b, mlir::Type type,
                        int64_t value);

/// Casts integers, as signed ones, to another `element` type or to `index`.
mlir::Value emitIntegerCast(mlir::ImplicitLocOpBuilder &b, mlir::Value value,
                            mlir::Type element);

/// Returns the scalar that `tile` is known to repeat, or null.
mlir::Value emitRepeated(mlir::ImplicitLocOpBuilder &b, mlir::Value tile);

mlir::Value emitReshape(mlir::ImplicitLocOpBuilder &b, mlir::Value tile,
                        Shape shape);

/// Repeats a scalar, or a tile along its dimensions of extent 1.
mlir::Value emitBroadcast(mlir::ImplicitLocOpBuilder &b, mlir::Value tile,
                          Shape shape);

mlir::Value emitPermute(mlir::ImplicitLocOpBuilder &b, mlir::Value tile,
                        llvm::ArrayRef<int64_t> permutation);

} // namespace tilering::importer

#endif // TILERING_LIB_TARGET_TILEIR_SHAPES_H
