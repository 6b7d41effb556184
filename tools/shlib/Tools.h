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

#include <map>

namespace tilering::tools {

std::optional<Output> compileSource(llvm::MemoryBufferRef source, Emit emit,
                                    const CompileOptions &options);

/// Links an object into the process for good, and returns the address of each
/// of its `symbols`. It takes the functions of the runtime from `imports`.
std::optional<std::vector<const void *>>
linkObject(const Output &object,
           const std::map<std::string, const void *> &imports);

/// The whole of tile-diff, of tile-opt, and of tile-lsp-server.
int runDiff(int argc, char **argv);
int runOpt(int argc, char **argv);
int runLspServer(int argc, char **argv);

} // namespace tilering::tools

#endif // TILERING_TOOLS_SHLIB_TOOLS_H
