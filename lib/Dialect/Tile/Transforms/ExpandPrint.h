//===- ExpandPrint.h - Printing from one thread -----------------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_TILE_TRANSFORMS_EXPANDPRINT_H
#define TILERING_LIB_DIALECT_TILE_TRANSFORMS_EXPANDPRINT_H

#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering::tile {

/// Replaces `print` with calls of `gpu.printf` by one thread. If it has a tile,
/// `buffer` holds that, in elements that memory can.
void expandPrint(PrintOp print, mlir::Value buffer);

} // namespace tilering::tile

#endif // TILERING_LIB_DIALECT_TILE_TRANSFORMS_EXPANDPRINT_H
