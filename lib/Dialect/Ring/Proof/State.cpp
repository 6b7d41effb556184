//===- State.cpp - A moment in the run of a schedule ----------------------===//

#include "State.h"

using namespace tilering::proof;

Term State::getValue(unsigned variable, Algebra &algebra) const {
  auto found = values.find(variable);
  return found == values.end() ? algebra.getConstant(0) : found->second;
}

void State::setValue(unsigned variable, Term value) {
  if (value.isConstant() && value.getConstant() == 0)
    values.erase(variable);
  else
    values[variable] = value;
}

Term State::substitute(Term term) const {
  return Rewriter(HasVariable, [&](const Atom &atom) {
    return atom.kind == Atom::Variable ? getValue(atom.index, term.getAlgebra())
                                       : Term();
  })(term);
}

const Instruction *State::getNext(const Program &program,
                                  unsigned actor) const {
  const std::vector<Instruction> &code = program.code[actor];
  return positions[actor] < code.size() ? &code[positions[actor]] : nullptr;
}

const Branch *State::getBranch(const Program &program, unsigned actor) const {
  const Instruction *next = getNext(program, actor);
  return next ? std::get_if<Branch>(&next->action) : nullptr;
}

static bool isCase(const Atom &atom) {
  return atom.kind == Atom::Test || atom.kind == Atom::Choice;
}

Evaluator::Evaluator(State &state, Precision precision, Decider decideOpen)
    : state(state), precision(precision), decideOpen(decideOpen),
      conditions(HasCases,
                 [this](const Atom &atom) {
                   return isCase(atom) &&
                                  atom.range.isWithin(Interval::between(0, 1))
                              ? resolve(atom, conditions)
                              : atom.term;
                 }),
      cases(HasCases, [this](const Atom &atom) {
        return isCase(atom) ? resolve(atom, cases) : Term();
      }) {}

std::optional<bool> Evaluator::isNonNegative(Term term) {
  if (term.isConstant())
    return term.getConstant() >= 0;
  Term value = state.substitute(term);
  if (precision == Precision::Full)
    state.facts.explainRemainders(value);
  Interval range = state.facts.getRange(value, getEffort(precision));
  std::optional<bool> answer;
  if (range.isWithin(Interval::atLeast(0)))
    answer = true;
  else if (range.isWithin(Interval::atMost(-1)))
    answer = false;
  else if (decideOpen)
    answer = decideOpen(value);
  questions.emplace_back(term, answer);
  return answer;
}

Term Evaluator::resolve(const Atom &atom, Rewriter &rewriter) {
  bool isTest = atom.kind == Atom::Test;
  std::optional<bool> holds =
      isNonNegative(rewriter(atom.operands[0]) - (isTest ? 0 : 1));
  if (!holds)
    return atom.term;
  return isTest ? atom.term.getAlgebra().getConstant(*holds)
                : rewriter(atom.operands[*holds ? 1 : 2]);
}

Term Evaluator::resolve(Term term, bool needsCases) {
  return (needsCases || precision != Precision::Coarse ? cases
                                                       : conditions)(term);
}

std::optional<bool> Evaluator::decide(Term condition) {
  return isNonNegative(resolve(condition) - 1);
}
