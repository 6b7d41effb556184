//===- Compile.h - What tile-compile and tile-run share ---------*- C++ -*-===//
//
// Linking this file defines the flags that steer compilation. Its functions
// print their own diagnostics.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_TOOLS_SUPPORT_COMPILE_H
#define TILERING_TOOLS_SUPPORT_COMPILE_H

#include "tilering/Compiler/Options.h"
#include "tilering/Runtime/Bundle.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace tilering {

llvm::cl::OptionCategory &getCompileCategory();

/// Returns the value of `--target`, or nothing if it was not given.
llvm::StringRef getTargetFlag();

/// `defaultTarget` serves where `--target` was not given.
std::optional<Output> compile(llvm::MemoryBufferRef source, Emit emit,
                              llvm::StringRef defaultTarget,
                              llvm::ArrayRef<unsigned> grid = {});

} // namespace tilering

#endif // TILERING_TOOLS_SUPPORT_COMPILE_H
