//===- Dataflow.cpp - A kernel as a graph ---------------------------------===//

#include "DataflowBuilder.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::diff;
using llvm::ConstantRange;

Nodes DataflowBuilder::get(ValueRange values) const {
  return llvm::map_to_vector<3>(values,
                                [&](Value value) { return get(value); });
}

void DataflowBuilder::bind(Value value, Node *node) {
  flow.values[value] = integers.boundByType(node, value.getType());
}

static Node *getResult(Graph &graph, Node *node, OpResult result, Shape shape) {
  Attribute number =
      Builder(graph.getContext()).getI64IntegerAttr(result.getResultNumber());
  return graph.get({Kind::Other, "the result", {node}, number},
                   std::move(shape));
}

void DataflowBuilder::bindResults(Operation *op, Node *node) {
  for (OpResult result : op->getResults())
    bind(result,
         op->getNumResults() == 1
             ? node
             : getResult(graph, node, result, getShape(result.getType())));
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

/// Returns the position that `dim` has among the extents other than 1.
static int64_t squeezeDim(ArrayRef<int64_t> shape, int64_t dim) {
  return squeeze(shape.take_front(dim)).size();
}

static ConstantRange getInterval(int64_t least, int64_t most) {
  return ConstantRange::getNonEmpty(APInt(64, least), APInt(64, most) + 1);
}

/// The limits of a grid in CUDA.
static int64_t getMaxBlocks(gpu::Dimension axis) {
  return axis == gpu::Dimension::x ? INT32_MAX : UINT16_MAX;
}

/// Returns null for an op that has no form of its own.
Node *DataflowBuilder::translateValue(Operation *op) {
  auto getPosition = [&](gpu::Dimension axis, int64_t least) {
    Node *node = graph.get({Kind::Position,
                            op->getName().getStringRef(),
                            {},
                            builder.getStringAttr(stringifyDimension(axis))});
    return integers.bound(node,
                          getInterval(least, getMaxBlocks(axis) - 1 + least));
  };
  return TypeSwitch<Operation *, Node *>(op)
      .Case([&](arith::ConstantOp constant) {
        Attribute value = constant.getValue();
        if (auto splat = dyn_cast<SplatElementsAttr>(value))
          value = splat.getSplatValue<Attribute>();
        auto integer = dyn_cast<IntegerAttr>(value);
        if (integer && integer.getValue().getBitWidth() <= 64)
          return integers.getConstant(integer.getValue().getSExtValue());
        return graph.get({Kind::Constant, "", {}, value},
                         isa<ElementsAttr>(value) ? getShape(constant.getType())
                                                  : Shape());
      })
      .Case(
          [&](gpu::BlockIdOp id) { return getPosition(id.getDimension(), 0); })
      .Case([&](gpu::GridDimOp size) {
        return getPosition(size.getDimension(), 1);
      })
      .Case([&](tensor::SplatOp splat) { return get(splat.getInput()); })
      .Case([&](tile::IotaOp iota) -> Node * {
        ArrayRef<int64_t> shape = iota.getType().getShape();
        int64_t extent = shape[iota.getDim()];
        if (!llvm::isIntN(getIntegerWidth(iota.getType()), extent - 1))
          return nullptr;
        Node *line = graph.get(
            {Kind::Other, "tile.iota", {}, builder.getI64IntegerAttr(extent)},
            squeeze(extent));
        return graph.spread(integers.bound(line, getInterval(0, extent - 1)),
                            squeezeDim(shape, iota.getDim()), squeeze(shape));
      })
      .Case<tile::BroadcastOp, tile::PermuteOp>([&](auto spread) {
        ArrayRef<int64_t> shape = spread.getType().getShape();
        SmallVector<int64_t> dims;
        for (int64_t dim : spread.getSourceDims())
          if (shape[dim] != 1)
            dims.push_back(squeezeDim(shape, dim));
        return graph.spread(get(spread.getSource()), dims, squeeze(shape));
      })
      .Case<tile::ConvertOp, tile::ReshapeOp>([&](auto move) {
        return graph.reshape(get(move.getSource()), getShape(move.getType()));
      })
      .Case([&](tile::ExtractOp extract) {
        Node *source = get(extract.getSource());
        return source->shape.empty() ||
                       source->shape == getShape(extract.getType())
                   ? source
                   : nullptr;
      })
      .Case([&](tile::MmaOp mma) { return translateProduct(mma); })
      .Case([&](tile::TokenOp token) { return translateToken(token); })
      .Default([&](Operation *) { return translateView(op); });
}

void DataflowBuilder::translateCombination(Operation *op, int64_t dim) {
  Block &combiner = op->getRegion(0).front();
  ArrayRef<int64_t> shape =
      cast<ShapedType>(op->getOperand(0).getType()).getShape();
  if (shape[dim] == 1) {
    for (auto [result, source] : llvm::zip(op->getResults(), op->getOperands()))
      bind(result, get(source));
    return;
  }
  for (BlockArgument argument : combiner.getArguments()) {
    Attribute detail = builder.getArrayAttr(
        {builder.getI64IntegerAttr(argument.getArgNumber()),
         TypeAttr::get(argument.getType())});
    bind(argument,
         graph.get({Kind::Other, "the combiner's argument", {}, detail}));
  }
  Nodes operands = get(op->getOperands());
  operands.append(translate(combiner));

  graph.setOrigin(side, op->getLoc());
  NamedAttrList detail;
  detail.set("along", builder.getI64IntegerAttr(squeezeDim(shape, dim)));
  detail.set("shape", builder.getDenseI64ArrayAttr(squeeze(shape)));
  if (auto scan = dyn_cast<tile::ScanOp>(op))
    detail.set("reverse", builder.getBoolAttr(scan.getReverse()));
  bindResults(op, graph.get({Kind::Other, op->getName().getStringRef(),
                             operands, builder.getDictionaryAttr(detail)},
                            getShape(op->getResult(0).getType())));
}

//===----------------------------------------------------------------------===//
// Facts
//===----------------------------------------------------------------------===//

void DataflowBuilder::translateFact(tile::AssumeOp assume) {
  Node *condition = get(assume.getCondition());
  Fact &fact = flow.facts.emplace_back(Fact{assume, Fact::Holds, condition});
  if (std::optional<int64_t> known = condition->getInteger())
    fact.truth = *known != 0;
  auto compare = assume.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!compare)
    return;

  using enum arith::CmpIPredicate;
  arith::CmpIPredicate predicate = compare.getPredicate();
  Value subject = compare.getLhs(), limit = compare.getRhs();
  bool isSwapped = matchPattern(subject, m_Constant());
  if (isSwapped)
    std::swap(subject, limit);
  std::optional<int64_t> number = get(limit)->getInteger();
  Operation *rest = subject.getDefiningOp();
  if (predicate == eq && number == 0 &&
      isa_and_nonnull<arith::RemSIOp, arith::RemUIOp>(rest)) {
    std::optional<int64_t> divisor = get(rest->getOperand(1))->getInteger();
    if (!(divisor > 0))
      return;
    fact = {assume, Fact::MultipleOf, get(rest->getOperand(0)), *divisor,
            fact.truth};
    if (llvm::isPowerOf2_64(*divisor) &&
        findResidue(fact.subject, *divisor) == 0u)
      fact.truth = true;
    for (int bits : llvm::seq(1, llvm::countr_zero<uint64_t>(*divisor) + 1))
      if (findResidue(fact.subject, uint64_t{1} << bits) > 0u)
        fact.truth = false;
    return;
  }

  bool isSigned = llvm::is_contained({slt, sle, sgt, sge}, predicate);
  if (predicate == eq || predicate == ne || !number || *number == INT64_MIN ||
      *number == INT64_MAX ||
      !(isSigned || (get(subject)->isNonNegative() && *number >= 0))) {
    // A bound by a value is still about its subject.
    if (fact.truth == true)
      fact.subject = get(subject);
    return;
  }
  bool isUpper =
      llvm::is_contained({slt, sle, ult, ule}, predicate) != isSwapped;
  if (llvm::is_contained({slt, sgt, ult, ugt}, predicate))
    *number += isUpper ? -1 : 1;
  fact = {assume, isUpper ? Fact::AtMost : Fact::AtLeast, get(subject), *number,
          fact.truth};
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

void DataflowBuilder::translate(Operation *op) {
  if (op->hasTrait<OpTrait::Elementwise>() && op->getNumOperands() &&
      isMemoryEffectFree(op) && !op->getNumRegions()) {
    Node *node =
        graph.applyToElements(get(op->getOperands()), [&](Nodes operands) {
          return translateElementwise(op, std::move(operands));
        });
    return bindResults(op, node);
  }
  if (Node *node = translateValue(op))
    return bindResults(op, node);

  TypeSwitch<Operation *>(op)
      .Case([&](scf::IfOp branch) { translateIf(branch); })
      .Case<scf::ForOp, scf::WhileOp>([&](auto loop) { translateLoop(loop); })
      .Case<tile::ReduceOp, tile::ScanOp>([&](auto combination) {
        translateCombination(op, combination.getDim());
      })
      .Case([&](tile::HelperOp helper) {
        for (auto [argument, given] : llvm::zip_equal(
                 helper.getBody()->getArguments(), helper.getArguments()))
          bind(argument, get(given));
        for (auto [result, node] :
             llvm::zip_equal(op->getResults(), translate(*helper.getBody())))
          bind(result, node);
      })
      .Case([&](memref::ExtractStridedMetadataOp query) {
        bindResults(op, graph.get({Kind::Other,
                                   op->getName().getStringRef(),
                                   {get(query.getSource())}}));
        for (auto [dim, size, stride] :
             llvm::enumerate(query.getSizes(), query.getStrides())) {
          bind(size, getExtent(query.getSource(), dim));
          bind(stride, getExtent(query.getSource(), dim, /*isStride=*/true));
        }
      })
      .Case([&](tile::OrderedOp ordered) { translateOrdered(ordered); })
      .Case([&](tile::AssumeOp assume) { translateFact(assume); })
      .Case([&](tile::SameSizeOp same) {
        Nodes sizes = {getExtent(same.getLhs(), same.getLhsDim()),
                       getExtent(same.getRhs(), same.getRhsDim())};
        flow.facts.push_back({op, Fact::Holds,
                              graph.get({.name = "a test for equality",
                                         .operands = sizes,
                                         .isUnordered = true})});
      })
      .Case([&](tile::AssertOp check) {
        if (Node *holds = get(check.getCondition()); holds->getInteger() != -1)
          addEffect(graph.get({Kind::Other, "tile.assert", {holds}}), nullptr);
      })
      .Case([&](tile::GridOp grid) {
        Nodes extents = get(grid.getExtents());
        extents.resize(3, integers.getConstant(1));
        flow.grid = graph.getAspect(Rule::Grid, "a grid of", nullptr, extents);
      })
      .Default([&](Operation *) {
        if (op->getNumRegions())
          return translateOpaque(op);
        if (!isMemoryEffectFree(op))
          return translateInProgramOrder(op);
        if (op->getNumResults())
          bindResults(op, graph.get(getTerm(op, get(op->getOperands())),
                                    getShape(op->getResult(0).getType())));
      });
}

Nodes DataflowBuilder::translate(Block &block) {
  for (Operation &op : block) {
    if (op.hasTrait<OpTrait::IsTerminator>())
      return get(op.getOperands());
    graph.setOrigin(side, op.getLoc());
    translate(&op);
    std::optional<Rule> rule = graph.takeNote();
    for (Value result : op.getResults())
      flow.readings.push_back({&op, get(result), rule});
  }
  return {};
}

Dataflow DataflowBuilder::build(tile::KernelOp kernel,
                                ArrayRef<unsigned> numbers) {
  flow.kernel = kernel;
  graph.setOrigin(side, kernel.getLoc());
  guard = graph.get({Kind::Guard, "no condition"});
  history.barrier = join({});
  for (auto [argument, number] :
       llvm::zip_equal(kernel.getArguments(), numbers)) {
    Node *node = graph.get(
        {Kind::Parameter, "parameter", {}, builder.getI64IntegerAttr(number)});
    bind(argument, node);
    if (auto alignment = kernel.getArgAttrOfType<IntegerAttr>(
            argument.getArgNumber(), tile::alignmentAttrName))
      flow.facts.push_back(
          {kernel, Fact::MultipleOf, node, alignment.getInt()});
  }
  translate(*kernel.getBody());
  graph.setOrigin(side, kernel.getLoc());
  flow.root = graph.create({.kind = Kind::Kernel,
                            .name = "a kernel",
                            .operands = effects,
                            .isUnordered = true});
  return std::move(flow);
}

Dataflow diff::buildDataflow(Graph &graph, Side side, tile::KernelOp kernel,
                             ArrayRef<unsigned> numbers, StringRef target) {
  return DataflowBuilder(graph, side, target).build(kernel, numbers);
}
