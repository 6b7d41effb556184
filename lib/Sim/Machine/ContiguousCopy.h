//===- ContiguousCopy.h - Moves a range of bytes ----------------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_MACHINE_CONTIGUOUSCOPY_H
#define TILERING_LIB_SIM_MACHINE_CONTIGUOUSCOPY_H

#include "Machine/Warp.h"

namespace tilering::sim {

/// A `cp.async` or a `cp.async.bulk`, with its operands' values.
struct ContiguousCopy {
  /// Checks the operands, as those of `lane`, and lists what is to be moved.
  llvm::Expected<AsyncCopy> plan(Warp &warp, unsigned lane) const;

  Location to;
  Location from;
  uint64_t size;
  /// Zeros follow these bytes, up to `size`.
  uint64_t readSize;
  uint64_t alignment;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_CONTIGUOUSCOPY_H
