//===- Check.cpp - The protocol of rings ----------------------------------===//
//
// Each side of a ring is followed through its role once, counting the stages
// that it opens and closes. Cursors and views get places in that count. A loop
// is checked by induction: each step must leave the side as it found it, one
// stride further on. So the result holds for every trip count.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Analysis/RingUses.h"
#include "tilering/Dialect/Ring/Transforms/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tilering::ring {
#define GEN_PASS_DEF_RINGCHECKPASS
#include "tilering/Dialect/Ring/Transforms/Passes.h.inc"
} // namespace tilering::ring

using namespace mlir;
using namespace tilering;
using namespace tilering::ring;

namespace {
/// The ops with which one kernel body or role opens and closes stages.
struct Side {
  ThreadGroupOpInterface group;
  DenseSet<Operation *> opens, closes;
  /// The stages from one that the side opens to the next.
  int64_t stride;
};

/// The stage that a cursor or a view stands for. Places can be compared only
/// within an era, which ends where an unknown number of stages may go by.
struct Place {
  unsigned era;
  int64_t stage;
  /// The carried value on whose induction this place rests, if any.
  Value premise;
};

struct State {
  unsigned era = 0;
  /// The stage to open next.
  int64_t next = 0;
  /// The ops that opened the stages still held, oldest first.
  SmallVector<Operation *> held;
  /// For each unfinished product, oldest first, and for the unfinished stores:
  /// how many stages before `next` is the oldest that it reads, or 0.
  SmallVector<int64_t> products;
  int64_t stores = 0;
};

/// A check stops at its first finding, of which only some are errors.
class SideChecker {
public:
  explicit SideChecker(const Side &side) : side(side) {}

  /// Returns failure if the side breaks the protocol.
  LogicalResult run();

private:
  LogicalResult check(Block &block);
  LogicalResult check(Operation *op);
  LogicalResult open(Operation *op);
  LogicalResult close(Operation *op);
  LogicalResult use(Operation *op);
  LogicalResult checkLoop(scf::ForOp loop);
  LogicalResult checkLoop(scf::WhileOp loop);
  void enterLoop(LoopLikeOpInterface loop, ValueRange carriedValues);
  LogicalResult checkInduction(LoopLikeOpInterface loop,
                               ValueRange carriedValues, const State &entry);
  LogicalResult checkBranch(scf::IfOp branch);
  void advance(AdvanceOp op);

  /// Returns how many stages past the next to open `value` is, if known.
  std::optional<int64_t> getDistance(Value value) const;
  std::optional<int64_t> relyOnDistance(Value value);
  void setDistance(Value value, int64_t distance, Value premise = {});
  bool mayOpen(Operation *op) const;
  int64_t getHeldSpan() const { return std::ssize(state.held) * side.stride; }

  InFlightDiagnostic refute(Operation *op);
  static InFlightDiagnostic doubt(Operation *op);

  const Side &side;
  State state;
  unsigned eras = 0;
  DenseMap<Value, Place> places;
  /// The values that may be views of stages that this side opened.
  DenseSet<Value> views;
  /// The carried values whose places some check has used.
  DenseSet<Value> reliedOn;
  bool isRefuted = false;
};
} // namespace

InFlightDiagnostic SideChecker::refute(Operation *op) {
  isRefuted = true;
  return op->emitOpError();
}

InFlightDiagnostic SideChecker::doubt(Operation *op) {
  return emitWarning(op->getLoc()) << "cannot show that ";
}

std::optional<int64_t> SideChecker::getDistance(Value value) const {
  auto found = places.find(value);
  if (found == places.end() || found->second.era != state.era)
    return std::nullopt;
  return found->second.stage - state.next;
}

std::optional<int64_t> SideChecker::relyOnDistance(Value value) {
  if (Value premise = places.lookup(value).premise)
    reliedOn.insert(premise);
  return getDistance(value);
}

void SideChecker::setDistance(Value value, int64_t distance, Value premise) {
  places[value] = {state.era, state.next + distance, premise};
}

bool SideChecker::mayOpen(Operation *op) const {
  return llvm::any_of(side.opens,
                      [&](Operation *open) { return op->isAncestor(open); });
}

