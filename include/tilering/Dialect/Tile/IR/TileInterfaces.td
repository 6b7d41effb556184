//===- TileInterfaces.td - Interfaces of tile ops ----------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TILE_IR_TILEINTERFACES_TD
#define TILERING_DIALECT_TILE_IR_TILEINTERFACES_TD

include "mlir/IR/OpBase.td"

def Tile_CopyOpInterface : OpInterface<"CopyOpInterface"> {
  let cppNamespace = "::tilering::tile";
  let description = [{
    An op that moves one tile of a partition to or from global memory.
  }];
  let methods = [
    InterfaceMethod<"Returns the partition.",
      "::mlir::TypedValue<PartitionType>", "getPartition">,
    InterfaceMethod<"Returns one index for each dimension of the partition.",
      "::mlir::OperandRange", "getIndices">,
    InterfaceMethod<"Returns the indices, to be changed.",
      "::mlir::MutableOperandRange", "getIndicesMutable">,
    InterfaceMethod<"Returns the tensor or the view on the near side.",
      "::mlir::Value", "getTile">,
    InterfaceMethod<"Returns what elements outside read as, or null for zero.",
      "::mlir::Value", "getPadding">,
  ];
  let extraClassDeclaration = [{
    /// Returns, for each dimension of the tile, the partition's that it is.
    ::llvm::SmallVector<int64_t> getTileDims();

    /// Returns the dimensions of the tile, from the array's innermost outward.
    ::llvm::SmallVector<int64_t> getTileOrder();

    /// Returns true if the innermost of those is known to have a stride of 1.
    bool hasDenseRows();

    /// Returns true if an index lists positions.
    bool hasIndexList();
  }];
  let verify = "return verifyCopy(::llvm::cast<CopyOpInterface>($_op));";
}

def Tile_ScratchOpInterface : OpInterface<"ScratchOpInterface"> {
  let cppNamespace = "::tilering::tile";
  let description = [{
    An op whose elements may have to change warps. It then needs a buffer to
    pass them `through`, and has its own barrier between the writes and the
    reads. All threads of the group must run it.
  }];
  let methods = [
    InterfaceMethod<"Returns the buffer, or null.",
      "::mlir::TypedValue<::tilering::tma::ViewType>", "getScratch">,
    InterfaceMethod<"Returns the buffer, to be changed.",
      "::mlir::MutableOperandRange", "getScratchMutable">,
  ];
}

#endif // TILERING_DIALECT_TILE_IR_TILEINTERFACES_TD
