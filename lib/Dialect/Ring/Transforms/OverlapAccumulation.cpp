//===- OverlapAccumulation.cpp - One product in flight --------------------===//

#include "Overlap.h"

#include "mlir/IR/IRMapping.h"
#include "tilering/Analysis/Memory.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::ring;

namespace {
/// A loop that adds one product a step to a carried value, and the release of
/// the stage that the product reads.
struct Accumulation {
  scf::ForOp loop;
  tile::MmaOp mma;
  ReleaseOp release;
};
} // namespace

/// Returns true if nothing in the loop can come to wait for `release` when the
/// consumer keeps each stage until it has the next.
static bool mayReleaseLate(scf::ForOp loop, tile::MmaOp mma, WaitOp wait,
                           ReleaseOp release) {
  RingType ring = release.getRing().getType();
  if (ring.getCount() < 2 || ring.getConsumers() == Consumers::Turns)
    return false;
  WalkResult result = loop.walk([&](Operation *op) -> WalkResult {
    if (auto acquire = dyn_cast<AcquireOp>(op))
      return success(
          acquire.getRing() == release.getRing() && acquire.getAhead() &&
          *acquire.getAhead() < static_cast<uint64_t>(ring.getCount()) &&
          release->isBeforeInBlock(loop.getBody()->findAncestorOpInBlock(*op)));
    return success(
        op == mma || op == wait || op == release ||
        !isa<WaitOp, ReleaseOp, PassOp, TakeOp, tile::MmaOp, tile::MmaWaitOp,
             tma::ArriveOp, tma::ClusterWaitOp, tma::WaitOp, tma::SyncOp>(op));
  });
  return !result.wasInterrupted();
}

/// Returns true if the operands of `mma` stay as they are into the next step.
static bool keepsOperands(scf::ForOp loop, tile::MmaOp mma, CreateOp ring) {
  MemoryRoots roots;
  MemoryUses usesInLoop(loop, roots);
  return llvm::all_of(roots.getAccesses(mma), [&](const Access &access) {
    ArrayRef<Operation *> writers = usesInLoop.getWriters(access.root);
    if (access.root == ring)
      return llvm::all_of(writers, llvm::IsaPred<FillOp>);
    return writers.empty() && loop.isDefinedOutsideOfLoop(access.root);
  });
}

static FailureOr<Accumulation> matchAccumulation(CreateOp ring, WaitOp wait) {
  auto loop = dyn_cast<scf::ForOp>(wait->getParentOp());
  if (!loop || loop.getUnsignedCmp() ||
      !llvm::hasSingleElement(loop.getOps<tile::MmaOp>()) ||
      !llvm::hasSingleElement(loop.getOps<ReleaseOp>()))
    return failure();
  tile::MmaOp mma = *loop.getOps<tile::MmaOp>().begin();
  ReleaseOp release = *loop.getOps<ReleaseOp>().begin();
  if (mma.getUnit() != tile::MmaUnit::Warpgroup || mma.getAsync() ||
      mma.needsPromotion() || !isa<tma::ViewType>(mma.getLhs().getType()) ||
      release.getRing() != wait.getRing() ||
      release.getCursor() != wait.getCursor() || !wait->isBeforeInBlock(mma) ||
      !mma->isBeforeInBlock(release))
    return failure();

  // Nothing but the next product may look at the sum.
  auto sum = dyn_cast<BlockArgument>(mma.getAccumulator());
  if (!sum || sum.getOwner() != loop.getBody() || !sum.hasOneUse() ||
      !mma->hasOneUse() || loop.getTiedLoopYieldedValue(sum)->get() != mma)
    return failure();
  if (!mayReleaseLate(loop, mma, wait, release) ||
      !keepsOperands(loop, mma, ring))
    return failure();
  return Accumulation{loop, mma, release};
}

///   for k { wait(k); mma(k); release(k) }
///
/// becomes
///
///   if there is a step {
///     wait(0); start mma(0)
///     for k from 1 { wait(k); start mma(k); finish mma(k-1); release(k-1) }
///     finish mma(last); release(last)
///   }
static void overlapProducts(Accumulation accumulation) {
  auto [loop, mma, release] = accumulation;
  Location loc = mma.getLoc();
  unsigned sumIndex = mma->use_begin()->getOperandNumber();
  mma.setAsync(true);

  IRRewriter rewriter(loop);
  scf::IfOp branch = branchOnSteps(rewriter, loop);
  IRMapping firstStep;
  firstStep.map(loop.getInductionVar(), loop.getLowerBound());
  firstStep.map(loop.getRegionIterArgs(), loop.getInits());
  for (Operation &op : loop.getBody()->without_terminator())
    if (&op != release)
      rewriter.clone(op, firstStep);
  loop.setLowerBound(rewriter.createOrFold<arith::AddIOp>(
      loc, loop.getLowerBound(), loop.getStep()));
  for (auto [init, yielded] :
       llvm::zip_equal(loop.getInitsMutable(), loop.getYieldedValues()))
    init.set(firstStep.lookupOrDefault(yielded));
  rewriter.moveOpBefore(loop, branch.thenBlock(), branch.thenBlock()->end());

  Value cursor = release.getCursor();
  loop = cast<scf::ForOp>(*loop.replaceWithAdditionalYields(
      rewriter, firstStep.lookupOrDefault(cursor),
      /*replaceInitOperandUsesInLoop=*/false,
      [&](OpBuilder &, Location, ArrayRef<BlockArgument>) {
        return SmallVector<Value>{release.getCursor()};
      }));
  release.getCursorMutable().set(loop.getRegionIterArgs().back());
  rewriter.setInsertionPoint(release);
  auto wait = tile::MmaWaitOp::create(rewriter, loc, mma, /*pending=*/1);
  rewriter.replaceAllUsesExcept(mma, wait, wait);

  rewriter.setInsertionPointAfter(loop);
  SmallVector<Value> results(loop.getResults().drop_back());
  results[sumIndex] =
      tile::MmaWaitOp::create(rewriter, loc, results[sumIndex], /*pending=*/0);
  ReleaseOp::create(rewriter, release.getLoc(), release.getRing(),
                    loop.getResults().back());
  scf::YieldOp::create(rewriter, loc, results);
}

void ring::overlapAccumulation(CreateOp ring, WaitOp wait) {
  if (FailureOr<Accumulation> accumulation = matchAccumulation(ring, wait);
      succeeded(accumulation))
    overlapProducts(*accumulation);
}
