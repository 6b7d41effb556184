//===- RingUses.h - The ops that work on a ring -----------------*- C++ -*-===//

#ifndef TILERING_ANALYSIS_RINGUSES_H
#define TILERING_ANALYSIS_RINGUSES_H

#include "tilering/Dialect/Ring/IR/Ring.h"
#include "llvm/ADT/SetVector.h"

namespace tilering {

struct RingUses {
  /// Collects the uses of `ring`. Emits an error if it is passed on by anything
  /// but a capture, or is used by only some threads of a group.
  static mlir::FailureOr<RingUses> get(ring::CreateOp ring);

  llvm::SmallVector<ring::AcquireOp> acquires;
  llvm::SmallVector<ring::CommitOp> commits;
  llvm::SmallVector<ring::WaitOp> waits;
  llvm::SmallVector<ring::ReleaseOp> releases;
  llvm::SmallVector<ring::TakeOp> takes;
  llvm::SmallVector<ring::PassOp> passes;

  /// The kernel or the roles on each side.
  llvm::SmallSetVector<ThreadGroupOpInterface, 2> producers, consumers;
};

/// Returns true if the producer's threads may have to copy the tile themselves.
bool needsThreads(ring::FillOp fill);

/// Returns the commit of the stage that `acquire` opens, if it follows in the
/// same block with nothing between them but fills and ops without effects.
ring::CommitOp getAdjacentCommit(ring::AcquireOp acquire);

} // namespace tilering

#endif // TILERING_ANALYSIS_RINGUSES_H
