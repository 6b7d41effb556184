//===- Hints.h - Compares hints ---------------------------------*- C++ -*-===//

#ifndef TILERING_LIB_DIFF_HINTS_H
#define TILERING_LIB_DIFF_HINTS_H

#include "Dataflow.h"

namespace tilering::diff {

/// Returns true if the attribute `name` of an access changes no result.
bool isHint(mlir::Operation *op, llvm::StringRef name);

/// Returns the hints of an access that must match, in one form for equal ones.
/// They are those for `target`, unless that is empty.
mlir::Attribute getAccessHints(mlir::Operation *op, llvm::StringRef target);

/// Compares the hints of two kernels.
void compareHints(Both<tile::KernelOp> kernels, llvm::StringRef target,
                  Findings &findings);

/// Compares those of two equal accesses that `getAccessHints` leaves out.
void compareAccessHints(Both<mlir::Operation *> accesses,
                        llvm::StringRef target, Findings &findings);

} // namespace tilering::diff

#endif // TILERING_LIB_DIFF_HINTS_H
