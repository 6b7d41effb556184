//===- Cursors.h - Cursors as integers --------------------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_RINGTOTMA_CURSORS_H
#define TILERING_LIB_CONVERSION_RINGTOTMA_CURSORS_H

#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering {

/// The stage that a cursor is at, and the parity of its laps. Both are `i32`.
struct CursorParts {
  mlir::Value index, parity;
};

/// Rewrites all that makes and carries cursors to work on integers. The ops
/// of the protocol are left with cursors that `getCursorParts` can take apart.
mlir::LogicalResult splitCursors(tile::KernelOp kernel);

CursorParts getCursorParts(mlir::ImplicitLocOpBuilder &b, mlir::Value cursor);

} // namespace tilering

#endif // TILERING_LIB_CONVERSION_RINGTOTMA_CURSORS_H
