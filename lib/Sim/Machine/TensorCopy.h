//===- TensorCopy.h - Moves one box of a tensor -----------------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_MACHINE_TENSORCOPY_H
#define TILERING_LIB_SIM_MACHINE_TENSORCOPY_H

#include "Machine/Warp.h"

namespace tilering::sim {

/// A `cp.async.bulk.tensor` or its reducing form, with its operands' values.
struct TensorCopy {
  /// Checks the operands, as those of `lane`, and lists what is to be moved.
  llvm::Expected<AsyncCopy> plan(Warp &warp, unsigned lane) const;

  bool isLoad;
  std::optional<Reduction::Kind> reduction;
  Location map;
  Location shared;
  llvm::SmallVector<int64_t, 5> coordinates;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_TENSORCOPY_H
