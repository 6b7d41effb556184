//===- OverlapChain.cpp - A product under vector work ---------------------===//
//
// In a loop whose second product takes what is computed from its first, the
// tensor cores idle during that computation. So the second product, with what
// only it needs, becomes the tail of its step, and runs in the next:
//
//   for j {
//     p = f(mma(j)); wait(j); sum = mma(p, j, g(sum)); release(j)
//   }
//
// becomes
//
//   if there is a step {
//     p = f(mma(0)); wait(0)
//     for j from 1 {
//       start s = mma(j); start sum = mma(p, j-1, g(sum))
//       finish s; next = f(s); wait(j); finish sum; release(j-1); p = next
//     }
//     sum = mma(p, last, g(sum)); release(last)
//   }
//
// ptxas would finish the sum before `f`, but it moves nothing past the wait for
// a stage.
//
//===----------------------------------------------------------------------===//

#include "Overlap.h"

#include "mlir/IR/IRMapping.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Analysis/MmaTiling.h"
#include "tilering/Analysis/RingUses.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::ring;

namespace {
class Chain {
public:
  explicit Chain(scf::ForOp loop) : loop(loop) {}

  LogicalResult match();
  void overlap();

private:
  LogicalResult findProducts();
  LogicalResult addStageToTail();
  bool mayReleaseLate();
  bool mayWaitLate();
  void addSumToTail();
  LogicalResult findCrossings();
  bool hasRegisters();

  bool isInTail(Operation *op) const { return tail.contains(op); }
  /// Returns the op of the body that holds the owner of `use`.
  Operation *getStatement(OpOperand &use) {
    return loop.getBody()->findAncestorOpInBlock(*use.getOwner());
  }
  void cloneIf(OpBuilder &builder, IRMapping &mapping,
               function_ref<bool(Operation *)> isWanted);
  SmallVector<Value> getCarried(const IRMapping &ofHead,
                                const IRMapping &ofTail, bool hasTailRun);
  void mapCarried(ValueRange carried, IRMapping &ofHead, IRMapping &ofTail);
  void emitStep(OpBuilder &builder, IRMapping &ofHead, IRMapping &ofTail);

  scf::ForOp loop;
  tile::MmaOp first, second;
  /// The wait for the stage that only `second` reads.
  WaitOp wait;
  DenseSet<Operation *> tail;
  /// The ops of the head that narrow the left operand of `second`. They wait
  /// for the product before, whose registers they can then take.
  DenseSet<Operation *> narrowing;
  /// What the tail needs from the head of its step.
  SetVector<Value> crossings;
};
} // namespace

//===----------------------------------------------------------------------===//
// Matching
//===----------------------------------------------------------------------===//

/// Returns true if `op` may run while products are in flight, and on either
/// side of the release of a stage that it does not read.
static bool isQuiet(Operation *op) {
  if (isa<AcquireOp, CommitOp, ReleaseOp, WaitOp, tile::MmaOp>(op))
    return false;
  return isControlFlow(op) || isMemoryEffectFree(op) ||
         hasSingleEffect<MemoryEffects::Read>(op) ||
         isa<tile::AssertOp, tile::ScratchOpInterface, tma::AllocOp>(op);
}

LogicalResult Chain::findProducts() {
  auto products = llvm::to_vector(loop.getOps<tile::MmaOp>());
  if (products.size() != 2 || loop.getUnsignedCmp() ||
      !loop->getParentOfType<RoleOp>())
    return failure();
  first = products[0];
  second = products[1];
  auto canBeAsync = [](tile::MmaOp mma) {
    return mma.getUnit() == tile::MmaUnit::Warpgroup && !mma.getAsync() &&
           !mma.needsPromotion();
  };
  return success(llvm::all_of(products, canBeAsync) &&
                 isa<TensorType>(second.getLhs().getType()) &&
                 llvm::all_of(*loop.getBody(), [](Operation &op) {
                   return isa<ReleaseOp, WaitOp, tile::MmaOp>(op) ||
                          !holds(&op, std::not_fn(isQuiet));
                 }));
}

LogicalResult Chain::addStageToTail() {
  tail.insert(second);
  Value view = second.getRhs();
  if (auto permute = view.getDefiningOp<tma::PermuteOp>();
      permute && permute->hasOneUse()) {
    tail.insert(permute);
    view = permute.getSource();
  }
  wait = view.getDefiningOp<WaitOp>();
  if (!wait || wait->getParentOp() != loop || !wait->hasOneUse())
    return failure();
  auto users =
      llvm::filter_to_vector(wait.getRing().getUsers(), [&](Operation *user) {
        return user != wait && loop->isAncestor(user);
      });
  auto release = users.size() == 1 ? dyn_cast<ReleaseOp>(users[0]) : nullptr;
  if (!release || release->getParentOp() != loop ||
      release.getCursor() != wait.getCursor() ||
      !second->isBeforeInBlock(release))
    return failure();
  tail.insert(release);
  return success();
}

