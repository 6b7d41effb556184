//===- Compiler.h - How tile-run reaches the compiler -----------*- C++ -*-===//
//
// `tile-run` implements this with the compiler, and `tile-launch` without.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_TOOLS_TILE_RUN_COMPILER_H
#define TILERING_TOOLS_TILE_RUN_COMPILER_H

#include "tilering/Runtime/FunctionCode.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <optional>

namespace tilering {

/// What can be run: the kernels of a bundle, and host functions.
struct Program {
  Bundle bundle;
  std::vector<std::pair<Signature, const TileRingFunctionCode *>> functions;
};

/// Returns the value of `--target`, or nothing if it was not given.
llvm::StringRef getRequestedTarget();

/// Compiles `source`, or prints why it cannot. Without `--target`, the target
/// is that of the first known GPU in `gpuCapabilities`, else sm_90a.
std::optional<Program> compileForRun(llvm::MemoryBufferRef source,
                                     llvm::ArrayRef<unsigned> gpuCapabilities);

} // namespace tilering

#endif // TILERING_TOOLS_TILE_RUN_COMPILER_H
