//===- Target.h - From NVVM to code and bundles -----------------*- C++ -*-===//
//
// These functions take the modules that `--tile-to-nvvm` makes. Their errors,
// and those of ptxas, are diagnostics.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_TARGET_TARGET_H
#define TILERING_TARGET_TARGET_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "tilering/Runtime/Bundle.h"

namespace tilering {

/// Registers the translations to LLVM IR that the functions below need.
void registerTranslations(mlir::DialectRegistry &registry);

/// Names the file of libdevice, in the `link` of the module's target. Without
/// this, the functions below use the one that the build found. They read it
/// only if a kernel calls into it.
void setLibdevice(mlir::gpu::GPUModuleOp module, llvm::StringRef path);

/// Returns the optimized LLVM IR of `module`, as text.
mlir::FailureOr<std::string> translateToLLVM(mlir::gpu::GPUModuleOp module);

mlir::FailureOr<std::string> translateToPtx(mlir::gpu::GPUModuleOp module);

/// Assembles `module` with the program `ptxas`, a path or a name on PATH.
mlir::FailureOr<Bundle> translateToBundle(mlir::gpu::GPUModuleOp module,
                                          llvm::StringRef ptxas);

/// Returns the module of host code in `module`, or null.
mlir::ModuleOp findHostModule(mlir::ModuleOp module);

/// Puts the kernels in the `host` module, which then needs only the runtime.
void embedBundle(mlir::ModuleOp host, const Bundle &bundle);

/// Returns a position-independent object for this machine's architecture.
mlir::FailureOr<std::string> translateToObject(mlir::ModuleOp host);

/// Returns the C header that declares the functions in that object.
mlir::FailureOr<std::string> translateToHeader(mlir::ModuleOp host);

} // namespace tilering

#endif // TILERING_TARGET_TARGET_H
