//===- Survey.cpp - Who takes part in a schedule --------------------------===//

#include "Survey.h"

#include "mlir/Analysis/SliceAnalysis.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::proof;
using namespace tilering::ring;

std::string Actor::getName() const {
  auto role = dyn_cast<RoleOp>(ThreadGroupOpInterface(group).getOperation());
  if (!role)
    return "the kernel";
  std::string name = ("'" + role.getName() + "'").str();
  return role.getInstances() == 1
             ? name
             : "instance " + llvm::itostr(instance) + " of " + name;
}

int64_t Channel::getNumStages() const {
  return CreateOp(ring).getType().getCount();
}

bool proof::isAsynchronous(Operation *op) {
  if (auto mma = dyn_cast<tile::MmaOp>(op))
    return mma.getAsync() || mma.getUnit() == tile::MmaUnit::Warpgroup;
  if (auto store = dyn_cast<tile::StoreOp>(op))
    return store.getAsync() || store.getVia() == tile::CopyEngine::Tma;
  return isa<tile::MmaWaitOp, tma::GroupedCopyOpInterface, tma::StoreGroupOp,
             tma::StoreWaitOp>(op);
}

bool proof::outlastsIssue(Operation *op) {
  if (auto mma = dyn_cast<tile::MmaOp>(op))
    return mma.getAsync();
  auto store = dyn_cast<tile::StoreOp>(op);
  return store ? store.getAsync() : isa<tma::GroupedCopyOpInterface>(op);
}

static bool isRingOp(Operation *op) {
  return isa<AcquireOp, CommitOp, WaitOp, ReleaseOp, TakeOp, PassOp>(op);
}

//===----------------------------------------------------------------------===//
// Actors and channels
//===----------------------------------------------------------------------===//

void Survey::addActors() {
  SpecializeOp specialize = getSpecialization(kernel);
  if (!specialize)
    return actors.push_back({kernel});
  for (RoleOp role : specialize.getRoles())
    for (int64_t instance : llvm::seq(role.getNumInstances()))
      actors.push_back({role, instance});
}

void Survey::addBarriers() {
  channels.resize(2);
  for (Channel &channel : channels)
    for (unsigned actor : llvm::seq(actors.size()))
      channel.sides.push_back({actor});
}

namespace {
struct Parties {
  LogicalResult collect(Value ring);

  SetVector<Operation *> producers, consumers;
  SmallVector<Value> cursors;
};
} // namespace

/// Nothing in the producer can wait for a fill to land.
static LogicalResult checkFills(Value view) {
  auto fills = llvm::make_filter_range(view.getUsers(), llvm::IsaPred<FillOp>);
  for (Operation *fill : fills) {
    for (Operation *other : view.getUsers()) {
      if (other == fill ||
          (isa<FillOp>(other) && insideMutuallyExclusiveRegions(fill, other)))
        continue;
      InFlightDiagnostic error = view.getDefiningOp()->emitOpError(
          "has a view that 'ring.fill' writes, which can have no other use");
      error.attachNote(other->getLoc()) << "it is used here";
      return error;
    }
  }
  return success();
}

LogicalResult Parties::collect(Value ring) {
  for (OpOperand &use : ring.getUses()) {
    Operation *op = use.getOwner();
    if (auto role = dyn_cast<RoleOp>(op)) {
      if (failed(collect(role.getBody()->getArgument(use.getOperandNumber()))))
        return failure();
      continue;
    }
    if (!isRingOp(op))
      return op->emitOpError("cannot pass a ring on; only a capture can");
    if (failed(tma::verifyRunsInAllThreads(op)))
      return failure();
    (isa<AcquireOp, CommitOp>(op) ? producers : consumers)
        .insert(getThreadGroup(op));

    cursors.push_back(isa<TakeOp>(op) ? op->getResult(0) : op->getOperand(1));
    for (Value view : op->getResults())
      if (failed(checkFills(view)))
        return failure();
  }
  return success();
}

