//===- TileToRing.cpp - Loads through rings -------------------------------===//

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tilering/Conversion/Passes.h"
#include "tilering/Dialect/Ring/IR/Ring.h"

namespace tilering {
#define GEN_PASS_DEF_CONVERTTILETORINGPASS
#include "tilering/Conversion/Passes.h.inc"
} // namespace tilering

using namespace mlir;
using namespace tilering;

/// Loads of one block that share a stage.
using LoadGroup = SmallVector<tile::LoadOp>;

static bool needsRing(tile::LoadOp load) {
  return load.getVia() && load.getVia() != tile::CopyEngine::Threads;
}

/// A group ends where one of its tiles is first needed, or where control flow
/// begins: no load then waits for another that the program puts later.
static void groupLoads(Block &block, SmallVectorImpl<LoadGroup> &groups) {
  LoadGroup open;
  DenseSet<Value> tiles;
  auto close = [&] {
    if (!open.empty())
      groups.push_back(std::exchange(open, {}));
    tiles.clear();
  };
  for (Operation &op : block) {
    bool needsTile = llvm::any_of(
        op.getOperands(), [&](Value value) { return tiles.contains(value); });
    auto load = dyn_cast<tile::LoadOp>(op);
    if (load && needsRing(load)) {
      if (needsTile ||
          (!open.empty() && open.back().getStages() != load.getStages()))
        close();
      open.push_back(load);
      tiles.insert(load);
    } else if (needsTile && isa<tile::PermuteOp>(op)) {
      tiles.insert(op.getResult(0));
    } else if (needsTile || op.getNumRegions()) {
      close();
    }
  }
  close();
}

/// Makes the users of `tile` take it from `view`, at the insertion point of
/// `rewriter`. Adds the ops that then read the view to `readers`.
static void replaceWithView(RewriterBase &rewriter, Value tile, Value view,
                            SmallVectorImpl<Operation *> &readers) {
  Location loc = tile.getLoc();
  tile::ReadOp read;
  for (OpOperand &use : llvm::make_early_inc_range(tile.getUses())) {
    Operation *user = use.getOwner();
    if (auto permute = dyn_cast<tile::PermuteOp>(user)) {
      replaceWithView(rewriter, permute,
                      tma::PermuteOp::create(rewriter, permute.getLoc(), view,
                                             permute.getPermutationAttr()),
                      readers);
      rewriter.eraseOp(permute);
    } else if (isa<tile::MmaOp>(user) && use.getOperandNumber() < 2) {
      use.set(view);
      readers.push_back(user);
    } else {
      if (!read)
        readers.push_back(
            read = tile::ReadOp::create(rewriter, loc, tile.getType(), view));
      use.set(read);
    }
  }
}

/// Rebuilds `branch` with one more result, which both sides must then yield.
static scf::IfOp addResult(RewriterBase &rewriter, scf::IfOp branch,
                           Type type) {
  SmallVector<Type> types(branch.getResultTypes());
  types.push_back(type);
  rewriter.setInsertionPoint(branch);
  auto wider = scf::IfOp::create(rewriter, branch.getLoc(), types,
                                 branch.getCondition());
  wider.getThenRegion().takeBody(branch.getThenRegion());
  wider.getElseRegion().takeBody(branch.getElseRegion());
  scf::IfOp::ensureTerminator(wider.getElseRegion(), rewriter, wider.getLoc());
  rewriter.replaceOp(branch, wider.getResults().drop_back());
  return wider;
}

/// Carries `start` through `loop`, in whose `block` it becomes `next`. Returns
/// what it is after the loop.
static Value carryThrough(RewriterBase &rewriter, scf::WhileOp loop,
                          Block *block, Value start, Value next) {
  for (Block *each : {loop.getBeforeBody(), loop.getAfterBody()}) {
    Value current = each->addArgument(start.getType(), start.getLoc());
    if (each == block)
      replaceAllUsesInRegionWith(start, current, *block->getParent());
    Operation *terminator = each->getTerminator();
    terminator->insertOperands(terminator->getNumOperands(),
                               each == block ? next : current);
  }

  SmallVector<Type> types(loop.getResultTypes());
  types.push_back(start.getType());
  SmallVector<Value> inits(loop.getInits());
  inits.push_back(start);
  rewriter.setInsertionPoint(loop);
  auto wider = scf::WhileOp::create(rewriter, loop.getLoc(), types, inits);
  wider.getBefore().takeBody(loop.getBefore());
  wider.getAfter().takeBody(loop.getAfter());
  rewriter.replaceOp(loop, wider.getResults().drop_back());
  return wider.getResults().back();
}