/// The consumer comes to hold two stages of one ring. A producer that fills one
/// stage of each ring in a step never needs a third first.
bool Chain::mayReleaseLate() {
  RingType type = wait.getRing().getType();
  DenseSet<Block *> steps;
  for (auto each : loop.getOps<WaitOp>()) {
    auto ring = lookThroughCapture(each.getRing()).getDefiningOp<CreateOp>();
    RingUses uses = *RingUses::get(ring);
    if (uses.acquires.size() != 1 || uses.waits.size() != 1)
      return false;
    steps.insert(uses.acquires.front()->getBlock());
  }
  return type.getConsumers() == Consumers::All && type.getCount() >= 2 &&
         steps.size() == 1;
}

/// Returns true if the head reads nothing that the wait may order.
bool Chain::mayWaitLate() {
  MemoryRoots roots;
  auto readsOtherMemory = [&](Operation *op) {
    return !isa<tile::ScratchOpInterface, tma::DeallocOp>(op) &&
           llvm::any_of(roots.getAccesses(op), [](const Access &access) {
             return !access.root.getDefiningOp<CreateOp>();
           });
  };
  return std::none_of(wait->getIterator(), loop.getBody()->end(),
                      [&](Operation &op) {
                        return !isInTail(&op) && holds(&op, readsOtherMemory);
                      });
}

/// Takes what the sum goes through between two products, and the broadcasts
/// that only this needs.
void Chain::addSumToTail() {
  auto isOnlyForTail = [&](Operation &op) {
    return !op.getNumRegions() && isMemoryEffectFree(&op) && !op.use_empty() &&
           llvm::all_of(op.getUsers(),
                        [&](Operation *user) { return isInTail(user); });
  };
  DenseSet<Value> sums;
  for (auto [argument, yielded] :
       llvm::zip_equal(loop.getRegionIterArgs(), loop.getYieldedValues()))
    if (yielded == second.getResult())
      sums.insert(argument);
  auto takesSum = [&](Operation &op) {
    return llvm::any_of(op.getOperands(),
                        [&](Value value) { return sums.contains(value); });
  };
  for (Operation &op : loop.getBody()->without_terminator())
    if (takesSum(op))
      sums.insert_range(op.getResults());
  for (Operation &op : llvm::reverse(loop.getBody()->without_terminator()))
    if ((takesSum(op) || isa<tile::BroadcastOp>(op)) && isOnlyForTail(op))
      tail.insert(&op);

  Operation *op = second.getLhs().getDefiningOp();
  while (isa_and_nonnull<arith::TruncFOp, tile::ConvertOp>(op) &&
         op->getParentOp() == loop && op->hasOneUse() && !isInTail(op) &&
         first->isBeforeInBlock(op)) {
    narrowing.insert(op);
    op = op->getOperand(0).getDefiningOp();
  }
}

/// Fails if the head needs anything of a tail.
LogicalResult Chain::findCrossings() {
  DenseSet<Value> ofTail;
  for (Operation *op : tail)
    ofTail.insert_range(op->getResults());
  for (auto [argument, yielded] :
       llvm::zip_equal(loop.getRegionIterArgs(), loop.getYieldedValues()))
    if (isInTail(yielded.getDefiningOp()))
      ofTail.insert(argument);
  for (Value value : ofTail)
    for (OpOperand &use : value.getUses())
      if (Operation *user = getStatement(use);
          !isInTail(user) && !(isa<scf::YieldOp>(user) && isa<OpResult>(value)))
        return failure();

  for (Operation &op : *loop.getBody())
    if (isInTail(&op))
      for (Value operand : op.getOperands())
        if (!ofTail.contains(operand) && !loop.isDefinedOutsideOfLoop(operand))
          crossings.insert(operand);
  return success(llvm::all_of(crossings, [&](Value value) {
    return value.getDefiningOp() == wait ||
           isa<CursorType, TensorType>(value.getType()) ||
           value.getType().isIntOrIndexOrFloat();
  }));
}

/// Both results and the operand between them are now live at once.
bool Chain::hasRegisters() {
  int64_t bits = 0;
  for (Value tile : {first.getResult(), second.getResult(),
                     cast<TypedValue<RankedTensorType>>(second.getLhs())})
    bits += tile::getLayoutOf(tile).getSize(Axis::Register) *
            getElementTypeOrSelf(tile).getIntOrFloatBitWidth();
  return bits / 32 + mmaOverheadRegisters <= getAvailableRegisters(first);
}

LogicalResult Chain::match() {
  if (failed(findProducts()) || failed(addStageToTail()) || !mayReleaseLate() ||
      !mayWaitLate() || !hasRegisters())
    return failure();
  addSumToTail();
  return findCrossings();
}

//===----------------------------------------------------------------------===//
// Rewriting
//===----------------------------------------------------------------------===//

