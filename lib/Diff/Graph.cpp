//===- Graph.cpp - What kernels compute, as terms -------------------------===//

#include "Graph.h"

#include "mlir/Support/DebugStringHelper.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::diff;

Shape diff::squeeze(ArrayRef<int64_t> shape) {
  return llvm::filter_to_vector<2>(shape,
                                   [](int64_t extent) { return extent != 1; });
}

Shape diff::getShape(Type type) {
  auto tile = dyn_cast<RankedTensorType>(type);
  return tile ? squeeze(tile.getShape()) : Shape();
}

static void profile(const Term &term, llvm::FoldingSetNodeID &key) {
  key.AddInteger(llvm::to_underlying(term.kind));
  key.AddString(term.name);
  key.AddPointer(term.detail.getAsOpaquePointer());
  for (Node *operand : term.operands)
    key.AddPointer(operand);
  for (int64_t factor : term.factors)
    key.AddInteger(factor);
}

void Node::Profile(llvm::FoldingSetNodeID &key) const { profile(*this, key); }

std::optional<int64_t> Node::getInteger() const {
  if (kind != Kind::Integer)
    return std::nullopt;
  return cast<IntegerAttr>(detail).getInt();
}

void Graph::setOrigin(Side newSide, Location newLoc) {
  side = newSide;
  loc = newLoc;
  ++step;
}

void Graph::narrow(Node *node, const llvm::ConstantRange &range) const {
  llvm::ConstantRange narrowed =
      node->range.intersectWith(range, llvm::ConstantRange::Signed);
  // An empty range comes of an op without a defined result.
  if (node->step == step && !narrowed.isEmptySet())
    node->range = narrowed;
}

Node *Graph::create(Term term, Shape shape) {
  Node &node = nodes.emplace_back(std::move(term), nodes.size());
  node.shape = std::move(shape);
  node.locations[side] = loc;
  node.step = step;
  for (Node *operand : node.operands)
    node.depth = std::max(node.depth, operand->depth);
  if (node.kind == Kind::Counter || node.kind == Kind::Final)
    node.depth =
        node.operands[0]->depth + (node.kind == Kind::Counter ? 1 : -1);
  bool isNamedByDetail =
      node.kind == Kind::Parameter || node.kind == Kind::Position;
  node.outline = llvm::hash_combine(node.name, isNamedByDetail ? node.detail
                                                               : Attribute());
  for (auto [position, operand] : llvm::enumerate(node.operands))
    if (node.kind != Kind::Access || position > 0)
      node.outline +=
          llvm::hash_combine(operand->outline, node.isUnordered ? 0 : position);
  return &node;
}

Node *Graph::get(Term term, Shape shape) {
  // A sum comes in this order already.
  if (term.isUnordered && term.factors.empty())
    llvm::sort(term.operands, [](Node *a, Node *b) { return a->id < b->id; });
  llvm::FoldingSetNodeID key;
  profile(term, key);
  void *place = nullptr;
  Node *node = known.FindNodeOrInsertPos(key, place);
  if (!node) {
    node = create(std::move(term), std::move(shape));
    known.InsertNode(node, place);
  }
  if (!node->locations[side])
    node->locations[side] = loc;
  if (node->step < firstStepOfRound)
    node->step = step;
  return node;
}

Node *Graph::getElementwise(Term term) {
  Shape shape;
  for (Node *operand : term.operands)
    if (!operand->shape.empty())
      shape = operand->shape;
  return get(std::move(term), shape);
}