LogicalResult SideChecker::open(Operation *op) {
  auto ring = cast<RingType>(op->getOperand(0).getType());
  std::optional<int64_t> distance = relyOnDistance(op->getOperand(1));
  if (!distance)
    return doubt(op) << "this cursor is at the next stage";
  if (*distance % (2 * ring.getCount()))
    return refute(op) << "must open the next stage, but its cursor is "
                      << std::abs(*distance)
                      << (*distance < 0 ? " behind" : " ahead");
  if (getHeldSpan() >= ring.getCount())
    return refute(op) << "would wait forever: this side holds every stage";

  for (Value view : op->getResults()) {
    views.insert(view);
    setDistance(view, 0);
  }
  state.next += side.stride;
  state.held.push_back(op);
  for (int64_t &age : state.products)
    age += age ? side.stride : 0;
  state.stores += state.stores ? side.stride : 0;
  return success();
}

LogicalResult SideChecker::close(Operation *op) {
  // A branch may be taken only in the steps where a stage is open.
  if (state.held.empty() && op->getParentOfType<scf::IfOp>())
    return doubt(op) << "a stage is open for this op to close";
  if (state.held.empty())
    return refute(op) << "closes a stage, but none is open";
  std::optional<int64_t> distance = relyOnDistance(op->getOperand(1));
  if (!distance)
    return doubt(op) << "this cursor is at the oldest open stage";

  auto ring = cast<RingType>(op->getOperand(0).getType());
  StringRef fault;
  if ((*distance + getHeldSpan()) % (2 * ring.getCount()))
    fault = "must close the oldest open stage, but its cursor is elsewhere";
  else if (llvm::is_contained(state.products, getHeldSpan()))
    fault = "closes a stage that an unfinished product still reads";
  else if (state.stores == getHeldSpan())
    fault = "closes a stage that an unfinished store still reads";
  if (!fault.empty()) {
    InFlightDiagnostic error = refute(op) << fault;
    error.attachNote(state.held.front()->getLoc()) << "the stage opens here";
    return error;
  }
  state.held.erase(state.held.begin());
  return success();
}

/// Checks an op that is not control flow and does not open or close a stage.
LogicalResult SideChecker::use(Operation *op) {
  int64_t oldest = 0;
  for (Value view : op->getOperands()) {
    if (!views.contains(view))
      continue;
    if (isMemoryEffectFree(op)) {
      views.insert_range(op->getResults());
      if (isa<tma::PermuteOp>(op) && places.contains(view))
        places[op->getResult(0)] = places.lookup(view);
      continue;
    }
    std::optional<int64_t> distance = relyOnDistance(view);
    if (!distance)
      return doubt(op) << "the stage of this op's view is still open";
    if (-*distance > getHeldSpan())
      return refute(op) << "uses a view of a stage that is closed";
    oldest = std::max(oldest, -*distance);
  }

  auto finishProducts = [&](size_t pending) {
    if (state.products.size() > pending)
      state.products.erase(state.products.begin(),
                           state.products.end() - pending);
  };
  TypeSwitch<Operation *>(op)
      .Case([&](tile::MmaOp mma) {
        if (mma.getAsync())
          state.products.push_back(oldest);
        else if (mma.getUnit() == tile::MmaUnit::Warpgroup)
          finishProducts(0);
      })
      .Case([&](tile::MmaWaitOp wait) { finishProducts(wait.getPending()); })
      .Case([&](tile::StoreOp store) {
        if (store.getAsync())
          state.stores = std::max(state.stores, oldest);
      })
      .Case([&](tma::GroupedCopyOpInterface) {
        state.stores = std::max(state.stores, oldest);
      })
      .Case([&](tma::StoreWaitOp wait) {
        if (wait.getPending() == 0)
          state.stores = 0;
      });
  // Products that read no stage matter only while they are behind one that
  // does.
  state.products.erase(state.products.begin(),
                       llvm::find_if(state.products, std::identity()));
  return success();
}

