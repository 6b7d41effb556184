//===- Facts.cpp - Compares what kernels assume ---------------------------===//

#include "Checks.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "tilering/Analysis/LaunchProgram.h"

#include <numeric>

using namespace mlir;
using namespace tilering;
using namespace tilering::diff;
using llvm::ConstantRange;

/// The caller cannot make a fact about these true by its choice of arguments.
static bool isPosition(const Node *node) {
  return node->kind == Kind::Position || node->kind == Kind::Counter;
}

static bool isBound(const Fact &fact) {
  return fact.claim == Fact::AtLeast || fact.claim == Fact::AtMost;
}

bool diff::applyFacts(const Dataflow &flow) {
  bool hasNarrowed = false;
  for (const Fact &fact : flow.facts) {
    if (!isBound(fact) || isPosition(fact.subject) ||
        fact.op->getParentOp() != flow.kernel)
      continue;
    ConstantRange &range = fact.subject->range;
    ConstantRange narrowed = range.intersectWith(
        ConstantRange::makeExactICmpRegion(fact.claim == Fact::AtLeast
                                               ? llvm::CmpInst::ICMP_SGE
                                               : llvm::CmpInst::ICMP_SLE,
                                           APInt(64, fact.number)),
        ConstantRange::Signed);
    if (narrowed.isEmptySet() || narrowed == range)
      continue;
    range = narrowed;
    hasNarrowed = true;
  }
  return hasNarrowed;
}

static std::string describeFact(const Fact &fact) {
  constexpr StringLiteral claims[] = {" is at least ", " is at most ",
                                      " is a multiple of "};
  if (auto assume = dyn_cast<tile::AssumeOp>(fact.op);
      assume && fact.claim == Fact::Holds)
    return ("assumes: " + assume.getMessage()).str();
  if (fact.claim == Fact::Holds)
    return "assumes that two sizes are equal";
  std::string subject = describe(fact.subject);
  if (isa<tile::KernelOp>(fact.op))
    subject.insert(0, "the address of ");
  return ("assumes that " + subject + claims[fact.claim] + Twine(fact.number))
      .str();
}

/// By group, what TMA needs a value to be a multiple of.
static DenseMap<unsigned, int64_t>
getNeededMultiples(const Both<Dataflow> &flows) {
  DenseMap<unsigned, int64_t> needs;
  for (const Dataflow &flow : flows) {
    auto pending = flow.multiples;
    while (!pending.empty()) {
      auto [node, multiple] = pending.back();
      pending.pop_back();
      int64_t &known = needs.try_emplace(node->group, 1).first->second;
      if (known >= multiple)
        continue;
      known = multiple;
      if (node->kind == Kind::Sum)
        for (auto [operand, factor] :
             llvm::zip_equal(node->operands, node->factors))
          pending.emplace_back(
              operand, multiple / std::gcd(multiple, factor % multiple));
      else if (node->kind == Kind::Wrap || node->kind == Kind::Product)
        for (Node *operand : node->operands)
          pending.emplace_back(operand, multiple);
    }
  }
  return needs;
}

/// Returns true if the kernel's own grid keeps a block id or a grid size within
/// the bound of `fact`.
static bool followsFromGrid(const Fact &fact, const Dataflow &flow) {
  if (!flow.grid || fact.subject->kind != Kind::Position || !isBound(fact))
    return false;
  int axis = cast<StringAttr>(fact.subject->detail).getValue().front() - 'x';
  const ConstantRange &extent = flow.grid->operands[axis]->range;
  bool isSize = fact.subject->name == gpu::GridDimOp::getOperationName();
  return fact.claim == Fact::AtMost
             ? extent.getSignedMax().getSExtValue() <= fact.number + !isSize
             : isSize && extent.getSignedMin().getSExtValue() >= fact.number;
}

namespace {
/// The facts of one kernel.
class FactSet {
public:
  explicit FactSet(const Dataflow &flow) {
    for (const Fact &fact : flow.facts)
      if (exact.insert({fact.subject->group, fact.claim, fact.number}).second)
        alike[{fact.subject->group, fact.claim}].push_back(&fact);
  }

  bool contains(const Fact &fact) const {
    return exact.contains({fact.subject->group, fact.claim, fact.number});
  }
  /// Returns those that make the claim of `fact`, with any number.
  ArrayRef<const Fact *> getAlike(const Fact &fact) const {
    auto found = alike.find({fact.subject->group, fact.claim});
    return found == alike.end() ? ArrayRef<const Fact *>() : found->second;
  }

private:
  DenseSet<std::tuple<unsigned, int, int64_t>> exact;
  DenseMap<std::pair<unsigned, int>, SmallVector<const Fact *, 1>> alike;
};
} // namespace

/// Returns true if `fact` may rule out inputs that the other kernel is meant
/// for. That has `replacement` in its place, or null.
static bool isSuspect(const Fact &fact, const Fact *replacement) {
  if (fact.truth == false)
    return true;
  if (fact.claim == Fact::Holds) {
    auto assume = dyn_cast<tile::AssumeOp>(fact.op);
    return assume && !fact.truth && !LaunchProgram::canCheck(assume);
  }
  return replacement && (isBound(fact) || (fact.number % replacement->number &&
                                           replacement->number % fact.number));
}

static bool isLost(const Fact &fact, ArrayRef<const Fact *> kept,
                   int64_t need) {
  auto suffices = [&](const Fact *each) { return each->number % need == 0; };
  return fact.claim == Fact::MultipleOf && need > 1 && suffices(&fact) &&
         llvm::none_of(kept, suffices);
}

void diff::compareFacts(const Both<Dataflow> &flows, Findings &findings) {
  Both<FactSet> sets = {FactSet(flows[Old]), FactSet(flows[New])};
  DenseMap<unsigned, int64_t> needs = getNeededMultiples(flows);
  for (Side side : sides) {
    Side other = getOther(side);
    for (const Fact &fact : flows[side].facts) {
      if (sets[other].contains(fact))
        continue;
      ArrayRef<const Fact *> rivals = sets[other].getAlike(fact);
      const Fact *replacement =
          rivals.empty() || sets[side].contains(*rivals.front())
              ? nullptr
              : rivals.front();

      Rule rule = Rule::AssumedValue;
      if (isPosition(fact.subject))
        rule = fact.truth == true || followsFromGrid(fact, flows[side])
                   ? Rule::NeedlessBound
                   : Rule::Assumption;
      else if (side == New && replacement && fact.truth != false)
        continue; // The old side has reported the pair.
      else if (isSuspect(fact, replacement))
        rule = Rule::Assumption;
      else if (side == Old &&
               isLost(fact, rivals, needs.lookup(fact.subject->group)))
        rule = Rule::LostDivisibility;

      LocationAttr place = fact.subject->locations[other];
      Remark counterpart{
          place ? Location(place) : flows[other].kernel->getLoc(), "does not"};
      if (!rivals.empty())
        counterpart = {rivals.front()->op->getLoc(),
                       describeFact(*rivals.front())};
      findings.push_back(Finding::of(
          rule, side, {fact.op->getLoc(), describeFact(fact)}, counterpart));
    }
  }
}
