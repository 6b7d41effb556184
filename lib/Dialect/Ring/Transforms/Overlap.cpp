//===- Overlap.cpp - Asynchronous products and stores ---------------------===//

#include "Overlap.h"

#include "tilering/Analysis/RingUses.h"
#include "tilering/Dialect/Ring/Transforms/Passes.h"

namespace tilering::ring {
#define GEN_PASS_DEF_RINGOVERLAPPASS
#include "tilering/Dialect/Ring/Transforms/Passes.h.inc"
} // namespace tilering::ring

using namespace mlir;
using namespace tilering;
using namespace tilering::ring;

scf::IfOp ring::branchOnSteps(RewriterBase &rewriter, scf::ForOp loop) {
  Location loc = loop.getLoc();
  rewriter.setInsertionPoint(loop);
  Value hasSteps =
      arith::CmpIOp::create(rewriter, loc, arith::CmpIPredicate::slt,
                            loop.getLowerBound(), loop.getUpperBound());
  auto branch = scf::IfOp::create(rewriter, loc, loop.getResultTypes(),
                                  hasSteps, /*addThenBlock=*/true,
                                  /*addElseBlock=*/true);
  rewriter.replaceAllOpUsesWith(loop, branch);
  rewriter.setInsertionPointToStart(branch.elseBlock());
  // The wait hides a constant sum from LLVM, which would set its registers
  // before the branch, and fold what follows into both sides.
  SmallVector<Value> inits(loop.getInits());
  for (auto [init, yielded] : llvm::zip_equal(inits, loop.getYieldedValues()))
    if (yielded.getDefiningOp<tile::MmaOp>())
      init = tile::MmaWaitOp::create(rewriter, loc, init, /*pending=*/0);
  scf::YieldOp::create(rewriter, loc, inits);

  rewriter.setInsertionPointToStart(branch.thenBlock());
  return branch;
}

static LogicalResult overlapProducts(tile::KernelOp kernel) {
  // A producer that held several stages at once could need the one that a
  // consumer keeps.
  bool holdsOneStage = true;
  for (CreateOp ring : kernel.getOps<CreateOp>()) {
    FailureOr<RingUses> uses = RingUses::get(ring);
    if (failed(uses))
      return failure();
    if (!llvm::all_of(uses->acquires, getAdjacentCommit)) {
      holdsOneStage = false;
      continue;
    }
    for (WaitOp wait : uses->waits)
      overlapAccumulation(ring, wait);
  }
  // The general variant waits for its loads, and would only grow.
  if (holdsOneStage && !kernel.getVariantOf())
    kernel.walk(overlapChain);
  SmallVector<tile::MmaOp> products;
  kernel.walk([&](tile::MmaOp mma) { products.push_back(mma); });
  llvm::for_each(products, overlapFragments);
  return success();
}

namespace {
struct OverlapPass : ring::impl::RingOverlapPassBase<OverlapPass> {
  void runOnOperation() override {
    tile::KernelOp kernel = getOperation();
    if (!kernel.requireChip() ||
        (kernel.getOverlap() != false && failed(overlapProducts(kernel))))
      return signalPassFailure();
    overlapStores(kernel);
  }
};
} // namespace
