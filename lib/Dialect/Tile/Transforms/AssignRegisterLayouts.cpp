//===- AssignRegisterLayouts.cpp - Tensor layouts -------------------------===//
//
// Tensors that meet in an elementwise op or in control flow are tied: they must
// have one layout. A broadcast or a permutation only suggests a layout to its
// other side, since a conversion can stand in between. Loads, reads and
// constants produce any layout, and stores and writes accept any.
//
//===----------------------------------------------------------------------===//

#include "AssignLayouts.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Analysis/MmaTiling.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

/// Several times what fits in registers. It bounds the size of the code.
static constexpr int64_t maxElementsPerThread = 1024;

static bool isTensor(Value value) {
  return isa<RankedTensorType>(value.getType());
}

static RankedTensorType withLayout(Type type, const Layout &layout) {
  return cast<RankedTensorType>(type).cloneWithEncoding(
      LayoutAttr::get(type.getContext(), layout));
}

/// Gives each use of a splat its own copy, so that the uses are not tied.
static void cloneSplats(KernelOp kernel) {
  SmallVector<OpOperand *> uses;
  kernel.walk([&](Operation *op) {
    if (isa<arith::ConstantOp, tensor::SplatOp>(op) &&
        isTensor(op->getResult(0)) && !op->use_empty())
      for (OpOperand &use : llvm::drop_begin(op->getUses()))
        uses.push_back(&use);
  });
  for (OpOperand *use : uses) {
    Operation *splat = use->get().getDefiningOp();
    use->set(OpBuilder(splat).clone(*splat)->getResult(0));
  }
}

static void convertOperand(OpOperand &operand, const Layout &layout) {
  OpBuilder builder(operand.getOwner());
  operand.set(ConvertOp::create(builder, operand.getOwner()->getLoc(),
                                withLayout(operand.get().getType(), layout),
                                operand.get()));
}

/// Returns the layout from which a broadcast or a permutation moves no data.
template <typename RearrangeOp>
static Layout getFreeSourceLayout(RearrangeOp op) {
  return getLayout(op.getType())
      ->select(op.getSourceDims())
      .dropRepeatedRegisters();
}

namespace {
class RegisterLayouts {
public:
  explicit RegisterLayouts(KernelOp kernel);

  LogicalResult anchor(MmaOp mma, const Chip &chip);

  /// Decides the tensors that no product does, and adds conversions.
  LogicalResult finish(KernelOp kernel);

private:
  /// Gives `layout` to `value` and all tied to it, unless it has one.
  void assign(Value value, const Layout &layout);
  void followSuggestions();
  void assignBlockedLayouts(KernelOp kernel);

  SmallVector<Value> tensors;
  DenseMap<Value, SmallVector<Value, 2>> ties;
  /// Tensors with layouts whose suggestions have not been followed yet.
  SmallVector<Value> fresh;
};
} // namespace

RegisterLayouts::RegisterLayouts(KernelOp kernel) {
  forEachValue(kernel, [&](Value value) {
    if (!isTensor(value))
      return;
    tensors.push_back(value);
    if (getLayout(value.getType()))
      fresh.push_back(value);

    SmallVector<Value> tied = getForwardedValues(value);
    Operation *op = value.getDefiningOp();
    if (auto mma = dyn_cast_or_null<MmaOp>(op)) {
      tied.push_back(mma.getAccumulator());
    } else if (op && (isa<MmaWaitOp>(op) ||
                      OpTrait::hasElementwiseMappableTraits(op))) {
      llvm::append_range(tied, op->getOperands());
      llvm::append_range(tied, op->getResults());
    }
    for (Value other : llvm::make_filter_range(tied, isTensor)) {
      ties[value].push_back(other);
      ties[other].push_back(value);
    }
  });
}

void RegisterLayouts::assign(Value start, const Layout &layout) {
  SmallVector<Value> worklist = {start};
  while (!worklist.empty()) {
    Value value = worklist.pop_back_val();
    if (getLayout(value.getType()))
      continue;
    RankedTensorType type = withLayout(value.getType(), layout);
    value.setType(type);
    if (auto constant = value.getDefiningOp<arith::ConstantOp>())
      constant.setValueAttr(
          cast<DenseElementsAttr>(constant.getValue()).reshape(type));
    fresh.push_back(value);
    llvm::append_range(worklist, ties[value]);
  }
}

