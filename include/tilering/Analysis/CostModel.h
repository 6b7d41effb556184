//===- CostModel.h - The defaults of the hints ------------------*- C++ -*-===//
//
// Each function returns a hint's value if the kernel has it, and otherwise its
// default. docs/performance.md gives the reasons.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_ANALYSIS_COSTMODEL_H
#define TILERING_ANALYSIS_COSTMODEL_H

#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering::cost {

/// The bytes of the tile that a load moves.
int64_t getBytes(tile::LoadOp load);

/// Returns true if a kernel only streams: it has no product, and its loads are
/// at most one `scf.for` deep, so that they can run ahead without a role.
bool onlyStreams(tile::KernelOp kernel);

/// The most stages that a kernel gets by default.
int64_t getMaxStages(tile::KernelOp kernel);

/// Fewer stages than this cost a block more than it gains by staying.
inline constexpr int64_t minPersistentStages = 2;

/// The places along x that run before the next along y, where blocks share
/// tiles both ways.
inline constexpr int64_t defaultBand = 16;

/// By default, a sum is split in at most so many parts, each at least so deep.
inline constexpr int64_t maxDefaultParts = 8;
inline constexpr int64_t minPartDepth = 1024;

/// Returns true if the loads of a loop's step would ask more of the L2 cache
/// than it can give while the step's products run.
bool outrunsCache(llvm::ArrayRef<tile::LoadOp> loads,
                  llvm::ArrayRef<tile::MmaOp> products);

/// The steps of a sum of `product`s, each with `stepBytes` of loads, to merge.
int64_t getMergedSteps(tile::MmaOp product, int64_t stepBytes);

/// The slices in which a loop stores a tile of that many bytes.
int64_t getSlices(tile::KernelOp kernel, int64_t bytes);

/// The steps whose tiles, of so many elements together, stay in registers.
int64_t getKeptSteps(tile::KernelOp kernel, int64_t elements);

} // namespace tilering::cost

#endif // TILERING_ANALYSIS_COSTMODEL_H
