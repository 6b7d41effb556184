//===- Control.cpp - Loops, branches and early exits ----------------------===//
//
// `scf` has no `break`, `continue` or `return`. So what follows an `if` that
// may exit moves into a branch, and each path yields how the pass has ended.
//
//===----------------------------------------------------------------------===//

#include "Translator.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::importer;

/// As for any kernel. An early exit nests all that follows it.
static constexpr unsigned maxDepth = 64;

static bool endsWith(const tileir::Block &block, Opcode opcode) {
  return block.ops.empty() ? opcode == Opcode::Yield
                           : block.ops.back()->is(opcode);
}

/// Returns true if control can leave `op` other than to the op after it.
static bool mayExit(const SourceOp &op, bool onlyByReturn = false) {
  if (!op.is(Opcode::If) && !op.is(Opcode::Loop))
    return false;
  onlyByReturn |= op.is(Opcode::Loop);
  return llvm::any_of(op.regions, [&](const tileir::Block &block) {
    return (onlyByReturn ? endsWith(block, Opcode::Return)
                         : !endsWith(block, Opcode::Yield)) ||
           llvm::any_of(block.ops, [&](const SourceOp *nested) {
             return mayExit(*nested, onlyByReturn);
           });
  });
}

static ArrayRef<SourceValue> getCarried(const SourceOp &loop) {
  return ArrayRef(loop.regions.front().arguments)
      .drop_front(loop.is(Opcode::For));
}

static bool returnsWhatItCarries(const SourceOp &loop) {
  return llvm::all_of_zip(getCarried(loop), loop.results,
                          [](SourceValue carried, SourceValue result) {
                            return *carried->type == *result->type;
                          });
}

static Values join(std::initializer_list<ValueRange> lists) {
  Values all;
  for (ValueRange list : lists)
    llvm::append_range(all, list);
  return all;
}

static Value emitFlag(ImplicitLocOpBuilder &b, bool value) {
  return emitInteger(b, b.getI1Type(), value);
}

//===----------------------------------------------------------------------===//
// Values that pass through regions
//===----------------------------------------------------------------------===//

Values Translator::flatten(ArrayRef<SourceValue> sources) {
  Values parts;
  for (SourceValue each : sources) {
    auto [value, memory] = values.at(each);
    parts.push_back(value);
    if (memory)
      parts.push_back(memory);
  }
  return parts;
}

static size_t countParts(ArrayRef<SourceValue> sources) {
  return sources.size() + llvm::count_if(sources, [](SourceValue each) {
           return each->type->holdsPointers();
         });
}

void Translator::bindAll(ArrayRef<SourceValue> sources, ValueRange parts) {
  auto part = parts.begin();
  for (SourceValue each : sources) {
    Value value = *part++;
    values[each] = {value, each->type->holdsPointers() ? *part++ : Value()};
  }
}

/// Returns parts like those of `sources`, for a path on which none uses them.
Values Translator::emitPlaceholders(ArrayRef<SourceValue> sources) {
  Values parts;
  for (SourceValue each : sources) {
    const SourceType &type = *each->type;
    if (type.kind == SourceType::Token) {
      parts.push_back(tile::TokenOp::create(b, ValueRange()));
      continue;
    }
    parts.push_back(
        arith::ConstantOp::create(b, b.getZeroAttr(convertTile(type))));
    if (!type.holdsPointers())
      continue;
    const auto *like =
        llvm::find_if(source.body.arguments, [&](SourceValue parameter) {
          return *parameter->type->element == *type.element;
        });
    if (like != source.body.arguments.end()) {
      parts.push_back(values.at(*like).memory);
      continue;
    }
    parts.push_back(parts.back());
    refuse(*each->definition, "it returns a pointer into no argument");
  }
  return parts;
}

ValueRange Translator::emitIf(Value condition, function_ref<Values()> then,
                              function_ref<Values()> otherwise) {
  llvm::SaveAndRestore nest(depth, depth + 1);
  OperationState state(b.getLoc(), scf::IfOp::getOperationName());
  state.addOperands(condition);
  for (function_ref<Values()> emitBranch : {then, otherwise}) {
    OpBuilder::InsertionGuard guard(b);
    b.createBlock(state.addRegion());
    Values yielded = emitBranch();
    b.setLoc(state.location);
    scf::YieldOp::create(b, yielded);
    state.types.assign(ValueRange(yielded).getTypes().begin(),
                       ValueRange(yielded).getTypes().end());
  }
  return b.OpBuilder::create(state)->getResults();
}

