//===- Verifier.cpp - The types of Tile IR ops ----------------------------===//

#include "Verifier.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace tilering;
using namespace tilering::tileir;
using enum Opcode;

using ValueList = ArrayRef<const Value *>;

static bool haveSameTypes(ValueList lhs, ValueList rhs) {
  return all_of_zip(lhs, rhs, [](const Value *a, const Value *b) {
    return *a->type == *b->type;
  });
}

static bool allHaveType(ValueList values, const Type &type) {
  return all_of(values, [&](const Value *each) { return *each->type == type; });
}

static bool isInteger(const Value *value) {
  return value->type->isScalar() && value->type->holdsIntegers();
}

static bool isToken(const Value *value) {
  return value->type->kind == Type::Token;
}

static bool isTileOf(const Type &type, const Type &element,
                     ArrayRef<int64_t> shape) {
  return type.kind == Type::Tile && *type.element == element &&
         ArrayRef(type.shape) == shape;
}

static bool isMask(const Type &type, ArrayRef<int64_t> shape) {
  return isTileOf(type, {Type::I1}, shape);
}

/// Narrower floats can only be moved, converted and multiplied as matrices.
static bool hasArithmetic(const Type &type) {
  return type.holdsFloats() && type.element->getWidth() >= 16 &&
         type.element->kind != Type::TF32;
}

//===----------------------------------------------------------------------===//
// Ops of one result
//===----------------------------------------------------------------------===//

static bool isConversion(const Op &op, const Type &from, const Type &to) {
  if (!from.holdsNumbers() || !to.holdsNumbers())
    return false;
  unsigned fromWidth = from.element->getWidth(),
           toWidth = to.element->getWidth();
  if (op.is(Pack) || op.is(Unpack))
    return from.shape.size() == 1 && to.shape.size() == 1 &&
           (op.is(Pack) ? to : from).element->kind == Type::I8 &&
           fromWidth != 1 && toWidth != 1 &&
           from.shape[0] * fromWidth == to.shape[0] * toWidth;
  if (from.shape != to.shape)
    return false;
  if (op.is(Bitcast))
    return fromWidth == toWidth;
  return from.holdsFloats() == (op.is(FToF) || op.is(FToI)) &&
         to.holdsFloats() == (op.is(FToF) || op.is(IToF)) &&
         (!op.is(ExtI) || fromWidth < toWidth) &&
         (!op.is(TruncI) || fromWidth > toWidth);
}

static bool isPart(const Type &part, const Type &whole, ValueList indices) {
  return part.kind == Type::Tile &&
         isTileOf(whole, *part.element, whole.shape) &&
         indices.size() == whole.shape.size() && all_of(indices, isInteger) &&
         all_of_zip(whole.shape, part.shape,
                    [](int64_t all, int64_t some) { return all % some == 0; });
}

static bool isRearrangement(const Op &op, const Type &from, const Type &to) {
  if (from.kind != Type::Tile || !isTileOf(to, *from.element, to.shape))
    return false;
  if (op.is(Reshape))
    return from.getNumElements() == to.getNumElements();
  if (op.is(Broadcast))
    return all_of_zip(from.shape, to.shape, [](int64_t few, int64_t many) {
      return few == 1 || few == many;
    });
  size_t rank = from.shape.size();
  if (op.is(Permute))
    return op.permutation.size() == rank &&
           std::ranges::is_permutation(op.permutation,
                                       to_vector(seq<int64_t>(rank))) &&
           all_of_zip(op.permutation, to.shape,
                      [&](int64_t dim, int64_t extent) {
                        return from.shape[dim] == extent;
                      });
  auto dim = op.get<uint64_t>(Key::Dim);
  if (dim >= rank || to.shape.size() != rank)
    return false;
  SmallVector<int64_t, 4> rest = from.shape;
  rest[dim] = to.shape[dim];
  if (rest != to.shape)
    return false;
  rest[dim] -= from.shape[dim];
  return isTileOf(*op.operands[1]->type, *from.element, rest);
}

