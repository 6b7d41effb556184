//===- Destinations.cpp - Where results are to be written -----------------===//

#include "TensorToTile/Destinations.h"

#include "Common/HostFunctions.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/SubsetOpInterface.h"

using namespace mlir;
using namespace tilering;

/// Moves the op that creates the source of `insert` down to it. The slice is
/// then known before the op, and upstream makes it the op's destination.
static void sinkCreation(Operation *insert) {
  auto source = dyn_cast<OpResult>(insert->getOperand(0));
  Operation *place =
      isa<tensor::InsertSliceOp>(insert) ? insert : insert->getParentOp();
  Operation *op = source ? source.getOwner() : nullptr;
  if (!isa_and_nonnull<scf::ForOp, scf::ForallOp, tile::FusionOp>(op) ||
      op->getBlock() != place->getBlock() || !isMemoryEffectFree(op) ||
      llvm::any_of(op->getUsers(), [&](Operation *user) {
        return place->getBlock()->findAncestorOpInBlock(*user)->isBeforeInBlock(
            place);
      }))
    return;
  if (std::any_of(op->getIterator(), place->getIterator(),
                  [](Operation &between) { return mayWrite(&between); }))
    return;
  op->moveBefore(place);
  for (Value operand : op->getOperands())
    if (auto empty = operand.getDefiningOp<tensor::EmptyOp>();
        empty && empty->hasOneUse())
      empty->moveBefore(op);
}

/// Returns the tensor that `value` is an update of.
static Value findOriginal(Value value) {
  while (auto result = dyn_cast<OpResult>(value)) {
    OpOperand *before = getUpdated(result);
    if (!before)
      break;
    value = before->get();
  }
  return value;
}

/// The results of a step or a block all take their places at once, but are
/// copied there in turn. So `source` is first copied aside, unless it is new or
/// `isInPlace` already.
static void protect(OpOperand &source, Operation *end,
                    function_ref<bool(Value)> isInPlace) {
  Value original = findOriginal(source.get());
  if (original.getDefiningOp<tensor::EmptyOp>() || isInPlace(original))
    return;
  ImplicitLocOpBuilder b(source.getOwner()->getLoc(), end);
  source.set(bufferization::AllocTensorOp::create(
      b, cast<RankedTensorType>(source.get().getType()),
      /*dynamicSizes=*/ValueRange(), /*copy=*/source.get()));
}

static void protectInserts(scf::InParallelOp end) {
  auto inserts = end.getBody()->getOps<tensor::ParallelInsertSliceOp>();
  if (llvm::hasSingleElement(inserts))
    return;
  for (tensor::ParallelInsertSliceOp insert : inserts)
    protect(insert.getSourceMutable(), end, [&](Value original) {
      return original == insert.getDest() ||
             cast<SubsetInsertionOpInterface>(*insert).isEquivalentSubset(
                 original, std::equal_to<>());
    });
}

/// A kernel cannot allocate, so each step of its loops ends in the same memory.
static void keepInPlace(scf::ForOp loop) {
  Operation *yield = loop.getBody()->getTerminator();
  SmallVector<std::pair<OpOperand *, Value>> tensors;
  for (auto [next, carried] :
       llvm::zip_equal(yield->getOpOperands(), loop.getRegionIterArgs()))
    if (isa<TensorType>(carried.getType()))
      tensors.emplace_back(&next, carried);
  if (tensors.size() > 1)
    for (auto [next, carried] : tensors)
      protect(*next, yield,
              [&](Value original) { return original == carried; });
  ImplicitLocOpBuilder b(yield->getLoc(), yield);
  for (auto [next, carried] : tensors)
    next->set(bufferization::MaterializeInDestinationOp::create(b, next->get(),
                                                                carried)
                  .getResult());
}

void fusion::arrangeDestinations(func::FuncOp function) {
  SmallVector<Operation *> inserts;
  function.walk([&](Operation *op) {
    if (auto loop = dyn_cast<scf::ForOp>(op);
        loop && isInKernel(op) && !op->getParentOfType<tile::FusionOp>())
      keepInPlace(loop);
    else if (auto end = dyn_cast<scf::InParallelOp>(op))
      protectInserts(end);
    else if (isa<tensor::InsertSliceOp, tensor::ParallelInsertSliceOp>(op))
      inserts.push_back(op);
  });
  llvm::for_each(llvm::reverse(inserts), sinkCreation);
}
