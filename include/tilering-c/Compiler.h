//===- Compiler.h - Compiles kernels from C -----------------------*- C -*-===//
//
// Errors and warnings are diagnostics of the context: see mlir-c/Diagnostics.h.
// The work is done on a thread with a deep stack while the caller waits, and
// handlers of diagnostics run on that thread. Threads that each have a context
// may compile at once.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_C_COMPILER_H
#define TILERING_C_COMPILER_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using): this is C.

typedef struct TileRingOptions {
  void *ptr;
} TileRingOptions;

typedef enum TileRingOutput {
  /// MLIR text: with tensor programs as kernels; with its schedule of rings and
  /// roles; with
  /// copies, offsets and fences; and as the code of one thread.
  TileRingOutputTile = 0,
  TileRingOutputRing = 1,
  TileRingOutputTma = 2,
  TileRingOutputNVVM = 3,
  /// Optimized LLVM IR, as text.
  TileRingOutputLLVM = 4,
  TileRingOutputPtx = 5,
  /// What `tileRingKernelLoad` takes. This and the next two run ptxas.
  TileRingOutputBundle = 6,
  /// Host code with its kernels, and its C header: see Function.h.
  TileRingOutputObject = 7,
  TileRingOutputHeader = 8,
} TileRingOutput;

// NOLINTEND(modernize-use-using)

/// Returns the defaults for a chip such as "sm_90a". The caller owns them. They
/// keep copies of the strings that they are given.
MLIR_CAPI_EXPORTED TileRingOptions tileRingOptionsCreate(MlirStringRef target);

MLIR_CAPI_EXPORTED void tileRingOptionsDestroy(TileRingOptions options);

/// The stages of each ring. The default, 0, is the most that fit.
MLIR_CAPI_EXPORTED void tileRingOptionsSetStages(TileRingOptions options,
                                                 unsigned stages);

/// Whether loads may get warps of their own, as they do by default.
MLIR_CAPI_EXPORTED void
tileRingOptionsSetWarpSpecialize(TileRingOptions options, bool enable);

/// The assembler and `libdevice.10.bc`. The defaults are those that the build
/// found.
MLIR_CAPI_EXPORTED void tileRingOptionsSetPtxas(TileRingOptions options,
                                                MlirStringRef path);
MLIR_CAPI_EXPORTED void tileRingOptionsSetLibdevice(TileRingOptions options,
                                                    MlirStringRef path);

/// Parses MLIR text or bytecode, within the limits of `tile-compile` on size
/// and nesting. Locations are in the file `name`. Returns a module that the
/// caller owns, or null.
MLIR_CAPI_EXPORTED MlirModule tileRingModuleCreateParse(MlirContext context,
                                                        MlirStringRef source,
                                                        MlirStringRef name);

/// Verifies `module`, compiles a copy of it, and on success passes the whole
/// output to `callback`, on the caller's thread.
MLIR_CAPI_EXPORTED MlirLogicalResult tileRingModuleCompile(
    MlirModule module, TileRingOptions options, TileRingOutput output,
    MlirStringCallback callback, void *userData);

#ifdef __cplusplus
}
#endif

#endif // TILERING_C_COMPILER_H
