//===- Libdevice.h - NVIDIA's math library ----------------------*- C++ -*-===//

#ifndef TILERING_LIB_TARGET_LIBDEVICE_H
#define TILERING_LIB_TARGET_LIBDEVICE_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/IR/Module.h"

namespace tilering {

/// Returns the libraries to link into `ir`, the translation of `module`:
/// libdevice if a kernel calls into it, and else none.
mlir::FailureOr<llvm::SmallVector<std::unique_ptr<llvm::Module>>>
loadLibdevice(mlir::gpu::GPUModuleOp module, llvm::Module &ir);

} // namespace tilering

#endif // TILERING_LIB_TARGET_LIBDEVICE_H