LogicalResult Survey::addRing(CreateOp ring) {
  Parties parties;
  if (failed(parties.collect(ring)))
    return failure();
  auto &[producers, consumers, places] = parties;
  if (producers.empty() != consumers.empty())
    return ring.emitOpError()
           << "has no " << (producers.empty() ? "producer" : "consumer");
  if (producers.empty())
    return success();
  if (getSpecialization(kernel) &&
      (producers.contains(kernel) || consumers.contains(kernel)))
    return ring.emitOpError("must be used inside the kernel's roles");

  Channel channel{ring, {}};
  for (auto [index, actor] : llvm::enumerate(actors))
    if (producers.contains(actor.group))
      channel.sides.push_back({static_cast<unsigned>(index)});
  if (channel.sides.size() > 1)
    return ring.emitOpError("must have one producer, but has several");

  bool takeTurns = ring.getType().getConsumers() == Consumers::Turns;
  bool relay = ring.getType().getConsumers() == Consumers::Relay;
  if (((takeTurns || relay) && consumers.size() > 1) ||
      (relay && consumers.contains(kernel)))
    return ring.emitOpError("consumers that take turns must be one role");
  for (auto [index, actor] : llvm::enumerate(actors))
    if (consumers.contains(actor.group))
      channel.sides.push_back({static_cast<unsigned>(index),
                               takeTurns ? actor.instance : 0,
                               takeTurns ? actor.group.getNumInstances() : 1});
  // Otherwise an instance waits on a stage whose earlier phase it has not seen,
  // and parity cannot tell it that it is early.
  if (int64_t turns = channel.sides.back().stride;
      channel.getNumStages() % turns)
    return ring.emitOpError()
           << "needs a multiple of " << turns << " stages for " << turns
           << " consumers that take turns";

  for (Value cursor : places)
    addCursor(cursor, channels.size());
  rings[ring] = channels.size();
  channels.push_back(std::move(channel));
  if (relay)
    addBaton(rings[ring]);
  return success();
}

void Survey::addBaton(unsigned ring) {
  SmallVector<Side, 2> &sides = channels[ring].sides;
  Channel baton{.sides = {sides.begin() + 1, sides.end()}, .partner = ring};
  sides.truncate(2);
  sides.back().numActors = baton.sides.size();
  channels[ring].partner = channels.size();
  channels.push_back(std::move(baton));
}

void Survey::addCursor(Value cursor, unsigned channel) {
  SmallVector<Value> worklist{cursor};
  while (!worklist.empty()) {
    Value value = worklist.pop_back_val();
    if (!isa<CursorType>(value.getType()) ||
        !cursors.try_emplace(value, channel).second)
      continue;
    llvm::append_range(worklist, getPassedValues(value));
    if (Operation *op = value.getDefiningOp(); op && !op->getNumRegions())
      llvm::append_range(worklist, op->getOperands());
  }
}

static std::optional<unsigned> lookUp(const DenseMap<Value, unsigned> &channels,
                                      Value value) {
  auto found = channels.find(value);
  return found == channels.end() ? std::nullopt : std::optional(found->second);
}

std::optional<unsigned> Survey::findRing(Value origin) const {
  return lookUp(rings, origin);
}

std::optional<unsigned> Survey::findRingOf(Value cursor) const {
  return lookUp(cursors, cursor);
}

std::optional<unsigned> Survey::findChannel(Operation *op) const {
  if (isRingOp(op)) {
    std::optional<unsigned> ring =
        findRing(lookThroughCapture(op->getOperand(0)));
    return ring && isa<TakeOp, PassOp>(op) ? channels[*ring].partner : ring;
  }
  auto sync = dyn_cast<tma::SyncOp>(op);
  if (tma::isClusterBarrier(op) ||
      (sync && sync.getScope() == tma::Scope::Block))
    if (op->getParentOfType<RoleOp>())
      return tma::isClusterBarrier(op) ? clusterChannel : blockChannel;
  return std::nullopt;
}

