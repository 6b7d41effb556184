//===- Accesses.cpp - The nodes of views and accesses ---------------------===//

#include "DataflowBuilder.h"

#include "Hints.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"
#include "tilering/Analysis/ArrayWindow.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::diff;

/// No array has more elements along a dimension.
static constexpr uint64_t maxSize = uint64_t{1} << 62;
/// Bounds the searches through the accesses that one follows.
static constexpr size_t maxNeighbours = 64;

//===----------------------------------------------------------------------===//
// Views
//===----------------------------------------------------------------------===//

Node *DataflowBuilder::getExtent(Value array, int64_t dim, bool isStride) {
  while (auto cast = array.getDefiningOp<memref::CastOp>()) {
    if (!isa<MemRefType>(cast.getSource().getType()))
      break;
    array = cast.getSource();
  }
  auto type = cast<MemRefType>(array.getType());
  int64_t known = !isStride          ? type.getDimSize(dim)
                  : type.isStrided() ? type.getStridesAndOffset().first[dim]
                                     : ShapedType::kDynamic;
  if (ShapedType::isStatic(known))
    return integers.getConstant(known);
  if (auto subview = array.getDefiningOp<memref::SubViewOp>()) {
    if (!isStride)
      return get(subview.getSizes()[type.getDynamicDimIndex(dim)]);
    if (type.getRank() == subview.getSourceType().getRank() &&
        isOneInteger(subview.getMixedStrides()[dim]))
      return getExtent(subview.getSource(), dim, isStride);
  }
  if (auto cast = array.getDefiningOp<memref::ReinterpretCastOp>())
    if (auto given = dyn_cast<Value>(
            (isStride ? cast.getMixedStrides() : cast.getMixedSizes())[dim]))
      return get(given);
  Node *node = graph.get({Kind::Other,
                          isStride ? "the stride along" : "the size along",
                          {get(array)},
                          builder.getI64IntegerAttr(dim)});
  return isStride ? node
                  : integers.bound(node, {APInt(64, 0), APInt(64, maxSize)});
}

Node *DataflowBuilder::translateView(Operation *op) {
  return TypeSwitch<Operation *, Node *>(op)
      .Case<memref::CastOp, tile::PartitionOp>(
          [&](auto) { return get(op->getOperand(0)); })
      .Case([&](memref::DimOp query) -> Node * {
        std::optional<int64_t> dim = get(query.getIndex())->getInteger();
        auto type = dyn_cast<MemRefType>(query.getSource().getType());
        return type && dim >= 0 && dim < type.getRank()
                   ? getExtent(query.getSource(), *dim)
                   : nullptr;
      })
      .Case([&](tile::CountOp count) -> Node * {
        auto partition =
            count.getPartition().getDefiningOp<tile::PartitionOp>();
        if (!partition)
          return nullptr;
        graph.note(Rule::IndexSpace);
        return integers.divideUp(
            getExtent(partition.getArray(), count.getDim()),
            integers.getConstant(
                partition.getType().getTileShape()[count.getDim()]),
            64);
      })
      .Case<memref::ReinterpretCastOp, memref::SubViewOp>([&](auto view) {
        Nodes operands = {get(view.getSource())};
        for (const auto &list : {view.getMixedOffsets(), view.getMixedSizes(),
                                 view.getMixedStrides()})
          for (OpFoldResult each : list)
            operands.push_back(
                isa<Value>(each)
                    ? get(cast<Value>(each))
                    : integers.getConstant(*getConstantIntValue(each)));
        // Which dimensions of size 1 are dropped shows only in where some stay.
        SmallVector<int64_t> units;
        int64_t rank = view.getType().getRank();
        for (int64_t dim : llvm::seq(rank))
          units.push_back(getExtent(view.getResult(), dim)->getInteger() == 1);
        bool dropsSome = rank < std::ssize(view.getMixedSizes());
        return graph.get(
            {Kind::Other, op->getName().getStringRef(), operands,
             dropsSome ? builder.getDenseI64ArrayAttr(units) : Attribute()});
      })
      .Default(nullptr);
}

