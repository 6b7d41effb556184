//===- MapOptions.h - The options of a tensor map ---------------*- C++ -*-===//

#ifndef TILERING_DIALECT_TMA_IR_MAPOPTIONS_H
#define TILERING_DIALECT_TMA_IR_MAPOPTIONS_H

#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/SmallVector.h"

namespace tilering::tma {

/// All that a `!tma.map` says besides its tile. Lists go outermost first.
struct MapOptions {
  bool operator==(const MapOptions &) const = default;

  llvm::SmallVector<int64_t, 4> batch;
  /// Empty unless the map is for im2col.
  llvm::SmallVector<int64_t, 3> lowerCorner, upperCorner;
  /// Empty if all are 1.
  llvm::SmallVector<int64_t, 5> steps;
  bool padsWithNaN = false;
  bool isUnsigned = false;
  int64_t promotionBytes = 128;
};

// NOLINTNEXTLINE(readability-identifier-naming): LLVM looks for this name.
llvm::hash_code hash_value(const MapOptions &options);

} // namespace tilering::tma

#endif // TILERING_DIALECT_TMA_IR_MAPOPTIONS_H
