//===- Search.cpp - The two searches for a fault --------------------------===//

#include "Search.h"

#include "Summary.h"

#include <queue>

using namespace mlir;
using namespace tilering::proof;

namespace {
/// Limits a search to time that is linear in the size of the program.
class Budget {
public:
  explicit Budget(int64_t paths) : left(paths) {}
  explicit Budget(const Program &program) : left(50'000) {
    for (const std::vector<Instruction> &code : program.code)
      left += 200 * code.size();
  }

  /// Returns false once the budget is used up.
  bool spend(const Round &round) {
    left -= round.numPaths;
    for (const State &state : round.states)
      left -= state.facts.getAll().size() / 4;
    return round.forks.empty() && left > 0;
  }

private:
  int64_t left;
};

/// The states that have yet to go on, with one for each key. Taking the least
/// key first lets paths meet before they go on, and inner loops settle before
/// outer ones.
using Frontier = std::map<Key, std::pair<State, SmallVector<Term>>>;
} // namespace

static bool isAtEndOfStep(const State &state, const Program &program) {
  return llvm::any_of(state.getActors(), [&](unsigned actor) {
    const Branch *branch = state.getBranch(program, actor);
    return branch && branch->kind == Branch::Repeat;
  });
}

/// An actor that has yet to come to a loop will compute its first values
/// afresh. It would not find them equal to the parameters of one that stands
/// there.
static void recomputeFirstValues(State &state, const Program &program) {
  for (unsigned actor : state.getActors()) {
    const Branch *branch = state.getBranch(program, actor);
    if (!branch || branch->kind != Branch::Enter)
      continue;
    const Instruction &start = program.code[actor][state.positions[actor] - 1];
    for (const Assign::Entry &entry : std::get<Assign>(start.action).entries)
      if (!entry.needsCases)
        state.setValue(entry.variable, state.substitute(entry.value));
  }
}

static void enqueue(Frontier &frontier, State state, const Program &program) {
  auto [key, watched] = Outlook::of(state, program);
  auto found = frontier.find(key);
  if (found == frontier.end()) {
    frontier.try_emplace(std::move(key), std::move(state), std::move(watched));
    return;
  }
  State &other = found->second.first;
  Summary both(other, watched, program.precision);
  both.add(state, /*widen=*/false);
  if (other.values == state.values) {
    other.facts.join(state.facts);
    return both.constrain(other);
  }
  other = both.generalize(program.algebra);
  if (!isAtEndOfStep(other, program))
    recomputeFirstValues(other, program);
}

Finding tilering::proof::searchByInduction(const Survey &survey,
                                           const Program &program) {
  Machine machine(survey, program, /*isExact=*/false);
  Budget budget(program);
  Frontier frontier;
  std::map<Key, Summary> invariants;
  for (Round round = machine.start(); budget.spend(round);) {
    if (!round.faults.empty())
      return {.fault = std::move(round.faults.front())};
    for (State &state : round.states)
      enqueue(frontier, std::move(state), program);
    round = {};
    if (frontier.empty())
      return {.isProof = true};

    auto least = frontier.extract(frontier.begin());
    auto &[state, watched] = least.mapped();
    if (isAtEndOfStep(state, program)) {
      auto [invariant, isNew] = invariants.try_emplace(
          std::move(least.key()), state, watched, program.precision);
      if (!isNew && !invariant->second.add(state, /*widen=*/true))
        continue;
      state = invariant->second.generalize(program.algebra);
    }
    round = machine.advance(std::move(state));
  }
  return {};
}

Finding tilering::proof::searchExactly(const Survey &survey,
                                       const Program &program, bool isBrief) {
  // Paths multiply at each decision, and most that meet are alike.
  constexpr unsigned maxForksAtKey = 8;
  constexpr unsigned maxDoubtfulFaults = 64;

  Machine machine(survey, program, /*isExact=*/true);
  Budget budget = isBrief ? Budget(500) : Budget(program);
  Finding finding{.isProof = true};
  std::map<Key, unsigned> forks;
  std::queue<State> queue;
  unsigned doubtful = 0;
  for (Round round = machine.start();; queue.pop()) {
    for (const Fault &fault : round.faults) {
      Witness witness =
          Witness::find(fault.facts, fault.choices,
                        /*readsAreFree=*/program.onlyGroup == survey.kernel);
      if (witness.outcome == Witness::Found && fault.isCertain)
        return {false, fault, machine.getPath(fault), witness};
      if (witness.outcome != Witness::Impossible && !finding.fault)
        finding = {false, fault, machine.getPath(fault)};
      if (++doubtful == maxDoubtfulFaults)
        break;
    }
    if (doubtful == maxDoubtfulFaults || !budget.spend(round)) {
      finding.isProof = false;
      return finding;
    }
    for (State &state : round.states) {
      if (round.states.size() == 1 ||
          ++forks[Outlook::of(state, program).key] <= maxForksAtKey)
        queue.push(std::move(state));
      else
        finding.isProof = false;
    }
    if (queue.empty())
      return finding;
    round = machine.advance(std::move(queue.front()));
  }
}