/// Adds the array of `copy`, and the position in it of each dimension's first
/// element. A view of the rest of an array is seen through, since it has the
/// same edges.
void DataflowBuilder::addPlace(tile::CopyOpInterface copy, Term &access) {
  ArrayRef<int64_t> extents = copy.getPartition().getType().getTileShape();
  Nodes positions = get(copy.getIndices());
  for (auto [position, index, extent] :
       llvm::zip_equal(positions, copy.getIndices(), extents))
    if (index.getType().isIndex())
      position = integers.getPosition(position, extent);
    else
      position = graph.getElementwise(
          {Kind::Other, "a list of positions", {position}});

  auto partition = copy.getPartition().getDefiningOp<tile::PartitionOp>();
  if (partition && partition->hasAttr(tile::stridedAttrName))
    graph.note(Rule::StridedView);
  Node *array = get(copy.getPartition());
  auto view = partition
                  ? partition.getArray().getDefiningOp<memref::SubViewOp>()
                  : nullptr;
  if (view && view.hasUnitStride() &&
      view.getSourceType().getRank() == std::ssize(extents)) {
    Nodes shifted = positions;
    auto isRest = [&](int64_t dim) {
      Node *start = array->operands[1 + dim],
           *size = getExtent(view.getSource(), dim);
      if (integers.add(start, getExtent(view, dim)) != size)
        return false;
      if (start->getInteger() == 0)
        return true;
      // A start that is clamped to the end gives the same tile as one beyond.
      auto offset = dyn_cast<Value>(view.getMixedOffsets()[dim]);
      auto clamp = offset ? offset.getDefiningOp<arith::MinUIOp>() : nullptr;
      if (clamp && get(clamp.getRhs()) == size &&
          positions[dim]->getInteger() == 0) {
        start = get(clamp.getLhs());
        bool isScaled = start->kind == Kind::Sum &&
                        start->factors.size() == 1 && start->factors[0] > 0;
        start = isScaled ? integers.getPosition(start->operands[0],
                                                start->factors[0])
                         : integers.getPosition(start, 1);
      }
      shifted[dim] = integers.add(start, positions[dim]);
      return positions[dim]->isNonNegative();
    };
    if (llvm::all_of(llvm::seq(extents.size()), isRest)) {
      array = array->operands[0];
      positions = shifted;
    }
  }
  access.operands.push_back(array);
  access.operands.push_back(
      graph.get({Kind::Place, "the place of a tile", positions}));
  access.operands.push_back(graph.getAspect(
      Rule::TileShape, "tiles of", builder.getDenseI64ArrayAttr(extents)));
}