Node *Graph::getAspect(Rule rule, StringRef name, Attribute detail,
                       Nodes operands) {
  return get({.kind = Kind::Aspect,
              .name = name,
              .operands = std::move(operands),
              .detail = detail,
              .rule = rule});
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

static ArrayRef<int64_t> getSpreadDims(const Node *spread) {
  return cast<DenseI64ArrayAttr>(cast<ArrayAttr>(spread->detail)[0]);
}

Node *Graph::spread(Node *tile, ArrayRef<int64_t> dims, const Shape &shape) {
  if (tile->shape.empty() ||
      (dims.size() == shape.size() && llvm::is_sorted(dims)))
    return tile;
  if (tile->kind == Kind::Spread)
    return spread(tile->operands[0],
                  llvm::map_to_vector(getSpreadDims(tile),
                                      [&](int64_t dim) { return dims[dim]; }),
                  shape);
  Attribute detail =
      ArrayAttr::get(context, {DenseI64ArrayAttr::get(context, dims),
                               DenseI64ArrayAttr::get(context, shape)});
  Node *node =
      get({Kind::Spread, "a broadcast or permutation", {tile}, detail}, shape);
  narrow(node, tile->range);
  return node;
}

Node *Graph::reshape(Node *tile, const Shape &shape) {
  if (tile->kind == Kind::Reshape)
    tile = tile->operands[0];
  if (tile->shape.empty() || tile->shape == shape)
    return tile;
  Node *node = get({Kind::Reshape,
                    "tile.reshape",
                    {tile},
                    DenseI64ArrayAttr::get(context, shape)},
                   shape);
  narrow(node, tile->range);
  return node;
}

Node *Graph::applyToElements(Nodes operands,
                             function_ref<Node *(Nodes)> build) {
  auto tiles = llvm::make_filter_range(
      operands, [](Node *operand) { return !operand->shape.empty(); });
  Node *first = tiles.empty() ? nullptr : *tiles.begin();
  if (!first || first->kind != Kind::Spread ||
      llvm::any_of(tiles, [&](Node *tile) {
        return tile->getLabel() != first->getLabel();
      }))
    return build(std::move(operands));
  for (Node *&operand : operands)
    if (!operand->shape.empty())
      operand = operand->operands[0];
  return spread(build(std::move(operands)), getSpreadDims(first), first->shape);
}

//===----------------------------------------------------------------------===//
// Descriptions
//===----------------------------------------------------------------------===//

static std::string describeDetail(Attribute detail) {
  if (auto text = dyn_cast<StringAttr>(detail))
    return text.str();
  if (auto number = dyn_cast<IntegerAttr>(detail);
      number && !isa<BoolAttr>(detail))
    return toString(number.getValue(), 10, /*Signed=*/true);
  SmallVector<std::string> parts;
  if (auto list = dyn_cast<DenseI64ArrayAttr>(detail)) {
    for (int64_t number : list.asArrayRef())
      parts.push_back(std::to_string(number));
    return "[" + llvm::join(parts, ", ") + "]";
  }
  if (auto list = dyn_cast<ArrayAttr>(detail))
    for (Attribute item : list)
      parts.push_back(describeDetail(item));
  else if (auto entries = dyn_cast<DictionaryAttr>(detail))
    for (NamedAttribute entry : entries)
      parts.push_back(entry.getName().str() + " = " +
                      describeDetail(entry.getValue()));
  else
    return debugString(detail);
  llvm::erase(parts, "");
  return llvm::join(parts, ", ");
}

static std::string describeToDepth(const Node *node, unsigned depth) {
  std::string text = node->name.str();
  if (std::string detail = node->detail ? describeDetail(node->detail) : "";
      !detail.empty())
    text += (text.empty() ? "" : " ") + detail;
  if (node->kind == Kind::Wrap)
    return "(" + describeToDepth(node->operands[0], depth) + ", " + text + ")";
  if (node->operands.size() == 1 &&
      node->operands[0]->kind == Kind::Parameter && node->kind == Kind::Other)
    return text + " of " + describeToDepth(node->operands[0], depth);
  bool showsOperands = node->kind == Kind::Aspect || node->kind == Kind::Sum;
  if (!showsOperands || depth == 0)
    return text;

  SmallVector<std::string> parts;
  for (auto [position, operand] : llvm::enumerate(node->operands)) {
    parts.push_back(describeToDepth(operand, depth - 1));
    if (node->kind == Kind::Sum && node->factors[position] != 1)
      parts.back().insert(0, std::to_string(node->factors[position]) + " * ");
  }
  if (node->kind == Kind::Sum)
    return llvm::join(parts, " + ");
  return parts.empty() ? text : text + " " + llvm::join(parts, ", ");
}

std::string diff::describe(const Node *node) {
  return describeToDepth(node, /*depth=*/2);
}