void SideChecker::advance(AdvanceOp op) {
  Value count = op.getCount();
  if (side.stride > 1 && op.getCursor().getDefiningOp<StartOp>()) {
    // An instance that takes turns counts from its own first stage.
    if (count && count.getDefiningOp<InstanceOp>())
      places[op] = {0, 0, {}};
    return;
  }
  std::optional<int64_t> steps =
      count ? getConstantIntValue(lookThroughCapture(count)) : 1;
  if (count && count.getDefiningOp<InstanceOp>() &&
      getThreadGroup(op).getNumInstances() == 1)
    steps = 0;
  if (!steps || *steps < 0 || *steps > INT32_MAX ||
      !places.contains(op.getCursor()))
    return;
  Place place = places.lookup(op.getCursor());
  place.stage += *steps;
  places[op] = place;
}

static bool haveSameStages(const State &lhs, const State &rhs) {
  return lhs.held.size() == rhs.held.size() && lhs.products == rhs.products &&
         lhs.stores == rhs.stores;
}

/// Checks, at the end of a step, what was assumed at its start.
LogicalResult SideChecker::checkInduction(LoopLikeOpInterface loop,
                                          ValueRange carriedValues,
                                          const State &entry) {
  if (state.held.size() > entry.held.size() && side.closes.empty())
    return refute(state.held.back())
           << "opens a stage in every step, but the loop closes none";
  if (!haveSameStages(entry, state))
    return doubt(loop) << "each step closes as many stages as it opens";

  // A carried value keeps pace unless it, or one that it is made from, fails
  // to.
  DenseSet<Value> drifting;
  for (bool changed = true; changed;) {
    changed = false;
    for (auto [carried, yielded] :
         llvm::zip_equal(carriedValues, loop.getYieldedValues())) {
      if (!places.contains(carried) ||
          getDistance(yielded) != places.lookup(carried).stage - entry.next ||
          drifting.contains(places.lookup(yielded).premise))
        changed |= drifting.insert(carried).second;
      if (reliedOn.contains(carried))
        if (Value premise = places.lookup(yielded).premise)
          changed |= reliedOn.insert(premise).second;
    }
  }

  for (auto [carried, yielded] :
       llvm::zip_equal(carriedValues, loop.getYieldedValues())) {
    if (!drifting.contains(carried))
      continue;
    if (reliedOn.contains(carried)) {
      if (!getDistance(yielded))
        return doubt(loop) << "a carried cursor keeps pace with its stages";
      return refute(loop) << "carries a cursor or a view that does not keep "
                             "pace with the stages that each step opens";
    }
    places.erase(carried);
  }
  return success();
}

/// Assumes that each carried value starts every step where it starts the first.
void SideChecker::enterLoop(LoopLikeOpInterface loop,
                            ValueRange carriedValues) {
  auto distances = llvm::map_to_vector(
      loop.getInits(), [&](Value init) { return getDistance(init); });
  if (mayOpen(loop))
    state.era = ++eras;
  for (auto [carried, init, distance] :
       llvm::zip_equal(carriedValues, loop.getInits(), distances)) {
    if (distance)
      setDistance(carried, *distance, /*premise=*/carried);
    if (views.contains(init))
      views.insert(carried);
  }
}