static bool isProduct(const Op &op) {
  const Type &lhs = *op.operands[0]->type, &rhs = *op.operands[1]->type;
  const Type &sums = op.getType();
  size_t rank = sums.shape.size();
  auto fits = [&](const Type &type) {
    return type.shape.size() == rank &&
           (op.is(MmaF) ? type.holdsFloats() : type.holdsIntegers()) &&
           (rank == 2 || (rank == 3 && type.shape[0] == sums.shape[0]));
  };
  return fits(lhs) && fits(rhs) && fits(sums) &&
         *op.operands[2]->type == sums &&
         lhs.shape[rank - 2] == sums.shape[rank - 2] &&
         lhs.shape[rank - 1] == rhs.shape[rank - 2] &&
         rhs.shape[rank - 1] == sums.shape[rank - 1] &&
         (op.is(MmaF) ||
          (lhs.element->kind == Type::I8 && rhs.element->kind == Type::I8 &&
           sums.element->kind == Type::I32));
}

static bool isTensorView(const Op &op, const Type &base, const Type &view) {
  return view.kind == Type::TensorView && base.isScalar() &&
         base.holdsPointers() && *base.getNumber() == *view.element &&
         std::ssize(op.indices) == count(view.shape, Type::dynamic) &&
         std::ssize(op.strides) == count(view.strides, Type::dynamic) &&
         all_of(op.indices, isInteger) && all_of(op.strides, isInteger);
}

static bool isFact(const Attribute &fact, const Type &type) {
  if (fact.kind == Attribute::Bounded)
    return type.holdsIntegers();
  return (fact.kind == Attribute::DivisibleBy ||
          fact.kind == Attribute::SameElements) &&
         !type.holdsFloats() && !type.hasTiles();
}

