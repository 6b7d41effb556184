//===- Diff.h - Compares two kernels by meaning -----------------*- C++ -*-===//

#ifndef TILERING_LIB_DIFF_DIFF_H
#define TILERING_LIB_DIFF_DIFF_H

#include "Findings.h"
#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering::diff {

struct Options {
  /// Pairs of positions of parameters, old and new. The rest pair up in order.
  llvm::SmallVector<Both<unsigned>> parameters;
  /// The architecture whose hints count, or empty for all.
  llvm::StringRef target;
};

/// Returns the differences of two kernels whose calls are inlined. If none is
/// of a rule that must match, the kernels compute the same from all the inputs
/// that both accept.
Findings compareKernels(Both<tile::KernelOp> kernels, const Options &options);

} // namespace tilering::diff

#endif // TILERING_LIB_DIFF_DIFF_H