unsigned Survey::getSide(unsigned channel, unsigned actor,
                         Operation *op) const {
  if (isa<AcquireOp, CommitOp>(op))
    return 0;
  ArrayRef<Side> sides = channels[channel].sides;
  return llvm::find_if(sides.drop_front(isa<WaitOp, ReleaseOp>(op)),
                       [&](const Side &side) { return side.isOf(actor); }) -
         sides.begin();
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

static bool isBuffer(Value origin) {
  return isa_and_nonnull<tma::AllocOp, tma::DynamicSharedOp>(
      origin.getDefiningOp());
}

/// Returns true for shared memory that any role may reach.
bool Survey::isCommonBuffer(Value origin) const {
  auto alloc = origin.getDefiningOp<tma::AllocOp>();
  return isBuffer(origin) && (!alloc || !alloc->getParentOfType<RoleOp>() ||
                              origins.isHidden(origin));
}

bool Survey::isOwnBuffer(Value origin) const {
  return isBuffer(origin) && !isCommonBuffer(origin);
}

void Survey::findExchanges() {
  // The one role that touches each buffer, or null if several actors do.
  DenseMap<Value, RoleOp> users;
  bool mayBeGuarded = false;
  kernel.walk([&](Operation *op) {
    SmallVector<Touch, 2> touches = getTouches(op);
    auto role = touches.empty() ? nullptr : op->getParentOfType<RoleOp>();
    usesMBarriers |=
        isa<tile::FetchOp, tma::SignallingCopyOpInterface, tma::WaitOp>(op);
    for (auto [pointer, isWrite] : touches) {
      for (Value origin : origins.get(pointer)) {
        if (isWrite)
          written.insert(origin);
        if (isWrite && role)
          writtenByRoles.insert(origin);
        if (isBuffer(origin) && outlastsIssue(op))
          lent.insert(origin);
        if (!role || !isCommonBuffer(origin))
          continue;
        mayBeGuarded |= isa<tma::WaitOp>(op);
        // Each instance has its own copy of what its role allocates.
        bool isOwn = role->isAncestor(origin.getDefiningOp()) &&
                     origin.getDefiningOp<tma::AllocOp>();
        if (RoleOp &user = users.try_emplace(origin, role).first->second;
            user != role || (role.getInstances() > 1 && !isOwn))
          user = nullptr;
      }
    }
  });
  for (auto [buffer, user] : users)
    if (!user && writtenByRoles.contains(buffer) && !mayBeGuarded)
      exchanged.insert(buffer);
}

bool Survey::mayBeStage(Value pointer) {
  return llvm::any_of(origins.get(pointer),
                      [&](Value origin) { return rings.contains(origin); });
}

Stability Survey::getStability(Value origin, Operation *reader) const {
  if (isa<BlockArgument>(origin) && !written.contains(origin))
    return Stability::Constant;
  if (!isCommonBuffer(origin) || origins.isHidden(origin) ||
      !reader->getParentOfType<RoleOp>())
    return Stability::Changing;
  if (exchanged.contains(origin))
    return Stability::Exchanged;
  return writtenByRoles.contains(origin) || usesMBarriers ? Stability::Changing
                                                          : Stability::Constant;
}

//===----------------------------------------------------------------------===//
// Parts
//===----------------------------------------------------------------------===//

/// Returns the rings and the followed buffers that `op` uses.
llvm::SmallSetVector<Value, 2> Survey::getMemories(Operation *op) {
  llvm::SmallSetVector<Value, 2> memories;
  if (isRingOp(op))
    memories.insert(lookThroughCapture(op->getOperand(0)));
  for (const Touch &touch : getTouches(op))
    for (Value origin : origins.get(touch.pointer))
      if (rings.contains(origin) || lent.contains(origin) ||
          (exchanged.contains(origin) && op->getParentOfType<RoleOp>()))
        memories.insert(origin);
  return memories;
}

/// Adds a part for each memory that only the threads of `group` use there.
void Survey::addOwnParts(Operation *group) {
  // Positions in `ops`. Asynchronous ops concern all memory that is in use
  // around them.
  SmallVector<Operation *> ops;
  llvm::MapVector<Value, SmallVector<size_t>> ofMemory;
  SmallVector<size_t> asynchronous;
  DenseMap<Operation *, std::pair<size_t, size_t>> spans;
  Block &body = group->getRegion(0).front();
  for (Operation &statement : body) {
    if (isa<SpecializeOp>(statement))
      break;
    size_t begin = ops.size();
    statement.walk<WalkOrder::PreOrder>([&](Operation *op) {
      llvm::SmallSetVector<Value, 2> memories = getMemories(op);
      for (Value origin : memories)
        if (group == kernel || isOwnBuffer(origin))
          ofMemory[origin].push_back(ops.size());
      if (isAsynchronous(op))
        asynchronous.push_back(ops.size());
      if (!memories.empty() || isAsynchronous(op))
        ops.push_back(op);
    });
    spans[&statement] = {begin, ops.size()};
  }

  auto getSpan = [&](size_t position) {
    return spans[body.findAncestorOpInBlock(*ops[position])];
  };
  for (auto &[origin, own] : ofMemory) {
    // A store from a buffer may be awaited after the buffer's last use.
    size_t last = getSpan(own.back()).second;
    if (lent.contains(origin) && !isa<tma::DeallocOp>(ops[own.back()]))
      last = ops.size();
    SmallVector<size_t> positions;
    std::set_union(own.begin(), own.end(),
                   llvm::lower_bound(asynchronous, getSpan(own.front()).first),
                   llvm::lower_bound(asynchronous, last),
                   std::back_inserter(positions));
    Part &part = parts.emplace_back(Part{group, origin});
    // In a loop, a wait before the first use ends the last step's store.
    bool hasBegun = false;
    for (size_t position : positions) {
      part.ops.push_back(ops[position]);
      hasBegun |=
          position == own.front() ||
          (lent.contains(origin) && isa<tma::StoreWaitOp>(ops[position]));
      part.numBefore += !hasBegun;
      part.numAfter += position > own.back() && rings.contains(origin);
    }
  }
}

/// Adds the part for all that lies between roles. It leaves out stores that do
/// not matter to it: while one role went through their loops, the others would
/// run ahead, and the proof would forget which way they had gone.
void Survey::addCommonPart(SpecializeOp specialize) {
  auto isCommon = [&](Operation *op) {
    return findChannel(op) || llvm::any_of(getMemories(op), [&](Value origin) {
             return !isOwnBuffer(origin);
           });
  };
  auto isProduct = llvm::IsaPred<tile::MmaOp, tile::MmaWaitOp>;
  Part part;
  for (RoleOp role : specialize.getBody()->getOps<RoleOp>()) {
    bool storesMatter = false;
    role.walk([&](Operation *op) {
      storesMatter |= outlastsIssue(op) && !isProduct(op) && isCommon(op);
    });
    role.walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (isCommon(op) ||
          (isAsynchronous(op) && (storesMatter || isProduct(op))))
        part.ops.push_back(op);
    });
  }
  if (!part.ops.empty())
    parts.push_back(std::move(part));
}

void Survey::divide() {
  addOwnParts(kernel);
  SpecializeOp specialize = getSpecialization(kernel);
  if (!specialize)
    return;
  if (!parts.empty())
    actors.push_back({kernel});
  addCommonPart(specialize);
  for (RoleOp role : specialize.getBody()->getOps<RoleOp>())
    addOwnParts(role);
}

FailureOr<Survey> Survey::take(tile::KernelOp kernel) {
  Survey survey(kernel);
  for (auto count : kernel.getOps<tile::MultiprocessorsOp>())
    getForwardSlice(count.getResult(), &survey.launchArithmetic);
  survey.addActors();
  survey.addBarriers();
  for (CreateOp ring : kernel.getOps<CreateOp>())
    if (failed(survey.addRing(ring)))
      return failure();
  survey.findExchanges();
  survey.divide();
  return survey;
}
