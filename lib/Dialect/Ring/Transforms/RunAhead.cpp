//===- RunAhead.cpp - Pipelining within one role --------------------------===//

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Analysis/RingUses.h"
#include "tilering/Dialect/Ring/Transforms/Passes.h"

namespace tilering::ring {
#define GEN_PASS_DEF_RINGRUNAHEADPASS
#include "tilering/Dialect/Ring/Transforms/Passes.h.inc"
} // namespace tilering::ring

using namespace mlir;
using namespace tilering;
using namespace tilering::ring;

namespace {
/// The ops of a loop's body that fill one stage and advance the cursor.
struct Production {
  scf::ForOp loop;
  BlockArgument cursor;
  AdvanceOp advance;
  /// The acquire, the fills, the commit and the advance.
  SmallVector<Operation *> protocol;
  /// Those and all that they need from the body, in order.
  SmallVector<Operation *> ops;
};
} // namespace

/// Returns true if `op` gives the same results when it runs some steps early.
static bool mayRunEarly(Operation *op, MemoryRoots &roots,
                        const MemoryUses &usesInLoop) {
  WalkResult result = op->walk([&](Operation *nested) -> WalkResult {
    if (nested->getNumRegions() || isMemoryEffectFree(nested))
      return success();
    SmallVector<Access, 2> accesses = roots.getAccesses(nested);
    return success(!accesses.empty() &&
                   llvm::all_of(accesses, [&](const Access &access) {
                     return usesInLoop.getWriters(access.root).empty();
                   }));
  });
  return !result.wasInterrupted();
}

/// Returns true if `loop` holds an op that must come before `ops` of later
/// steps: an atomic that acquires, a check that may guard an unmasked access,
/// or a wait for memory that is written outside the loop or by a peer.
static bool mayBeForbidden(scf::ForOp loop, ArrayRef<Operation *> ops,
                           MemoryRoots &roots) {
  auto anyHolds = [&](function_ref<bool(Operation *)> matches) {
    return llvm::any_of(ops, [&](Operation *op) { return holds(op, matches); });
  };
  auto acquires = [](Operation *op) {
    return isa<tile::AtomicOp>(op) && cast<tile::AtomicOp>(op).acquires();
  };
  if (holds(loop, acquires) ||
      (anyHolds(isUnmasked) && holds(loop, llvm::IsaPred<tile::AssertOp>)))
    return true;
  if (!holds(loop, llvm::IsaPred<tma::ClusterWaitOp, tma::StoreWaitOp,
                                 tma::SyncOp, tma::WaitOp>))
    return false;
  MemoryUses uses(loop->getParentOfType<tile::KernelOp>(), roots);
  return anyHolds([&](Operation *op) {
    return llvm::any_of(roots.getAccesses(op), [&](const Access &access) {
      return !access.isWrite && !uses.getWriters(access.root).empty();
    });
  });
}

/// Completes `production.ops`. Fails if they depend on an earlier step.
static LogicalResult collectOps(Production &production) {
  scf::ForOp loop = production.loop;
  MemoryRoots roots;
  MemoryUses usesInLoop(loop, roots);
  SetVector<Operation *> ops(llvm::from_range, production.protocol);
  for (size_t next = 0; next < ops.size(); ++next) {
    Operation *op = ops[next];
    if (next >= production.protocol.size() &&
        !mayRunEarly(op, roots, usesInLoop))
      return failure();
    if (isa<FillOp>(op))
      for (auto [root, isWrite] : roots.getAccesses(op))
        if (!isWrite && !usesInLoop.getWriters(root).empty())
          return failure();
    SetVector<Value> inputs(llvm::from_range, op->getOperands());
    getUsedValuesDefinedAbove(op->getRegions(), inputs);
    for (Value input : inputs) {
      if (input.getParentBlock() != loop.getBody() ||
          input == loop.getInductionVar() || input == production.cursor)
        continue;
      if (isa<BlockArgument>(input))
        return failure();
      ops.insert(input.getDefiningOp());
    }
  }
  if (mayBeForbidden(loop, ops.getArrayRef(), roots))
    return failure();
  production.ops = ops.takeVector();
  llvm::sort(production.ops, [](Operation *lhs, Operation *rhs) {
    return lhs->isBeforeInBlock(rhs);
  });
  return success();
}

