//===- Translator.cpp - Values as terms -----------------------------------===//

#include "Translator.h"

#include "Arithmetic.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

#include <set>

using namespace mlir;
using namespace tilering;
using namespace tilering::proof;

/// Bounds the stack, for translation and for all that later walks a term.
static constexpr unsigned maxDepth = 256;

Translator::Translator(Survey &survey, Algebra &algebra)
    : survey(survey), algebra(algebra) {
  for (tile::SameSizeOp op : survey.equalSizes)
    learn(op);
  for (tile::AssumeOp op : survey.assumptions)
    learn(op);
}

Translator::Translator(Translator &outer, unsigned actor,
                       std::function<Term(Value)> getVariable)
    : survey(outer.survey), algebra(outer.algebra), outer(&outer),
      getVariable(std::move(getVariable)),
      instance(survey.actors[actor].instance),
      isInRole(isa<ring::RoleOp>(*survey.actors[actor].group)) {}

//===----------------------------------------------------------------------===//
// Inputs
//===----------------------------------------------------------------------===//

/// Returns the input that `term` is, or null.
static const Atom *getAsInput(Term term) {
  const Atom *atom = term.isConstant() ? nullptr : term.getAddends()[0].atom;
  return atom && atom->kind == Atom::Input && atom->term == term ? atom
                                                                 : nullptr;
}

Term Translator::getInput(const Twine &name, ArrayRef<Term> operands,
                          const Interval &range) {
  if (outer)
    return outer->getInput(name, operands, range);
  Term input = algebra.get({Atom::Input, 0,
                            StringAttr::get(survey.kernel.getContext(), name),
                            llvm::to_vector<3>(operands), range});
  while (Term equal = equalities.lookup(getAsInput(input)))
    input = equal;
  return input;
}

Term Translator::getBlockIndex(gpu::Dimension dim) {
  return getInput("the block's index along " + stringifyDimension(dim), {},
                  Interval::atLeast(0));
}

Term Translator::getGridSize(gpu::Dimension dim) {
  return getInput("the grid's size along " + stringifyDimension(dim), {},
                  Interval::atLeast(1));
}

Term Translator::getSize(Value array, int64_t dim) {
  array = ring::lookThroughCapture(array);
  auto type = cast<MemRefType>(array.getType());
  if (!type.isDynamicDim(dim))
    return algebra.getConstant(type.getDimSize(dim));
  if (auto cast = array.getDefiningOp<memref::CastOp>();
      cast && isa<MemRefType>(cast.getSource().getType()))
    return getSize(cast.getSource(), dim);
  if (auto view = array.getDefiningOp<memref::SubViewOp>())
    return translate(view.getSizes()[type.getDynamicDimIndex(dim)]);

  auto argument = dyn_cast<BlockArgument>(array);
  if (argument && argument.getOwner() == survey.kernel.getBody())
    return getInput("the size of '" +
                        survey.kernel.getArgumentName(argument.getArgNumber()) +
                        "' along " + Twine(dim),
                    algebra.getConstant(argument.getArgNumber()),
                    Interval::atLeast(0));
  return algebra.get({Atom::Opaque,
                      static_cast<unsigned>(dim),
                      {},
                      {translate(array)},
                      Interval::atLeast(0)});
}

void Translator::learn(tile::SameSizeOp op) {
  Term lhs = getSize(op.getLhs(), op.getLhsDim());
  Term rhs = getSize(op.getRhs(), op.getRhsDim());
  if (!getAsInput(rhs))
    std::swap(lhs, rhs);
  if (getAsInput(rhs) && lhs != rhs && (lhs.isConstant() || getAsInput(lhs)))
    equalities[getAsInput(rhs)] = lhs;
  terms.clear();
}

/// An input that is a multiple of 64 becomes 64 times its quotient, so that it
/// no longer matters which way a role rounds.
void Translator::learn(tile::AssumeOp op) {
  auto test = op.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!test || test.getPredicate() != arith::CmpIPredicate::eq ||
      !isZeroInteger(test.getRhs()))
    return;
  Operation *rest = test.getLhs().getDefiningOp();
  if (!isa_and_nonnull<arith::RemSIOp, arith::RemUIOp>(rest))
    return;
  Term number = translate(rest->getOperand(0));
  Term divisor = translate(rest->getOperand(1));
  if (getAsInput(number) && divisor.isConstant() && divisor.getConstant() > 1)
    equalities[getAsInput(number)] = floorDiv(number, divisor) * divisor;
  terms.clear();
}

