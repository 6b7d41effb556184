//===- TensorBox.h - The part of a tensor that a copy selects ---*- C++ -*-===//

#ifndef TILERING_LIB_SIM_MACHINE_TENSORBOX_H
#define TILERING_LIB_SIM_MACHINE_TENSORBOX_H

#include "Machine/TensorMap.h"
#include "Machine/Warp.h"

namespace tilering::sim {

/// A box is a list of rows along the innermost dimension. In the im2col mode
/// each row holds channels of one pixel.
struct TensorBox {
  /// Reads the map, and checks the box against it, as operands of `lane`.
  llvm::Expected<TensorMap> readMap(Warp &warp, unsigned lane) const;

  /// Returns for each row the global address of the tensor's row that it lies
  /// in, unless that is outside the tensor.
  std::vector<std::optional<uint64_t>>
  locateRows(const TensorMap &tensor) const;

  Location map;
  bool isIm2col;
  llvm::SmallVector<int64_t, TensorMap::maxRank> coordinates;
  /// The filter's tap in the im2col mode, from dimension 1 up.
  TensorMap::Corner offsets = {};
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_TENSORBOX_H
