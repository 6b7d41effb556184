//===- Program.cpp - What the actors do to each other ---------------------===//

#include "Program.h"

#include "Arithmetic.h"
#include "Translator.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::proof;

namespace {
/// The ops of a part, as a tree.
struct Outline {
  Outline(Survey &survey, ArrayRef<Operation *> part, Precision precision);

  /// The ops of each block that are in the part or hold some that are.
  DenseMap<Block *, SmallVector<Operation *>> children;
  /// The ops whose control flow the program has. It skims the others, which is
  /// to say that it runs each of their regions once.
  DenseSet<Operation *> followed;
};

/// Writes the instructions of one actor.
class Emitter {
public:
  Emitter(Program &program, Survey &survey, const Outline &outline,
          Translator &outer, unsigned actor)
      : program(program), survey(survey), outline(outline),
        translator(outer, actor,
                   [this](Value value) { return getVariable(value); }),
        actor(actor), code(program.code[actor]) {}

  LogicalResult run();

private:
  LogicalResult emit(Block &block);
  LogicalResult emit(Operation *op);
  LogicalResult emitLoop(scf::ForOp loop);
  LogicalResult emitLoop(scf::WhileOp loop);
  LogicalResult emitBranch(scf::IfOp branch);
  void emitProtocol(Operation *op, unsigned channel);
  void emitAccess(Operation *op, const Touch &touch, Engine engine);
  void emitAccesses(Operation *op);
  void emitAssumptions(Operation *op, Term guard);
  void emitPrologue();
  /// What holds for the whole launch needs to be stated by only one actor.
  bool makesAssumptions() const {
    return program.precision == Precision::Full &&
           (actor == 0 || program.onlyGroup);
  }
  bool writesExchanged(Operation *op);

  unsigned add(Operation *op, Instruction::Action action);
  void assume(Operation *op, Term condition);
  void setTargets(unsigned branch, unsigned ifTrue, unsigned ifFalse);
  Nest &enter(Term condition, Term steps = {}, Term stepsLeft = {});
  void leave();

  Term getTerm(unsigned variable) { return program.variables[variable].term; }
  Term getCount(Value cursor);
  Term getVariable(Value value);
  void setSteps(unsigned counter, std::array<unsigned, 2> places);
  void use(Term term, unsigned at);
  void extendLife(unsigned variable, unsigned at);
  void addEntry(unsigned at, Assign::Entry entry);
  void define(unsigned variable);
  void completeAssigns();

  Program &program;
  Survey &survey;
  const Outline &outline;
  Translator translator;
  unsigned actor;
  std::vector<Instruction> &code;
  Nest *nest = nullptr;
  bool isSkimming = false;
  /// Whether reads are in a skimmed loop, and so have no one time.
  bool isTimeless = false;

  /// The two `Assign`s of each op that is followed.
  DenseMap<Operation *, std::array<unsigned, 2>> assigns;
  /// What the variables hold that no `Assign` sets yet. Most never need to be
  /// set.
  DenseMap<unsigned, Value> passedValues;
  DenseMap<unsigned, SmallVector<std::pair<unsigned, Term>, 2>> definitions;
  /// For the actor's own variables, the first instruction that sets each.
  DenseMap<unsigned, unsigned> births;
  /// For those that an `scf.for` carries, the test after each step.
  DenseMap<unsigned, unsigned> repeats;
  SmallVector<std::pair<Term, unsigned>> uses;
};
} // namespace

/// Returns true if `op` goes on reading a buffer, which the next step of a loop
/// around it may write.
static bool lendsBuffer(Survey &survey, Operation *op) {
  return outlastsIssue(op) && llvm::any_of(getTouches(op), [&](Touch touch) {
           return llvm::any_of(
               survey.origins.get(touch.pointer),
               [&](Value origin) { return survey.isFollowed(origin); });
         });
}

