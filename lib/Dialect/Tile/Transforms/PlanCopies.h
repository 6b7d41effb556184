//===- PlanCopies.h - Choosing what moves each tile -------------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_TILE_TRANSFORMS_PLANCOPIES_H
#define TILERING_LIB_DIALECT_TILE_TRANSFORMS_PLANCOPIES_H

#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering::tile {

/// Returns true if some copy that names no engine would get TMA.
bool wouldChooseTma(KernelOp kernel);

} // namespace tilering::tile

#endif // TILERING_LIB_DIALECT_TILE_TRANSFORMS_PLANCOPIES_H
