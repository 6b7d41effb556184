//===- Copies.h - Fills and stores as copies --------------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_RINGTOTMA_COPIES_H
#define TILERING_LIB_CONVERSION_RINGTOTMA_COPIES_H

#include "tilering/Dialect/Ring/IR/Ring.h"

namespace tilering {

/// Returns true if the blocks of a cluster can each load half of `fill` for
/// both.
bool canMulticast(ring::FillOp fill);

/// Replaces `fill` with copies that signal `mbarrier`. With `isExpected`, its
/// bytes have been announced there already.
mlir::LogicalResult lowerFill(ring::FillOp fill, mlir::Value mbarrier,
                              bool isExpected);

/// Replaces a store `via tma` with a tensor copy. Leaves any other.
mlir::LogicalResult lowerStore(tile::StoreOp store);

} // namespace tilering

#endif // TILERING_LIB_CONVERSION_RINGTOTMA_COPIES_H
