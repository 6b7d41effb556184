//===- Survey.cpp - Who takes part in a schedule --------------------------===//

#include "Survey.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::proof;
using namespace tilering::ring;

/// The barriers of the block and those of the cluster come first.
enum : unsigned { BlockChannel, ClusterChannel };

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
    return store.getAsync();
  return isa<tile::MmaWaitOp, tma::GroupedCopyOpInterface, tma::StoreGroupOp,
             tma::StoreWaitOp>(op);
}

static bool isRingOp(Operation *op) {
  return isa<AcquireOp, CommitOp, WaitOp, ReleaseOp>(op);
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
};
} // namespace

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

    for (Value view : op->getResults())
      if (llvm::any_of(view.getUsers(), llvm::IsaPred<FillOp>) &&
          !llvm::all_of(view.getUsers(), llvm::IsaPred<FillOp>))
        return op->emitOpError(
            "has a view that the producer touches while 'ring.fill' writes it");
  }
  return success();
}

LogicalResult Survey::addRing(CreateOp ring) {
  Parties parties;
  if (failed(parties.collect(ring)))
    return failure();
  auto &[producers, consumers] = parties;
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
  if (takeTurns && consumers.size() > 1)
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

  rings[ring] = channels.size();
  channels.push_back(std::move(channel));
  return success();
}

std::optional<unsigned> Survey::findRing(Value origin) const {
  auto found = rings.find(origin);
  return found == rings.end() ? std::nullopt : std::optional(found->second);
}

std::optional<unsigned> Survey::findChannel(Operation *op) const {
  if (isRingOp(op))
    return findRing(lookThroughCapture(op->getOperand(0)));
  auto sync = dyn_cast<tma::SyncOp>(op);
  if (tma::isClusterBarrier(op) ||
      (sync && sync.getScope() == tma::Scope::Block))
    if (op->getParentOfType<RoleOp>())
      return tma::isClusterBarrier(op) ? ClusterChannel : BlockChannel;
  return std::nullopt;
}

unsigned Survey::getSide(unsigned channel, unsigned actor,
                         Operation *op) const {
  if (isa<AcquireOp, CommitOp>(op))
    return 0;
  ArrayRef<Side> sides = channels[channel].sides;
  return llvm::find_if(sides.drop_front(isRingOp(op)),
                       [&](const Side &side) { return side.actor == actor; }) -
         sides.begin();
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

/// Returns true for shared memory of which all roles have the same.
static bool isCommonBuffer(Value origin) {
  auto alloc = origin.getDefiningOp<tma::AllocOp>();
  return alloc ? !alloc->getParentOfType<RoleOp>()
               : origin.getDefiningOp<tma::DynamicSharedOp>() != nullptr;
}

void Survey::findExchanges() {
  // The one role that touches each buffer, or null if several actors do.
  DenseMap<Value, RoleOp> users;
  kernel.walk([&](Operation *op) {
    SmallVector<Touch, 2> touches = getTouches(op);
    auto role = touches.empty() ? nullptr : op->getParentOfType<RoleOp>();
    for (auto [pointer, isWrite] : touches) {
      for (Value origin : origins.get(pointer)) {
        if (isWrite)
          written.insert(origin);
        if (isWrite && role)
          writtenByRoles.insert(origin);
        if (!role || !isCommonBuffer(origin))
          continue;
        usesMBarriers |= isa<tma::WaitOp>(op);
        if (RoleOp &user = users.try_emplace(origin, role).first->second;
            user != role || role.getInstances() > 1)
          user = nullptr;
      }
    }
  });
  for (auto [buffer, user] : users)
    if (!user && writtenByRoles.contains(buffer) && !usesMBarriers)
      exchanged.insert(buffer);
}

bool Survey::mayBeStage(Value pointer) {
  return llvm::any_of(origins.get(pointer),
                      [&](Value origin) { return rings.contains(origin); });
}

Stability Survey::getStability(Value origin, Operation *reader) const {
  if (isa<BlockArgument>(origin) && !written.contains(origin))
    return Stability::Constant;
  if (!isCommonBuffer(origin) || !reader->getParentOfType<RoleOp>())
    return Stability::Changing;
  if (exchanged.contains(origin))
    return Stability::Exchanged;
  return writtenByRoles.contains(origin) || usesMBarriers ? Stability::Changing
                                                          : Stability::Constant;
}

//===----------------------------------------------------------------------===//
// Parts
//===----------------------------------------------------------------------===//

void Survey::divide() {
  // Positions in `ops`. Asynchronous ops concern every ring that is in use
  // around them.
  SmallVector<Operation *> ops;
  SmallVector<SmallVector<size_t>> ofChannel(channels.size());
  SmallVector<size_t> asynchronous;
  DenseMap<Operation *, std::pair<size_t, size_t>> spans;
  for (Operation &statement : *kernel.getBody()) {
    size_t begin = ops.size();
    statement.walk<WalkOrder::PreOrder>([&](Operation *op) {
      llvm::SmallSetVector<unsigned, 2> touched;
      if (std::optional<unsigned> channel = findChannel(op))
        touched.insert(*channel);
      bool isExchange = false;
      for (const Touch &touch : getTouches(op)) {
        for (Value origin : origins.get(touch.pointer)) {
          if (std::optional<unsigned> ring = findRing(origin))
            touched.insert(*ring);
          isExchange |= exchanged.contains(origin);
        }
      }
      for (unsigned channel : touched)
        ofChannel[channel].push_back(ops.size());
      if (isAsynchronous(op))
        asynchronous.push_back(ops.size());
      if (!touched.empty() || isExchange || isAsynchronous(op))
        ops.push_back(op);
    });
    spans[&statement] = {begin, ops.size()};
  }
  if (SpecializeOp specialize = getSpecialization(kernel)) {
    parts.emplace_back(ArrayRef(ops).drop_front(spans[specialize].first));
    return;
  }

  auto getSpan = [&](size_t position) {
    return spans[kernel.getBody()->findAncestorOpInBlock(*ops[position])];
  };
  for (ArrayRef<size_t> own : ofChannel) {
    if (own.empty())
      continue;
    SmallVector<size_t> positions;
    std::set_union(own.begin(), own.end(),
                   llvm::lower_bound(asynchronous, getSpan(own.front()).first),
                   llvm::lower_bound(asynchronous, getSpan(own.back()).second),
                   std::back_inserter(positions));
    parts.push_back(llvm::map_to_vector(
        positions, [&](size_t position) { return ops[position]; }));
  }
}

FailureOr<Survey> Survey::take(tile::KernelOp kernel) {
  Survey survey(kernel);
  survey.addActors();
  survey.addBarriers();
  for (CreateOp ring : kernel.getOps<CreateOp>())
    if (failed(survey.addRing(ring)))
      return failure();
  survey.findExchanges();
  survey.divide();
  return survey;
}
