//===- Machine.cpp - Runs the actors together -----------------------------===//

#include "Machine.h"

#include "Runner.h"

using namespace llvm;
using namespace tilering::proof;

/// Each condition that is asked about may double the paths.
static constexpr size_t maxPathsInRound = 4096;

Round Machine::run(State state) {
  Round round;
  round.forks.push_back(std::move(state));
  for (; !round.forks.empty() && round.numPaths < maxPathsInRound;
       ++round.numPaths)
    Runner(*this, round.forks.pop_back_val(), round).run();
  return round;
}

Round Machine::start() {
  State state;
  state.positions.resize(survey.actors.size());
  return run(std::move(state));
}

bool Machine::hasBacklog(const State &state, unsigned actor) const {
  for (const auto &[index, progress] : state.progress)
    for (auto [side, own] : zip_equal(survey.channels[index].sides, progress))
      if (side.isOf(actor) && own.opened < progress.front().closed)
        return true;
  return false;
}

/// Those who are behind go first: consumers that have stages to take, and
/// actors whose next decision another has made already.
Round Machine::advance(State state) {
  auto actors = filter_to_vector(state.getActors(), [&](unsigned actor) {
    return state.getBranch(program, actor);
  });
  auto prefer = [&](function_ref<bool(unsigned)> isBehind) {
    if (actors.size() == 1)
      return;
    if (auto behind = filter_to_vector(actors, isBehind); !behind.empty())
      actors = std::move(behind);
  };
  prefer([&](unsigned actor) { return hasBacklog(state, actor); });
  prefer([&](unsigned actor) {
    return Evaluator(state, program.precision)
        .decide(state.getBranch(program, actor)->condition)
        .has_value();
  });
  for (unsigned actor : actors)
    state.mayBranch |= only(actor);
  return run(std::move(state));
}

SmallVector<Note> Machine::getPath(const Fault &fault) const {
  SmallVector<Note> path;
  for (size_t step = fault.lastStep; step; step = history[step - 1].previous)
    path.push_back(history[step - 1].note);
  std::reverse(path.begin(), path.end());
  return path;
}
