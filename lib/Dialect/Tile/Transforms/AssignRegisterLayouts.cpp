//===- AssignRegisterLayouts.cpp - Layouts of tensors ---------------------===//
//
// Tensors that meet in an elementwise op or in control flow are tied: they must
// have one layout. A reduction or a rearrangement only suggests a layout to its
// other side, since a conversion can stand in between. Loads, reads and
// constants produce any layout, and stores and writes accept any.
//
//===----------------------------------------------------------------------===//

#include "AssignLayouts.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Analysis/MmaTiling.h"
#include "tilering/Analysis/Scratch.h"
#include "tilering/Layout/Factors.h"
#include "tilering/Layout/SharedAccess.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

/// Several times what fits in registers. It bounds the size of the code.
static constexpr int64_t maxElementsPerThread = 1024;
/// The sizes of a tile for which a coalesced store is worth a conversion.
static constexpr int64_t minCoalescedBytes = 1 << 10;
static constexpr int64_t maxCoalescedBytes = 1 << 15;

static bool isTensor(Value value) {
  return isa<RankedTensorType>(value.getType());
}

static ArrayRef<int64_t> getShape(Value tensor) {
  return cast<RankedTensorType>(tensor.getType()).getShape();
}

static int64_t getNumWarps(Value value) {
  return value.getParentRegion()
      ->getParentOfType<ThreadGroupOpInterface>()
      .getNumWarps();
}

/// Returns the blocked layout of `tensor` in `order`, which is row-major if it
/// is empty.
static Layout getBlocked(Value tensor, ArrayRef<int64_t> order = {},
                         bool hasVectors = true) {
  auto rowMajor =
      llvm::to_vector(llvm::reverse(llvm::seq(std::ssize(getShape(tensor)))));
  return getBlockedLayout(
      getShape(tensor), order.empty() ? rowMajor : order, getNumWarps(tensor),
      hasVectors
          ? maxVectorBytes / getStorageBytes(getElementTypeOrSelf(tensor))
          : 1);
}

/// Gives each use of a splat or an iota its own copy, so that the uses are not
/// tied.
static void cloneGenerators(KernelOp kernel) {
  SmallVector<OpOperand *> uses;
  kernel.walk([&](Operation *op) {
    if (isa<arith::ConstantOp, IotaOp, tensor::SplatOp>(op) &&
        isTensor(op->getResult(0)) && !op->use_empty())
      for (OpOperand &use : llvm::drop_begin(op->getUses()))
        uses.push_back(&use);
  });
  for (OpOperand *use : uses) {
    Operation *generator = use->get().getDefiningOp();
    use->set(OpBuilder(generator).clone(*generator)->getResult(0));
  }
}

static FailureOr<MmaUnit> chooseUnit(MmaOp mma) {
  std::optional<StringRef> obstacle = findWarpgroupObstacle(mma);
  if (obstacle && mma.getUnit() == MmaUnit::Warpgroup)
    return mma.emitOpError("cannot be issued by warpgroups: ") << *obstacle;
  MmaUnit unit =
      mma.getUnit().value_or(!mma.suitsTensorCores() ? MmaUnit::Thread
                             : obstacle              ? MmaUnit::Warp
                                                     : MmaUnit::Warpgroup);
  if ((unit == MmaUnit::Thread && isTensor(mma.getLhs())) ||
      (unit != MmaUnit::Warp && isTensor(mma.getRhs())))
    return mma.emitOpError("needs views as operands; run --tile-stage first");
  return unit;
}

namespace {
class RegisterLayouts {
public:
  explicit RegisterLayouts(KernelOp kernel);

  LogicalResult anchorAccumulator(MmaOp mma);
  void anchorOperands(MmaOp mma);

  /// Decides the tensors that no product does.
  void finish(KernelOp kernel);

private:
  void tie(ValueRange values);
  bool needsWholeRows(MmaOp mma);