//===----------------------------------------------------------------------===//
// Opaque functions
//===----------------------------------------------------------------------===//

/// Returns true if the bits of the results of `op` depend on how it is spread
/// over threads, or on what the optimizer makes of it.
static bool mayRoundAnyWay(Operation *op) {
  if (auto flagged = dyn_cast<arith::ArithFastMathInterface>(op))
    return flagged.getFastMathFlagsAttr() &&
           flagged.getFastMathFlagsAttr().getValue() !=
               arith::FastMathFlags::none;
  return isa<tile::MmaOp, tile::ReduceOp, tile::ScanOp>(op) &&
         llvm::any_of(op->getResultTypes(), [](Type type) {
           return isa<FloatType>(getElementTypeOrSelf(type));
         });
}

/// Each role has its own layouts, which change no other value.
static Type dropLayout(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor ? tensor.dropEncoding() : type;
}

static Attribute getLabel(Operation *op) {
  SmallVector<Attribute> parts{op->getName().getIdentifier()};
  for (Type type : op->getResultTypes())
    if (!op->getNumRegions())
      parts.push_back(TypeAttr::get(dropLayout(type)));
  // A pointer's term does not say how it is looked through.
  for (const Touch &touch : getTouches(op))
    parts.push_back(TypeAttr::get(touch.pointer.getType()));
  for (NamedAttribute attribute : op->getAttrDictionary()) {
    if (attribute.getName() == "operandSegmentSizes")
      continue;
    Attribute value = attribute.getValue();
    if (auto elements = dyn_cast<DenseElementsAttr>(value))
      value =
          elements.reshape(cast<ShapedType>(dropLayout(elements.getType())));
    parts.append({attribute.getName(), value});
  }
  return ArrayAttr::get(op->getContext(), parts);
}

SmallVector<Term> Translator::translateOperands(Operation *op) {
  auto exchange = dyn_cast<tile::ScratchOpInterface>(op);
  SmallVector<Term> operands;
  for (Value operand : op->getOperands())
    if (!exchange || operand != exchange.getScratch())
      operands.push_back(translate(operand));
  return operands;
}

Term Translator::apply(Atom::Kind kind, OpResult result,
                       ArrayRef<Term> operands) {
  return algebra.get({kind, result.getResultNumber(),
                      getLabel(result.getOwner()), llvm::to_vector<3>(operands),
                      getRange(result.getType())});
}

Term Translator::getUnique(Value value) {
  SmallVector<Term, 3> operands{algebra.getFresh(Atom::Opaque)};
  for (Operation *op = value.getParentBlock()->getParentOp(); op;
       op = op->getParentOp())
    if (Term steps = clocks.lookup(op))
      operands.push_back(steps);
  return algebra.get(
      {Atom::Reading, 0, {}, operands, getRange(value.getType())});
}

Term Translator::computeRead(OpResult result, ArrayRef<Touch> touches) {
  Operation *op = result.getOwner();
  SmallVector<Term> operands = translateOperands(op);
  Stability stability = Stability::Constant;
  for (auto [pointer, isWrite] : touches)
    for (Value origin : survey.origins.get(pointer))
      stability =
          std::max(stability, isWrite ? Stability::Changing
                                      : survey.getStability(origin, op));
  if (stability == Stability::Exchanged && clocks.contains(op)) {
    operands.push_back(clocks.lookup(op));
    return apply(Atom::Reading, result, operands);
  }
  if (stability != Stability::Constant)
    return getUnique(result);

  auto load = dyn_cast<memref::LoadOp>(op);
  if (const Atom *array = getAsInput(operands.front());
      load && array && result.getType().isIntOrIndex())
    return getInput("an element of " +
                        cast<StringAttr>(array->label).getValue(),
                    operands, getRange(result.getType()));
  return apply(Atom::Opaque, result, operands);
}

