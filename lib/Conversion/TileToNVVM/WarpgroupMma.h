//===- WarpgroupMma.h - Products by wgmma -----------------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_TILETONVVM_WARPGROUPMMA_H
#define TILERING_LIB_CONVERSION_TILETONVVM_WARPGROUPMMA_H

#include "TileToNVVM/Patterns.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tilering {

/// Returns the thread's registers of the sum.
llvm::SmallVector<mlir::Value>
emitWarpgroupMma(ThreadBuilder &b, tile::MmaOp op,
                 Registers<tile::MmaOp> operands);

/// Gives each run of staggered products in `block` its barrier.
void staggerWarpgroups(mlir::Block &block);

/// Tells ptxas that the cursors which an outer loop hands to a loop of `wgmma`
/// are uniform. It loses track of that wherever an elected thread rejoins.
void keepDescriptorsUniform(mlir::scf::ForOp loop);

} // namespace tilering

#endif // TILERING_LIB_CONVERSION_TILETONVVM_WARPGROUPMMA_H
