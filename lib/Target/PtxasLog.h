//===- PtxasLog.h - What ptxas says about kernels ---------------*- C++ -*-===//

#ifndef TILERING_LIB_TARGET_PTXASLOG_H
#define TILERING_LIB_TARGET_PTXASLOG_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace tilering {

struct RegisterUse {
  /// Per thread, at the kernel's entry.
  unsigned count = 0;
  /// Whether ptxas dropped the kernel's `setmaxnreg`.
  bool ignoresSplit = false;
};

/// Turns the log of `ptxas --verbose` into diagnostics, and returns each
/// kernel's registers.
llvm::DenseMap<mlir::Operation *, RegisterUse>
reportLog(mlir::gpu::GPUModuleOp module, llvm::StringRef log);

} // namespace tilering

#endif // TILERING_LIB_TARGET_PTXASLOG_H
