//===- TileOps.td - All ops of the tile dialect ------------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TILE_IR_TILEOPS_TD
#define TILERING_DIALECT_TILE_IR_TILEOPS_TD

include "tilering/Dialect/Tile/IR/TileComputeOps.td"
include "tilering/Dialect/Tile/IR/TileDebugOps.td"
include "tilering/Dialect/Tile/IR/TileHostOps.td"
include "tilering/Dialect/Tile/IR/TileKernelOps.td"
include "tilering/Dialect/Tile/IR/TileMemoryOps.td"
include "tilering/Dialect/Tile/IR/TileShapeOps.td"
include "tilering/Dialect/Tile/IR/TileTokenOps.td"

#endif // TILERING_DIALECT_TILE_IR_TILEOPS_TD
