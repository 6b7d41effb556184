//===- Scopes.h - Scopes as grids of one block ------------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_TENSORTOTILE_SCOPES_H
#define TILERING_LIB_CONVERSION_TENSORTOTILE_SCOPES_H

#include "mlir/IR/PatternMatch.h"
#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering::fusion {

/// Replaces `scope` with an `scf.forall` of one trip, whose outputs are the
/// tensors that its results were going to overwrite.
mlir::LogicalResult convertToForall(mlir::RewriterBase &rewriter,
                                    tile::ScopeOp scope);

} // namespace tilering::fusion

#endif // TILERING_LIB_CONVERSION_TENSORTOTILE_SCOPES_H
