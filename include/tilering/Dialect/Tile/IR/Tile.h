//===- Tile.h - The tile dialect --------------------------------*- C++ -*-===//

#ifndef TILERING_DIALECT_TILE_IR_TILE_H
#define TILERING_DIALECT_TILE_IR_TILE_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TensorEncoding.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tilering/Chip/Chip.h"
#include "tilering/Dialect/Tma/IR/Tma.h"
#include "tilering/Layout/Layout.h"

namespace tilering {

/// The attribute of a lowered kernel that holds its manifest as JSON.
inline constexpr llvm::StringLiteral manifestAttrName = "tile.manifest";

/// The attribute that marks a function which launches kernels. It holds the
/// name under which the function is exported.
inline constexpr llvm::StringLiteral hostAttrName = "tile.host";

} // namespace tilering

namespace tilering::tile {

/// The discardable attributes that the dialect's description lists.
inline constexpr llvm::StringLiteral alignmentAttrName = "tile.alignment";
inline constexpr llvm::StringLiteral blockScopeAttrName = "tile.block_scope";
inline constexpr llvm::StringLiteral targetHintsAttrName = "tile.target_hints";
inline constexpr llvm::StringLiteral stridedAttrName = "tile.strided";
inline constexpr llvm::StringLiteral unpaddedAttrName = "tile.unpadded";

/// Returns the entry `name` of the `tile.target_hints` of `op` for a target
/// such as "sm_90a" or "sm_90", or else the default one, or else null.
mlir::Attribute findHint(mlir::Operation *op, llvm::StringRef name,
                         llvm::StringRef target);

/// What a launch computes and checks before the kernel starts.
struct LaunchResource : mlir::SideEffects::Resource::Base<LaunchResource> {
  llvm::StringRef getName() final { return "Launch"; }
};

/// What a running kernel tells the host, other than through its arrays.
struct HostResource : mlir::SideEffects::Resource::Base<HostResource> {
  llvm::StringRef getName() final { return "Host"; }
};

class CopyOpInterface;

/// Checks that the indices of `op` name a tile like its own.
mlir::LogicalResult verifyCopy(CopyOpInterface op);

} // namespace tilering::tile

#include "tilering/Dialect/Tile/IR/TileDialect.h.inc"
#include "tilering/Dialect/Tile/IR/TileEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "tilering/Dialect/Tile/IR/TileAttributes.h.inc"

#define GET_TYPEDEF_CLASSES
#include "tilering/Dialect/Tile/IR/TileTypes.h.inc"

#include "tilering/Dialect/Tile/IR/TileInterfaces.h.inc"

#define GET_OP_CLASSES
#include "tilering/Dialect/Tile/IR/TileOps.h.inc"

namespace tilering::tile {

/// Returns the layout of a tensor type, or null if it has none.
const Layout *getLayout(mlir::Type type);

/// Returns the layout of a tensor that has one.
inline const Layout &getLayoutOf(mlir::Value tensor) {
  return *getLayout(tensor.getType());
}

/// Returns the tensor type without a layout that has the shape and the element
/// type of a tensor, of a view, or of a partition's tiles.
mlir::RankedTensorType getBareTileType(mlir::Type type);

/// Returns the element type of a tensor or a view.
inline mlir::Type getElementOf(mlir::Value tile) {
  return getBareTileType(tile.getType()).getElementType();
}

/// Returns a tensor like `type` of other elements, or for a scalar `element`.
mlir::Type withElementType(mlir::Type type, mlir::Type element);

/// Returns a memref type with its constant offset other than 0 made dynamic,
/// and any other type as it is.
mlir::Type withDynamicOffset(mlir::Type type);

/// Checks that `dim` is a dimension of something of that `rank`.
mlir::LogicalResult verifyDim(mlir::Operation *op, int64_t dim, int64_t rank);

/// Adds a read of `operand` if it is a view of shared memory.
void addReadIfShared(
    mlir::OpOperand &operand,
    llvm::SmallVectorImpl<mlir::MemoryEffects::EffectInstance> &effects);

/// Parses and prints `[%rows : tensor<64xi32>, %k]`.
mlir::ParseResult parseIndices(
    mlir::OpAsmParser &parser,
    llvm::SmallVectorImpl<mlir::OpAsmParser::UnresolvedOperand> &indices,
    llvm::SmallVectorImpl<mlir::Type> &types);
void printIndices(mlir::OpAsmPrinter &printer, mlir::Operation *op,
                  mlir::ValueRange indices, mlir::TypeRange types);

/// Gives an optional operand the element type of an array or a partition. It
/// has no syntax.
mlir::ParseResult
parseElementOf(mlir::OpAsmParser &parser, mlir::Type &element,
               std::optional<mlir::OpAsmParser::UnresolvedOperand> operand,
               mlir::Type container);
inline void printElementOf(mlir::OpAsmPrinter &, mlir::Operation *, mlir::Type,
                           mlir::Value, mlir::Type) {}

} // namespace tilering::tile

#endif // TILERING_DIALECT_TILE_IR_TILE_H
