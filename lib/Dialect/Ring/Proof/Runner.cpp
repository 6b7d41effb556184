//===- Runner.cpp - One path through a round ------------------------------===//

#include "Runner.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace tilering::proof;

Runner::Status Runner::next() {
  ++state.positions[actor];
  return Status::Moved;
}

Runner::Status Runner::fail(StringRef claim, ArrayRef<Note> notes,
                            bool isCertain) {
  round.faults.push_back({claim, to_vector<2>(notes), isCertain, state.facts,
                          state.choices, state.lastStep});
  return Status::PathEnds;
}

void Runner::record(function_ref<std::string()> describe) {
  if (!machine.isExact)
    return;
  machine.history.push_back(
      {state.lastStep, {getOp(), getName(actor) + " " + describe()}});
  state.lastStep = machine.history.size();
}

Runner::Status Runner::execute(const Assign &assign, Evaluator &evaluator) {
  auto values = map_to_vector(assign.entries, [&](const Assign::Entry &entry) {
    return state.substitute(
        entry.needsCases ? evaluator.resolve(entry.value, /*needsCases=*/true)
                         : entry.value);
  });
  for (auto [entry, value] : zip_equal(assign.entries, values))
    state.setValue(entry.variable, value);
  return next();
}

Runner::Status Runner::execute(const Branch &branch, Evaluator &evaluator) {
  if (!(state.mayBranch & only(actor)))
    return Status::Stays;
  bool holds = *evaluator.decide(branch.condition);
  record([&]() -> std::string {
    if (branch.kind == Branch::If)
      return holds ? "takes this branch" : "does not take this branch";
    const Nest *nest = state.getNext(program, actor)->nest;
    Term steps = state.substitute((nest->steps ? nest : nest->parent)->steps);
    auto count = static_cast<int64_t>(steps.getConstant());
    if (holds)
      return formatv("starts step {0} of this loop", count);
    return formatv("leaves this loop after {0} step{1}", count,
                   count == 1 ? "" : "s");
  });
  state.mayBranch &= ~only(actor);
  state.positions[actor] = holds ? branch.ifTrue : branch.ifFalse;
  return Status::Moved;
}

Runner::Status Runner::execute(const Jump &jump, Evaluator &) {
  state.positions[actor] = jump.target;
  return Status::Moved;
}

Runner::Status Runner::execute(const Assume &assume, Evaluator &evaluator) {
  return *evaluator.decide(assume.condition) ? next() : Status::PathEnds;
}

Runner::Status Runner::step() {
  const Instruction *instruction = state.getNext(program, actor);
  if (!instruction)
    return Status::Stays;
  // What the launch or an assertion checks is no reason for a fault.
  bool isChoice = !std::holds_alternative<Assume>(instruction->action) ||
                  isa<mlir::LoopLikeOpInterface>(instruction->op);
  auto fork = [&](Term term) {
    if (machine.isExact && isChoice)
      state.choices.push_back(term);
    round.forks.emplace_back(state).facts.assume(term, Interval::atMost(-1));
    state.facts.assume(term, Interval::atLeast(0));
    return true;
  };
  Evaluator evaluator(state, program.precision, fork);
  return std::visit(
      [&](const auto &action) { return execute(action, evaluator); },
      instruction->action);
}

void Runner::prune() {
  auto dropDead = [&](function_ref<bool(const Variable &, unsigned)> isKept) {
    std::erase_if(state.values, [&](const auto &entry) {
      const Variable &variable = program.variables[entry.first];
      return !variable.isLive(state.positions) &&
             !isKept(variable, entry.first);
    });
  };
  dropDead([](const Variable &variable, unsigned) { return variable.isCount; });
  // Views are numbered by the counts, and so are the stages in messages.
  SmallVector<unsigned> needed;
  for (auto [variable, value] : state.values)
    for (const auto &[atom, factor] : value.getAddends())
      if (atom->kind == Atom::Stage)
        needed.push_back(program.counters.at(atom->index).variable);
  if (!machine.isExact)
    dropDead([&](const Variable &, unsigned index) {
      return is_contained(needed, index);
    });
  std::erase_if(state.progress,
                [&](const auto &entry) { return isAsAtStart(entry.first); });
  state.hazards.prune(program, state.positions);
}

void Runner::run() {
  for (bool hasMoved = true; std::exchange(hasMoved, false);) {
    for (unsigned index : state.getActors()) {
      actor = index;
      Status status = step();
      for (; status == Status::Moved; status = step())
        hasMoved = true;
      if (status == Status::PathEnds)
        return;
    }
  }

  auto anyHas = [&](auto getter) {
    return any_of(state.getActors(),
                  [&](unsigned who) { return (state.*getter)(program, who); });
  };
  if (!anyHas(&State::getNext))
    return checkEnd();
  if (!anyHas(&State::getBranch))
    return reportHang();
  prune();
  round.states.push_back(std::move(state));
}
