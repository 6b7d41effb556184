//===- DropTokens.h - From tokens to program order --------------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_TILE_TRANSFORMS_DROPTOKENS_H
#define TILERING_LIB_DIALECT_TILE_TRANSFORMS_DROPTOKENS_H

#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering::tile {

/// Removes all tokens, and leaves each access where it stands.
mlir::LogicalResult dropTokens(KernelOp kernel);

} // namespace tilering::tile

#endif // TILERING_LIB_DIALECT_TILE_TRANSFORMS_DROPTOKENS_H