/// Carries a cursor around the control flow that encloses `advance`. So far,
/// all that should use the current cursor uses a `ring.start` of its own.
static void carryCursor(RewriterBase &rewriter, ring::AdvanceOp advance) {
  Value start = advance.getCursor();
  Value next = advance;
  while (!isa<tile::KernelOp>(next.getParentBlock()->getParentOp())) {
    Block *block = next.getParentBlock();
    if (auto loop = dyn_cast<scf::ForOp>(block->getParentOp())) {
      next = (*loop.replaceWithAdditionalYields(
                  rewriter, start, /*replaceInitOperandUsesInLoop=*/true,
                  [&](OpBuilder &, Location, ArrayRef<BlockArgument>) {
                    return SmallVector<Value>{next};
                  }))
                 ->getResults()
                 .back();
      continue;
    }
    if (auto loop = dyn_cast<scf::WhileOp>(block->getParentOp())) {
      next = carryThrough(rewriter, loop, block, start, next);
      continue;
    }
    scf::IfOp branch = addResult(
        rewriter, cast<scf::IfOp>(block->getParentOp()), start.getType());
    for (Block *side : {branch.thenBlock(), branch.elseBlock()})
      cast<scf::YieldOp>(side->getTerminator())
          .getResultsMutable()
          .append(side == block ? next : start);
    next = branch.getResults().back();
  }
}

/// Returns true if `op` is in a loop in which no other loop has a ring.
static bool isInInnermostLoop(Operation *op) {
  auto loop = op->getParentOfType<LoopLikeOpInterface>();
  auto isDirect = [&](tile::LoadOp load) -> WalkResult {
    return success(!needsRing(load) ||
                   load->getParentOfType<LoopLikeOpInterface>() == loop);
  };
  return loop && !loop.walk(isDirect).wasInterrupted();
}

static void passThroughRing(tile::KernelOp kernel, const LoadGroup &loads,
                            int64_t stages) {
  MLIRContext *context = kernel.getContext();
  Location loc = loads.front()->getLoc();
  auto fields = llvm::map_to_vector(loads, [](tile::LoadOp load) -> Type {
    return tma::ViewType::get(load.getType());
  });

  bool isShared = llvm::any_of(
      loads, [](tile::LoadOp load) { return load.getMulticast(); });

  IRRewriter rewriter(context);
  rewriter.setInsertionPointToStart(kernel.getBody());
  Value ring = ring::CreateOp::create(
      rewriter, loc,
      ring::RingType::get(context, stages, fields, ring::Consumers::All,
                          isShared ? ring::Scope::Cluster
                                   : ring::Scope::Block));
  // The two sides have a cursor each, so that one can run ahead of the other.
  auto cursorType = ring::CursorType::get(context, stages);
  Value head = ring::StartOp::create(rewriter, loc, cursorType);
  Value tail = ring::StartOp::create(rewriter, loc, cursorType);

  rewriter.setInsertionPointAfter(loads.back());
  auto acquire =
      ring::AcquireOp::create(rewriter, loc, ring, head, /*ahead=*/nullptr);
  for (auto [load, view] :
       llvm::zip_equal(LoadGroup(loads), acquire.getViews()))
    ring::FillOp::create(rewriter, load.getLoc(), view, load.getPartition(),
                         load.getIndices(), load.getPadding(), *load.getVia(),
                         load.getEvictAttr(), load.getMulticast());
  ring::CommitOp::create(rewriter, loc, ring, head);
  auto nextHead = ring::AdvanceOp::create(rewriter, loc, head);

  auto wait = ring::WaitOp::create(rewriter, loc, ring, tail);
  SmallVector<Operation *> readers;
  Operation *last = wait;
  for (auto [load, view] : llvm::zip_equal(LoadGroup(loads), wait.getViews())) {
    rewriter.setInsertionPointAfter(wait);
    replaceWithView(rewriter, load, view, readers);
    rewriter.eraseOp(load);
  }
  for (Operation *reader : readers)
    if (Operation *op = wait->getBlock()->findAncestorOpInBlock(*reader);
        last->isBeforeInBlock(op))
      last = op;
  rewriter.setInsertionPointAfter(last);
  ring::ReleaseOp::create(rewriter, loc, ring, tail);
  auto nextTail = ring::AdvanceOp::create(rewriter, loc, tail);

  carryCursor(rewriter, nextHead);
  carryCursor(rewriter, nextTail);
}

static LogicalResult checkPlace(tile::LoadOp load) {
  for (Operation *op = load->getParentOp(); !isa<tile::KernelOp>(op);
       op = op->getParentOp())
    if (!isa<scf::ForOp, scf::IfOp, scf::WhileOp>(op))
      return load.emitOpError("cannot go through a ring inside '")
             << op->getName() << "'";
  return success();
}

namespace {
struct TileToRingPass
    : tilering::impl::ConvertTileToRingPassBase<TileToRingPass> {
  void runOnOperation() override {
    tile::KernelOp kernel = getOperation();
    SmallVector<LoadGroup> groups;
    kernel->walk([&](Block *block) { groupLoads(*block, groups); });

    SmallVector<int64_t> stages;
    for (const LoadGroup &group : groups) {
      if (failed(checkPlace(group.front())))
        return signalPassFailure();
      tile::LoadOp first = group.front();
      stages.push_back(first.getStages().value_or(
          isInInnermostLoop(first) ? kernel.getStages().value_or(2) : 1));
    }
    for (auto [group, count] : llvm::zip_equal(groups, stages))
      passThroughRing(kernel, group, count);
  }
};
} // namespace
