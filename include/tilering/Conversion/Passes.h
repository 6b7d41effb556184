//===- Passes.h - The conversions between the dialects ----------*- C++ -*-===//

#ifndef TILERING_CONVERSION_PASSES_H
#define TILERING_CONVERSION_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering {

/// The attribute of a lowered kernel that holds its manifest as JSON.
inline constexpr llvm::StringLiteral manifestAttrName = "tile.manifest";

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tilering/Conversion/Passes.h.inc"

} // namespace tilering

#endif // TILERING_CONVERSION_PASSES_H
