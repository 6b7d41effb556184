//===- FlattenArguments.h - Arguments by field ------------------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_TILE_TRANSFORMS_FLATTENARGUMENTS_H
#define TILERING_LIB_DIALECT_TILE_TRANSFORMS_FLATTENARGUMENTS_H

#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering::tile {

/// Replaces each aggregate argument with one argument for each of its leaves,
/// which the body packs again.
void flattenArguments(KernelOp kernel);

} // namespace tilering::tile

#endif // TILERING_LIB_DIALECT_TILE_TRANSFORMS_FLATTENARGUMENTS_H