Outline::Outline(Survey &survey, ArrayRef<Operation *> part,
                 Precision precision) {
  DenseSet<Operation *> included;
  for (Operation *op : part) {
    bool isFollowed = precision == Precision::Full || survey.findChannel(op) ||
                      lendsBuffer(survey, op);
    for (; !isa<ThreadGroupOpInterface>(op); op = op->getParentOp()) {
      if (included.insert(op).second)
        children[op->getBlock()].push_back(op);
      if (isFollowed)
        followed.insert(op);
    }
  }
  if (precision != Precision::Full)
    return;
  for (auto &[block, ops] : children)
    ops = llvm::filter_to_vector<6>(
        llvm::make_pointer_range(*block), [&](Operation *op) {
          return included.contains(op) ||
                 isa<scf::IfOp, tile::AssertOp, tile::AssumeOp, tile::GridOp>(
                     op);
        });
}

//===----------------------------------------------------------------------===//
// Variables
//===----------------------------------------------------------------------===//

bool Variable::isLive(ArrayRef<unsigned> positions) const {
  return llvm::any_of(spans, [&](const Span &span) {
    return span.first <= positions[span.actor] &&
           positions[span.actor] <= span.last;
  });
}

unsigned Program::addVariable(const Interval &range) {
  auto index = static_cast<unsigned>(variables.size());
  variables.push_back({algebra.get({Atom::Variable, index, {}, {}, range})});
  return index;
}

void Program::addCounter(unsigned channel) {
  if (counters.contains(channel))
    return;
  counters[channel] = {addVariable()};
  variables.back().isCount = true;
}

/// Returns what the variable of `cursor` is a distance from.
Term Emitter::getCount(Value cursor) {
  std::optional<unsigned> ring = survey.findRingOf(cursor);
  return ring && program.counters.contains(*ring)
             ? getTerm(program.counters.at(*ring).variable)
             : program.algebra.getConstant(0);
}

Term Emitter::getVariable(Value value) {
  Operation *op = value.getDefiningOp();
  Operation *owner = op ? op : value.getParentBlock()->getParentOp();
  if (!assigns.contains(owner))
    return {};
  if (auto loop = dyn_cast_or_null<scf::ForOp>(op))
    return translator.translate(
        loop.getRegionIterArg(cast<OpResult>(value).getResultNumber()));
  if (auto loop = dyn_cast<scf::WhileOp>(owner);
      loop && (op || value.getParentBlock() != loop.getBeforeBody()))
    return {};

  unsigned variable = program.addVariable(getRange(value.getType()));
  passedValues[variable] = value;
  Term count = getCount(value);
  if (!count.isConstant())
    program.counters[*survey.findRingOf(value)].cursors.push_back(variable);
  return getTerm(variable) + count;
}

void Emitter::setSteps(unsigned counter, std::array<unsigned, 2> places) {
  auto [start, next] = places;
  definitions[counter] = {{start, program.algebra.getConstant(0)},
                          {next, getTerm(counter) + 1}};
  births[counter] = start;
}

void Emitter::use(Term term, unsigned at) {
  if (term && term.has(HasVariable))
    uses.emplace_back(term, at);
}

void Emitter::extendLife(unsigned variable, unsigned at) {
  auto birth = births.find(variable);
  unsigned first = birth == births.end() ? 0 : birth->second + 1;
  auto cover = [&](unsigned from, unsigned to) {
    SmallVector<Variable::Span, 2> &spans = program.variables[variable].spans;
    auto *span = llvm::find_if(spans, [&](const Variable::Span &other) {
      return other.actor == actor && other.first == from;
    });
    if (span == spans.end())
      spans.push_back({actor, from, to});
    else
      span->last = std::max(span->last, to);
  };

  // What an `scf.for` carries is dead from its last use to the end of the step.
  unsigned repeat = repeats.lookup(variable);
  for (const Nest *loop = code[at].nest; loop; loop = loop->parent)
    if (loop->steps && first <= loop->first && loop->first <= at &&
        loop->last != repeat)
      at = std::max(at, loop->last);
  bool isAfter = repeat && at >= repeat;
  cover(first, isAfter ? first : at);
  if (repeat)
    cover(repeat, isAfter ? at : repeat);
}