  /// Gives `layout` to `value` and all tied to it, unless it has one.
  void assign(Value value, const Layout &layout);
  /// Gives `tensor` a layout that is `other`'s, regrouped for its shape.
  void suggestLike(Operation *op, Value tensor, Value other);
  void suggestAcross(Operation *op);
  void followSuggestions();

  DenseMap<Value, SmallVector<Value, 2>> ties;
  /// Tensors with layouts whose suggestions have not been followed yet.
  SmallVector<Value> fresh;
};
} // namespace

void RegisterLayouts::tie(ValueRange values) {
  Value previous;
  for (Value value : llvm::make_filter_range(values, isTensor)) {
    if (previous) {
      ties[previous].push_back(value);
      ties[value].push_back(previous);
    }
    previous = value;
  }
}

RegisterLayouts::RegisterLayouts(KernelOp kernel) {
  forEachValue(kernel, [&](Value value) {
    if (getLayout(value.getType()))
      fresh.push_back(value);
    if (isTensor(value))
      for (Value source : getForwardedValues(value))
        tie({source, value});
  });
  kernel.walk([&](Operation *op) {
    if (auto mma = dyn_cast<MmaOp>(op)) {
      tie({mma.getAccumulator(), mma});
    } else if (isa<ReduceOp>(op)) {
      tie(op->getOperands());
      tie(op->getResults());
    } else if (isa<AtomicOp, GatherOp, JoinOp, MmaWaitOp, ScanOp, ScatterOp>(
                   op) ||
               op->hasTrait<OpTrait::Elementwise>()) {
      tie(llvm::to_vector(
          llvm::concat<Value>(op->getOperands(), op->getResults())));
    }
  });
}

void RegisterLayouts::assign(Value start, const Layout &layout) {
  SmallVector<Value> worklist = {start};
  while (!worklist.empty()) {
    Value value = worklist.pop_back_val();
    if (getLayout(value.getType()))
      continue;
    setLayout(value, layout);
    fresh.push_back(value);
    llvm::append_range(worklist, ties[value]);
  }
}

/// Returns true if `mma` is in a chain of products, or its rows are reduced.
bool RegisterLayouts::needsWholeRows(MmaOp mma) {
  if (isTensor(mma.getLhs()))
    return true;
  SetVector<Value> tied;
  tied.insert(mma);
  for (size_t next = 0; next < tied.size(); ++next) {
    Value value = tied[next];
    for (Operation *user : value.getUsers()) {
      auto product = dyn_cast<MmaOp>(user);
      auto reduce = dyn_cast<ReduceOp>(user);
      if ((product && product.getLhs() == value) ||
          (reduce && reduce.getDim() == 1))
        return true;
    }
    tied.insert_range(ties[value]);
  }
  return false;
}

LogicalResult RegisterLayouts::anchorAccumulator(MmaOp mma) {
  FailureOr<MmaUnit> unit = chooseUnit(mma);
  if (failed(unit))
    return failure();
  mma.setUnit(unit);
  if (*unit == MmaUnit::Thread)
    return success();

  using enum WarpMmaTiling::Share;
  Layout layout =
      *unit == MmaUnit::Warpgroup
          ? getWarpgroupTiling(mma).getAccumulator()
          : getWarpTiling(mma, !getLayout(mma.getType()) && needsWholeRows(mma)
                                   ? Rows
                                   : Square)
                .getAccumulator();
  assign(mma, layout);
  if (getLayoutOf(mma) == layout)
    return success();
  if (mma.getAsync())
    return mma.emitOpError("is 'async', so its accumulator cannot be "
                           "converted to the layout that it needs");
  convertOperand(mma.getAccumulatorMutable(), layout);
  fresh.push_back(convertResult(mma->getResult(0), layout));
  return success();
}

void RegisterLayouts::anchorOperands(MmaOp mma) {
  for (OpOperand &operand : mma->getOpOperands().take_front(2))
    if (isTensor(operand.get()))
      assign(operand.get(), getOperandLayout(operand));
}

