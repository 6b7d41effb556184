//===- Regions.cpp - The nodes of branches and loops ----------------------===//

#include "DataflowBuilder.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::diff;

Node *DataflowBuilder::getGuard(Node *condition) {
  if (condition->getInteger() == -1)
    return guard;
  return graph.get({Kind::Guard, "a condition", {guard, condition}});
}

/// A branch is a choice between values, and between histories. Only its effects
/// keep the condition.
void DataflowBuilder::translateIf(scf::IfOp op) {
  Node *condition = get(op.getCondition());
  Both<Node *> guards = {getGuard(condition),
                         getGuard(integers.negate(condition))};
  Both<History> histories = {history, history};
  Both<Nodes> results;
  for (auto [region, inner, after, yielded] :
       llvm::zip_equal(op->getRegions(), guards, histories, results)) {
    llvm::SaveAndRestore enter(guard, inner);
    std::swap(history, after);
    if (!region.empty())
      yielded = translate(region.front());
    std::swap(history, after);
  }

  graph.setOrigin(side, op.getLoc());
  auto choose = [&](Node *ifTrue, Node *ifFalse) {
    return graph.applyToElements(
        {condition, ifTrue, ifFalse}, [&](const Nodes &operands) {
          return integers.select(operands[0], operands[1], operands[2]);
        });
  };
  history.writes.clear();
  for (const History &each : histories)
    for (Value root : each.writes.keys())
      history.writes[root] =
          choose(histories[0].get(root), histories[1].get(root));
  history.barrier = choose(histories[0].barrier, histories[1].barrier);
  for (auto [result, ifTrue, ifFalse] :
       llvm::zip_equal(op.getResults(), results[0], results[1]))
    bind(result, choose(ifTrue, ifFalse));
}

Node *DataflowBuilder::getCounter(Operation *op) {
  auto loop = dyn_cast<scf::ForOp>(op);
  if (!loop)
    return graph.create({Kind::Counter,
                         "a loop of",
                         {guard},
                         builder.getStringAttr("scf.while")});

  Node *lower = get(loop.getLowerBound()), *upper = get(loop.getUpperBound());
  Node *step = graph.getAspect(Rule::LoopStep, "a step of", nullptr,
                               {get(loop.getStep())});
  Type type = loop.getInductionVar().getType();
  Node *counter = graph.create(
      {Kind::Counter, "a loop's index", {guard, lower, upper, step}});
  if (loop.getUnsignedCmp() &&
      !(lower->isNonNegative() && upper->isNonNegative()))
    counter->detail = builder.getArrayAttr(
        {builder.getStringAttr("unsigned"), TypeAttr::get(type)});
  else if (APInt least = lower->range.getSignedMin(),
           end = upper->range.getSignedMax();
           least.slt(end))
    counter->range = llvm::ConstantRange(least, end);
  bind(loop.getInductionVar(), counter);
  return counter;
}

/// Returns true if each pass of `loop` hands `carried` on as it is.
static bool isInvariant(LoopLikeOpInterface loop, BlockArgument carried) {
  Value next = loop.getTiedLoopYieldedValue(carried)->get();
  auto passed = dyn_cast<BlockArgument>(next);
  if (auto whileLoop = dyn_cast<scf::WhileOp>(*loop);
      whileLoop && passed && passed.getOwner() == whileLoop.getAfterBody())
    next = whileLoop.getConditionOp().getArgs()[passed.getArgNumber()];
  return next == carried;
}

void DataflowBuilder::translateLoop(LoopLikeOpInterface loop) {
  Node *counter = getCounter(loop);
  auto carry = [&](Node *initial, Shape shape = {}) {
    return graph.create(
        {Kind::Carried, "a value that a loop carries", {counter, initial}},
        std::move(shape));
  };
  Nodes carried;
  for (auto [argument, initial] :
       llvm::zip_equal(loop.getRegionIterArgs(), loop.getInits())) {
    bool changes = !isInvariant(loop, argument);
    carried.push_back(
        changes ? carry(get(initial), getShape(argument.getType())) : nullptr);
    bind(argument, changes ? carried.back() : get(initial));
  }

  // The history is carried too: for each root that the loop writes, or as one.
  std::optional<SetVector<Value>> written = findWrites(loop);
  auto mapHistory = [&](function_ref<Node *(Node *)> change) {
    if (!written) {
      Node *all = joinAll();
      history.barrier = change(all);
    }
    for (Value root : written.value_or(SetVector<Value>())) {
      Node *changed = change(history.get(root));
      history.writes[root] = changed;
    }
  };
  Nodes next, last;
  mapHistory([&](Node *node) { return carried.emplace_back(carry(node)); });

  History atEnd = history;
  {
    llvm::SaveAndRestore enter(guard, counter);
    next = translate(loop->getRegion(0).front());
    if (auto whileLoop = dyn_cast<scf::WhileOp>(*loop)) {
      counter->operands.push_back(next.front());
      guard = getGuard(next.front());
      last.assign(std::next(next.begin()), next.end());
      atEnd = history;
      for (auto [argument, node] :
           llvm::zip_equal(whileLoop.getAfterArguments(), last))
        bind(argument, node);
      next = translate(*whileLoop.getAfterBody());
    } else {
      last = get(ValueRange(loop.getRegionIterArgs()));
    }
  }
  graph.setOrigin(side, loop.getLoc());
  mapHistory([&](Node *node) { return next.emplace_back(node); });
  for (auto [node, update] : llvm::zip_equal(carried, next))
    if (node)
      node->operands.push_back(update);

  auto finish = [&](Node *node) {
    if (node->depth < counter->depth)
      return node;
    return graph.get({Kind::Final, "the result of a loop", {counter, node}},
                     node->shape);
  };
  history = std::move(atEnd);
  mapHistory(finish);
  for (auto [result, node] : llvm::zip_equal(loop->getResults(), last))
    bind(result, finish(node));
}

/// An op whose regions mean nothing to us is ordered against all memory, and so
/// is all that it holds.
void DataflowBuilder::translateOpaque(Operation *op) {
  Node *entry = addAccess(op, getAccessTerm(op, joinAll()));
  Nodes parts;
  for (Region &region : op->getRegions()) {
    for (auto [number, block] : llvm::enumerate(region)) {
      Attribute place = builder.getDenseI64ArrayAttr(
          {region.getRegionNumber(), static_cast<int64_t>(number)});
      Node *inside =
          graph.get({Kind::Guard, "the region", {guard, entry}, place});
      llvm::SaveAndRestore enter(guard, inside);
      history = {{}, inside};
      for (BlockArgument argument : block.getArguments())
        bind(argument,
             graph.get({Kind::Other,
                        "the argument",
                        {inside},
                        builder.getI64IntegerAttr(argument.getArgNumber())},
                       getShape(argument.getType())));
      parts.append(translate(block));
      parts.push_back(joinAll());
    }
  }
  graph.setOrigin(side, op->getLoc());
  Node *exit = graph.get({Kind::Other, op->getName().getStringRef(), parts},
                         op->getNumResults() ? getShape(op->getResultTypes()[0])
                                             : Shape());
  history = {{}, exit};
  addEffect(exit, nullptr);
  bindResults(op, exit);
}
