//===- Arithmetic.cpp - The arithmetic of kernels -------------------------===//

#include "Arithmetic.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tilering;

LogicalResult tile::checkArithmetic(Operation *op) {
  auto refuse = [&] { return op->emitOpError("cannot be lowered"); };
  if (isa<arith::ScalingExtFOp, arith::ScalingTruncFOp>(op))
    return refuse() << "; write the cast and the scaling as separate ops";
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    if (isa<ShapedType>(constant.getType()) &&
        !isa<SplatElementsAttr>(constant.getValue()))
      return refuse() << " unless all its elements are equal";
  if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>) &&
      !isa<arith::SelectOp>(op))
    return refuse() << " on arrays";
  return success();
}

static bool holdsFloats(Type type) {
  return isa<FloatType>(getElementTypeOrSelf(type));
}

bool tile::isPromotable(Operation *op, unsigned width) {
  // The ops left out move values, or mean something else in another format.
  if (!isa_and_nonnull<arith::ArithDialect, math::MathDialect>(
          op->getDialect()) ||
      isa<arith::BitcastOp, arith::ConstantOp, arith::ExtFOp, arith::SelectOp,
          arith::TruncFOp, math::IsNormalOp>(op))
    return false;
  auto matches = [&](Type type) {
    return holdsFloats(type) &&
           getElementTypeOrSelf(type).getIntOrFloatBitWidth() == width;
  };
  return llvm::any_of(op->getOperandTypes(), matches) ||
         llvm::any_of(op->getResultTypes(), matches);
}

void tile::promote(RewriterBase &rewriter, Operation *op) {
  // With more than twice the digits, rounding in f32 first is harmless, except
  // to a fused multiply-add.
  Type wide =
      isa<math::FmaOp>(op) ? rewriter.getF64Type() : rewriter.getF32Type();
  auto widen = [&](Type type) -> Type {
    if (!holdsFloats(type))
      return type;
    auto shaped = dyn_cast<ShapedType>(type);
    return shaped ? shaped.clone(wide) : wide;
  };

  rewriter.setInsertionPoint(op);
  OperationState state(op->getLoc(), op->getName());
  state.addAttributes(op->getAttrs());
  state.addTypes(llvm::map_to_vector(op->getResultTypes(), widen));
  for (Value operand : op->getOperands()) {
    if (holdsFloats(operand.getType()))
      operand = arith::ExtFOp::create(rewriter, op->getLoc(),
                                      widen(operand.getType()), operand);
    state.addOperands(operand);
  }

  SmallVector<Value> results(rewriter.create(state)->getResults());
  for (auto [result, type] : llvm::zip_equal(results, op->getResultTypes()))
    if (holdsFloats(type))
      result = arith::TruncFOp::create(rewriter, op->getLoc(), type, result);
  rewriter.replaceOp(op, results);
}

void tile::promoteFp8Arithmetic(Operation *root) {
  IRRewriter rewriter(root->getContext());
  root->walk([&](Operation *op) {
    if (isPromotable(op, /*width=*/8))
      promote(rewriter, op);
  });
}