void RegisterLayouts::suggestLike(Operation *op, Value tensor, Value other) {
  if (!isTensor(tensor) || getLayout(tensor.getType()) ||
      !getLayout(other.getType()))
    return;
  std::optional<Layout> layout =
      isa<ReshapeOp>(op) ? reshapeLayout(getLayoutOf(other), getShape(tensor))
                         : resizeLayout(getLayoutOf(other), getShape(tensor));
  // A large tile cannot afford the repeated threads of a small one.
  if (layout && layout->getSize(Axis::Register) <=
                    std::max(getLayoutOf(other).getSize(Axis::Register),
                             getBlocked(tensor).getSize(Axis::Register)))
    assign(tensor, *layout);
}

void RegisterLayouts::suggestAcross(Operation *op) {
  TypeSwitch<Operation *>(op)
      .Case<BroadcastOp, PermuteOp>([&](auto each) {
        if (const Layout *result = getLayout(each.getType()))
          assign(each.getSource(), getFreeSourceLayout(each, *result));
        else if (auto permute = dyn_cast<PermuteOp>(op))
          assign(permute, getLayoutOf(permute.getSource())
                              .select(permute.getPermutation()));
      })
      .Case([&](ReduceOp reduce) {
        const Layout *source = getLayout(reduce.getOperand(0).getType());
        if (source && source->getRank() > 1 && getFactors(*source))
          assign(reduce.getResult(0), getReducedLayout(reduce));
      })
      .Case<ConcatOp, ExtractOp, ReshapeOp>([&](auto) {
        for (Value source : op->getOperands()) {
          suggestLike(op, op->getResult(0), source);
          suggestLike(op, source, op->getResult(0));
        }
      });
}

void RegisterLayouts::followSuggestions() {
  size_t followed = 0; // Suggestions add to `fresh`.
  while (followed < fresh.size()) {
    Value value = fresh[followed++];
    if (Operation *definition = value.getDefiningOp())
      suggestAcross(definition);
    llvm::for_each(value.getUsers(), [&](Operation *op) { suggestAcross(op); });
  }
  fresh.clear();
}

void RegisterLayouts::finish(KernelOp kernel) {
  followSuggestions();

  // Tiles in global memory come first, with their lanes along the array's rows.
  struct Wish {
    Value tensor;
    SmallVector<int64_t> order;
    bool hasVectors;
  };
  SmallVector<Wish> wishes;
  kernel.walk([&](Operation *op) {
    if (auto copy = dyn_cast<CopyOpInterface>(op);
        copy && isTensor(copy.getTile()))
      wishes.push_back(
          {copy.getTile(), copy.getTileOrder(), copy.hasDenseRows()});
    else if (isa<AtomicOp, GatherOp, ScatterOp>(op))
      wishes.push_back(
          {isa<GatherOp>(op) ? op->getResult(0) : op->getOperand(0),
           {},
           /*hasVectors=*/false});
  });
  forEachValue(kernel, [&](Value value) {
    wishes.push_back({value, {}, /*hasVectors=*/true});
  });

  // The result of a broadcast decides its source, and not the other way round.
  for (size_t rank = maxTileRank; rank > 0; --rank) {
    for (auto &[tensor, order, hasVectors] : wishes) {
      if (!isTensor(tensor) || getShape(tensor).size() != rank ||
          getLayout(tensor.getType()))
        continue;
      assign(tensor, getBlocked(tensor, order, hasVectors));
      followSuggestions();
    }
  }
}

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

template <typename CombineOp>
static void convertAround(CombineOp op) {
  Value first = op.getSources().front();
  if (!getFactors(getLayoutOf(first)))
    for (OpOperand &source : op.getSourcesMutable())
      convertOperand(source, getBlocked(first));

  for (OpResult result : op->getResults()) {
    if (!isTensor(result))
      continue;
    if constexpr (std::is_same_v<CombineOp, ReduceOp>)
      convertResult(result, getReducedLayout(op));
    else
      convertResult(result, getLayoutOf(op.getSources().front()));
  }
}

