//===- Equivalences.cpp - Differences that change nothing -----------------===//

#include "Checks.h"

#include "Hints.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::diff;

/// By group, in program order, the ops of one kernel that it depends on.
using Spellings = llvm::MapVector<unsigned, SmallVector<const Reading *, 1>>;

static Spellings getSpellings(const Dataflow &flow) {
  SetVector<Node *> live;
  live.insert(flow.root);
  if (flow.grid)
    live.insert(flow.grid);
  for (size_t next = 0; next < live.size(); ++next)
    live.insert_range(live[next]->operands);

  Spellings spellings;
  for (const Reading &reading : flow.readings)
    if (live.contains(reading.node) && !isOpTriviallyDead(reading.op))
      spellings[reading.node->group].push_back(&reading);
  return spellings;
}

static Operation *getAccess(Operation *op) {
  auto ordered = dyn_cast<tile::OrderedOp>(op);
  return ordered ? ordered.getAccess() : op;
}

static Remark remarkOn(Operation *op, const Twine &rest = "") {
  return {op->getLoc(), (getAccess(op)->getName().getStringRef() + rest).str()};
}

/// Reports the rules that only one side needed to come to a value.
static bool findRules(Both<ArrayRef<const Reading *>> readings,
                      Findings &findings) {
  for (Rule rule : {Rule::StridedView, Rule::IndexSpace, Rule::CeilDivision,
                    Rule::FloorRemainder, Rule::MinMax, Rule::Spelling}) {
    auto usesRule = [&](const Reading *reading) {
      return reading->rule == rule;
    };
    for (Side side : sides) {
      const auto *user = llvm::find_if(readings[side], usesRule);
      ArrayRef<const Reading *> others = readings[getOther(side)];
      if (user == readings[side].end() || llvm::any_of(others, usesRule))
        continue;
      bool isView = rule == Rule::StridedView;
      findings.push_back(Finding::of(
          rule, side, remarkOn((*user)->op, isView ? " of a strided view" : ""),
          remarkOn(others.front()->op, isView ? " of a partition view" : "")));
      return true;
    }
  }
  return false;
}

static bool hasSwappedOperands(const Both<Dataflow> &flows,
                               Both<Operation *> ops) {
  if (ops[Old]->getNumOperands() < 2 || ops[New]->getNumOperands() < 2)
    return false;
  auto getGroup = [&](Side side, unsigned position) {
    return flows[side].values.at(ops[side]->getOperand(position))->group;
  };
  return getGroup(Old, 0) != getGroup(Old, 1) &&
         getGroup(Old, 0) == getGroup(New, 1) &&
         getGroup(Old, 1) == getGroup(New, 0);
}

static bool isLeaf(const Node *node) { return node->operands.empty(); }

/// One finding stands for all that moved.
static void findReordering(const Both<Spellings> &spellings,
                           Findings &findings) {
  Both<SmallVector<const Reading *>> shared;
  for (Side side : sides)
    for (const auto &[group, readings] : spellings[side])
      if (!isLeaf(readings.front()->node) &&
          !isa<LoopLikeOpInterface>(readings.front()->op) &&
          spellings[getOther(side)].contains(group))
        shared[side].push_back(readings.front());
  for (auto [before, after] : llvm::zip(shared[Old], shared[New])) {
    if (before->node->group != after->node->group) {
      findings.push_back({Rule::OpOrder,
                          {remarkOn(before->op, " comes first"),
                           remarkOn(after->op, " comes first")}});
      return;
    }
  }
}

static void findDeadCode(const Both<Dataflow> &flows, Findings &findings) {
  Both<SmallVector<const Reading *>> dead;
  Both<DenseMap<unsigned, int64_t>> counts;
  for (Side side : sides) {
    for (const Reading &reading : flows[side].readings) {
      if (!isOpTriviallyDead(reading.op) ||
          (!dead[side].empty() && dead[side].back()->op == reading.op))
        continue;
      dead[side].push_back(&reading);
      ++counts[side][reading.node->group];
    }
  }
  for (Side side : sides)
    for (const Reading *reading : dead[side])
      if (counts[getOther(side)][reading->node->group]-- <= 0)
        findings.push_back(
            Finding::of(Rule::DeadCode, side, remarkOn(reading->op, ", unused"),
                        {flows[getOther(side)].kernel->getLoc(), "none"}));
}

void diff::findEquivalences(const Both<Dataflow> &flows, StringRef target,
                            Findings &findings) {
  Both<Spellings> spellings = {getSpellings(flows[Old]),
                               getSpellings(flows[New])};
  for (const auto &[group, before] : spellings[Old]) {
    const auto *after = spellings[New].find(group);
    if (after == spellings[New].end())
      continue;
    Both<Operation *> ops = {before.front()->op, after->second.front()->op};
    Node *node = before.front()->node;
    if (node->kind == Kind::Access)
      compareAccessHints(ops, target, findings);
    if (findRules({before, after->second}, findings) || isLeaf(node))
      continue;
    if (getAccess(ops[Old])->getName() != getAccess(ops[New])->getName())
      findings.push_back(
          {Rule::Spelling, {remarkOn(ops[Old]), remarkOn(ops[New])}});
    else if (hasSwappedOperands(flows, ops))
      findings.push_back({Rule::OperandOrder,
                          {remarkOn(ops[Old]),
                           remarkOn(ops[New], " with its operands swapped")}});
  }
  findReordering(spellings, findings);
  findDeadCode(flows, findings);
}
