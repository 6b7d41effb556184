//===- Ptxas.h - Running NVIDIA's assembler ---------------------*- C++ -*-===//

#ifndef TILERING_LIB_TARGET_PTXAS_H
#define TILERING_LIB_TARGET_PTXAS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/VersionTuple.h"

#include <optional>
#include <string>

namespace tilering {

struct Assembly {
  llvm::VersionTuple version;
  /// What `ptxas --verbose` printed.
  std::string log;
  /// Absent if ptxas refused the PTX, which the log explains.
  std::optional<std::string> cubin;
};

/// Fails only if `ptxas`, a path or a name on PATH, cannot be run.
llvm::Expected<Assembly> assemble(llvm::StringRef ptxas, llvm::StringRef ptx,
                                  llvm::StringRef chip);

} // namespace tilering

#endif // TILERING_LIB_TARGET_PTXAS_H
