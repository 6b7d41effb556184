//===- Passes.h - The conversions between the dialects ----------*- C++ -*-===//

#ifndef TILERING_CONVERSION_PASSES_H
#define TILERING_CONVERSION_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering {

/// The attribute of a lowered host function's global that holds its `Signature`
/// as JSON.
inline constexpr llvm::StringLiteral signatureAttrName = "tile.signature";

/// The global in which lowered host functions expect their bundle.
inline constexpr llvm::StringLiteral bundleSymbolName = "tilering.bundle";

/// Lets One-Shot Bufferize handle `tile.fusion`.
void registerFusionBufferization(mlir::DialectRegistry &registry);

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tilering/Conversion/Passes.h.inc"

} // namespace tilering

#endif // TILERING_CONVERSION_PASSES_H
