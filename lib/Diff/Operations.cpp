//===- Operations.cpp - The nodes of ops that compute ---------------------===//

#include "DataflowBuilder.h"

#include "Hints.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::diff;

/// These only promise something of the operands.
static bool isIgnored(StringRef name) {
  return name == "overflowFlags" || name == "isExact";
}

/// This takes in the attributes that other producers of IR make up.
static bool isAboutRounding(StringRef name) {
  return name.contains("round") || name.contains("flush") || name == "fastmath";
}

/// Returns true if `attribute` says no more than its absence would.
static bool isDefault(Operation *op, Attribute attribute) {
  if (auto flags = dyn_cast<arith::FastMathFlagsAttr>(attribute))
    return flags.getValue() == arith::FastMathFlags::none;
  if (auto cast = dyn_cast<arith::TruncFOp>(op);
      cast && attribute == cast.getRoundingmodeAttr())
    return cast.getRoundingmode() == arith::RoundingMode::to_nearest_even;
  auto rounded = dyn_cast<tile::RoundedOp>(op);
  return rounded && !rounded.isExtremum() &&
         attribute == rounded.getRoundingAttr() &&
         rounded.getRounding() == tile::Rounding::Nearest;
}

/// Spells the enums that are stored as numbers.
static Attribute makeReadable(Operation *op, Attribute attribute) {
  StringRef text;
  if (auto compare = dyn_cast<arith::CmpFOp>(op);
      compare && attribute == compare.getPredicateAttr())
    text = stringifyCmpFPredicate(compare.getPredicate());
  if (auto cast = dyn_cast<arith::TruncFOp>(op);
      cast && attribute == cast.getRoundingmodeAttr())
    text = stringifyRoundingMode(*cast.getRoundingmode());
  if (auto rounded = dyn_cast<tile::RoundedOp>(op);
      rounded && attribute == rounded.getRoundingAttr())
    text = stringifyRounding(rounded.getRounding());
  return text.empty() ? attribute : StringAttr::get(op->getContext(), text);
}

/// The term of any op, in which all that it has counts.
Term DataflowBuilder::getTerm(Operation *op, Nodes operands) {
  NamedAttrList detail;
  for (NamedAttribute attribute : op->getAttrDictionary())
    if (!isHint(op, attribute.getName()) &&
        attribute.getName() != tile::unpaddedAttrName)
      detail.push_back(attribute);
  auto keepTile = [](Type type) -> Type {
    // Arrays are compared as parameters.
    return isa<MemRefType, tile::PartitionType>(type)
               ? NoneType::get(type.getContext())
               : type;
  };
  detail.set("type", TypeAttr::get(builder.getFunctionType(
                         llvm::map_to_vector(op->getOperandTypes(), keepTile),
                         llvm::map_to_vector(op->getResultTypes(), keepTile))));
  return {Kind::Other, op->getName().getStringRef(), std::move(operands),
          builder.getDictionaryAttr(detail)};
}

/// A `tile.rounded` is the op of `arith` or `math`, with another rounding.
static StringRef getPlainName(Operation *op) {
  auto rounded = dyn_cast<tile::RoundedOp>(op);
  if (!rounded)
    return op->getName().getStringRef();
  switch (rounded.getKind()) {
  case tile::RoundedKind::Add:
    return arith::AddFOp::getOperationName();
  case tile::RoundedKind::Sub:
    return arith::SubFOp::getOperationName();
  case tile::RoundedKind::Mul:
    return arith::MulFOp::getOperationName();
  case tile::RoundedKind::Div:
    return arith::DivFOp::getOperationName();
  case tile::RoundedKind::Fma:
    return math::FmaOp::getOperationName();
  case tile::RoundedKind::Sqrt:
    return math::SqrtOp::getOperationName();
  case tile::RoundedKind::Maximum:
    return arith::MaximumFOp::getOperationName();
  case tile::RoundedKind::Minimum:
    return arith::MinimumFOp::getOperationName();
  case tile::RoundedKind::MaxNum:
    return arith::MaxNumFOp::getOperationName();
  case tile::RoundedKind::MinNum:
    return arith::MinNumFOp::getOperationName();
  }
  llvm_unreachable("unknown kind");
}

