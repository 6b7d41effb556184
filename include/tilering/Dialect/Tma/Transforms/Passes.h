//===- Passes.h - Passes of the tma dialect ---------------------*- C++ -*-===//

#ifndef TILERING_DIALECT_TMA_TRANSFORMS_PASSES_H
#define TILERING_DIALECT_TMA_TRANSFORMS_PASSES_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Pass/Pass.h"
#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering::tma {

/// Does the work of `--tma-set-ptx-version` on one module.
mlir::LogicalResult setPtxVersion(mlir::gpu::GPUModuleOp module);

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tilering/Dialect/Tma/Transforms/Passes.h.inc"

} // namespace tilering::tma

#endif // TILERING_DIALECT_TMA_TRANSFORMS_PASSES_H
