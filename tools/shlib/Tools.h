//===- Tools.h - What the tools call in the shared library ------*- C++ -*-===//
//
// A tool has a copy of LLVM's Support library, and the shared library another.
// So no `llvm::Error`, stream or command-line option may pass between them.
// These functions print their own diagnostics.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_TOOLS_SHLIB_TOOLS_H
#define TILERING_TOOLS_SHLIB_TOOLS_H

#include "tilering/Compiler/Options.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace tilering::tools {

/// Returns the contents of the output file.
std::optional<std::string> compileSource(llvm::MemoryBufferRef source,
                                         Emit emit,
                                         const CompileOptions &options);

/// The whole of tile-opt.
int runOpt(int argc, char **argv);

} // namespace tilering::tools

#endif // TILERING_TOOLS_SHLIB_TOOLS_H