void Emitter::addEntry(unsigned at, Assign::Entry entry) {
  std::get<Assign>(code[at].action).entries.push_back(entry);
  // The variables of a loop are set again when states meet at its entry.
  const Branch *next = at + 1 < code.size()
                           ? std::get_if<Branch>(&code[at + 1].action)
                           : nullptr;
  use(entry.value, next && next->kind == Branch::Enter ? at + 1 : at);
}

/// Adds the entries that set `variable`, unless they are there.
void Emitter::define(unsigned variable) {
  for (auto [at, term] : std::exchange(definitions[variable], {}))
    addEntry(at, {variable, term});
  Value value = std::exchange(passedValues[variable], {});
  if (!value)
    return;

  std::array<Value, 2> sources;
  Operation *owner = value.getDefiningOp();
  if (auto branch = dyn_cast_or_null<scf::IfOp>(owner)) {
    unsigned position = cast<OpResult>(value).getResultNumber();
    sources = {branch.thenYield().getOperand(position),
               branch.elseYield().getOperand(position)};
  } else {
    owner = value.getParentBlock()->getParentOp();
    auto loop = cast<LoopLikeOpInterface>(owner);
    unsigned position =
        cast<BlockArgument>(value).getArgNumber() - isa<scf::ForOp>(owner);
    sources = {loop.getInits()[position], loop.getYieldedValues()[position]};
  }
  bool needsCases = isa<ring::CursorType>(value.getType()) ||
                    value.getType().hasTrait<tma::InSharedMemory>();
  births[variable] = assigns[owner].front();
  if (isa<scf::ForOp>(owner))
    repeats[variable] = assigns[owner].back() + 1;
  for (auto [at, source] : llvm::zip_equal(assigns.lookup(owner), sources))
    addEntry(at, {variable, translator.translate(source) - getCount(value),
                  needsCases});
}

