//===- Scratch.cpp - Where elements change threads ------------------------===//

#include "tilering/Analysis/Scratch.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tilering/Layout/Factors.h"
#include "tilering/Layout/Movement.h"
#include "tilering/Layout/RegisterLayouts.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

using Renaming = std::optional<SmallVector<int64_t>>;

Layout tilering::getScalarLayout(Operation *op, unsigned rank) {
  return getBlockedLayout(Coordinates(rank, 1), {0},
                          getThreadGroup(op).getNumWarps());
}

Layout tilering::getReducedLayout(ReduceOp reduce) {
  const Layout &source = getLayoutOf(reduce.getSources().front());
  auto others = llvm::to_vector(llvm::seq<int64_t>(source.getRank()));
  others.erase(others.begin() + reduce.getDim());
  return source.select(others).dropRepeatedRegisters();
}

static Renaming rename(ReshapeOp op) {
  const Layout &from = getLayoutOf(op.getSource()), &to = getLayoutOf(op);
  SmallVector<int64_t> fromStrides = computeStrides(from.getShape());
  SmallVector<int64_t> toStrides = computeStrides(to.getShape());
  return mapRegisters({&from}, to, [&](const Coordinates &element) {
    return Origin{0, Coordinates(ArrayRef(delinearize(
                         linearize(element, toStrides), fromStrides)))};
  });
}

static Renaming rename(ExtractOp op) {
  std::optional<Coordinates> offsets = op.getConstantOffsets();
  if (!offsets)
    return std::nullopt;
  const Layout *to = getLayout(op.getType());
  return mapRegisters({&getLayoutOf(op.getSource())},
                      to ? *to : getScalarLayout(op, offsets->size()),
                      [&](Coordinates element) {
                        for (auto [value, offset] :
                             llvm::zip(element, *offsets))
                          value += offset;
                        return Origin{0, std::move(element)};
                      });
}

static Renaming rename(ConcatOp op) {
  auto sources = llvm::map_to_vector(op.getSources().getTypes(), getLayout);
  uint64_t dim = op.getDim();
  return mapRegisters(sources, getLayoutOf(op), [&](Coordinates element) {
    size_t source = 0;
    while (element[dim] >= sources[source]->getShape()[dim])
      element[dim] -= sources[source++]->getShape()[dim];
    return Origin{source, std::move(element)};
  });
}

Renaming tilering::findRenaming(Operation *op) {
  return TypeSwitch<Operation *, Renaming>(op)
      .Case<BroadcastOp, PermuteOp>([](auto op) {
        return mapRegisters(getLayoutOf(op.getSource()),
                            getLayoutOf(op).select(op.getSourceDims()));
      })
      .Case([](ConvertOp op) {
        return mapRegisters(getLayoutOf(op.getSource()), getLayoutOf(op));
      })
      .Case<ConcatOp, ExtractOp, ReshapeOp>([](auto op) { return rename(op); });
}

Type tilering::getStorageType(Type elementType) {
  if (elementType.isIndex())
    return IntegerType::get(elementType.getContext(), 64);
  if (elementType.getIntOrFloatBitWidth() <= 8)
    return IntegerType::get(elementType.getContext(), 8);
  return elementType;
}

int64_t tilering::getStorageBytes(Type elementType) {
  return getStorageType(elementType).getIntOrFloatBitWidth() / 8;
}

SmallVector<int64_t> tilering::getSlotOffsets(TypeRange sources,
                                              int64_t numSlots) {
  SmallVector<int64_t> offsets = {0};
  for (Type source : sources)
    offsets.push_back(llvm::alignTo(
        offsets.back() +
            numSlots * getStorageBytes(getElementTypeOrSelf(source)),
        sizeof(int64_t)));
  return offsets;
}

bool tilering::needsScratch(ScratchOpInterface op) {
  if (isa<ReduceOp, ScanOp>(op))
    return getScratchBytes(op) > 0;
  // Only one of the threads that hold an element may update it.
  if (isa<AtomicOp>(op))
    return !op->use_empty() && getLayoutOf(op->getResult(0)).repeatsThreads();
  return !findRenaming(op) &&
         !(isa<ConvertOp>(op) && planShuffle(getLayoutOf(op->getOperand(0)),
                                             getLayoutOf(op->getResult(0))));
}

int64_t tilering::getScratchBytes(ScratchOpInterface scratchOp) {
  return TypeSwitch<Operation *, int64_t>(scratchOp)
      .Case<ReduceOp, ScanOp>([](auto op) {
        CombinePlan plan =
            planCombination(getLayoutOf(op.getSources().front()), op.getDim(),
                            /*keepOrder=*/isa<ScanOp>(op));
        return getSlotOffsets(op.getSources().getTypes(), plan.numSlots).back();
      })
      .Default([](Operation *op) {
        Type result = op->getResult(0).getType();
        auto tile = dyn_cast<RankedTensorType>(result);
        return (tile ? tile.getNumElements() : 1) *
               getStorageBytes(getElementTypeOrSelf(result));
      });
}
