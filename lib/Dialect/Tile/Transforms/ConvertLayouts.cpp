//===- ConvertLayouts.cpp - Joining layouts that disagree -----------------===//

#include "AssignLayouts.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

/// About what a conversion through shared memory costs for each element.
static constexpr int maxRecomputedOps = 16;

static RankedTensorType withLayout(Type type, const Layout &layout) {
  return cast<RankedTensorType>(type).cloneWithEncoding(
      LayoutAttr::get(type.getContext(), layout));
}

void tile::setLayout(Value tensor, const Layout &layout) {
  RankedTensorType type = withLayout(tensor.getType(), layout);
  tensor.setType(type);
  if (auto constant = tensor.getDefiningOp<arith::ConstantOp>())
    constant.setValueAttr(
        cast<DenseElementsAttr>(constant.getValue()).reshape(type));
}

/// Returns true if `value` follows from scalars and positions within `budget`.
static bool isRecomputable(Value value, int &budget) {
  if (!isa<TensorType>(value.getType()))
    return true;
  Operation *op = value.getDefiningOp();
  --budget;
  return op && op->getNumResults() == 1 && budget >= 0 &&
         (isa<BroadcastOp, IotaOp, PermuteOp, tensor::SplatOp>(op) ||
          isa<arith::ArithDialect>(op->getDialect())) &&
         llvm::all_of(op->getOperands(), [&](Value operand) {
           return isRecomputable(operand, budget);
         });
}

static Value recompute(OpBuilder &builder, Value value, const Layout &layout) {
  if (!isa<TensorType>(value.getType()))
    return value;
  Operation *op = value.getDefiningOp();
  Layout inputs = layout;
  if (auto broadcast = dyn_cast<BroadcastOp>(op))
    inputs = getFreeSourceLayout(broadcast, layout);
  else if (auto permute = dyn_cast<PermuteOp>(op))
    inputs = getFreeSourceLayout(permute, layout);

  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return recompute(builder, operand, inputs);
  });
  Operation *copy = builder.clone(*op);
  copy->setOperands(operands);
  setLayout(copy->getResult(0), layout);
  return copy->getResult(0);
}

void tile::convertOperand(OpOperand &operand, const Layout &layout) {
  Value tensor = operand.get();
  if (*getLayout(tensor.getType()) == layout)
    return;
  OpBuilder builder(operand.getOwner());
  int budget = maxRecomputedOps;
  operand.set(isRecomputable(tensor, budget)
                  ? recompute(builder, tensor, layout)
                  : ConvertOp::create(builder, operand.getOwner()->getLoc(),
                                      withLayout(tensor.getType(), layout),
                                      tensor));
}

Value tile::convertResult(OpResult result, const Layout &layout) {
  Type wanted = result.getType();
  if (*getLayout(wanted) == layout)
    return result;
  setLayout(result, layout);
  OpBuilder builder(result.getOwner()->getNextNode());
  auto convert = ConvertOp::create(builder, result.getLoc(), wanted, result);
  result.replaceAllUsesExcept(convert, convert);
  return convert;
}
