//===- Fuse.cpp - Groups of ops as fusions --------------------------------===//

#include "Common/HostFunctions.h"
#include "TensorToTile/Destinations.h"
#include "TensorToTile/Group.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/SubsetOpInterface.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tilering/Conversion/Passes.h"

#include <set>

namespace tilering {
#define GEN_PASS_DEF_FUSEPASS
#include "tilering/Conversion/Passes.h.inc"
} // namespace tilering

using namespace mlir;
using namespace tilering;
using namespace tilering::fusion;

namespace {
class Fuser {
public:
  explicit Fuser(func::FuncOp function);

  void fuse(Block &block);

private:
  void collect(Value value, const Group &group, SetVector<Operation *> &members,
               SetVector<Value> &inputs);
  bool canOverwrite(Value tensor, Operation *root, const Group &group) const;
  Value chooseDestination(OpBuilder &builder, OpResult result,
                          const Group &group, ArrayRef<Value> inputs) const;
  void outline(Operation *root, const Group &group);

  Order order;
  /// The positions of the ops that may write memory.
  std::set<unsigned> writes = {0};
  /// The scalars of the host that depend on the elements of tensors. A kernel
  /// that needs one computes it.
  DenseSet<Value> deviceScalars;
};
} // namespace

static Value skipViews(Value tensor) {
  while (isa_and_nonnull<tensor::CastOp, tensor::CollapseShapeOp,
                         tensor::ExpandShapeOp, tensor::ExtractSliceOp>(
      tensor.getDefiningOp()))
    tensor = tensor.getDefiningOp()->getOperand(0);
  return tensor;
}

/// Some ops run where their results are used. If one reads a memref, which may
/// be written by then, it gets a copy.
static void copyBeforeWrites(func::FuncOp function) {
  SmallVector<OpOperand *> reads;
  size_t endangered = 0;
  function.walk([&](Operation *op) {
    if (!op->getNumRegions() && mayWrite(op))
      endangered = reads.size();
    if (isInKernel(op) || isa<linalg::FillOp>(op) ||
        !(isa<tensor::ExtractOp>(op) || isRecomputed(op)))
      return;
    for (OpOperand &operand : op->getOpOperands())
      if (skipViews(operand.get()).getDefiningOp<bufferization::ToTensorOp>())
        reads.push_back(&operand);
  });
  for (OpOperand *read : ArrayRef(reads).take_front(endangered)) {
    ImplicitLocOpBuilder b(read->getOwner()->getLoc(), read->getOwner());
    Value tensor = read->get();
    Value empty =
        tensor::EmptyOp::create(b, tensor::getMixedSizes(b, b.getLoc(), tensor),
                                getElementTypeOrSelf(tensor));
    read->set(linalg::CopyOp::create(b, tensor, empty).getResult(0));
  }
}

Fuser::Fuser(func::FuncOp function) {
  function.walk([&](Operation *op) {
    unsigned position = order.size() + 1;
    order[op] = position;
    if (!op->getNumRegions() && mayWrite(op))
      writes.insert(position);
    bool derives = !op->getNumRegions() && isMemoryEffectFree(op) &&
                   llvm::any_of(op->getOperands(), [&](Value operand) {
                     return deviceScalars.contains(operand);
                   });
    if ((derives || isa<tensor::ExtractOp>(op)) && !isInKernel(op))
      for (Value result : op->getResults())
        if (!isa<ShapedType>(result.getType()))
          deviceScalars.insert(result);
  });
}

/// Sorts what `value` needs into the fusion's ops, in order, and its inputs.
void Fuser::collect(Value value, const Group &group,
                    SetVector<Operation *> &members, SetVector<Value> &inputs) {
  Operation *op = value.getDefiningOp();
  bool isScalar = !isa<ShapedType>(value.getType());
  if (!group.contains(op) && !deviceScalars.contains(value) &&
      !group.needsOnlySizesOf(value) &&
      !(isScalar && matchPattern(value, m_Constant()))) {
    inputs.insert(value);
    return;
  }
  if (members.contains(op))
    return;
  SetVector<Value> needed(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), needed);
  for (Value operand : needed)
    collect(operand, group, members, inputs);
  members.insert(op);
}

/// Returns the tensor from outside the group that `result` was to overwrite, or
/// else a new one.
static Value getOwnDestination(OpBuilder &builder, OpResult result,
                               const Group &group) {
  Value value = result;
  while (group.contains(value.getDefiningOp())) {
    Operation *op = value.getDefiningOp();
    if (auto loop = dyn_cast<scf::ForOp>(op))
      value = loop.getInitArgs().front();
    else if (auto structured = dyn_cast<linalg::LinalgOp>(op))
      value = structured.getTiedOpOperand(cast<OpResult>(value))->get();
    else if (!isa<tensor::EmptyOp>(op))
      return *tensor::getOrCreateDestination(builder, result.getLoc(),
                                             cast<OpResult>(value));
    else
      break;
  }
  auto empty = value.getDefiningOp<tensor::EmptyOp>();
  return empty ? builder.clone(*empty)->getResult(0) : value;
}