/// Translates a result of a combiner, or of a loop that the proof does not run.
/// Each role carries only the values that it needs, so these are numbered among
/// those that this result depends on.
Term Translator::computeRecurrence(OpResult result) {
  Operation *op = result.getOwner();
  SmallVector<Term> parts;
  ValueRange carried = op->getRegion(0).getArguments();
  ValueRange first, next;
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    parts = {translate(loop.getLowerBound()), translate(loop.getStep()),
             countSteps(loop),
             translate(loop.getTiedLoopRegionIterArg(result))};
    first = loop.getInitArgs();
    next = loop.getYieldedValues();
  } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    scf::ConditionOp test = loop.getConditionOp();
    parts = {translate(test.getCondition()),
             translate(test.getArgs()[result.getResultNumber()])};
    first = loop.getInits();
    next = loop.getYieldedValues();
  } else {
    parts = translateOperands(op);
    llvm::append_range(parts,
                       translateOperands(&op->getRegion(0).front().back()));
  }

  DenseMap<const Atom *, unsigned> positions;
  for (auto [position, argument] : llvm::enumerate(carried))
    positions[translate(argument).getAddends().front().atom] = position;
  // Of a combiner all arguments count, and of a loop its counter.
  unsigned numFixed = carried.size() - first.size();
  std::set<unsigned> needed;
  for (size_t index = 0; index < parts.size(); ++index) {
    forEachAtom(Term(parts[index]), HasBound, [&](const Atom &atom) {
      if (unsigned position = positions.lookup_or(&atom, 0);
          positions.contains(&atom) && position >= numFixed &&
          needed.insert(position).second)
        parts.push_back(translate(next[position - numFixed]));
    });
  }
  parts.truncate(parts.size() - needed.size());
  for (unsigned position : needed)
    parts.append({translate(first[position - numFixed]),
                  translate(next[position - numFixed])});

  // The depth tells the values of nested loops apart.
  unsigned depth = 0;
  for (Operation *around = op->getParentOp(); around != survey.kernel;
       around = around->getParentOp())
    depth += isa<LoopLikeOpInterface>(around) && !clocks.contains(around);
  Rewriter close(HasBound, [&](const Atom &atom) -> Term {
    auto found = positions.find(&atom);
    if (found == positions.end())
      return {};
    int64_t rank = found->second < numFixed
                       ? found->second
                       : numFixed + std::distance(needed.begin(),
                                                  needed.find(found->second));
    return algebra.get({Atom::Opaque,
                        depth,
                        UnitAttr::get(op->getContext()),
                        {algebra.getConstant(rank)},
                        atom.range});
  });
  return algebra.get(
      {Atom::Opaque,
       isa<LoopLikeOpInterface>(op) ? 0 : result.getResultNumber(),
       getLabel(op), llvm::map_to_vector<3>(parts, std::ref(close)),
       getRange(result.getType())});
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

Term Translator::countSteps(scf::ForOp loop) {
  Term first = translate(loop.getLowerBound());
  Term end = translate(loop.getUpperBound());
  Term step = translate(loop.getStep());
  Term steps = ceilDiv(end - first, step);
  if (!loop.getUnsignedCmp())
    return steps;
  return choose(conjoin(isNonNegative(first), isNonNegative(end)), steps,
                algebra.get({Atom::Opaque, 0, {}, {first, end, step}}));
}

/// Returns where a field of a stage starts. Before there are layouts, any order
/// without overlap serves.
static int64_t getFieldOffset(tma::StagesType stages, unsigned field) {
  ArrayRef<Type> fields = stages.getFields();
  if (tma::hasLayouts(stages))
    return field == fields.size() ? stages.getStride()
                                  : stages.getFieldOffset(field);
  return llvm::sum_of(
      llvm::map_range(fields.take_front(field), tma::getNumBytes));
}