/// The loop is left in the state that its first region ends in.
LogicalResult SideChecker::checkLoop(scf::WhileOp loop) {
  ValueRange carriedValues = loop.getBeforeArguments();
  ValueRange forwarded = loop.getConditionOp().getArgs();
  enterLoop(loop, carriedValues);
  State entry = state;
  if (failed(check(*loop.getBeforeBody())))
    return failure();
  State exit = state;
  auto distances = llvm::map_to_vector(
      forwarded, [&](Value value) { return getDistance(value); });
  for (auto [argument, value] :
       llvm::zip_equal(loop.getAfterArguments(), forwarded))
    if (places.contains(value))
      places[argument] = places.lookup(value);
  if (failed(check(*loop.getAfterBody())))
    return failure();
  if (llvm::any_of(llvm::concat<Value>(carriedValues, forwarded,
                                       loop.getYieldedValues()),
                   [&](Value value) { return views.contains(value); }))
    return doubt(loop) << "the stage of a carried view is still open";
  if (failed(checkInduction(loop, carriedValues, entry)))
    return failure();

  for (auto [carried, init] : llvm::zip_equal(carriedValues, loop.getInits()))
    if (reliedOn.contains(carried))
      relyOnDistance(init);
  state = exit;
  if (mayOpen(loop))
    state.era = ++eras;
  for (auto [result, value, distance] :
       llvm::zip_equal(loop.getResults(), forwarded, distances)) {
    Value premise = places.lookup(value).premise;
    auto carried = dyn_cast_or_null<BlockArgument>(premise);
    bool isOwn = carried && carried.getOwner() == loop.getBeforeBody();
    if (distance && places.contains(value) &&
        (!isOwn || places.contains(carried)))
      setDistance(
          result, *distance,
          isOwn ? places.lookup(loop.getInits()[carried.getArgNumber()]).premise
                : premise);
  }
  return success();
}

LogicalResult SideChecker::checkLoop(scf::ForOp loop) {
  auto distances = llvm::map_to_vector(
      loop.getInits(), [&](Value init) { return getDistance(init); });
  enterLoop(loop, loop.getRegionIterArgs());
  State entry = state;
  if (failed(check(*loop.getBody())) ||
      failed(checkInduction(loop, loop.getRegionIterArgs(), entry)))
    return failure();

  if (mayOpen(loop))
    state.era = ++eras;
  for (auto [result, carried, init, yielded, distance] :
       llvm::zip_equal(loop.getResults(), loop.getRegionIterArgs(),
                       loop.getInits(), loop.getYieldedValues(), distances)) {
    if (reliedOn.contains(carried))
      relyOnDistance(init);
    if (places.contains(carried))
      setDistance(result, *distance, places.lookup(init).premise);
    if (views.contains(yielded) && !views.contains(carried) &&
        !carried.use_empty())
      return doubt(loop) << "the stage of a carried view is still open";
    if (views.contains(init) || views.contains(yielded))
      views.insert(result);
  }
  return success();
}

LogicalResult SideChecker::checkBranch(scf::IfOp branch) {
  State entry = state;
  if (failed(check(*branch.thenBlock())))
    return failure();
  auto distances =
      llvm::map_to_vector(branch.thenYield().getResults(),
                          [&](Value value) { return getDistance(value); });
  State taken = std::exchange(state, entry);
  if (branch.elseBlock() && failed(check(*branch.elseBlock())))
    return failure();
  if (!haveSameStages(taken, state))
    return doubt(branch) << "both branches leave the same stages open";

  for (OpResult result : branch.getResults()) {
    Value other = branch.elseYield().getOperand(result.getResultNumber());
    if (distances[result.getResultNumber()] != getDistance(other))
      distances[result.getResultNumber()] = std::nullopt;
  }
  if (taken.era != state.era || taken.next != state.next)
    state.era = ++eras;
  for (auto [index, result] : llvm::enumerate(branch.getResults())) {
    Value first = branch.thenYield().getOperand(index);
    Value second = branch.elseYield().getOperand(index);
    Value premise = places.lookup(first).premise;
    Value otherPremise = places.lookup(second).premise;
    if (distances[index] &&
        (!premise || !otherPremise || premise == otherPremise))
      setDistance(result, *distances[index], premise ? premise : otherPremise);
    if (views.contains(first) || views.contains(second))
      views.insert(result);
  }
  return success();
}

LogicalResult SideChecker::check(Operation *op) {
  if (side.opens.contains(op))
    return open(op);
  if (side.closes.contains(op))
    return close(op);
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return checkLoop(loop);
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return checkLoop(loop);
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return checkBranch(branch);
  if (isa<tile::HelperOp, tma::ElectOp, tma::StoreGroupOp>(op))
    return check(op->getRegion(0).front());
  if (auto advanceOp = dyn_cast<AdvanceOp>(op))
    advance(advanceOp);
  if (isa<StartOp>(op) && side.stride == 1)
    places[op->getResult(0)] = {0, 0, {}};
  if (isControlFlow(op))
    return doubt(op) << "this op keeps to the protocol of its ring";
  return use(op);
}