void Chain::cloneIf(OpBuilder &builder, IRMapping &mapping,
                    function_ref<bool(Operation *)> isWanted) {
  for (Operation &op : loop.getBody()->without_terminator())
    if (isWanted(&op))
      builder.clone(op, mapping);
}

/// The new loop carries the old one's values, each as its own side left it, and
/// then the crossings.
SmallVector<Value> Chain::getCarried(const IRMapping &ofHead,
                                     const IRMapping &ofTail, bool hasTailRun) {
  SmallVector<Value> carried;
  for (auto [init, yielded] :
       llvm::zip_equal(loop.getInitArgs(), loop.getYieldedValues())) {
    if (!isInTail(yielded.getDefiningOp()))
      carried.push_back(ofHead.lookupOrDefault(yielded));
    else
      carried.push_back(hasTailRun ? ofTail.lookup(yielded) : init);
  }
  for (Value value : crossings)
    carried.push_back(ofHead.lookup(value));
  return carried;
}

/// Starts the mappings for another copy of the body.
void Chain::mapCarried(ValueRange carried, IRMapping &ofHead,
                       IRMapping &ofTail) {
  ofHead.clear();
  ofTail.clear();
  ofHead.map(loop.getRegionIterArgs(), carried);
  ofTail.map(loop.getRegionIterArgs(), carried);
  ofTail.map(crossings, carried.take_back(crossings.size()));
}

void Chain::emitStep(OpBuilder &builder, IRMapping &ofHead, IRMapping &ofTail) {
  bool staggers = loop->getParentOfType<tile::KernelOp>().getPingpong() == true;
  auto start = [&](tile::MmaOp mma, IRMapping &mapping) {
    auto copy = cast<tile::MmaOp>(builder.clone(*mma, mapping));
    copy.setAsync(true);
    copy.setStaggered(staggers);
  };
  auto finish = [&](Value tile, IRMapping &mapping, int64_t pending) {
    mapping.map(tile, tile::MmaWaitOp::create(builder, tile.getLoc(),
                                              mapping.lookup(tile), pending)
                          .getResult());
  };

  auto isInHead = [&](Operation *op) {
    return !isInTail(op) && op != wait && !narrowing.contains(op);
  };
  cloneIf(builder, ofHead, [&](Operation *op) {
    return isInHead(op) && op->isBeforeInBlock(first);
  });
  start(first, ofHead);
  cloneIf(builder, ofTail, [&](Operation *op) {
    return isInTail(op) && op->isBeforeInBlock(second);
  });
  start(second, ofTail);

  finish(first, ofHead, /*pending=*/1);
  cloneIf(builder, ofHead, [&](Operation *op) {
    return isInHead(op) && first->isBeforeInBlock(op);
  });
  builder.clone(*wait, ofHead);
  finish(second, ofTail, /*pending=*/0);
  cloneIf(builder, ofTail, [&](Operation *op) {
    return isInTail(op) && second->isBeforeInBlock(op);
  });
  cloneIf(builder, ofHead,
          [&](Operation *op) { return narrowing.contains(op); });
}

void Chain::overlap() {
  IRRewriter rewriter(loop);
  Location loc = loop.getLoc();
  branchOnSteps(rewriter, loop);
  IRMapping ofHead, ofTail;
  ofHead.map(loop.getInductionVar(), loop.getLowerBound());
  ofHead.map(loop.getRegionIterArgs(), loop.getInitArgs());
  cloneIf(rewriter, ofHead, [&](Operation *op) { return !isInTail(op); });

  auto rest = scf::ForOp::create(
      rewriter, loc,
      rewriter.createOrFold<arith::AddIOp>(loc, loop.getLowerBound(),
                                           loop.getStep()),
      loop.getUpperBound(), loop.getStep(),
      getCarried(ofHead, ofTail, /*hasTailRun=*/false),
      [&](OpBuilder &builder, Location, Value counter, ValueRange carried) {
        mapCarried(carried, ofHead, ofTail);
        ofHead.map(loop.getInductionVar(), counter);
        emitStep(builder, ofHead, ofTail);
        scf::YieldOp::create(builder, loc,
                             getCarried(ofHead, ofTail, /*hasTailRun=*/true));
      });

  mapCarried(rest.getResults(), ofHead, ofTail);
  cloneIf(rewriter, ofTail, [&](Operation *op) { return isInTail(op); });
  SmallVector<Value> results;
  for (auto [result, yielded] :
       llvm::zip(rest.getResults(), loop.getYieldedValues()))
    results.push_back(isInTail(yielded.getDefiningOp()) ? ofTail.lookup(yielded)
                                                        : result);
  scf::YieldOp::create(rewriter, loc, results);
  rewriter.eraseOp(loop);
}

void ring::overlapChain(scf::ForOp loop) {
  if (Chain chain(loop); succeeded(chain.match()))
    chain.overlap();
}