LogicalResult RegisterLayouts::anchor(MmaOp mma, const Chip &chip) {
  if (isTensor(mma.getLhs()) || isTensor(mma.getRhs()))
    return mma.emitOpError("needs views as operands; run --tile-stage first");
  std::optional<StringRef> obstacle = findWarpgroupObstacle(mma, chip);
  if (obstacle && mma.getUnit() == MmaUnit::Warpgroup)
    return mma.emitOpError("cannot be issued by warpgroups: ") << *obstacle;
  if (!mma.getUnit())
    mma.setUnit(obstacle ? MmaUnit::Warp : MmaUnit::Warpgroup);

  Layout layout = getAccumulatorLayout(mma);
  assign(mma, layout);
  RankedTensorType tiedType = mma.getType();
  if (*getLayout(tiedType) == layout)
    return success();

  if (mma.getAsync())
    return mma.emitOpError("is 'async', so its accumulator cannot be "
                           "converted to the layout that it needs");
  convertOperand(mma.getAccumulatorMutable(), layout);
  mma.getResult().setType(mma.getAccumulator().getType());
  OpBuilder builder(mma->getNextNode());
  auto back = ConvertOp::create(builder, mma.getLoc(), tiedType, mma);
  mma.getResult().replaceAllUsesExcept(back, back);
  fresh.push_back(back);
  return success();
}

void RegisterLayouts::followSuggestions() {
  while (!fresh.empty()) {
    Value value = fresh.pop_back_val();
    if (Operation *definition = value.getDefiningOp())
      TypeSwitch<Operation *>(definition)
          .Case<BroadcastOp, PermuteOp>([&](auto op) {
            assign(op.getSource(), getFreeSourceLayout(op));
          });
    for (Operation *user : value.getUsers())
      if (auto permute = dyn_cast<PermuteOp>(user))
        assign(permute,
               getLayout(value.getType())->select(permute.getPermutation()));
  }
}

void RegisterLayouts::assignBlockedLayouts(KernelOp kernel) {
  // Tiles in global memory come first, with their lanes along the array's rows.
  struct Wish {
    Value tensor;
    SmallVector<int64_t> order;
  };
  SmallVector<Wish> wishes;
  kernel.walk([&](Operation *op) {
    TypeSwitch<Operation *>(op).Case<LoadOp, StoreOp>([&](auto copy) {
      if (isTensor(copy.getTile()))
        wishes.push_back(
            {copy.getTile(),
             tma::getArrayOrder(copy.getPartition().getType().getArray())});
    });
  });
  for (Value tensor : tensors) {
    int64_t rank = cast<RankedTensorType>(tensor.getType()).getRank();
    wishes.push_back({tensor, llvm::to_vector(llvm::reverse(llvm::seq(rank)))});
  }
  // The result of a broadcast decides its source, and not the other way round.
  for (size_t rank = maxTileRank; rank > 0; --rank) {
    for (auto &[tensor, order] : wishes) {
      if (order.size() != rank || getLayout(tensor.getType()))
        continue;
      auto group =
          tensor.getParentRegion()->getParentOfType<ThreadGroupOpInterface>();
      assign(tensor, getBlockedLayout(
                         cast<RankedTensorType>(tensor.getType()).getShape(),
                         order, group.getNumWarps()));
      followSuggestions();
    }
  }
}

static LogicalResult checkLayout(Value tensor) {
  const Layout &layout = *getLayout(tensor.getType());
  int64_t warps = tensor.getParentRegion()
                      ->getParentOfType<ThreadGroupOpInterface>()
                      .getNumWarps();
  if (layout.getSize(Axis::Warp) != warps)
    return emitError(tensor.getLoc())
           << "layout is for " << layout.getSize(Axis::Warp) << " warps, but "
           << warps << " run this op";
  if (layout.getSize(Axis::Register) > maxElementsPerThread)
    return emitError(tensor.getLoc())
           << "each thread would hold " << layout.getSize(Axis::Register)
           << " elements of this tile, but the limit is "
           << maxElementsPerThread << "; use a smaller tile or more warps";
  return success();
}

LogicalResult RegisterLayouts::finish(KernelOp kernel) {
  followSuggestions();
  assignBlockedLayouts(kernel);
  for (Value tensor : tensors)
    if (failed(checkLayout(tensor)))
      return failure();

  kernel.walk([](Operation *op) {
    TypeSwitch<Operation *>(op).Case<BroadcastOp, PermuteOp>([](auto user) {
      Layout wanted = getFreeSourceLayout(user);
      if (!mapRegisters(*getLayout(user.getSource().getType()), wanted))
        convertOperand(user.getSourceMutable(), wanted);
    });
  });
  return success();
}

LogicalResult tile::assignRegisterLayouts(KernelOp kernel, const Chip &chip) {
  cloneSplats(kernel);
  RegisterLayouts layouts(kernel);
  WalkResult result = kernel.walk(
      [&](MmaOp mma) -> WalkResult { return layouts.anchor(mma, chip); });
  return failure(result.wasInterrupted() || failed(layouts.finish(kernel)));
}