/// Returns false if bufferization would have to copy `tensor` first.
bool Fuser::canOverwrite(Value tensor, Operation *root,
                         const Group &group) const {
  auto needsItLater = [&](Operation *user) {
    return !group.contains(user) && !isa<tensor::DimOp>(user) &&
           !isa<SubsetInsertionOpInterface>(user) &&
           order.lookup_or(user, order.at(root) + 1) > order.at(root);
  };
  if (llvm::any_of(tensor.getUsers(), needsItLater) ||
      (tensor.getParentBlock() != root->getBlock() &&
       isa<LoopLikeOpInterface>(root->getParentOp())))
    return false;
  tensor = skipViews(tensor);
  return !isReadOnlyArgument(tensor) && !matchPattern(tensor, m_Constant());
}

/// A fusion can write anywhere, so it takes a place that needs no copy.
Value Fuser::chooseDestination(OpBuilder &builder, OpResult result,
                               const Group &group,
                               ArrayRef<Value> inputs) const {
  Value own = getOwnDestination(builder, result, group);
  Operation *root = result.getOwner();
  if (!llvm::is_contained(inputs, own))
    return own;
  auto insert = result.hasOneUse()
                    ? dyn_cast<SubsetInsertionOpInterface>(*result.user_begin())
                    : nullptr;
  if (insert && insert.getSourceOperand().get() == result &&
      !isa<bufferization::MaterializeInDestinationOp>(*insert)) {
    for (Value input : inputs)
      if (input.getType() == own.getType() && group.readsOnlyInPlace(input) &&
          (insert.isEquivalentSubset(input, std::equal_to<>()) ||
           (input == own && input == insert.getDestinationOperand().get())))
        return input;
  } else if (canOverwrite(own, root, group)) {
    return own;
  }
  return tensor::EmptyOp::create(
      builder, root->getLoc(),
      tensor::getMixedSizes(builder, root->getLoc(), own),
      getElementTypeOrSelf(own));
}

void Fuser::outline(Operation *root, const Group &group) {
  IRRewriter rewriter(root);
  SetVector<Operation *> members;
  SetVector<Value> inputs;
  collect(root->getResult(0), group, members, inputs);
  SmallVector<Value> outputs;
  for (OpResult result : root->getResults()) {
    outputs.push_back(
        chooseDestination(rewriter, result, group, inputs.getArrayRef()));
    if (group.readsOnlyInPlace(outputs.back()))
      inputs.remove(outputs.back());
  }

  Tiling tiling = group.chooseTiling();
  auto fusion = tile::FusionOp::create(
      rewriter, root->getLoc(), ValueRange(outputs).getTypes(), tiling.tile,
      tiling.loops, tiling.depth, inputs.getArrayRef(), outputs);
  Block *body = rewriter.createBlock(&fusion.getRegion());
  IRMapping mapping;
  for (Value operand : fusion->getOperands()) {
    Value argument = body->addArgument(operand.getType(), operand.getLoc());
    if (!mapping.contains(operand))
      mapping.map(operand, argument);
  }
  for (Operation *op : members)
    rewriter.clone(*op, mapping);
  tile::YieldOp::create(rewriter, root->getLoc(),
                        mapping.lookup(root)->getResults());

  rewriter.setInsertionPointAfter(fusion);
  for (auto [old, fused] :
       llvm::zip_equal(root->getResults(), fusion.getResults()))
    rewriter.replaceAllUsesWith(old, rewriter.createOrFold<tensor::CastOp>(
                                         root->getLoc(), old.getType(), fused));
}

void Fuser::fuse(Block &block) {
  // The ops of a group are unused by the time that this comes to them.
  for (Operation *op :
       llvm::to_vector(llvm::make_pointer_range(llvm::reverse(block)))) {
    if (!isOpTriviallyDead(op))
      if (std::optional<Group> group = Group::grow(
              op, order, *std::prev(writes.lower_bound(order.at(op)))))
        outline(op, *group);
    if (isOpTriviallyDead(op)) {
      op->walk([&](Operation *nested) {
        order.erase(nested);
        for (Value result : nested->getResults())
          deviceScalars.erase(result);
      });
      op->erase();
    } else if (!isa<tile::FusionOp>(op)) {
      for (Region &region : op->getRegions())
        for (Block &nested : region)
          fuse(nested);
    }
  }
}

namespace {
struct FusePass : tilering::impl::FusePassBase<FusePass> {
  void runOnOperation() override {
    for (func::FuncOp function : getHostFunctions(getOperation())) {
      copyBeforeWrites(function);
      Fuser(function).fuse(function.front());
      arrangeDestinations(function);
    }
  }
};
} // namespace