static bool isCommutative(Operation *op) {
  if (auto rounded = dyn_cast<tile::RoundedOp>(op))
    return rounded.isExtremum() ||
           rounded.getKind() == tile::RoundedKind::Add ||
           rounded.getKind() == tile::RoundedKind::Mul;
  using enum arith::CmpFPredicate;
  if (auto compare = dyn_cast<arith::CmpFOp>(op))
    return llvm::is_contained({OEQ, ONE, ORD, UEQ, UNE, UNO},
                              compare.getPredicate());
  return op->hasTrait<OpTrait::IsCommutative>();
}

Node *DataflowBuilder::translateElementwise(Operation *op, Nodes operands) {
  NamedAttrList detail, rounding;
  for (NamedAttribute attribute : op->getAttrDictionary()) {
    StringRef name = attribute.getName();
    if (!isIgnored(name) && !isDefault(op, attribute.getValue()) &&
        !(isa<tile::RoundedOp>(op) && name == "kind"))
      (isAboutRounding(name) ? rounding : detail)
          .append(name, makeReadable(op, attribute.getValue()));
  }
  Node *roundingAspect = graph.getAspect(
      Rule::Rounding, rounding.empty() ? "the default rounding" : "",
      builder.getDictionaryAttr(rounding));
  if (Node *integer = integers.translate(op, operands)) {
    if (rounding.empty())
      return integer;
    return graph.getElementwise(
        {Kind::Other, getPlainName(op), {integer, roundingAspect}});
  }

  // Floats have the type of their operands, but the nodes of integers have
  // none.
  Type from = getElementTypeOrSelf(op->getOperands().back());
  bool isConversion = isa<CastOpInterface>(op);
  if (getIntegerWidth(from) && !isa<arith::SIToFPOp>(op))
    detail.set("from", TypeAttr::get(from));
  if (isConversion)
    detail.set("to", TypeAttr::get(getElementTypeOrSelf(op->getResult(0))));

  if (auto compare = dyn_cast<arith::CmpFOp>(op)) {
    std::string predicate =
        stringifyCmpFPredicate(compare.getPredicate()).str();
    if (predicate[1] == 'g') {
      predicate[1] = 'l';
      std::swap(operands[0], operands[1]);
      detail.set(compare.getPredicateAttrName(),
                 builder.getStringAttr(predicate));
    }
  }
  if (getPlainName(op) == math::FmaOp::getOperationName())
    operands = {graph.getElementwise({.name = "the factors of math.fma",
                                      .operands = {operands[0], operands[1]},
                                      .isUnordered = true}),
                operands[2]};
  operands.push_back(roundingAspect);
  return graph.getElementwise(
      {isConversion ? Kind::Conversion : Kind::Other, getPlainName(op),
       operands, builder.getDictionaryAttr(detail), isCommutative(op)});
}

Node *DataflowBuilder::translateProduct(tile::MmaOp mma) {
  if (!isMemoryEffectFree(mma))
    return nullptr;
  auto getType = [&](Value tile) -> Attribute {
    if (mma.getTf32() && tile != mma.getResult())
      return builder.getStringAttr("tf32");
    return TypeAttr::get(tile::getElementOf(tile));
  };
  NamedAttrList detail(mma->getAttrDictionary());
  detail.erase(mma.getTf32AttrName());
  detail.erase(mma.getFastAttrName());
  ArrayRef<int64_t> shape = mma.getType().getShape();
  detail.set("shape", builder.getDenseI64ArrayAttr(
                          {shape[0], shape[1], mma.getDepth()}));

  Nodes operands = get(mma->getOperands());
  operands.push_back(graph.getAspect(
      Rule::ProductOperands, "a product of",
      builder.getArrayAttr({getType(mma.getLhs()), getType(mma.getRhs())})));
  operands.push_back(graph.getAspect(Rule::Accumulator,
                                     mma.getFast() ? "fast sums in" : "sums in",
                                     getType(mma.getResult())));
  return graph.get(
      {Kind::Other, "tile.mma", operands, builder.getDictionaryAttr(detail)},
      squeeze(shape));
}
