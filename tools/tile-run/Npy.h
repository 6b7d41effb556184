//===- Npy.h - NumPy's .npy files -------------------------------*- C++ -*-===//
//
// NumPy has neither bf16 nor fp8, so a file holds such an array as f32.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_TOOLS_TILE_RUN_NPY_H
#define TILERING_TOOLS_TILE_RUN_NPY_H

#include "HostArray.h"

namespace tilering {

/// Reads the contents of a file whose elements must be of `type`, if there is
/// one.
llvm::Expected<HostArray> parseNpy(llvm::StringRef contents,
                                   std::optional<ElementType> type);

void printNpy(const HostArray &array, llvm::raw_ostream &os);

} // namespace tilering

#endif // TILERING_TOOLS_TILE_RUN_NPY_H
