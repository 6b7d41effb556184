//===- InlinePtx.h - All of the project's inline PTX ------------*- C++ -*-===//
//
// NVVM has ops for `wgmma.fence` and `wgmma.wait_group`, but they have no
// operands. Nothing would keep LLVM from writing an accumulator after the
// fence, or from reading it before the wait. So the accumulators pass through
// these.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_CONVERSION_TILETONVVM_INLINEPTX_H
#define TILERING_LIB_CONVERSION_TILETONVVM_INLINEPTX_H

#include "mlir/IR/Builders.h"

namespace tilering {

llvm::SmallVector<mlir::Value> emitWgmmaFence(mlir::ImplicitLocOpBuilder &b,
                                              mlir::ValueRange accumulators);

llvm::SmallVector<mlir::Value> emitWgmmaWait(mlir::ImplicitLocOpBuilder &b,
                                             mlir::ValueRange accumulators,
                                             int64_t pending);

} // namespace tilering

#endif // TILERING_LIB_CONVERSION_TILETONVVM_INLINEPTX_H
