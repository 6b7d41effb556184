//===- Tile.h - The tile dialect --------------------------------*- C++ -*-===//

#ifndef TILERING_DIALECT_TILE_IR_TILE_H
#define TILERING_DIALECT_TILE_IR_TILE_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TensorEncoding.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tilering/Chip/Chip.h"
#include "tilering/Dialect/Tma/IR/Tma.h"
#include "tilering/Layout/Layout.h"

namespace tilering::tile {

/// What a launch computes and checks before the kernel starts.
struct LaunchResource : mlir::SideEffects::Resource::Base<LaunchResource> {
  llvm::StringRef getName() final { return "Launch"; }
};

} // namespace tilering::tile

#include "tilering/Dialect/Tile/IR/TileDialect.h.inc"
#include "tilering/Dialect/Tile/IR/TileEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "tilering/Dialect/Tile/IR/TileAttributes.h.inc"

#define GET_TYPEDEF_CLASSES
#include "tilering/Dialect/Tile/IR/TileTypes.h.inc"

#define GET_OP_CLASSES
#include "tilering/Dialect/Tile/IR/TileOps.h.inc"

namespace tilering::tile {

/// Returns the layout of a tensor type, or null if it has none.
const Layout *getLayout(mlir::Type type);

/// Returns the tensor type without a layout that has the shape and the element
/// type of a tensor, of a view, or of a partition's tiles.
mlir::RankedTensorType getBareTileType(mlir::Type type);

/// Checks that `op` names, by `indices`, a tile of `partition` like `tile`.
mlir::LogicalResult verifyTileAccess(mlir::Operation *op,
                                     PartitionType partition,
                                     mlir::ValueRange indices, mlir::Type tile);

} // namespace tilering::tile

#endif // TILERING_DIALECT_TILE_IR_TILE_H
