//===- RunStages.cpp - The protocol of rings and barriers -----------------===//

#include "Runner.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::proof;
using llvm::formatv;

//===----------------------------------------------------------------------===//
// Counting
//===----------------------------------------------------------------------===//

static SmallVector<Progress, 2> getInitialProgress(const Channel &channel) {
  return llvm::map_to_vector<2>(channel.sides, [](const Side &side) {
    return Progress{side.first, side.first};
  });
}

SmallVector<Progress, 2> &Runner::getProgress(unsigned channel) {
  SmallVector<Progress, 2> &sides = state.progress[channel];
  if (sides.empty())
    sides = getInitialProgress(survey.channels[channel]);
  return sides;
}

bool Runner::isAsAtStart(unsigned channel) {
  return getProgress(channel) == getInitialProgress(survey.channels[channel]);
}

/// Returns the number of a stage of a ring, counted from the kernel's start.
Term Runner::getNumber(unsigned channel, int64_t number) {
  return state.getValue(program.counters.at(channel).variable, algebra) +
         number;
}

std::string Runner::nameStage(unsigned channel, int64_t number) {
  if (!machine.isExact)
    return "a stage";
  std::string name;
  llvm::raw_string_ostream(name)
      << "stage " << getNumber(channel, number).getConstant();
  return name;
}

/// Returns the stages that must be closed before `open` returns.
SmallVector<Stage, 2> Runner::getAwaited(const Open &open) {
  const Channel &channel = survey.channels[open.channel];
  int64_t number = getProgress(open.channel)[open.side].opened;
  if (channel.ring && open.side != 0)
    return {{open.channel, 0, number}};
  if (channel.isBaton()) {
    unsigned count = channel.sides.size();
    return {{open.channel, (open.side + count - 1) % count,
             number - (open.side == 0)}};
  }
  if (channel.ring)
    number -= channel.getNumStages();
  SmallVector<Stage, 2> awaited;
  for (unsigned side : llvm::seq<unsigned>(channel.sides.size()))
    if (side != open.side)
      awaited.push_back({open.channel, side, number});
  return awaited;
}

std::optional<Stage> Runner::findObstacle(const Open &open) {
  for (const Stage &awaited : getAwaited(open))
    if (getProgress(open.channel)[awaited.side].closed <= awaited.number)
      return awaited;
  return std::nullopt;
}

/// A cursor holds a stage's slot and the parity of its lap, and no more.
bool Runner::isAt(Term cursor, Stage stage, Evaluator &evaluator) {
  Term place = state.substitute(evaluator.resolve(cursor, /*needsCases=*/true));
  Term distance = place - stage.number;
  Int period(2 * survey.channels[stage.channel].getNumStages());
  return !*evaluator.isNonNegative(floorMod(distance, period) - 1);
}

//===----------------------------------------------------------------------===//
// Batons
//===----------------------------------------------------------------------===//

/// Returns the actor that moves a side next.
unsigned Runner::getActor(unsigned channel, unsigned side) {
  const Channel &own = survey.channels[channel];
  unsigned first = own.sides[side].actor;
  if (!own.ring || !own.partner || side == 0)
    return first;
  ArrayRef<Progress> turns = getProgress(*own.partner);
  const Progress *behind = llvm::find_if(turns, [&](const Progress &each) {
    return each.closed < turns.front().opened;
  });
  return behind == turns.end() ? first : first + (behind - turns.begin());
}

/// Returns true if the running actor needs a turn to move a side, and has none.
bool Runner::lacksBaton(unsigned channel, unsigned side) {
  const Channel &own = survey.channels[channel];
  if (!own.ring || !own.partner || side == 0)
    return false;
  Progress turns = getProgress(*own.partner)[actor - own.sides[side].actor];
  return turns.opened == turns.closed;
}

static constexpr StringLiteral turnClaim =
    "this op runs in its instance's turn";
static constexpr StringLiteral outOfTurn = "needs a 'ring.take' before it";