void Emitter::completeAssigns() {
  while (!uses.empty()) {
    auto [term, at] = uses.pop_back_val();
    forEachAtom(term, HasVariable, [&, at = at](const Atom &atom) {
      if (atom.kind != Atom::Variable)
        return;
      define(atom.index);
      extendLife(atom.index, at);
    });
  }
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

unsigned Emitter::add(Operation *op, Instruction::Action action) {
  code.push_back({op, nest, std::move(action)});
  return code.size() - 1;
}

void Emitter::assume(Operation *op, Term condition) {
  use(condition, add(op, Assume{condition}));
}

void Emitter::setTargets(unsigned branch, unsigned ifTrue, unsigned ifFalse) {
  std::get<Branch>(code[branch].action).ifTrue = ifTrue;
  std::get<Branch>(code[branch].action).ifFalse = ifFalse;
}

Nest &Emitter::enter(Term condition, Term steps, Term stepsLeft) {
  Nest &inner = *program.nests.emplace_back(
      std::make_unique<Nest>(Nest{nest, condition, steps, stepsLeft}));
  nest = &inner;
  return inner;
}

void Emitter::leave() {
  for (Term term : {nest->condition, nest->steps, nest->stepsLeft})
    use(term, code.size() - 1);
  nest = nest->parent;
}

/// The test is made before the first step and after each, so that a loop keeps
/// in step with a twin whose first step is peeled.
LogicalResult Emitter::emitLoop(scf::ForOp loop) {
  Term first = translator.translate(loop.getLowerBound());
  Term step = translator.translate(loop.getStep());
  Term total = translator.countSteps(loop);
  if (!step.isConstant() && !loop.getUnsignedCmp()) {
    // No linear fact relates the bounds to their quotient by the step.
    Term isOpen =
        isNonNegative(translator.translate(loop.getUpperBound()) - first - 1);
    assume(loop, choose(isNonNegative(total - 1), isOpen, negate(isOpen)));
  }

  if (nest && nest->condition)
    nest->innerSteps = total;

  unsigned counter = program.addVariable(Interval::atLeast(0));
  Term steps = getTerm(counter);
  translator.bindSteps(loop, steps);
  translator.bind(loop.getInductionVar(), first + steps * step);

  assigns[loop][0] = add(loop, Assign());
  Nest &inner = enter({}, steps, total - steps);
  Term goesOn = isNonNegative(inner.stepsLeft - 1);
  unsigned entry = add(loop, Branch{Branch::Enter, goesOn});
  inner.first = code.size();
  if (failed(emit(*loop.getBody())))
    return failure();
  assigns[loop][1] = add(loop, Assign());
  setSteps(counter, assigns[loop]);
  inner.last = add(loop, Branch{Branch::Repeat, goesOn});
  setTargets(entry, inner.first, code.size());
  setTargets(inner.last, inner.first, code.size());
  leave();
  return success();
}

LogicalResult Emitter::emitLoop(scf::WhileOp loop) {
  unsigned counter = program.addVariable(Interval::atLeast(0));
  Term steps = getTerm(counter);
  translator.bindSteps(loop, steps);

  assigns[loop][0] = add(loop, Assign());
  Nest &inner = enter({}, steps);
  inner.first = code.size();
  if (failed(emit(*loop.getBeforeBody())))
    return failure();

  Term goesOn = translator.translate(loop.getConditionOp().getCondition());
  enter(goesOn);
  unsigned test = add(loop, Branch{Branch::Repeat, goesOn});
  if (failed(emit(*loop.getAfterBody())))
    return failure();
  assigns[loop][1] = add(loop, Assign());
  setSteps(counter, assigns[loop]);
  leave();
  inner.last = add(loop, Jump{inner.first});
  setTargets(test, test + 1, code.size());
  leave();
  return success();
}

LogicalResult Emitter::emitBranch(scf::IfOp branch) {
  Term condition = translator.translate(branch.getCondition());
  enter(condition);
  unsigned test = add(branch, Branch{Branch::If, condition});
  if (failed(emit(*branch.thenBlock())))
    return failure();
  assigns[branch][0] = add(branch, Assign());
  unsigned skip = add(branch, Jump());
  if (branch.elseBlock()) {
    if (failed(emit(*branch.elseBlock())))
      return failure();
    assigns[branch][1] = add(branch, Assign());
  }
  setTargets(test, test + 1, skip + 1);
  std::get<Jump>(code[skip].action).target = code.size();
  leave();
  return success();
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

void Emitter::emitProtocol(Operation *op, unsigned channel) {
  unsigned side = survey.getSide(channel, actor, op);
  const Channel &own = survey.channels[channel];
  if (own.isBarrier()) {
    if (!isa<tma::ClusterWaitOp>(op))
      add(op, Close{channel, side});
    if (!isa<tma::ClusterArriveOp>(op))
      add(op, Open{channel, side});
    return;
  }

  Program::Counter &counter =
      program.counters[own.ring ? channel : *own.partner];
  if (auto take = dyn_cast<ring::TakeOp>(op)) {
    unsigned distance = counter.cursors.emplace_back(program.addVariable());
    births[distance] = add(op, Open{channel, side, Term(), distance});
    return translator.bind(take, getTerm(distance) + getTerm(counter.variable));
  }
  Term cursor =
      translator.translate(op->getOperand(1)) - getTerm(counter.variable);
  use(cursor, code.size());
  if (isa<ring::CommitOp, ring::PassOp, ring::ReleaseOp>(op)) {
    add(op, Close{channel, side, cursor});
    return;
  }
  unsigned view = program.addVariable();
  births[view] = add(op, Open{channel, side, cursor, view});
  for (Value result : op->getResults())
    translator.bind(result, getTerm(view));
}

/// Returns the offsets from `pointer` that `op` may touch, and whether it
/// touches them all.
static std::pair<Interval, bool> getBytes(Operation *op, Value pointer) {
  if (isa<tma::DeallocOp>(op))
    return {{}, true};
  Type type = tma::dropCluster(pointer.getType());
  if (isa<tma::ViewType>(type) || isa<tma::ReadOp, tma::WriteOp>(op))
    return {Interval::between(0, tma::getNumBytes(type) - 1),
            !isa<tile::ReadElementOp>(op)};
  if (auto store = dyn_cast<tma::BulkStoreOp>(op))
    if (std::optional<int64_t> count = getConstantIntValue(store.getCount());
        count > 0 && llvm::isUInt<32>(*count))
      return {Interval::between(0, *count * tma::getNumBytes(type) - 1), true};
  return {Interval::atLeast(0), false};
}

void Emitter::emitAccess(Operation *op, const Touch &touch, Engine engine) {
  if (isa<tma::MBarrierType>(tma::dropCluster(touch.pointer.getType())))
    return;
  Access access{.isWrite = touch.isWrite, .engine = engine};
  for (Value origin : survey.origins.get(touch.pointer)) {
    if (std::optional<unsigned> ring = survey.findRing(origin))
      access.mayBeStage |= program.counters.contains(*ring);
    if (!survey.isFollowed(origin) ||
        (program.onlyMemory && origin != program.onlyMemory))
      continue;
    unsigned number = access.buffers.emplace_back(survey.getNumber(origin));
    if (!program.buffers.contains(number))
      program.buffers[number] = {program.addVariable(), program.addVariable(),
                                 survey.isExchanged(origin)};
    use(getTerm(program.buffers[number].touches), code.size());
    if (touch.isWrite)
      use(getTerm(program.buffers[number].writes), code.size());
  }
  if (!access.mayBeStage && access.buffers.empty())
    return;

  access.pointer = translator.translate(touch.pointer);
  // The offsets of what may be a stage are not followed.
  if (!access.mayBeStage)
    std::tie(access.bytes, access.isExact) = getBytes(op, touch.pointer);
  use(access.pointer, add(op, access));
}

static Engine getEngine(Operation *op) {
  return isa<tile::MmaOp, tile::MmaWaitOp>(op) ? Engine::Products
                                               : Engine::Stores;
}

void Emitter::emitAccesses(Operation *op) {
  // What is skimmed may not happen, so it must not be taken to end an access.
  if (!isSkimming && isAsynchronous(op)) {
    TypeSwitch<Operation *>(op)
        .Case<tile::MmaWaitOp, tma::StoreWaitOp>([&](auto wait) {
          add(op,
              Finish{getEngine(op), static_cast<int64_t>(wait.getPending())});
        })
        .Default([&](Operation *) {
          if (!outlastsIssue(op) && !isa<tma::StoreGroupOp>(op))
            add(op, Finish{getEngine(op), 0});
          else if (!op->getParentOfType<tma::StoreGroupOp>())
            add(op, Issue{getEngine(op)});
        });
  }

  Engine engine = outlastsIssue(op) ? getEngine(op) : Engine::Threads;
  size_t first = code.size();
  for (const Touch &touch : getTouches(op))
    emitAccess(op, touch, engine);
  Term writes = program.algebra.getConstant(0);
  for (const Instruction &instruction : ArrayRef(code).drop_front(first))
    for (unsigned buffer : std::get<Access>(instruction.action).buffers)
      writes = writes + getTerm(program.buffers[buffer].writes);
  if (op->getNumResults() == 0 || writes.isConstant() || isTimeless)
    return;
  unsigned time = program.addVariable();
  births[time] = add(op, Assign());
  definitions[time] = {{births[time], writes}};
  translator.bindWrites(op, getTerm(time));
}

/// `op` runs if `guard` holds.
void Emitter::emitAssumptions(Operation *op, Term guard) {
  if (survey.launchArithmetic.contains(op))
    return;
  if (auto grid = dyn_cast<tile::GridOp>(op)) {
    for (auto [dim, extent] : llvm::enumerate(grid.getExtents()))
      assume(op,
             isEqual(translator.getGridSize(static_cast<gpu::Dimension>(dim)),
                     translator.translate(extent)));
  } else if (isa<tile::AssertOp, tile::AssumeOp>(op) &&
             op->getOperand(0).getType().isInteger(1)) {
    Term fails = negate(translator.translate(op->getOperand(0)));
    assume(op, negate(conjoin(guard, fails)));
  } else if (auto branch = dyn_cast<scf::IfOp>(op);
             branch && !outline.followed.contains(op)) {
    Term condition = translator.translate(branch.getCondition());
    for (Operation &inner : branch.getThenRegion().getOps())
      emitAssumptions(&inner, conjoin(guard, condition));
    for (Operation &inner : branch.getElseRegion().getOps())
      emitAssumptions(&inner, conjoin(guard, negate(condition)));
  }
}

bool Emitter::writesExchanged(Operation *op) {
  WalkResult result = op->walk([&](Operation *nested) -> WalkResult {
    for (auto [pointer, isWrite] : getTouches(nested))
      for (Value origin : survey.origins.get(pointer))
        if (isWrite && survey.isExchanged(origin))
          return failure();
    return success();
  });
  return result.wasInterrupted();
}

LogicalResult Emitter::emit(Operation *op) {
  if (std::optional<unsigned> channel = survey.findChannel(op)) {
    emitProtocol(op, *channel);
    return success();
  }
  if (program.precision == Precision::Full)
    emitAssumptions(op, program.algebra.getConstant(1));
  emitAccesses(op);

  bool runsOnce = isa<tile::HelperOp, tma::ElectOp, tma::StoreGroupOp>(op);
  if (op->getNumRegions() && !runsOnce && outline.followed.contains(op))
    return TypeSwitch<Operation *, LogicalResult>(op)
        .Case<scf::ForOp, scf::WhileOp>(
            [&](auto loop) { return emitLoop(loop); })
        .Case([&](scf::IfOp branch) { return emitBranch(branch); })
        .Default([](Operation *other) {
          return emitWarning(other->getLoc(),
                             "cannot show that the schedule is right within "
                             "this kind of op");
        });
  llvm::SaveAndRestore skimming(isSkimming, isSkimming || !runsOnce);
  llvm::SaveAndRestore timeless(
      isTimeless,
      isTimeless || (isa<LoopLikeOpInterface>(op) && writesExchanged(op)));
  for (Region &region : op->getRegions())
    for (Block &block : region)
      if (failed(emit(block)))
        return failure();
  return success();
}

LogicalResult Emitter::emit(Block &block) {
  auto found = outline.children.find(&block);
  return success(found == outline.children.end() ||
                 llvm::all_of(found->second, [&](Operation *op) {
                   return succeeded(emit(op));
                 }));
}

/// Emits what a role takes over from the kernel's body.
void Emitter::emitPrologue() {
  Operation *lastBarrier = nullptr;
  for (Operation &op : *survey.kernel.getBody()) {
    if (tma::isClusterBarrier(&op))
      lastBarrier = &op;
    if (makesAssumptions())
      emitAssumptions(&op, program.algebra.getConstant(1));
  }
  if (program.onlyGroup || !isa_and_nonnull<tma::ClusterArriveOp>(lastBarrier))
    return;
  program.addCounter(Survey::clusterChannel);
  emitProtocol(lastBarrier, Survey::clusterChannel);
}

LogicalResult Emitter::run() {
  Operation *group = survey.actors[actor].group;
  if (program.onlyGroup ? group != program.onlyGroup : group == survey.kernel)
    return success();
  using enum gpu::Dimension;
  if (makesAssumptions())
    for (gpu::Dimension dim : {x, y, z})
      assume(survey.kernel, isNonNegative(translator.getGridSize(dim) -
                                          translator.getBlockIndex(dim) - 1));
  if (group != survey.kernel)
    emitPrologue();
  if (failed(emit(group->getRegion(0).front())))
    return failure();
  completeAssigns();
  return success();
}

std::unique_ptr<Program> Program::build(Survey &survey, const Part &part,
                                        Precision precision) {
  auto program = std::make_unique<Program>();
  program->precision = precision;
  program->code.resize(survey.actors.size());
  program->onlyGroup = part.group;
  program->onlyMemory = part.memory;
  for (Operation *op : part.ops)
    if (std::optional<unsigned> channel = survey.findChannel(op))
      program->addCounter(*channel);

  // To leave out a start or a wait only makes accesses seem to last longer.
  ArrayRef<Operation *> ops = part.ops;
  if (precision != Precision::Full)
    ops = ops.drop_front(part.numBefore).drop_back(part.numAfter);
  Outline outline(survey, ops, precision);
  Translator outer(survey, program->algebra);
  for (unsigned actor : llvm::seq(survey.actors.size()))
    if (failed(Emitter(*program, survey, outline, outer, actor).run()))
      return nullptr;
  return program;
}
