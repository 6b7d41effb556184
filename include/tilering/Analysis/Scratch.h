//===- Scratch.h - Where elements change threads ----------------*- C++ -*-===//
//
// The functions here take ops whose tensors have layouts.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_ANALYSIS_SCRATCH_H
#define TILERING_ANALYSIS_SCRATCH_H

#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering {

/// For an op that only rearranges elements, returns for each register of its
/// result the one that holds that element, counting through the registers of
/// all its sources. Fails if some element has to change threads.
std::optional<llvm::SmallVector<int64_t>> findRenaming(mlir::Operation *op);

/// Returns the layout of the results of `reduce` in which its threads find
/// them.
Layout getReducedLayout(tile::ReduceOp reduce);

/// Returns the layout of a tile of one element that all the threads of `op`
/// hold, which is what a scalar is.
Layout getScalarLayout(mlir::Operation *op, unsigned rank);

/// Returns the type of the bits of an element while they are in memory.
mlir::Type getStorageType(mlir::Type elementType);
int64_t getStorageBytes(mlir::Type elementType);

/// Returns where the slots of each source of a reduction or a scan start in its
/// buffer, and last where they end.
llvm::SmallVector<int64_t> getSlotOffsets(mlir::TypeRange sources,
                                          int64_t numSlots);

/// Returns true if `op` cannot do without a buffer.
bool needsScratch(tile::ScratchOpInterface op);

/// Returns the bytes that `op` uses of a buffer if it has one.
int64_t getScratchBytes(tile::ScratchOpInterface op);

} // namespace tilering

#endif // TILERING_ANALYSIS_SCRATCH_H
