//===- Tidy.h - Removes what translating left over --------------*- C++ -*-===//

#ifndef TILERING_LIB_TARGET_TILEIR_TIDY_H
#define TILERING_LIB_TARGET_TILEIR_TIDY_H

#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering::importer {

/// Removes unused and repeated ops and facts from a verified kernel, and
/// computes places and bounds in `index` where that changes nothing.
void tidy(tile::KernelOp kernel);

} // namespace tilering::importer

#endif // TILERING_LIB_TARGET_TILEIR_TIDY_H