/// Matches a loop whose every step fills a stage, consumes it and releases it.
static FailureOr<Production> match(const RingUses &uses) {
  if (uses.acquires.size() != 1 || uses.commits.size() != 1 ||
      uses.waits.size() != 1 || uses.releases.size() != 1)
    return failure();
  AcquireOp acquire = uses.acquires.front();
  CommitOp commit = getAdjacentCommit(acquire);
  auto loop = dyn_cast<scf::ForOp>(acquire->getParentOp());
  auto cursor = dyn_cast<BlockArgument>(acquire.getCursor());
  if (!commit || !loop || !cursor || cursor.getOwner() != loop.getBody() ||
      uses.waits.front()->getParentOp() != loop ||
      uses.releases.front()->getParentOp() != loop ||
      !commit->isBeforeInBlock(uses.waits.front()))
    return failure();

  // The cursor must be the producer's alone.
  Value yielded = loop.getTiedLoopYieldedValue(cursor)->get();
  auto advance = yielded.getDefiningOp<AdvanceOp>();
  if (!advance || advance.getCursor() != cursor || advance.getCount() ||
      !advance->hasOneUse() || !cursor.hasNUses(3))
    return failure();

  // Narrow or unsigned counters could wrap when they look ahead.
  Type counter = loop.getInductionVar().getType();
  if (loop.getUnsignedCmp() ||
      (!counter.isIndex() && counter.getIntOrFloatBitWidth() < 32))
    return failure();

  Production production{loop, cursor, advance, {acquire, commit, advance}, {}};
  for (Operation *user : acquire->getUsers()) {
    if (!isa<FillOp>(user) || user->getParentOp() != loop)
      return failure();
    production.protocol.push_back(user);
  }
  if (failed(collectOps(production)))
    return failure();
  return production;
}

/// Fills the stage of the step `counter`, and returns the next cursor.
static Value produce(OpBuilder &builder, const Production &production,
                     Value counter, Value cursor, int64_t distance) {
  IRMapping mapping;
  mapping.map(scf::ForOp(production.loop).getInductionVar(), counter);
  mapping.map(production.cursor, cursor);
  for (Operation *op : production.ops)
    if (auto acquire = dyn_cast<AcquireOp>(builder.clone(*op, mapping)))
      acquire.setAhead(distance);
  return mapping.lookup(production.advance->getResult(0));
}

///   for k { fill(k); use(k) }
///
/// becomes
///
///   for k in the first `distance` steps { fill(k) }
///   for k { use(k); if there is such a step { fill(k + distance) } }
static void runAhead(const Production &production, int64_t distance) {
  scf::ForOp loop = production.loop;
  ImplicitLocOpBuilder b(production.protocol.front()->getLoc(), loop);
  Value steps = arith::ConstantOp::create(
      b, b.getIntegerAttr(loop.getStep().getType(), distance));
  Value span = b.createOrFold<arith::MulIOp>(loop.getStep(), steps);
  // For a counter below its bound, nothing here can wrap, as `span` may.
  auto hasStepAhead = [&](Value counter) -> Value {
    Value left = b.createOrFold<arith::SubIOp>(loop.getUpperBound(), counter);
    Value stepsLeft = b.createOrFold<arith::CeilDivUIOp>(left, loop.getStep());
    return arith::CmpIOp::create(b, arith::CmpIPredicate::ugt, stepsLeft,
                                 steps);
  };

  Value first = loop.getLowerBound();
  Value hasSteps = arith::CmpIOp::create(b, arith::CmpIPredicate::slt, first,
                                         loop.getUpperBound());
  Value isLong = arith::AndIOp::create(b, hasSteps, hasStepAhead(first));
  Value end = arith::SelectOp::create(
      b, isLong, b.createOrFold<arith::AddIOp>(first, span),
      loop.getUpperBound());
  OpOperand *init = loop.getTiedLoopInit(production.cursor);
  auto prologue = scf::ForOp::create(
      b, first, end, loop.getStep(), init->get(),
      [&](OpBuilder &inner, Location loc, Value counter, ValueRange cursor) {
        scf::YieldOp::create(
            inner, loc,
            produce(inner, production, counter, cursor.front(), distance));
      });
  init->set(prologue.getResult(0));

  b.setInsertionPoint(loop.getBody()->getTerminator());
  auto refill = scf::IfOp::create(
      b, hasStepAhead(loop.getInductionVar()),
      [&](OpBuilder &inner, Location loc) {
        Value counter =
            arith::AddIOp::create(inner, loc, loop.getInductionVar(), span);
        scf::YieldOp::create(
            inner, loc,
            produce(inner, production, counter, production.cursor, distance));
      },
      [&](OpBuilder &inner, Location loc) {
        scf::YieldOp::create(inner, loc, production.cursor);
      });
  loop.getTiedLoopYieldedValue(production.cursor)->set(refill.getResult(0));

  for (Operation *op : llvm::reverse(production.ops))
    if (llvm::is_contained(production.protocol, op) || isOpTriviallyDead(op))
      op->erase();
}

namespace {
struct RunAheadPass : ring::impl::RingRunAheadPassBase<RunAheadPass> {
  void runOnOperation() override {
    for (CreateOp ring : getOperation().getOps<CreateOp>()) {
      FailureOr<RingUses> uses = RingUses::get(ring);
      if (failed(uses))
        return signalPassFailure();
      // One stage is left for a product that outlasts its step.
      if (FailureOr<Production> production = match(*uses);
          succeeded(production))
        runAhead(*production,
                 std::max<int64_t>(ring.getType().getCount() - 1, 1));
    }
  }
};
} // namespace
