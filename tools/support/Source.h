//===- Source.h - Limits on what the tools parse ----------------*- C++ -*-===//

#ifndef TILERING_TOOLS_SUPPORT_SOURCE_H
#define TILERING_TOOLS_SUPPORT_SOURCE_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace tilering {

/// Reads a source file, or standard input for "-". A file past the limit on
/// size is refused unread.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readSource(llvm::StringRef path);

/// Returns `source` as MLIR's parser should see it, or prints why it is past
/// the limits on size or nesting and returns null.
std::unique_ptr<llvm::MemoryBuffer> admitSource(llvm::MemoryBufferRef source);

/// Runs `work` on a stack that is deep enough for any admitted source. MLIR
/// recurses on things that brackets do not bound, such as chains of aliases.
void runOnDeepStack(llvm::function_ref<void()> work);

} // namespace tilering

#endif // TILERING_TOOLS_SUPPORT_SOURCE_H
