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
        translator(outer, actor), actor(actor), code(program.code[actor]) {}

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
  void emitAssumptions(Operation *op);

  unsigned add(Operation *op, Instruction::Action action);
  void assume(Operation *op, Term condition);
  void setTargets(unsigned branch, unsigned ifTrue, unsigned ifFalse);
  Nest &enter(Term condition, Term steps = {}, Term stepsLeft = {});
  void leave();

  Term getTerm(unsigned variable) { return program.variables[variable].term; }
  SmallVector<unsigned> bindVariables(ValueRange values);
  using Source = std::variant<Value, Term>;
  void define(unsigned variable, unsigned at, Source source);
  unsigned addAssign(Operation *op, ArrayRef<unsigned> variables,
                     ValueRange values);
  void use(Term term, unsigned at);
  void extendLife(unsigned variable, unsigned at);
  void addEntry(unsigned variable, unsigned at, Source source);
  void completeAssigns();

  Program &program;
  Survey &survey;
  const Outline &outline;
  Translator translator;
  unsigned actor;
  std::vector<Instruction> &code;
  const Nest *nest = nullptr;
  bool isSkimming = false;

  /// The entries of `Assign`s, which are made only for variables that are used.
  DenseMap<unsigned, SmallVector<std::pair<unsigned, Source>, 2>> definitions;
  /// For the actor's own variables, the first instruction that sets each.
  DenseMap<unsigned, unsigned> births;
  SmallVector<std::pair<Term, unsigned>> uses;
};
} // namespace