//===----------------------------------------------------------------------===//
// Exits
//===----------------------------------------------------------------------===//

/// Returns how a pass through the innermost loop, or through the kernel, ends
/// at `exit`. That is null for a `return` from a loop within.
///
/// For a `for` it is the carried values. For a `loop` they come after whether
/// it goes on and whether the kernel returns, and before its results if those
/// have other types.
Values Translator::emitOutcome(const SourceOp *exit) {
  if (!loop)
    return {};
  ArrayRef<SourceValue> carried = getCarried(*loop);
  bool goesOn = exit && exit->is(Opcode::Continue);
  bool breaks = exit && exit->is(Opcode::Break);
  if (loop->is(Opcode::For))
    return flatten(goesOn ? ArrayRef(exit->operands) : carried);

  bool shares = returnsWhatItCarries(*loop);
  Values outcome = {emitFlag(b, goesOn), emitFlag(b, !goesOn && !breaks)};
  outcome.append(flatten(goesOn || (breaks && shares) ? ArrayRef(exit->operands)
                                                      : carried));
  if (!shares)
    outcome.append(breaks ? flatten(exit->operands)
                          : emitPlaceholders(loop->results));
  return outcome;
}

/// Translates an `if` that may exit, and by `rest` the ops after it.
Values Translator::translateIf(const SourceOp &op, Sequel rest,
                               Sequel afterExit) {
  auto emitBranches = [&](Sequel afterYield, Sequel afterExit) {
    return emitIf(
        get(op.operands[0]),
        [&] { return translateOps(op.regions[0].ops, afterYield, afterExit); },
        [&] { return translateOps(op.regions[1].ops, afterYield, afterExit); });
  };
  if (!endsWith(op.regions[0], Opcode::Yield) ||
      !endsWith(op.regions[1], Opcode::Yield))
    return emitBranches(rest, afterExit);

  // Both branches can reach the rest, which must not be translated twice.
  ValueRange merged = emitBranches(
      [&](ValueRange results) {
        return join({emitFlag(b, false), emitOutcome(nullptr), results});
      },
      [&](ValueRange outcome) {
        return join({emitFlag(b, true), outcome, emitPlaceholders(op.results)});
      });
  size_t count = countParts(op.results);
  return emitIf(
      merged.front(),
      [&] { return afterExit(merged.drop_front().drop_back(count)); },
      [&] { return rest(merged.take_back(count)); });
}

/// Calls `afterYield` at most once.
Values Translator::translateOps(Ops ops, Sequel afterYield, Sequel afterExit) {
  using enum Opcode;
  while (!ops.empty()) {
    const SourceOp &op = *ops.consume_front();
    b.setLoc(locate(op.place, op.offset));
    if (depth > maxDepth)
      refuse(op, "it is nested more than " + Twine(maxDepth) +
                     " deep, counting each early exit before it");
    if (numOps > maxOps)
      refuse(op, "the file would have too many ops");
    if (hasFailed)
      return afterExit(emitOutcome(nullptr));
    if (op.is(Yield))
      return afterYield(flatten(op.operands));
    if (op.is(Break) || op.is(Continue) || op.is(Return))
      return afterExit(emitOutcome(&op));

    auto rest = [&](ValueRange results) {
      bindAll(op.results, results);
      return translateOps(ops, afterYield, afterExit);
    };
    if (op.is(If) && mayExit(op))
      return translateIf(op, rest, afterExit);
    if (op.is(Loop)) {
      ValueRange outcome = translateLoop(op);
      ValueRange results = outcome.take_back(countParts(op.results));
      if (mayExit(op))
        return emitIf(
            outcome.front(), [&] { return afterExit(emitOutcome(nullptr)); },
            [&] { return rest(results); });
      bindAll(op.results, results);
    } else if (op.is(If)) {
      auto yield = [](ValueRange results) { return Values(results); };
      auto giveUp = [&](ValueRange) { return emitPlaceholders(op.results); };
      bindAll(
          op.results,
          emitIf(
              get(op.operands[0]),
              [&] { return translateOps(op.regions[0].ops, yield, giveUp); },
              [&] { return translateOps(op.regions[1].ops, yield, giveUp); }));
    } else {
      translateOp(op);
    }
  }
  return afterYield({});
}

