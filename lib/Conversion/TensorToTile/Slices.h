//===- Slices.h - Views that upstream can read ------------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_TENSORTOTILE_SLICES_H
#define TILERING_LIB_CONVERSION_TENSORTOTILE_SLICES_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace tilering::fusion {

/// Upstream tells which dimensions of size 1 a subview drops by comparing
/// strides. If the subview keeps one, that can give wrong sizes, or crash. This
/// replaces such a subview with one that drops none, and a collapse.
mlir::FailureOr<mlir::Value> dropByCollapsing(mlir::RewriterBase &rewriter,
                                              mlir::memref::SubViewOp op);

} // namespace tilering::fusion

#endif // TILERING_LIB_CONVERSION_TENSORTOTILE_SLICES_H
