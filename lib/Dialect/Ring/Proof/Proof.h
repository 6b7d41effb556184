//===- Proof.h - The proof of a kernel's schedule ---------------*- C++ -*-===//
//
// This library links only the dialects, and so shares no code with the passes
// that make schedules.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_DIALECT_RING_PROOF_PROOF_H
#define TILERING_LIB_DIALECT_RING_PROOF_PROOF_H

#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering::proof {

enum class Verdict : uint8_t {
  Proved,
  /// Proved but for the mbarriers that roles use directly, and for the buffers
  /// that those may guard.
  RingsProved,
  Unknown,
  Refuted,
};

/// Emits an error if the verdict is `Refuted`, and a warning if it is
/// `Unknown`.
Verdict proveSchedule(tile::KernelOp kernel);

} // namespace tilering::proof

#endif // TILERING_LIB_DIALECT_RING_PROOF_PROOF_H