void DataflowBuilder::noteMultiples(tile::CopyOpInterface copy) {
  auto partition = copy.getPartition().getDefiningOp<tile::PartitionOp>();
  if (!partition || !copy.hasDenseRows() || copy.hasIndexList())
    return;
  Value array = partition.getArray();
  int64_t granule = tma::arrayAlignment * 8 /
                    partition.getArray().getType().getElementTypeBitWidth();
  int64_t innermost = copy.getTileDims()[copy.getTileOrder().front()];
  for (Value root : roots.get(array))
    if (Node *node = flow.values.lookup(root))
      flow.multiples.emplace_back(node, tma::arrayAlignment);
  std::optional<ArrayWindow> window = ArrayWindow::get(array);
  for (auto [dim, extent] :
       llvm::enumerate(partition.getType().getTileShape())) {
    flow.multiples.emplace_back(
        getExtent(array, dim, std::cmp_not_equal(dim, innermost)), granule);
    // TMA stores to a view only if no tile can cross its edges.
    if (window && !window->isWhole() && isa<tile::StoreOp>(copy))
      flow.multiples.emplace_back(getExtent(array, dim), extent);
  }
  if (window)
    for (OpFoldResult offset :
         window->getOffsets(window->getArgumentDim(innermost)))
      if (auto value = dyn_cast<Value>(offset))
        flow.multiples.emplace_back(get(value), granule);
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

Term DataflowBuilder::getAccessTerm(Operation *op, Node *after) {
  Term term{Kind::Access, op->getName().getStringRef()};
  auto addPadding = [&](Value padding, Type element) {
    Node *value =
        padding ? get(padding)
        : getIntegerWidth(element)
            ? integers.getConstant(0)
            : graph.get({Kind::Constant, "", {}, builder.getZeroAttr(element)});
    term.operands.push_back(
        op->hasAttr(tile::unpaddedAttrName) && !padding
            ? graph.getAspect(Rule::Padding, "unspecified padding", nullptr)
            : graph.getAspect(Rule::Padding, "padding of", nullptr, {value}));
  };
  auto addElements = [&](auto access, Type tile) {
    term.operands.push_back(get(access.getArray()));
    term.operands.push_back(graph.get(
        {Kind::Other, "the places of elements", get(access.getIndices()),
         builder.getDenseI64ArrayAttr(getShape(tile))}));
    term.operands.push_back(access.getMask() ? get(access.getMask())
                                             : integers.getConstant(-1));
  };
  TypeSwitch<Operation *>(op)
      .Case<tile::LoadOp, tile::StoreOp>([&](auto copy) {
        addPlace(copy, term);
        noteMultiples(copy);
        if (isa<tile::StoreOp>(op))
          term.operands.push_back(get(copy.getTile()));
        else
          addPadding(copy.getPadding(), tile::getElementOf(copy.getTile()));
      })
      .Case([&](tile::GatherOp gather) {
        addElements(gather, gather.getType());
        addPadding(gather.getPadding(), gather.getType().getElementType());
      })
      .Case([&](tile::ScatterOp scatter) {
        addElements(scatter, scatter.getTile().getType());
        term.operands.push_back(get(scatter.getTile()));
      })
      .Case([&](tile::AtomicOp atomic) {
        addElements(atomic, atomic.getType());
        term.operands.push_back(get(atomic.getValue()));
        if (atomic.getExpected())
          term.operands.push_back(get(atomic.getExpected()));
        term.detail = builder.getStrArrayAttr(
            {stringifyAtomicKind(atomic.getKind()),
             stringifyMemoryOrder(atomic.getOrder()),
             op->hasAttr(tile::blockScopeAttrName) ? "within the block" : ""});
      })
      .Default(
          [&](Operation *) { term = getTerm(op, get(op->getOperands())); });
  term.kind = Kind::Access;
  term.operands.insert(term.operands.begin(),
                       {after, graph.getAspect(Rule::OtherHint, "the hints",
                                               getAccessHints(op, target))});
  return term;
}

static bool onlyReads(Operation *op) {
  return hasSingleEffect<MemoryEffects::Read>(op);
}

void DataflowBuilder::addEffect(Node *action, Attribute place) {
  for (Node *around = guard;
       around->kind == Kind::Guard && !around->operands.empty();
       around = around->operands[0])
    if (around->operands[1]->getInteger() == 0)
      return;
  effects.push_back(
      graph.get({Kind::Effect, action->name, {guard, action}, place}));
}

Node *DataflowBuilder::addAccess(Operation *op, Term term) {
  Shape shape =
      op->getNumResults() ? getShape(op->getResultTypes()[0]) : Shape();
  if (onlyReads(op))
    return graph.get(term, shape);
  // Two atomics that look the same return different values.
  if (op->getNumResults()) {
    term.operands.push_back(guard);
    term.operands.push_back(
        integers.getConstant(repeats[graph.get(term, shape)]++));
  }
  Node *node = graph.get(term, shape);
  SmallVector<Access, 2> accesses = roots.getAccesses(op);
  Node *array =
      accesses.empty() ? nullptr : flow.values.lookup(accesses.back().root);
  addEffect(node, array && array->kind == Kind::Parameter
                      ? builder.getStringAttr("to " + describe(array))
                      : Attribute());
  return node;
}

//===----------------------------------------------------------------------===//
// Order
//===----------------------------------------------------------------------===//

static Nodes getMembers(Node *order) {
  return order->kind == Kind::Order && order->operands.size() <= maxNeighbours
             ? order->operands
             : Nodes{order};
}

Node *DataflowBuilder::join(Nodes accesses) {
  SetVector<Node *> members;
  DenseSet<Node *> implied;
  while (!accesses.empty()) {
    Node *each = accesses.pop_back_val();
    if (each->kind == Kind::Tokens)
      accesses.append(each->operands);
    else
      members.insert_range(getMembers(each));
  }
  for (Node *member : members)
    for (size_t steps = 0;
         member->kind == Kind::Access && steps < maxNeighbours; ++steps) {
      member = member->operands[0];
      implied.insert_range(getMembers(member));
    }
  members.remove_if([&](Node *member) { return implied.contains(member); });
  if (members.size() == 1)
    return members.front();
  return graph.get({.kind = Kind::Order,
                    .name = members.empty() ? "no access" : "several accesses",
                    .operands = Nodes(members.getArrayRef()),
                    .isUnordered = true});
}

/// A chain of joins is flattened once, at its end.
Node *DataflowBuilder::translateToken(tile::TokenOp token) {
  Nodes after = get(token.getAfter());
  if (token->hasOneUse() && isa<tile::TokenOp>(*token->user_begin()))
    return graph.create({Kind::Tokens, "tokens", after});
  return join(after);
}

Node *DataflowBuilder::joinAll() {
  Nodes all = {history.barrier};
  llvm::append_range(all, history.writes.values());
  history = {{}, join(all)};
  return history.barrier;
}

static bool isBarrier(Operation *op) {
  if (auto atomic = dyn_cast<tile::AtomicOp>(op))
    return atomic.getOrder() != tile::MemoryOrder::Relaxed;
  if (isa<memref::LoadOp, memref::StoreOp, scf::ForOp, scf::IfOp, scf::WhileOp,
          tile::AssertOp, tile::AssumeOp, tile::GatherOp, tile::HelperOp,
          tile::LoadOp, tile::PrintOp, tile::ReduceOp, tile::ScanOp,
          tile::ScatterOp, tile::StoreOp, tile::TokenOp>(op))
    return false;
  return op->getNumRegions() || !isMemoryEffectFree(op);
}

std::optional<SetVector<Value>> DataflowBuilder::findWrites(Operation *op) {
  SetVector<Value> written;
  WalkResult result = op->walk<WalkOrder::PreOrder>([&](Operation *nested) {
    if (isa<tile::OrderedOp>(nested))
      return WalkResult::skip();
    if (isBarrier(nested))
      return WalkResult::interrupt();
    if (isa<tile::PrintOp>(nested))
      written.insert(nullptr);
    for (auto [root, isWrite] : roots.getAccesses(nested))
      if (isWrite)
        written.insert(root);
    return WalkResult::advance();
  });
  return result.wasInterrupted() ? std::nullopt : std::optional(written);
}

/// The first operands of a `tile.store`.
enum StoreOperand : uint8_t { After, Hints, Array, Place, Extents };

/// Returns true if two stores of tiles of one argument are a whole tile apart.
/// A view might have the same element in both places.
static bool areApart(Integers &integers, const Term &store,
                     const Node *earlier) {
  if (earlier->kind != Kind::Access || earlier->name != store.name ||
      store.operands[Array]->kind != Kind::Parameter ||
      earlier->operands[Array] != store.operands[Array] ||
      earlier->operands[Extents] != store.operands[Extents])
    return false;
  ArrayRef<int64_t> extents =
      cast<DenseI64ArrayAttr>(store.operands[Extents]->detail);
  for (auto [here, there, extent] :
       llvm::zip_equal(store.operands[Place]->operands,
                       earlier->operands[Place]->operands, extents))
    if (std::optional<int64_t> gap =
            integers.add(here, there, -1)->getInteger();
        gap && (*gap >= extent || *gap <= -extent))
      return true;
  return false;
}

/// A read gives what the last write left, so nothing needs to follow a read.
void DataflowBuilder::translateInProgramOrder(Operation *op) {
  SmallVector<Access, 2> accesses = roots.getAccesses(op);
  if (isa<tile::PrintOp>(op))
    accesses = {{nullptr, /*isWrite=*/true}};
  Node *after =
      isBarrier(op)
          ? joinAll()
          : join(llvm::map_to_vector<3>(accesses, [&](const Access &access) {
              return history.get(access.root);
            }));
  Term term = getAccessTerm(op, after);
  Nodes siblings = getMembers(after);
  if (isa<tile::StoreOp>(op) && accesses.size() == 1 && !siblings.empty() &&
      llvm::all_of(siblings, [&](Node *sibling) {
        return areApart(integers, term, sibling) &&
               sibling->operands[After] == siblings.front()->operands[After];
      }))
    term.operands[After] = siblings.front()->operands[After];
  else
    siblings.clear();

  Node *node = addAccess(op, std::move(term));
  siblings.push_back(node);
  if (isBarrier(op))
    history.barrier = node;
  else
    for (auto [root, isWrite] : accesses)
      if (isWrite)
        history.writes[root] = join(siblings);
  bindResults(op, node);
  if (!op->getNumResults())
    flow.readings.push_back({op, node, graph.takeNote()});
}

void DataflowBuilder::translateOrdered(tile::OrderedOp op) {
  Node *after = op.getAfter() ? get(op.getAfter()) : join({});
  Node *node = addAccess(op.getAccess(), getAccessTerm(op.getAccess(), after));
  for (Value result : op->getResults())
    bind(result, node);
}
