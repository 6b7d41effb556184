//===- Search.h - The two searches for a fault ------------------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_RING_PROOF_SEARCH_H
#define TILERING_LIB_DIALECT_RING_PROOF_SEARCH_H

#include "Machine.h"
#include "Witness.h"

namespace tilering::proof {

struct Finding {
  /// Whether the search has covered every path, and met no fault.
  bool isProof = false;
  std::optional<Fault> fault;
  llvm::SmallVector<Note> path;
  Witness witness;
};

/// Generalizes states at the ends of loops' steps, and so covers every path in
/// finite time. It stops at the first fault, which no launch need come to.
Finding searchByInduction(const Survey &survey, const Program &program);

/// Takes the paths as they are, shortest first, until a launch is seen to come
/// to a fault. Failing that, it returns the first fault that it cannot rule
/// out.
Finding searchExactly(const Survey &survey, const Program &program,
                      bool isBrief);

} // namespace tilering::proof

#endif // TILERING_LIB_DIALECT_RING_PROOF_SEARCH_H
