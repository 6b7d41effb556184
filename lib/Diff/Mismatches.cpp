//===- Mismatches.cpp - Where two computations part -----------------------===//

#include "Checks.h"

#include <queue>

using namespace mlir;
using namespace tilering;
using namespace tilering::diff;

static constexpr size_t maxConversions = 4;

namespace {
/// Two nodes that play the same part in their kernels.
struct Pair {
  Both<Node *> nodes;
  /// Those of their users, which stand in for constants and parameters.
  Both<Location> locations;
  /// The rule for a difference here: `Ordering` if the nodes say what an access
  /// follows, and `StoreConversion` if they are what is stored.
  Rule context = Rule::Computation;
};

/// An operand of a node whose operands have no order.
struct Operand {
  Node *node;
  int64_t factor;
};

class MismatchFinder {
public:
  explicit MismatchFinder(Findings &findings) : findings(findings) {}
  void run(const Pair &roots);

private:
  void visit(Pair pair);
  void follow(const Pair &user, Both<Node *> nodes, Rule context);
  void followInOrder(const Pair &pair);
  void followUnordered(const Pair &pair);
  void report(const Pair &pair);

  Findings &findings;
  /// Accesses are paired by what they do, before order is looked at.
  std::queue<Pair> values, orders;
  DenseMap<unsigned, unsigned> partners;
  DenseSet<std::pair<unsigned, unsigned>> seen;
};
} // namespace

void MismatchFinder::report(const Pair &pair) {
  auto [before, after] = pair.nodes;
  Rule rule = pair.context;
  bool converts =
      before->kind == Kind::Conversion || after->kind == Kind::Conversion;
  if (before->kind == Kind::Aspect && after->kind == Kind::Aspect) {
    if (rule != Rule::StoreConversion)
      rule = before->rule;
  } else if (rule == Rule::StoreConversion && !converts) {
    rule = Rule::Computation;
  }
  Both<std::string> texts = {describe(before), describe(after)};
  if (texts[Old] == texts[New])
    texts[New] = "another: " + texts[New];
  if (rule == Rule::Ordering)
    for (std::string &text : texts)
      text.insert(0, "after ");
  findings.push_back({rule,
                      {{{pair.locations[Old], texts[Old]},
                        {pair.locations[New], texts[New]}}}});
}

void MismatchFinder::follow(const Pair &user, Both<Node *> nodes,
                            Rule context) {
  if (nodes[Old]->group != nodes[New]->group)
    (context == Rule::Ordering ? orders : values)
        .push({nodes, user.locations, context});
}

/// Returns the context of operand `position` of `node`, whose own is `context`.
static Rule getContext(const Node *node, size_t position, Rule context) {
  if (node->kind == Kind::Access) {
    bool isStored = position + 1 == node->operands.size() &&
                    (node->name == tile::StoreOp::getOperationName() ||
                     node->name == tile::ScatterOp::getOperationName());
    return position == 0 ? Rule::Ordering
           : isStored    ? Rule::StoreConversion
                         : Rule::Computation;
  }
  bool keeps =
      context == Rule::Ordering
          ? node->kind == Kind::Order ||
                (position > 0 &&
                 llvm::is_contained({Kind::Carried, Kind::Final, Kind::Select},
                                    node->kind))
          : llvm::is_contained({Kind::Conversion, Kind::Reshape, Kind::Spread},
                               node->kind);
  return keeps ? context : Rule::Computation;
}

void MismatchFinder::followInOrder(const Pair &pair) {
  auto [before, after] = pair.nodes;
  // Other tiles are at other positions, which would say nothing new.
  bool hasOtherTiles = llvm::any_of(
      llvm::zip(before->operands, after->operands), [](auto operands) {
        auto [one, other] = operands;
        return one->rule == Rule::TileShape && one->group != other->group;
      });
  for (auto [position, one, other] :
       llvm::enumerate(before->operands, after->operands))
    if (!hasOtherTiles || one->kind != Kind::Place)
      follow(pair, {one, other}, getContext(before, position, pair.context));
}

