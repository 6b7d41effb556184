//===- Ring.h - The ring dialect --------------------------------*- C++ -*-===//

#ifndef TILERING_DIALECT_RING_IR_RING_H
#define TILERING_DIALECT_RING_IR_RING_H

#include "tilering/Dialect/Tile/IR/Tile.h"

#include "tilering/Dialect/Ring/IR/RingDialect.h.inc"
#include "tilering/Dialect/Ring/IR/RingEnums.h.inc"

#define GET_TYPEDEF_CLASSES
#include "tilering/Dialect/Ring/IR/RingTypes.h.inc"

#define GET_OP_CLASSES
#include "tilering/Dialect/Ring/IR/RingOps.h.inc"

namespace tilering::ring {

/// Returns the op that divides `kernel` into roles, or null.
SpecializeOp getSpecialization(tile::KernelOp kernel);

/// Returns the value by which `user` can refer to `value`, which its role or
/// the kernel's body defines. From the body into a role that is a capture.
mlir::Value makeVisible(mlir::Value value, mlir::Operation *user);

/// Returns what `value` stands for if it is a capture, and otherwise `value`.
mlir::Value lookThroughCapture(mlir::Value value);

} // namespace tilering::ring

#endif // TILERING_DIALECT_RING_IR_RING_H