Term Translator::computePointer(OpResult result) {
  Operation *op = result.getOwner();
  auto getBuffer = [&](Value origin) {
    return algebra.get({Atom::Buffer, survey.getNumber(origin)});
  };
  // A part of a stage is held as long as all of it.
  auto move = [&](Value count, int64_t stride, int64_t start = 0) {
    Value source = op->getOperand(0);
    if (survey.mayBeStage(source))
      return translate(source);
    return translate(source) + translate(count) * Int(stride) + start;
  };
  return TypeSwitch<Operation *, Term>(op)
      .Case<tma::AllocOp, tma::AllocaOp, ring::AcquireOp, ring::WaitOp>(
          [&](auto) { return getBuffer(result); })
      .Case([&](tma::DynamicSharedOp memory) {
        Term start = getBuffer(survey.origins.get(result).front());
        return memory.getBytes() ? start + translate(memory.getBytes()) : start;
      })
      .Case([&](tma::OffsetOp offset) {
        return move(
            offset.getIndex(),
            tma::getExtent(tma::getPointeeType(offset.getType())).bytes);
      })
      .Case(
          [&](tma::ByteOffsetOp offset) { return move(offset.getBytes(), 1); })
      .Case([&](tma::SliceOp slice) {
        return move(slice.getIndex(), slice.getType().getNumBytes());
      })
      .Case([&](tma::StageOp stage) {
        tma::StagesType type = stage.getStages().getType();
        return move(stage.getIndex(), getFieldOffset(type, op->getNumResults()),
                    getFieldOffset(type, result.getResultNumber()));
      })
      .Case<tma::CastOp, tma::FromGenericUncheckedOp, tma::PeerOp,
            tma::PermuteOp, tma::ToClusterOp, tma::ToGenericOp>(
          [&](auto cast) { return translate(cast.getSource()); })
      .Default(Term());
}

Term Translator::computeKnownOp(OpResult result) {
  unsigned position = result.getResultNumber();
  auto getYielded = [&](Block *block) {
    return translate(block->getTerminator()->getOperand(position));
  };
  return TypeSwitch<Operation *, Term>(result.getOwner())
      .Case([&](ring::StartOp) { return algebra.getConstant(0); })
      .Case([&](ring::AdvanceOp op) {
        Term cursor = translate(op.getCursor());
        return op.getCount() ? cursor + translate(op.getCount()) : cursor + 1;
      })
      .Case([&](ring::InstanceOp) { return algebra.getConstant(instance); })
      .Case([&](gpu::BlockIdOp op) { return getBlockIndex(op.getDimension()); })
      .Case([&](gpu::GridDimOp op) { return getGridSize(op.getDimension()); })
      .Case([&](gpu::ClusterIdOp op) {
        return getInput("the cluster's index along " +
                            stringifyDimension(op.getDimension()),
                        {}, Interval::atLeast(0));
      })
      .Case([&](gpu::ClusterBlockIdOp op) {
        bool isAlongX = op.getDimension() == gpu::Dimension::x;
        return isAlongX ? getInput("the block's rank in its cluster", {},
                                   Interval::between(
                                       0, survey.kernel.getClusterSize() - 1))
                        : algebra.getConstant(0);
      })
      .Case([&](tile::SuppliedOp op) {
        return getInput("the supplied '" + op.getName() + "'", {},
                        getRange(op.getType()));
      })
      .Case([&](memref::DimOp op) {
        auto type = dyn_cast<MemRefType>(op.getSource().getType());
        int64_t dim = op.getConstantIndex().value_or(-1);
        return type && dim >= 0 && dim < type.getRank()
                   ? getSize(op.getSource(), dim)
                   : Term();
      })
      .Case([&](tile::CountOp op) {
        auto tiles = ring::lookThroughCapture(op.getPartition())
                         .getDefiningOp<tile::PartitionOp>();
        return tiles ? ceilDiv(getSize(tiles.getArray(), op.getDim()),
                               algebra.getConstant(
                                   tiles.getType().getTileShape()[op.getDim()]))
                     : Term();
      })
      .Case([&](tile::ConvertOp op) { return translate(op.getSource()); })
      .Case([&](tile::HelperOp op) { return getYielded(op.getBody()); })
      .Case([&](arith::SelectOp op) {
        return op.getCondition().getType().isInteger(1)
                   ? choose(translate(op.getCondition()),
                            translate(op.getTrueValue()),
                            translate(op.getFalseValue()))
                   : Term();
      })
      .Case([&](scf::IfOp op) {
        return choose(translate(op.getCondition()), getYielded(op.thenBlock()),
                      getYielded(op.elseBlock()));
      })
      .Case([&](scf::WhileOp op) {
        return clocks.contains(op)
                   ? translate(op.getConditionOp().getArgs()[position])
                   : computeRecurrence(result);
      })
      .Case([&](scf::ForOp op) {
        return getYielded(op.getBody()) ==
                       translate(op.getRegionIterArg(position))
                   ? translate(op.getInitArgs()[position])
                   : computeRecurrence(result);
      })
      .Case<tile::ReduceOp, tile::ScanOp>(
          [&](auto) { return computeRecurrence(result); })
      .Default([&](Operation *) { return computePointer(result); });
}