void MismatchFinder::followUnordered(const Pair &pair) {
  Both<SmallVector<Operand>> left;
  for (Side side : sides)
    for (auto [position, node] : llvm::enumerate(pair.nodes[side]->operands))
      left[side].push_back({node, pair.nodes[side]->factors.empty()
                                      ? 1
                                      : pair.nodes[side]->factors[position]});

  // Pairs the operands that are alike, by ever looser tests.
  bool hasOtherFactors = false;
  auto pairBy = [&](auto getKey) {
    DenseMap<decltype(getKey(Operand())), SmallVector<Operand *, 1>> waiting;
    for (Operand &operand : llvm::reverse(left[New]))
      waiting[getKey(operand)].push_back(&operand);
    for (Operand &operand : left[Old]) {
      auto found = waiting.find(getKey(operand));
      if (found == waiting.end() || found->second.empty())
        continue;
      Operand &partner = *found->second.pop_back_val();
      hasOtherFactors |= operand.factor != partner.factor;
      follow(pair,
             {std::exchange(operand.node, nullptr),
              std::exchange(partner.node, nullptr)},
             getContext(pair.nodes[Old], 1, pair.context));
    }
    for (SmallVector<Operand> &list : left)
      llvm::erase_if(list,
                     [](const Operand &operand) { return !operand.node; });
  };
  pairBy([](Operand each) { return std::pair(each.node->group, each.factor); });
  pairBy([](Operand each) { return each.node->group; });
  pairBy([](Operand each) {
    return std::pair(each.node->getLabel(), each.node->outline);
  });
  pairBy([](Operand each) { return each.node->getLabel(); });
  pairBy([](Operand each) { return each.node->name; });
  bool isKernel = pair.nodes[Old]->kind == Kind::Kernel;
  if (!isKernel && left[Old].size() == left[New].size())
    pairBy([](Operand) { return 0; });

  if (!isKernel &&
      (hasOtherFactors || !left[Old].empty() || !left[New].empty()))
    return report(pair);
  for (Side side : sides)
    for (Operand effect : left[side])
      findings.push_back(
          Finding::of(Rule::Computation, side,
                      {effect.node->locations[side], describe(effect.node)},
                      {pair.locations[getOther(side)], "nothing like it"}));
}

void MismatchFinder::visit(Pair pair) {
  auto [before, after] = pair.nodes;
  if (!seen.insert({before->group, after->group}).second &&
      !before->operands.empty())
    return;
  // An aspect or a leaf may be shared with ops that do not differ, and what an
  // access follows is a fact about the access.
  for (Side side : sides) {
    Node *node = pair.nodes[side];
    if (!node->operands.empty() && node->kind != Kind::Aspect &&
        pair.context != Rule::Ordering && node->locations[side])
      pair.locations[side] = node->locations[side];
  }
  if (before->kind == Kind::Kernel)
    return followUnordered(pair);
  if (before->kind == Kind::Aspect || before->operands.empty() ||
      after->operands.empty())
    return report(pair);
  // Each node is followed once, which keeps the search linear.
  if (!partners.try_emplace(before->group, after->group).second ||
      (pair.context == Rule::Ordering && before->kind == Kind::Access))
    return report(pair);

  bool haveOneLabel = before->getLabel() == after->getLabel();
  bool areAlike = before->isUnordered == after->isUnordered &&
                  (before->isUnordered ||
                   before->operands.size() == after->operands.size());
  if (!haveOneLabel || !areAlike)
    report(pair);
  if (areAlike &&
      (haveOneLabel || (before->kind == after->kind &&
                        before->operands.size() == after->operands.size())))
    return before->isUnordered ? followUnordered(pair) : followInOrder(pair);
  // One side has conversions that the other lacks.
  Both<Node *> sources = pair.nodes;
  for (Node *&node : sources)
    for (size_t steps = 0;
         node->kind == Kind::Conversion && steps < maxConversions; ++steps)
      node = node->operands[0];
  if (sources != pair.nodes) {
    partners.erase(before->group);
    follow(pair, sources, Rule::Computation);
  }
}

void MismatchFinder::run(const Pair &roots) {
  size_t known = findings.size();
  values.push(roots);
  while (!values.empty() || !orders.empty()) {
    std::queue<Pair> &queue = values.empty() ? orders : values;
    visit(queue.front());
    queue.pop();
  }
  if (findings.size() == known)
    report(roots);
}

void diff::findMismatches(Both<Node *> roots, Findings &findings) {
  if (roots[Old]->group != roots[New]->group)
    MismatchFinder(findings).run(
        {roots, {roots[Old]->locations[Old], roots[New]->locations[New]}});
}
