//===- Alternate.cpp - Ping-pong consumers --------------------------------===//
//
//   for each place { multiply(at); finish }
//
// becomes, in each of two instances,
//
//   for each place { if it is mine { at = take; multiply(at); pass; finish } }
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Analysis/MmaTiling.h"
#include "tilering/Analysis/RingUses.h"
#include "tilering/Dialect/Ring/Transforms/Passes.h"

namespace tilering::ring {
#define GEN_PASS_DEF_RINGALTERNATEPASS
#include "tilering/Dialect/Ring/Transforms/Passes.h.inc"
} // namespace tilering::ring

using namespace mlir;
using namespace tilering;
using namespace tilering::ring;

static bool usesStages(Operation &op) {
  return holds(&op, llvm::IsaPred<ReleaseOp, WaitOp>);
}

/// Returns the loop over the places, if it is all that `role` does and carries
/// only a cursor from one place to the next.
static scf::ForOp findPlaces(RoleOp role) {
  auto effects = llvm::make_filter_range(
      *role.getBody(), [](Operation &op) { return !isMemoryEffectFree(&op); });
  auto loop = llvm::hasSingleElement(effects)
                  ? dyn_cast<scf::ForOp>(*effects.begin())
                  : nullptr;
  if (!loop || loop.getNumResults() != 1 ||
      !loop.getInitArgs().front().getDefiningOp<StartOp>() ||
      holds(loop, llvm::IsaPred<AcquireOp, tma::SyncOp>))
    return nullptr;
  // The statement that makes the next cursor ends the turn.
  Operation *last = loop.getYieldedValues().front().getDefiningOp();
  if (!last || last->getBlock() != loop.getBody() ||
      std::any_of(std::next(last->getIterator()), loop.getBody()->end(),
                  usesStages))
    return nullptr;
  return loop;
}

/// Returns true if half the warps of `role` can do its work.
static bool fitsHalf(RoleOp role) {
  int64_t threads = role.getWarps() / 2 * threadsPerWarp;
  return role.getWarps() % (2 * warpsPerWarpgroup) == 0 &&
         !holds(role, [&](Operation *op) {
           if (llvm::any_of(op->getResultTypes(), tile::getLayout))
             return true;
           auto mma = dyn_cast<tile::MmaOp>(op);
           return mma && mma.getType().getNumElements() / threads >
                             getMaxResultRegisters(mma);
         });
}

static void relay(CreateOp ring) {
  RingType type = ring.getType();
  type = RingType::get(ring.getContext(), type.getCount(), type.getFields(),
                       Consumers::Relay, type.getScope());
  ring.getResult().setType(type);
  for (OpOperand &capture : ring->getUses())
    cast<RoleOp>(capture.getOwner())
        .getBody()
        ->getArgument(capture.getOperandNumber())
        .setType(type);
}

static void alternate(RoleOp role, scf::ForOp places, CreateOp ring) {
  role.setWarps(role.getWarps() / 2);
  role.setInstances(2);
  relay(ring);

  Block &body = *places.getBody();
  Operation *yield = body.getTerminator();
  Value own = role.capture(ring), next = yield->getOperand(0);
  BlockArgument carried = places.getRegionIterArg(0);
  auto b = ImplicitLocOpBuilder::atBlockBegin(places.getLoc(), &body);
  carried.replaceAllUsesWith(TakeOp::create(b, carried.getType(), own));
  b.setInsertionPointAfterValue(next);
  PassOp::create(b, own, next);

  // In place of the cursor, the loop now carries whether the place is mine.
  b.setInsertionPoint(places);
  Value isFirst =
      arith::CmpIOp::create(b, arith::CmpIPredicate::eq, InstanceOp::create(b),
                            arith::ConstantIndexOp::create(b, 0));
  Value flip = arith::ConstantIntOp::create(b, 1, /*width=*/1);
  places.getInitArgsMutable().assign(isFirst);
  carried.setType(b.getI1Type());
  places.getResult(0).setType(b.getI1Type());
  b.setInsertionPoint(yield);
  auto branch = scf::IfOp::create(b, carried, /*withElseRegion=*/false);
  branch.thenBlock()->getOperations().splice(branch.thenBlock()->begin(),
                                             body.getOperations(), body.begin(),
                                             branch->getIterator());
  yield->setOperand(0, arith::XOrIOp::create(b, carried, flip));
}

namespace {
struct AlternatePass : ring::impl::RingAlternatePassBase<AlternatePass> {
  using Base::Base;

  void runOnOperation() override {
    tile::KernelOp kernel = getOperation();
    auto rings = kernel.getOps<CreateOp>();
    if (kernel.getPingpong() != true || !llvm::hasSingleElement(rings))
      return markAllAnalysesPreserved();
    CreateOp ring = *rings.begin();
    FailureOr<RingUses> uses = RingUses::get(ring);
    if (!kernel.requireChip() || failed(uses))
      return signalPassFailure();

    auto role = uses->consumers.size() == 1
                    ? dyn_cast<RoleOp>(*uses->consumers.front())
                    : nullptr;
    if (!role || role.getInstances() != 1 || kernel.getPersistent() != true ||
        !llvm::all_of(ring->getUsers(), llvm::IsaPred<RoleOp>))
      return explain("no ping-pong: it needs persistent blocks with roles");
    scf::ForOp places = findPlaces(role);
    if (!places || !places->use_empty() ||
        !kernel.getOps<tma::AllocOp>().empty())
      return explain("no ping-pong: the roles share more than the ring");
    if (holds(places, [&](Operation *op) {
          auto loop = dyn_cast<scf::ForOp>(op);
          return loop && loop != places && !loop.getConstantStep();
        }))
      return explain("no ping-pong: it is proved only for constant steps");
    if (!fitsHalf(role))
      return explain("no ping-pong: half the warps cannot hold the tile");
    alternate(role, places, ring);
    explain("two halves of the consumer take the places in turn");
  }

  void explain(StringRef text) {
    if (remarks && !getOperation().getVariantOf())
      emitRemark(getOperation().getLoc(), text);
  }
};
} // namespace
