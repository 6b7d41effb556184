//===- Arithmetic.cpp - The arithmetic of kernels -------------------------===//

#include "Arithmetic.h"
#include "tilering/Dialect/Tile/IR/Tile.h"

using namespace mlir;
using namespace tilering;

LogicalResult tile::checkArithmetic(Operation *op) {
  auto refuse = [&] { return op->emitOpError("cannot be lowered"); };
  if (!isa<arith::ArithDialect>(op->getDialect()))
    return op->emitOpError("cannot be lowered inside a kernel");
  if (isa<arith::RemFOp, arith::ScalingExtFOp, arith::ScalingTruncFOp>(op))
    return refuse();
  // LLVM's NVPTX back end would round to nearest without a word.
  if (auto truncate = dyn_cast<arith::TruncFOp>(op))
    if (truncate.getRoundingmode())
      return refuse() << " with a rounding mode";
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    if (isa<ShapedType>(constant.getType()) &&
        !isa<SplatElementsAttr>(constant.getValue()))
      return refuse() << " unless all its elements are equal";
  if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<MemRefType>) &&
      !isa<arith::SelectOp>(op))
    return refuse() << " on arrays";
  return success();
}