//===----------------------------------------------------------------------===//
// Loops and combiners
//===----------------------------------------------------------------------===//

static Values forward(ValueRange values) { return values; }

/// Returns the outcome of the last pass, less its first flag.
ValueRange Translator::translateLoop(const SourceOp &op) {
  Values initial = flatten(op.operands);
  OperationState state(b.getLoc(), scf::WhileOp::getOperationName());
  state.addOperands(initial);
  auto addRegion = [&](ValueRange like) {
    return b
        .createBlock(state.addRegion(), {}, like.getTypes(),
                     SmallVector<Location>(like.size(), state.location))
        ->getArguments();
  };
  {
    OpBuilder::InsertionGuard guard(b);
    llvm::SaveAndRestore enter(loop, &op);
    llvm::SaveAndRestore nest(depth, depth + 1);
    bindAll(getCarried(op), addRegion(initial));
    Values outcome = translateOps(op.regions.front().ops, forward, forward);
    ValueRange passed = ValueRange(outcome).drop_front();
    b.setLoc(state.location);
    scf::ConditionOp::create(b, outcome.front(), passed);
    scf::YieldOp::create(b, addRegion(passed).slice(1, initial.size()));
    state.addTypes(passed.getTypes());
  }
  return b.OpBuilder::create(state)->getResults();
}

/// The loop counts in `index`, which the passes that schedule it know.
void Translator::translateFor(const SourceOp &op) {
  bool isUnsigned = op.get(Key::IsUnsigned);
  Type counter = convertTile(*op.operands[0]->type);
  auto bounds = llvm::map_to_vector(
      ArrayRef(op.operands).take_front(3), [&](SourceValue each) {
        return emitIntegerCast(b, get(each),
                               isUnsigned ? counter : b.getIndexType());
      });
  llvm::SaveAndRestore enter(loop, &op);
  llvm::SaveAndRestore nest(depth, depth + 1);
  const tileir::Block &body = op.regions.front();
  auto result = scf::ForOp::create(
      b, bounds[0], bounds[1], bounds[2],
      flatten(ArrayRef(op.operands).drop_front(3)),
      [&](OpBuilder &, Location loc, Value index, ValueRange carried) {
        values[body.arguments.front()] = {emitIntegerCast(b, index, counter)};
        bindAll(getCarried(op), carried);
        scf::YieldOp::create(b, loc, translateOps(body.ops, forward, forward));
      },
      isUnsigned);
  bindAll(op.results, result.getResults());
}

/// The arguments of a combiner come in pairs. The first of each is what has
/// been combined so far, as in the specification's examples.
void Translator::translateCombination(const SourceOp &op) {
  auto types = llvm::map_to_vector(
      op.results, [&](SourceValue each) { return convertTile(*each->type); });
  auto dim = op.get<uint64_t>(Key::Dim);
  Values sources = flatten(op.operands);
  Operation *combination =
      op.is(Opcode::Reduce)
          ? tile::ReduceOp::create(b, types, sources, dim, /*scratch=*/Value())
                .getOperation()
          : tile::ScanOp::create(b, types, sources, dim, /*scratch=*/Value(),
                                 op.get(Key::IsReversed));
  bindAll(op.results, combination->getResults());

  OpBuilder::InsertionGuard guard(b);
  llvm::SaveAndRestore nest(depth, depth + 1);
  Block *combiner = b.createBlock(&combination->getRegion(0));
  const tileir::Block &body = op.regions.front();
  for (size_t side : {0, 1}) {
    for (size_t number : llvm::seq(sources.size())) {
      SourceValue argument = body.arguments[2 * number + side];
      values[argument] = {
          combiner->addArgument(convertTile(*argument->type), b.getLoc())};
    }
  }
  tile::YieldOp::create(b, translateOps(body.ops, forward, forward));
}
