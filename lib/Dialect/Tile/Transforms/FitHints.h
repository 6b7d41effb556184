//===- FitHints.h - Hints that may not fit ----------------------*- C++ -*-===//
//
// `tile.target_hints` were tuned for another compiler, whose blocks need other
// amounts of registers and shared memory. They must not make a kernel fail or
// spill.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_DIALECT_TILE_TRANSFORMS_FITHINTS_H
#define TILERING_LIB_DIALECT_TILE_TRANSFORMS_FITHINTS_H

#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering::tile {

/// Returns the warps that `tile.target_hints` asks for if the kernel's tiles
/// fit their registers, and else `fallback`.
int64_t fitWarps(KernelOp kernel, const Chip &chip, int64_t fallback);

/// Returns the highest occupancy, up to what `tile.target_hints` asks for, that
/// leaves a block of `warps` room for the kernel's tiles.
int64_t fitOccupancy(KernelOp kernel, const Chip &chip, int64_t warps);

} // namespace tilering::tile

#endif // TILERING_LIB_DIALECT_TILE_TRANSFORMS_FITHINTS_H
