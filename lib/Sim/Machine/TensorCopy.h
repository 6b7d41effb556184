//===- TensorCopy.h - Moves one box of a tensor -----------------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_MACHINE_TENSORCOPY_H
#define TILERING_LIB_SIM_MACHINE_TENSORCOPY_H

#include "Machine/TensorBox.h"

namespace tilering::sim {

/// A `cp.async.bulk.tensor` or its reducing form, with its operands' values.
struct TensorCopy {
  /// Checks the operands, as those of `lane`, and lists what is to be moved.
  llvm::Expected<AsyncCopy> plan(Warp &warp, unsigned lane) const;

  TensorBox box;
  Location shared;
  bool isLoad;
  std::optional<Reduction::Kind> reduction;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_TENSORCOPY_H