/// A conversion next to a reshape that only renames is cheaper than a reshape
/// through memory.
static void convertAround(ReshapeOp op) {
  if (findRenaming(op))
    return;
  if (auto result = reshapeLayout(getLayoutOf(op.getSource()), getShape(op)))
    convertResult(op->getResult(0), *result);
  else if (auto source =
               reshapeLayout(getLayoutOf(op), getShape(op.getSource())))
    convertOperand(op.getSourceMutable(), *source);
}

/// Turns a tile whose lanes all lie across the array's rows, as a transposed
/// one's do.
static void coalesce(StoreOp store) {
  CopyOpInterface copy = store;
  Value tile = store.getTile();
  if (!isTensor(tile) || store.getVia() == CopyEngine::Tma ||
      !copy.hasDenseRows())
    return;
  SmallVector<int64_t> order = copy.getTileOrder();
  auto hasLanesAlongRows = [&](const Layout &layout) {
    return llvm::any_of(layout.getBases(Axis::Lane), [&](const auto &basis) {
      return basis[order.front()] != 0;
    });
  };
  int64_t bytes = llvm::product_of(getShape(tile)) *
                  getStorageBytes(getElementTypeOrSelf(tile));
  Layout blocked = getBlocked(tile, order);
  if (bytes >= minCoalescedBytes && bytes <= maxCoalescedBytes &&
      hasLanesAlongRows(blocked) && !hasLanesAlongRows(getLayoutOf(tile)))
    convertOperand(store.getTileMutable(), blocked);
}

static void addConversions(Operation *op) {
  TypeSwitch<Operation *>(op)
      .Case<BroadcastOp, PermuteOp>([](auto user) {
        if (!findRenaming(user))
          convertOperand(user.getSourceMutable(),
                         getFreeSourceLayout(user, getLayoutOf(user)));
      })
      .Case<ReduceOp, ReshapeOp, ScanOp>([](auto user) { convertAround(user); })
      .Case([](MmaOp mma) {
        for (OpOperand &operand : mma->getOpOperands().take_front(2))
          if (isTensor(operand.get()))
            convertOperand(operand, getOperandLayout(operand));
      })
      .Case([](StoreOp store) { coalesce(store); });
}

static LogicalResult checkLayout(Value tensor) {
  const Layout &layout = getLayoutOf(tensor);
  if (layout.getSize(Axis::Warp) != getNumWarps(tensor))
    return emitError(tensor.getLoc())
           << "layout is for " << layout.getSize(Axis::Warp) << " warps, but "
           << getNumWarps(tensor) << " run this op";
  if (layout.getSize(Axis::Register) > maxElementsPerThread)
    return emitError(tensor.getLoc())
           << "each thread would hold " << layout.getSize(Axis::Register)
           << " elements of this tile, but the limit is "
           << maxElementsPerThread
           << (layout.repeatsThreads() ? "; its extents need more factors of "
                                         "two to divide among the threads"
                                       : "; use a smaller tile or more warps");
  return success();
}

static LogicalResult checkLayouts(KernelOp kernel) {
  bool areValid = true;
  forEachValue(kernel, [&](Value value) {
    areValid = areValid && (!isTensor(value) || succeeded(checkLayout(value)));
  });
  return success(areValid);
}

LogicalResult tile::assignRegisterLayouts(KernelOp kernel) {
  cloneGenerators(kernel);
  RegisterLayouts layouts(kernel);
  WalkResult result = kernel.walk(
      [&](MmaOp mma) -> WalkResult { return layouts.anchorAccumulator(mma); });
  if (result.wasInterrupted())
    return failure();
  kernel.walk([&](MmaOp mma) { layouts.anchorOperands(mma); });
  layouts.finish(kernel);
  // The first check bounds the work of finding the conversions.
  if (failed(checkLayouts(kernel)))
    return failure();
  kernel.walk(addConversions);
  return checkLayouts(kernel);
}