Outline::Outline(Survey &survey, ArrayRef<Operation *> part,
                 Precision precision) {
  DenseSet<Operation *> included;
  for (Operation *op : part) {
    bool isFollowed = precision == Precision::Full || survey.findChannel(op);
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
                 isa<tile::AssertOp, tile::AssumeOp, tile::GridOp>(op);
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

SmallVector<unsigned> Emitter::bindVariables(ValueRange values) {
  return llvm::map_to_vector(values, [&](Value value) {
    unsigned variable = program.addVariable(getRange(value.getType()));
    translator.bind(value, getTerm(variable));
    return variable;
  });
}

void Emitter::define(unsigned variable, unsigned at, Source source) {
  definitions[variable].emplace_back(at, source);
  births.try_emplace(variable, at);
}

unsigned Emitter::addAssign(Operation *op, ArrayRef<unsigned> variables,
                            ValueRange values) {
  unsigned at = add(op, Assign());
  for (auto [variable, value] : llvm::zip_equal(variables, values))
    define(variable, at, value);
  return at;
}

void Emitter::use(Term term, unsigned at) {
  if (term && term.has(HasVariable))
    uses.emplace_back(term, at);
}

void Emitter::extendLife(unsigned variable, unsigned at) {
  auto birth = births.find(variable);
  unsigned first = birth == births.end() ? 0 : birth->second + 1;
  for (const Nest *loop = code[at].nest; loop; loop = loop->parent)
    if (loop->steps && first <= loop->first && loop->first <= at)
      at = std::max(at, loop->last);
  SmallVector<Variable::Span, 2> &spans = program.variables[variable].spans;
  if (spans.empty() || spans.back().actor != actor)
    spans.push_back({actor, first, at});
  spans.back().last = std::max(spans.back().last, at);
}

void Emitter::addEntry(unsigned variable, unsigned at, Source source) {
  Assign::Entry entry{variable};
  if (const Value *value = std::get_if<Value>(&source)) {
    entry.value = translator.translate(*value);
    entry.needsCases = isa<ring::CursorType>(value->getType()) ||
                       value->getType().hasTrait<tma::InSharedMemory>();
  } else {
    entry.value = std::get<Term>(source);
  }
  std::get<Assign>(code[at].action).entries.push_back(entry);

  // The variables of a loop are set again when states meet at its entry.
  const Branch *next = at + 1 < code.size()
                           ? std::get_if<Branch>(&code[at + 1].action)
                           : nullptr;
  use(entry.value, next && next->kind == Branch::Enter ? at + 1 : at);
}

void Emitter::completeAssigns() {
  while (!uses.empty()) {
    auto [term, at] = uses.pop_back_val();
    forEachAtom(term, HasVariable, [&, at = at](const Atom &atom) {
      if (atom.kind != Atom::Variable)
        return;
      extendLife(atom.index, at);
      for (auto [place, source] : std::exchange(definitions[atom.index], {}))
        addEntry(atom.index, place, source);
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

  unsigned counter = program.addVariable(Interval::atLeast(0));
  Term steps = getTerm(counter);
  translator.bindSteps(loop, steps);
  translator.bind(loop.getInductionVar(), first + steps * step);
  SmallVector<unsigned> carried = bindVariables(loop.getRegionIterArgs());
  for (auto [result, variable] : llvm::zip_equal(loop.getResults(), carried))
    translator.bind(result, getTerm(variable));

  define(counter, addAssign(loop, carried, loop.getInitArgs()),
         program.algebra.getConstant(0));
  Nest &inner = enter({}, steps, total - steps);
  Term goesOn = isNonNegative(inner.stepsLeft - 1);
  unsigned entry = add(loop, Branch{Branch::Enter, goesOn});
  inner.first = code.size();
  if (failed(emit(*loop.getBody())))
    return failure();
  define(counter, addAssign(loop, carried, loop.getYieldedValues()), steps + 1);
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
  SmallVector<unsigned> carried = bindVariables(loop.getBeforeArguments());

  define(counter, addAssign(loop, carried, loop.getInits()),
         program.algebra.getConstant(0));
  Nest &inner = enter({}, steps);
  inner.first = code.size();
  if (failed(emit(*loop.getBeforeBody())))
    return failure();

  Term goesOn = translator.translate(loop.getConditionOp().getCondition());
  enter(goesOn);
  unsigned test = add(loop, Branch{Branch::Repeat, goesOn});
  if (failed(emit(*loop.getAfterBody())))
    return failure();
  define(counter, addAssign(loop, carried, loop.getYieldedValues()), steps + 1);
  leave();
  inner.last = add(loop, Jump{inner.first});
  setTargets(test, test + 1, code.size());
  leave();
  return success();
}

LogicalResult Emitter::emitBranch(scf::IfOp branch) {
  Term condition = translator.translate(branch.getCondition());
  SmallVector<unsigned> results = bindVariables(branch.getResults());
  enter(condition);
  unsigned test = add(branch, Branch{Branch::If, condition});
  if (failed(emit(*branch.thenBlock())))
    return failure();
  addAssign(branch, results, branch.thenYield().getResults());
  unsigned skip = add(branch, Jump());
  if (branch.elseBlock()) {
    if (failed(emit(*branch.elseBlock())))
      return failure();
    addAssign(branch, results, branch.elseYield().getResults());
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
  if (!survey.channels[channel].ring) {
    if (!isa<tma::ClusterWaitOp>(op))
      add(op, Close{channel, side});
    if (!isa<tma::ClusterArriveOp>(op))
      add(op, Open{channel, side});
    return;
  }

  Term cursor = translator.translate(op->getOperand(1));
  use(cursor, code.size());
  use(getTerm(program.counters.at(channel)), code.size());
  if (isa<ring::CommitOp, ring::ReleaseOp>(op)) {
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
  Type type = pointer.getType();
  if (isa<tma::ViewType>(type) || isa<tma::ReadOp, tma::WriteOp>(op))
    return {Interval::between(0, tma::getNumBytes(type) - 1),
            !isa<tile::ReadElementOp>(op)};
  return {Interval::atLeast(0), false};
}

void Emitter::emitAccess(Operation *op, const Touch &touch, Engine engine) {
  if (isa<tma::ClusterType, tma::MBarrierType>(touch.pointer.getType()))
    return;
  Access access{.isWrite = touch.isWrite, .engine = engine};
  for (Value origin : survey.origins.get(touch.pointer)) {
    if (std::optional<unsigned> ring = survey.findRing(origin);
        ring && program.counters.contains(*ring)) {
      access.mayBeStage = true;
      use(getTerm(program.counters.at(*ring)), code.size());
    }
    if (!survey.isExchanged(origin))
      continue;
    unsigned number = access.buffers.emplace_back(survey.getNumber(origin));
    if (!program.buffers.contains(number))
      program.buffers[number] = {program.addVariable(), program.addVariable()};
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
  if (auto mma = dyn_cast<tile::MmaOp>(op))
    return mma.getAsync() ? Engine::Products : Engine::Threads;
  if (isa<tile::MmaWaitOp>(op))
    return Engine::Products;
  return isAsynchronous(op) ? Engine::Stores : Engine::Threads;
}

void Emitter::emitAccesses(Operation *op) {
  Engine engine = getEngine(op);
  // What is skimmed may not happen, so it must not be taken to end an access.
  if (!isSkimming && isAsynchronous(op)) {
    TypeSwitch<Operation *>(op)
        .Case<tile::MmaWaitOp, tma::StoreWaitOp>([&](auto wait) {
          add(op, Finish{engine, static_cast<int64_t>(wait.getPending())});
        })
        .Default([&](Operation *) {
          if (engine == Engine::Threads)
            add(op, Finish{Engine::Products, 0});
          else if (!op->getParentOfType<tma::StoreGroupOp>())
            add(op, Issue{engine});
        });
  }

  size_t first = code.size();
  for (const Touch &touch : getTouches(op))
    emitAccess(op, touch, engine);
  Term writes = program.algebra.getConstant(0);
  for (const Instruction &instruction : ArrayRef(code).drop_front(first))
    for (unsigned buffer : std::get<Access>(instruction.action).buffers)
      writes = writes + getTerm(program.buffers[buffer].writes);
  if (op->getNumResults() == 0 || writes.isConstant())
    return;
  unsigned time = program.addVariable();
  define(time, add(op, Assign()), writes);
  translator.bindWrites(op, getTerm(time));
}

void Emitter::emitAssumptions(Operation *op) {
  if (auto grid = dyn_cast<tile::GridOp>(op)) {
    for (auto [index, extent] : llvm::enumerate(grid.getExtents())) {
      auto dim = static_cast<gpu::Dimension>(index);
      Term size = translator.getGridSize(dim);
      assume(op, isEqual(size, translator.translate(extent)));
      assume(op, isNonNegative(size - translator.getBlockIndex(dim) - 1));
    }
  } else if (isa<tile::AssertOp, tile::AssumeOp>(op) &&
             op->getOperand(0).getType().isInteger(1)) {
    assume(op, translator.translate(op->getOperand(0)));
  }
}

LogicalResult Emitter::emit(Operation *op) {
  if (std::optional<unsigned> channel = survey.findChannel(op)) {
    emitProtocol(op, *channel);
    return success();
  }
  emitAssumptions(op);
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

LogicalResult Emitter::run() {
  Operation *group = survey.actors[actor].group;
  if (actor == 0 && group != survey.kernel &&
      program.precision == Precision::Full)
    for (Operation &op : *survey.kernel.getBody())
      emitAssumptions(&op);
  if (failed(emit(group->getRegion(0).front())))
    return failure();
  completeAssigns();
  return success();
}

std::unique_ptr<Program> Program::build(Survey &survey,
                                        ArrayRef<Operation *> part,
                                        Precision precision) {
  auto program = std::make_unique<Program>();
  program->precision = precision;
  program->code.resize(survey.actors.size());
  for (Operation *op : part)
    if (std::optional<unsigned> channel = survey.findChannel(op);
        channel && !program->counters.contains(*channel))
      program->counters[*channel] = program->addVariable();

  Outline outline(survey, part, precision);
  Translator outer(survey, program->algebra);
  for (unsigned actor : llvm::seq(survey.actors.size()))
    if (failed(Emitter(*program, survey, outline, outer, actor).run()))
      return nullptr;
  return program;
}