LogicalResult SideChecker::check(Block &block) {
  return success(llvm::all_of(
      block, [&](Operation &op) { return succeeded(check(&op)); }));
}

LogicalResult SideChecker::run() {
  Block &body = side.group->getRegion(0).front();
  if (side.stride == 1)
    for (Value capture : body.getArguments())
      if (lookThroughCapture(capture).getDefiningOp<StartOp>())
        places[capture] = {0, 0, {}};
  if (succeeded(check(body)) && !state.held.empty())
    refute(state.held.front()) << "opens a stage that is never closed";
  return failure(isRefuted);
}

template <typename OpenOp, typename CloseOp>
static LogicalResult checkSide(ThreadGroupOpInterface group,
                               ArrayRef<OpenOp> opens, ArrayRef<CloseOp> closes,
                               int64_t stride) {
  auto isInGroup = [&](Operation *op) { return getThreadGroup(op) == group; };
  Side side{group, {}, {}, stride};
  for (Operation *op : llvm::make_filter_range(opens, isInGroup))
    side.opens.insert(op);
  for (Operation *op : llvm::make_filter_range(closes, isInGroup))
    side.closes.insert(op);
  return SideChecker(side).run();
}

/// Checks who is on each side of a ring.
static LogicalResult checkParties(CreateOp ring, const RingUses &uses) {
  if (uses.producers.empty() != uses.consumers.empty())
    return ring.emitOpError()
           << "has no " << (uses.producers.empty() ? "producer" : "consumer");
  if (uses.producers.empty())
    return success();
  ThreadGroupOpInterface producer = uses.producers.front();
  if (uses.producers.size() > 1 || producer.getNumInstances() > 1)
    return ring.emitOpError("must have one producer, but has several");

  auto kernel = ring->getParentOfType<tile::KernelOp>();
  auto isKernel = llvm::IsaPred<tile::KernelOp>;
  if (getSpecialization(kernel) &&
      (isKernel(producer) || llvm::any_of(uses.consumers, isKernel)))
    return ring.emitOpError("must be used inside the kernel's roles");

  for (AcquireOp acquire : uses.acquires)
    for (Value view : acquire.getViews())
      if (llvm::any_of(view.getUsers(), llvm::IsaPred<FillOp>) &&
          !llvm::all_of(view.getUsers(), llvm::IsaPred<FillOp>))
        return acquire.emitOpError(
            "has a view that the producer touches while 'ring.fill' writes it");

  if (ring.getType().getConsumers() != Consumers::Turns)
    return success();
  if (uses.consumers.size() > 1)
    return ring.emitOpError("consumers that take turns must be one role");
  // Otherwise an instance waits on a stage whose earlier phase it has not seen,
  // and parity cannot tell it that it is early.
  int64_t instances =
      ThreadGroupOpInterface(uses.consumers.front()).getNumInstances();
  if (ring.getType().getCount() % instances)
    return ring.emitOpError()
           << "needs a multiple of " << instances << " stages for " << instances
           << " consumers that take turns";
  return success();
}

static LogicalResult checkRing(CreateOp ring) {
  FailureOr<RingUses> uses = RingUses::get(ring);
  if (failed(uses) || failed(checkParties(ring, *uses)))
    return failure();
  for (ThreadGroupOpInterface group : uses->producers)
    if (failed(checkSide(group, ArrayRef(uses->acquires),
                         ArrayRef(uses->commits), /*stride=*/1)))
      return failure();
  bool takeTurns = ring.getType().getConsumers() == Consumers::Turns;
  for (ThreadGroupOpInterface group : uses->consumers)
    if (failed(checkSide(group, ArrayRef(uses->waits), ArrayRef(uses->releases),
                         takeTurns ? group.getNumInstances() : 1)))
      return failure();
  return success();
}

namespace {
struct CheckPass : ring::impl::RingCheckPassBase<CheckPass> {
  void runOnOperation() override {
    for (CreateOp ring : getOperation().getOps<CreateOp>())
      if (failed(checkRing(ring)))
        signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
