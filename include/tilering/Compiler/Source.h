//===- Source.h - Limits on what the compiler parses ------------*- C++ -*-===//

#ifndef TILERING_COMPILER_SOURCE_H
#define TILERING_COMPILER_SOURCE_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace tilering {

/// Reads a source file, or standard input for "-". A file past the limit on
/// size is refused unread.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readSource(llvm::StringRef path);

/// Returns true if `contents` is CUDA Tile IR bytecode, or the start of some.
bool isTileIR(llvm::StringRef contents);

struct SourceFault {
  std::string message;
  /// Both are 0 for a fault of the whole file.
  unsigned line = 0, column = 0;
};

/// Returns `source` as MLIR's parser should see it, or reports why it is past
/// the limits on size or nesting and returns null.
std::unique_ptr<llvm::MemoryBuffer>
admitSource(llvm::MemoryBufferRef source,
            llvm::function_ref<void(const SourceFault &)> report);

/// The same, reporting on standard error.
std::unique_ptr<llvm::MemoryBuffer> admitSource(llvm::MemoryBufferRef source);

/// Runs `work` on a stack that is deep enough for any admitted source. MLIR
/// recurses on things that brackets do not bound, such as chains of aliases.
void runOnDeepStack(llvm::function_ref<void()> work);

} // namespace tilering

#endif // TILERING_COMPILER_SOURCE_H
