//===- WarpgroupMma.h - Products by wgmma -----------------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_TILETONVVM_WARPGROUPMMA_H
#define TILERING_LIB_CONVERSION_TILETONVVM_WARPGROUPMMA_H

#include "TileToNVVM/Patterns.h"

namespace tilering {

/// Returns the thread's registers of the sum.
llvm::SmallVector<mlir::Value>
emitWarpgroupMma(ThreadBuilder &b, tile::MmaOp op,
                 Registers<tile::MmaOp> operands);

} // namespace tilering

#endif // TILERING_LIB_CONVERSION_TILETONVVM_WARPGROUPMMA_H