/// Checks an op that has one result, and at least one operand.
static bool isFunction(const Op &op) {
  ValueList operands = op.operands;
  const Type &from = *operands.front()->type, &last = *operands.back()->type;
  const Type &to = op.getType();
  if (op.info->typing != Typing::Own)
    return allHaveType(operands, to) &&
           (op.info->typing == Typing::Floats ? hasArithmetic(to)
                                              : to.holdsIntegers());
  switch (op.info->opcode) {
  case Assume:
    return from == to && isFact(*op.attribute, to);
  case Bitcast:
  case ExtI:
  case FToF:
  case FToI:
  case IToF:
  case Pack:
  case TruncI:
  case Unpack:
    return isConversion(op, from, to);
  case Broadcast:
  case Cat:
  case Permute:
  case Reshape:
    return isRearrangement(op, from, to);
  case CmpF:
  case CmpI:
    return (op.is(CmpF) ? from.holdsFloats() : from.holdsIntegers()) &&
           from == last && isMask(to, from.shape);
  case Extract:
    return isPart(to, from, operands.drop_front());
  case FPowI:
    return hasArithmetic(to) && from == to && last.holdsIntegers() &&
           last.shape == to.shape;
  case Insert:
    return operands.size() >= 2 && *operands[1]->type == to &&
           isPart(from, to, operands.drop_front(2));
  case MakeGatherScatterView:
  case MakePartitionView:
  case MakeStridedView:
    return to.hasTiles() && *to.element == from;
  case MakeTensorView:
    return isTensorView(op, from, to);
  case MmaF:
  case MmaI:
    return isProduct(op);
  case Offset:
    return to.holdsPointers() && from == to && last.holdsIntegers() &&
           last.shape == to.shape;
  case PtrToPtr:
    return from.holdsPointers() && to.holdsPointers() && from.shape == to.shape;
  case Select:
    return to.kind == Type::Tile && isMask(from, to.shape) &&
           allHaveType(operands.drop_front(), to);
  default:
    llvm_unreachable("the op is checked elsewhere");
  }
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

static bool isViewIndex(const Type &view, ValueList indices) {
  if (!view.hasTiles() || indices.size() != view.shape.size())
    return false;
  return all_of(enumerate(indices), [&](auto index) {
    const Type &type = *index.value()->type;
    return index.index() == view.listedDim
               ? type.holdsIntegers() &&
                     ArrayRef(type.shape) == ArrayRef(view.shape[index.index()])
               : isInteger(index.value());
  });
}

static bool isAccess(const Op &op) {
  bool returnsTile =
      !op.is(StorePtr) && !op.is(StoreView) && !op.is(AtomicRedView);
  if (op.results.size() != 1u + returnsTile || !isToken(op.results.back()))
    return false;
  Values tiles(op.operands);
  const Type &place = *tiles[op.is(StoreView)]->type;
  tiles.erase(tiles.begin() + op.is(StoreView));
  if (returnsTile)
    tiles.push_back(op.results.front());
  if (op.padding)
    tiles.push_back(op.padding);

  bool isOfView = op.is(LoadView) || op.is(StoreView) || op.is(AtomicRedView);
  return (isOfView ? isViewIndex(place, op.indices) : place.holdsPointers()) &&
         (!op.mask || isMask(*op.mask->type, place.shape)) &&
         all_of(tiles, [&](const Value *tile) {
           return isTileOf(*tile->type, *place.getNumber(), place.shape);
         });
}

//===----------------------------------------------------------------------===//
// Regions
//===----------------------------------------------------------------------===//

static bool isCombination(const Op &op) {
  auto dim = op.get<uint64_t>(Key::Dim);
  if (op.operands.empty() || op.results.size() != op.operands.size() ||
      dim >= op.operands.front()->type->shape.size())
    return false;
  ArrayRef<int64_t> shape = op.operands.front()->type->shape;
  SmallVector<int64_t> left(shape);
  if (op.is(Reduce))
    left.erase(left.begin() + dim);
  ValueList arguments = op.regions.front().arguments;
  return arguments.size() == 2 * op.operands.size() &&
         all_of(seq(op.operands.size()), [&](size_t i) {
           const Type &source = *op.operands[i]->type;
           return source.holdsNumbers() && ArrayRef(source.shape) == shape &&
                  isTileOf(*op.results[i]->type, *source.element, left) &&
                  isTileOf(*arguments[2 * i]->type, *source.element, {}) &&
                  isTileOf(*arguments[2 * i + 1]->type, *source.element, {});
         });
}

static bool hasFittingRegions(const Op &op) {
  if (op.regions.size() != (op.is(If) ? 2 : 1))
    return false;
  ValueList operands = op.operands, arguments = op.regions.front().arguments;
  if (op.is(If))
    return isMask(*operands.front()->type, {}) && arguments.empty() &&
           op.regions.back().arguments.empty();
  if (op.is(Loop))
    return haveSameTypes(operands, arguments);
  if (op.is(For))
    return operands.size() >= 3 && isInteger(operands.front()) &&
           allHaveType(operands.take_front(3), *operands.front()->type) &&
           haveSameTypes(operands.drop_front(2), arguments) &&
           haveSameTypes(operands.drop_front(3), op.results);
  return isCombination(op);
}

static bool isTerminator(const Op &op) {
  return is_contained({Break, Continue, Return, Yield}, op.info->opcode);
}

namespace {
/// The ops around a block.
struct Surroundings {
  const Op *parent = nullptr, *loop = nullptr;
  /// Only loops without bounds can be left early, and no combiner.
  bool mayReturn = true;
};
} // namespace

static bool fitsSurroundings(const Op &op, const Surroundings &around) {
  if (op.is(Return))
    return around.mayReturn && op.operands.empty();
  if (op.is(Break))
    return around.loop && around.loop->is(Loop) &&
           haveSameTypes(op.operands, around.loop->results);
  if (op.is(Continue))
    return around.loop &&
           haveSameTypes(op.operands,
                         ValueList(around.loop->operands)
                             .drop_front(around.loop->is(For) ? 3 : 0));
  if (!around.parent || around.parent == around.loop)
    return false;
  if (around.parent->is(If))
    return haveSameTypes(op.operands, around.parent->results);
  return all_of_zip(op.operands, around.parent->results,
                    [](const Value *element, const Value *tile) {
                      return isTileOf(*element->type, *tile->type->element, {});
                    });
}

static bool isWellTyped(const Op &op, const Surroundings &around) {
  auto isValue = [](const Value *value) {
    return !value->type->getWidth() && value->type->kind != Type::Pointer &&
           value->type->kind != Type::Function;
  };
  if (!all_of(op.results, isValue) || (op.token && !isToken(op.token)))
    return false;
  if (op.info->translation.empty())
    return true;
  if (isTerminator(op))
    return op.results.empty() && fitsSurroundings(op, around);

  bool hasOneResult = op.results.size() == 1;
  switch (op.info->opcode) {
  case Assert:
    return isMask(*op.operands[0]->type, op.operands[0]->type->shape);
  case AtomicCas:
  case AtomicRedView:
  case AtomicRmw:
  case LoadPtr:
  case LoadView:
  case StorePtr:
  case StoreView:
    return isAccess(op);
  case Constant:
    return op.getType().holdsNumbers() &&
           (op.getType().element->getWidth() == 4 || hasFittingData(op));
  case For:
  case If:
  case Loop:
  case Reduce:
  case Scan:
    return hasFittingRegions(op);
  case GdcLaunchDependents:
  case GdcWait:
  case JoinTokens:
  case MakeToken:
    return hasOneResult && isToken(op.results[0]) &&
           all_of(op.operands, isToken);
  case GetIndexSpaceShape:
  case GetTensorShape: {
    const Type &view = *op.operands[0]->type;
    return (op.is(GetTensorShape) ? view.kind == Type::TensorView
                                  : view.hasTiles()) &&
           op.results.size() == view.shape.size() &&
           all_of(op.results, isInteger);
  }
  case GetNumTileBlocks:
  case GetTileBlockId:
    return all_of(op.results, [](const Value *result) {
      return isTileOf(*result->type, {Type::I32}, {});
    });
  case Iota:
    return op.getType().holdsIntegers() && op.getType().shape.size() == 1;
  case Print:
    return op.results.size() <= 1 && all_of(op.results, isToken) &&
           all_of(op.operands, [](const Value *each) {
             return each->type->kind == Type::Tile;
           });
  default:
    return hasOneResult && !op.operands.empty() && isFunction(op);
  }
}

static std::optional<Fault> verifyBlock(const Block &block, size_t offset,
                                        const Surroundings &around) {
  if (block.ops.empty() && around.parent && around.parent->is(If) &&
      around.parent->results.empty())
    return std::nullopt;
  if (block.ops.empty() || !isTerminator(*block.ops.back()))
    return Fault{offset, "a block lacks its terminator"};
  for (const Op *op : block.ops) {
    if (!isWellTyped(*op, around) ||
        (isTerminator(*op) && op != block.ops.back()))
      return Fault{op->offset, ("'" + op->info->name +
                                "' does not fit its operands, its results or "
                                "its place")
                                   .str()};
    Surroundings inside{op, around.loop,
                        around.mayReturn && (op->is(If) || op->is(Loop))};
    if (!op->is(If))
      inside.loop = op->is(For) || op->is(Loop) ? op : nullptr;
    for (const Block &region : op->regions)
      if (std::optional<Fault> fault = verifyBlock(region, op->offset, inside))
        return fault;
  }
  return std::nullopt;
}

std::optional<Fault> tileir::verify(const Kernel &kernel) {
  for (const Value *parameter : kernel.body.arguments)
    if (!parameter->type->isScalar())
      return Fault{kernel.offset, "a kernel's parameter is not a scalar"};
  return verifyBlock(kernel.body, kernel.offset, {});
}
