//===- Files.h - The files that a run reads and writes ----------*- C++ -*-===//

#ifndef TILERING_TOOLS_TILE_RUN_FILES_H
#define TILERING_TOOLS_TILE_RUN_FILES_H

#include "HostArray.h"

#include "llvm/Support/MemoryBuffer.h"

#include <map>

namespace tilering {

/// Reads `path`, or the standard input for "-", unless it has over `maxBytes`.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readFile(llvm::StringRef path, uint64_t maxBytes);

/// Arrays by the position of their argument.
using ArrayArguments = std::map<size_t, HostArray>;

/// The arrays after a run.
struct Outcome {
  ArrayArguments arguments;
  /// What a host function returned.
  std::vector<HostArray> results;
};

/// Writes each array to `directory` as argN.npy or resultN.npy, or none if one
/// fails.
llvm::Error saveArrays(llvm::StringRef directory, const Outcome &outcome);

} // namespace tilering

#endif // TILERING_TOOLS_TILE_RUN_FILES_H