Term Translator::computeResult(OpResult result) {
  Operation *op = result.getOwner();
  if (APInt number; result.getType().isIntOrIndex() &&
                    matchPattern(result, m_ConstantInt(&number)))
    return algebra.getConstant(
        Int(number.getBitWidth() == 1 ? number.zext(2) : number));
  if (mayRoundAnyWay(op))
    return getUnique(result);
  if (Term known = computeKnownOp(result))
    return known;
  SmallVector<Touch, 2> touches = getTouches(op);
  if (!touches.empty())
    return computeRead(result, touches);
  if (op->getNumRegions() ||
      !(isMemoryEffectFree(op) || isa<tile::ScratchOpInterface>(op)))
    return getUnique(result);

  SmallVector<Term> operands = translateOperands(op);
  Term opaque = apply(Atom::Opaque, result, operands);
  auto isInteger = [](Type type) { return type.isIntOrIndex(); };
  if (isa<arith::ArithDialect>(op->getDialect()) && op->getNumResults() == 1 &&
      isInteger(result.getType()) &&
      llvm::all_of(op->getOperandTypes(), isInteger))
    if (Term exact = translateArithmetic(op, operands, opaque))
      return exact;
  return opaque;
}

Term Translator::computeArgument(BlockArgument argument) {
  Operation *owner = argument.getOwner()->getParentOp();
  unsigned position = argument.getArgNumber();
  Interval range = getRange(argument.getType());
  if (owner == survey.kernel)
    return getInput("'" + survey.kernel.getArgumentName(position) + "'",
                    algebra.getConstant(position), range);
  if (isa<ring::RoleOp, tile::HelperOp>(owner))
    return translate(owner->getOperand(position));
  if (auto loop = dyn_cast<scf::WhileOp>(owner);
      loop && argument.getOwner() == loop.getAfterBody())
    return translate(loop.getConditionOp().getArgs()[position]);
  return algebra.getFresh(Atom::Bound, range);
}

Term Translator::compute(Value value) {
  if (isInRole && !value.getParentRegion()->getParentOfType<ring::RoleOp>())
    return outer->translate(value);
  if (Term variable = getVariable ? getVariable(value) : Term())
    return variable;
  if (auto argument = dyn_cast<BlockArgument>(value))
    return computeArgument(argument);
  if (nesting == maxDepth)
    return getUnique(value);
  llvm::SaveAndRestore deeper(nesting, nesting + 1);
  Term term = computeResult(cast<OpResult>(value));
  return term.has(HasVariable | HasBound | HasCases) &&
                 term.getDepth() > maxDepth
             ? getUnique(value)
             : term;
}

Term Translator::translate(Value value) {
  // Operands first, so that a long chain of ops needs no deep recursion.
  SmallVector<std::pair<Value, bool>> stack{{value, false}};
  while (!stack.empty()) {
    auto [next, isReady] = stack.pop_back_val();
    if (terms.contains(next))
      continue;
    Operation *op = next.getDefiningOp();
    if (isReady || !op || op->getNumRegions()) {
      Term term = compute(next);
      terms[next] = term;
      continue;
    }
    stack.emplace_back(next, true);
    for (Value operand : op->getOperands())
      stack.emplace_back(operand, false);
  }
  return terms.lookup(value);
}
