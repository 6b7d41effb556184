//===- Checks.h - The parts of a comparison ---------------------*- C++ -*-===//
//
// Those that add findings need `findClasses` to have run.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_DIFF_CHECKS_H
#define TILERING_LIB_DIFF_CHECKS_H

#include "Dataflow.h"

namespace tilering::diff {

/// Follows two nodes back to where they part. Adds at least one finding that
/// must match, unless they compute the same.
void findMismatches(Both<Node *> roots, Findings &findings);

/// Finds what is written differently, and computes the same or nothing.
void findEquivalences(const Both<Dataflow> &flows, llvm::StringRef target,
                      Findings &findings);

void compareFacts(const Both<Dataflow> &flows, Findings &findings);

/// Narrows the ranges of nodes by what a kernel assumes on every path. Returns
/// true if that says anything new.
bool applyFacts(const Dataflow &flow);

} // namespace tilering::diff

#endif // TILERING_LIB_DIFF_CHECKS_H