std::optional<Runner::Status> Runner::checkPass(const Close &pass,
                                                Evaluator &evaluator) {
  unsigned ring = *survey.channels[pass.channel].partner;
  if (lacksBaton(ring, /*side=*/1))
    return fail(turnClaim, Note{getOp(), outOfTurn.str()});
  Progress stages = getProgress(ring).back();
  if (stages.opened != stages.closed)
    return fail("no stage is open at the end of a turn",
                Note{getOp(), "ends a turn in which " +
                                  nameStage(ring, stages.closed) +
                                  " is still open"});
  if (!isAt(pass.cursor, {ring, 1, stages.opened}, evaluator))
    return fail("this cursor is at the next stage",
                Note{getOp(), "must hand on " + nameStage(ring, stages.opened) +
                                  ", but its cursor is elsewhere"});
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Opening and closing
//===----------------------------------------------------------------------===//

Runner::Status Runner::execute(const Open &open, Evaluator &evaluator) {
  const Channel &channel = survey.channels[open.channel];
  Progress own = getProgress(open.channel)[open.side];
  if (lacksBaton(open.channel, open.side))
    return fail(turnClaim, Note{getOp(), outOfTurn.str()});
  if (channel.isBarrier() && own.opened == own.closed)
    return fail("each wait at a barrier follows an arrival",
                Note{getOp(), "follows no 'tma.cluster_arrive'"});
  auto name = [&] { return nameStage(open.channel, own.opened); };
  if (channel.ring &&
      !isAt(open.cursor, {open.channel, open.side, own.opened}, evaluator))
    return fail("this cursor is at the next stage",
                Note{getOp(), "must open " + name() +
                                  " next, but its cursor is elsewhere"});
  if (findObstacle(open))
    return Status::Stays;

  if (channel.ring) {
    Term side = algebra.getConstant(open.side);
    state.setValue(open.result,
                   algebra.get({Atom::Stage, open.channel, {}, {side}}) +
                       getNumber(open.channel, own.opened));
  } else if (channel.isBaton()) {
    state.setValue(
        open.result,
        algebra.getConstant(getProgress(*channel.partner).back().opened));
  }
  record([&]() -> std::string {
    if (!channel.ring)
      return channel.isBaton() ? "takes its turn" : "passes this barrier";
    return (open.side == 0 ? "acquires " : "gets ") + name();
  });

  for (const Stage &awaited : getAwaited(open))
    state.hazards.receive(actor, awaited);
  SmallVector<Progress, 2> &sides = getProgress(open.channel);
  sides[open.side].opened += channel.sides[open.side].stride;
  if (open.side != 0)
    return next();
  for (Progress &side : sides)
    side = {side.opened - 1, side.closed - 1};
  state.hazards.renumber(open.channel);
  const Program::Counter &counter = program.counters.at(open.channel);
  state.setValue(counter.variable, getNumber(open.channel, 1));
  for (unsigned cursor : counter.cursors)
    if (program.variables[cursor].isLive(state.positions))
      state.setValue(cursor, state.getValue(cursor, algebra) - 1);
  return next();
}

Runner::Status Runner::execute(const Close &close, Evaluator &evaluator) {
  const Channel &channel = survey.channels[close.channel];
  Progress own = getProgress(close.channel)[close.side];
  Stage stage{close.channel, close.side, own.closed};
  auto name = [&] { return nameStage(close.channel, own.closed); };
  if (lacksBaton(close.channel, close.side))
    return fail(turnClaim, Note{getOp(), outOfTurn.str()});
  if (channel.isBaton())
    if (std::optional<Status> fault = checkPass(close, evaluator))
      return *fault;
  if (channel.isBarrier() && own.closed != own.opened)
    return fail("each arrival at a barrier is followed by a wait",
                Note{getOp(), "arrives again before 'tma.cluster_wait'"});
  if (channel.ring) {
    if (own.closed == own.opened)
      return fail("a stage is open for this op to close",
                  Note{getOp(), "closes a stage, but none is open"});
    if (!isAt(close.cursor, stage, evaluator))
      return fail("this cursor is at the oldest open stage",
                  Note{getOp(), "must close " + name() +
                                    ", the oldest that is open, but its cursor "
                                    "is elsewhere"});
    if (Operation *reader = state.hazards.findBorrower(stage))
      return fail("all reads of the stage that this op closes have finished",
                  {{getOp(),
                    formatv("closes a stage that an unfinished {0} still reads",
                            nameWork(reader))},
                   {reader, "that starts here"}});
    record(
        [&] { return (close.side == 0 ? "commits " : "releases ") + name(); });
  }

  Actors receivers = 0;
  for (auto [index, side] : llvm::enumerate(channel.sides))
    if (!channel.ring || (index == 0) != (close.side == 0))
      receivers |= only(side.actor + side.numActors) - only(side.actor);
  state.hazards.send(actor, stage, receivers);
  getProgress(close.channel)[close.side].closed +=
      channel.sides[close.side].stride;
  return next();
}

//===----------------------------------------------------------------------===//
// The ends of paths
//===----------------------------------------------------------------------===//

/// Returns the last op in the text by which a side opens or closes stages.
Operation *Runner::findLast(unsigned channel, unsigned side, bool isOpening) {
  auto matches = [&](const auto *action) {
    return action && action->channel == channel && action->side == side;
  };
  for (const Instruction &instruction :
       llvm::reverse(program.code[getActor(channel, side)]))
    if (isOpening ? matches(std::get_if<Open>(&instruction.action))
                  : matches(std::get_if<Close>(&instruction.action)))
      return instruction.op;
  llvm_unreachable("the side has moved");
}

void Runner::checkEnd() {
  if (Operation *store = state.hazards.findStore()) {
    fail("this store is awaited",
         Note{store, "is not awaited by the body or the role that starts it"});
    return;
  }
  for (const auto &[index, sides] : state.progress) {
    const Channel &channel = survey.channels[index];
    // The last turn need not be passed on.
    if (channel.isBaton())
      continue;
    for (auto [side, own] : llvm::enumerate(sides)) {
      if (own.opened == own.closed)
        continue;
      fail("each stage that this op opens is closed",
           Note{findLast(index, side, /*isOpening=*/channel.ring != nullptr),
                channel.ring
                    ? "opens a stage that " + getName(getActor(index, side)) +
                          " never closes"
                    : "is followed by no 'tma.cluster_wait'"});
      return;
    }
    for (auto [side, own] : llvm::enumerate(sides)) {
      if (own.opened >= sides.front().closed)
        continue;
      fail("each stage that this op commits is consumed",
           Note{findLast(index, 0, /*isOpening=*/false),
                "commits a stage that " + getName(getActor(index, side)) +
                    " never waits for"});
      return;
    }
  }
}

/// Follows the waits to an actor that has ended, or else round a cycle.
void Runner::reportHang() {
  unsigned who = 0;
  while (!state.getNext(program, who))
    ++who;
  SmallVector<unsigned> chain;
  SmallVector<Note> notes;
  while (state.getNext(program, who) && !llvm::is_contained(chain, who)) {
    const Instruction &instruction = *state.getNext(program, who);
    auto [index, side, number] =
        *findObstacle(std::get<Open>(instruction.action));
    const Channel &channel = survey.channels[index];
    unsigned other = getActor(index, side);
    std::string deed = channel.ring ? (side == 0 ? "commit " : "release ") +
                                          nameStage(index, number)
                       : channel.isBaton() ? "pass the ring on"
                                           : "come to a barrier";
    notes.push_back({instruction.op,
                     formatv("{0} waits for {1} to {2}", getName(who),
                             other == who ? "itself" : getName(other), deed)});
    chain.push_back(std::exchange(who, other));
  }

  bool isCycle = state.getNext(program, who);
  size_t length = isCycle ? chain.end() - llvm::find(chain, who) : 1;
  MutableArrayRef<Note> cause = MutableArrayRef(notes).take_back(length);
  cause.front().text = "never returns: " + cause.front().text +
                       (!isCycle     ? ", but that has ended"
                        : length > 1 ? ", in a cycle of waits"
                                     : "");
  fail("this op ever returns", cause);
}
