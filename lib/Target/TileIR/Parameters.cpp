//===- Parameters.cpp - Which parameters make up an array -----------------===//

#include "Parameters.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace tilering;
using namespace tilering::tileir;
using enum Opcode;

/// The sizes and then the strides of an array, where they are constant.
using KnownExtents = SmallVector<std::optional<int64_t>, 4>;

static KnownExtents getUnknownExtents(size_t rank) {
  return KnownExtents(2 * rank);
}

namespace {
/// The extents under which some op sees a pointer.
struct Sighting {
  Extents extents;
  /// If not, the sizes may be those of a slice.
  bool isWhole;
};

/// What a kernel does with one parameter.
struct Usage {
  bool isUsed = false;
  bool isAssumedNonNegative = false;
  /// Whether any op but a fact or a tensor view uses it, as a pointer.
  bool escapesViews = false;
  /// Whether any op but a fact, a tensor view or an access does.
  bool reachesFurther = false;
  uint64_t alignment = 0;
  std::vector<Sighting> sightings;
};

class ArrayFinder {
public:
  explicit ArrayFinder(const Kernel &kernel)
      : parameters(kernel.body.arguments), usages(parameters.size()) {
    survey(kernel.body, /*alwaysRuns=*/true);
  }

  bool isPointer(size_t position) const {
    return parameters[position]->type->holdsPointers();
  }
  uint64_t getAlignment(size_t pointer) const {
    return usages[pointer].alignment;
  }

  /// Returns the array, if the parameters after `pointer` can be its extents.
  std::optional<ArrayParameter> describe(size_t pointer,
                                         const KnownExtents &known) const;
  std::optional<ArrayParameter> inferFromUses(size_t pointer) const;
  /// For an array that no op sees with its extents.
  std::optional<ArrayParameter> inferFromNeighbours(size_t pointer) const;

private:
  void survey(const Block &block, bool alwaysRuns);
  void noteFact(const Op &assume, bool alwaysRuns);
  void notePointer(const Op &op);
  size_t countIntegersAfter(size_t pointer) const;
  bool fits(const Sighting &sighting, size_t pointer) const;

  ArrayRef<const Value *> parameters;
  std::vector<Usage> usages;
};
} // namespace

void ArrayFinder::noteFact(const Op &assume, bool alwaysRuns) {
  std::optional<unsigned> position = skipFacts(assume.operands[0])->parameter;
  if (!position)
    return;
  const Attribute &fact = *assume.attribute;
  Usage &usage = usages[*position];
  usage.isAssumedNonNegative |=
      fact.kind == Attribute::Bounded && fact.first == 0;
  if (fact.kind == Attribute::DivisibleBy && alwaysRuns)
    usage.alignment = std::max(usage.alignment, fact.number);
}

void ArrayFinder::notePointer(const Op &op) {
  Address address(op.operands.front());
  if (!address.base->parameter)
    return;
  std::vector<Sighting> &sightings = usages[*address.base->parameter].sightings;
  if (op.is(MakeTensorView))
    sightings.push_back({getViewExtents(op), address.terms.empty()});
  else if (std::optional<IndexedAccess> access = matchIndexedAccess(op))
    sightings.push_back({access->extents, true});
  else if (skipFacts(op.operands.front()) == address.base)
    sightings.push_back({{}, true});
}

static bool takesPointer(const Op &op) {
  return is_contained({AtomicCas, AtomicRmw, LoadPtr, MakeTensorView, StorePtr},
                      op.info->opcode);
}

void ArrayFinder::survey(const Block &block, bool alwaysRuns) {
  for (const Op *op : block.ops) {
    Values operands = {op->mask, op->padding};
    llvm::append_range(operands, concat<const Value *const>(
                                     op->operands, op->indices, op->strides));
    for (const Value *operand : operands)
      if (std::optional<unsigned> position =
              operand ? skipFacts(operand)->parameter : std::nullopt) {
        Usage &usage = usages[*position];
        usage.isUsed = true;
        usage.escapesViews |= !op->is(Assume) && !op->is(MakeTensorView);
        usage.reachesFurther |= !op->is(Assume) && !takesPointer(*op);
      }
    if (op->is(Assume))
      noteFact(*op, alwaysRuns);
    if (takesPointer(*op))
      notePointer(*op);
    alwaysRuns &= op->regions.empty();
    for (const Block &region : op->regions)
      survey(region, false);
  }
}

size_t ArrayFinder::countIntegersAfter(size_t pointer) const {
  ArrayRef<const Value *> rest = parameters.drop_front(pointer + 1);
  return rest
      .take_while([&](const Value *each) {
        return each->type->holdsIntegers() &&
               each->type->element->getWidth() >= 32 &&
               *each->type == *rest.front()->type;
      })
      .size();
}

/// A front end that knows an extent uses the constant, and not the parameter.
bool ArrayFinder::fits(const Sighting &sighting, size_t pointer) const {
  auto areAt = [&](ArrayRef<Uniform> extents, size_t first) {
    return all_of(enumerate(extents), [&](auto each) {
      size_t position = first + each.index();
      return each.value().value ? each.value().value == parameters[position]
                                : !usages[position].isUsed;
    });
  };
  size_t rank = sighting.extents.sizes.size();
  if (rank == 0)
    return !usages[pointer].reachesFurther &&
           all_of(usages[pointer].sightings, [](const Sighting &each) {
             return each.extents.sizes.empty();
           });
  return 2 * rank <= countIntegersAfter(pointer) &&
         areAt(sighting.extents.strides, pointer + 1 + rank) &&
         (!sighting.isWhole || areAt(sighting.extents.sizes, pointer + 1));
}

std::optional<ArrayParameter>
ArrayFinder::describe(size_t pointer, const KnownExtents &known) const {
  size_t rank = known.size() / 2;
  if (2 * rank > countIntegersAfter(pointer) || rank > Type::maxRank)
    return std::nullopt;
  ArrayParameter array{ArrayParameter::Described};
  for (auto [number, constant] : enumerate(known)) {
    size_t position = pointer + 1 + number;
    (number < rank ? array.extents.sizes : array.extents.strides)
        .push_back(constant && !usages[position].isUsed
                       ? Uniform{.constant = *constant}
                       : Uniform{parameters[position]});
  }
  for (const Sighting &sighting : usages[pointer].sightings) {
    if (sighting.extents.sizes.size() != rank || !fits(sighting, pointer))
      continue;
    array.extents.strides = sighting.extents.strides;
    if (sighting.isWhole)
      return ArrayParameter{ArrayParameter::Described, sighting.extents};
  }
  return array;
}

std::optional<ArrayParameter> ArrayFinder::inferFromUses(size_t pointer) const {
  ArrayRef<Sighting> sightings = usages[pointer].sightings;
  for (const Sighting &sighting : sightings)
    if (fits(sighting, pointer))
      return describe(pointer,
                      getUnknownExtents(sighting.extents.sizes.size()));
  auto isKnownToLaunch = [](const Uniform &extent) {
    return !extent.value || extent.isParameter();
  };
  if (sightings.empty() || usages[pointer].escapesViews)
    return std::nullopt;
  const Extents &extents = sightings.front().extents;
  if (all_of(extents.sizes, isKnownToLaunch) &&
      all_of(extents.strides, isKnownToLaunch) &&
      all_of(sightings,
             [&](const Sighting &each) { return each.extents == extents; }))
    return ArrayParameter{ArrayParameter::Viewed, extents};
  return std::nullopt;
}

/// cuTile Python assumes of each extent that it uses that it is not negative.
std::optional<ArrayParameter>
ArrayFinder::inferFromNeighbours(size_t pointer) const {
  size_t extents = ArrayRef(usages)
                       .slice(pointer + 1, countIntegersAfter(pointer))
                       .take_while([](const Usage &usage) {
                         return !usage.isUsed || usage.isAssumedNonNegative;
                       })
                       .size();
  return extents < 2 ? std::nullopt
                     : describe(pointer, getUnknownExtents(extents / 2));
}

/// Reads a word such as `5t1v8`: a mask of dimensions, and facts about them, of
/// which `s` gives the size and `t` the stride.
static void readConstants(StringRef word, KnownExtents &extents) {
  size_t rank = extents.size() / 2;
  uint64_t dims = 0;
  if (word.consumeInteger(16, dims))
    return;
  while (!word.empty()) {
    char fact = word.front();
    word = word.drop_front();
    int64_t number = 0;
    if (word.consumeInteger(10, number) || number < 0)
      return;
    for (size_t dim : seq(rank))
      if ((dims >> dim & 1) && (fact == 's' || fact == 't'))
        extents[(fact == 't' ? rank : 0) + dim] = number;
  }
}

/// By default, cuTile Python ends a kernel's name with its signature, in which
/// `_A2f16_2t1` is an array of rank 2 whose last stride is 1.
static SmallVector<KnownExtents> findArraysInName(StringRef name) {
  SmallVector<KnownExtents> arrays;
  bool isInArray = false;
  for (StringRef word : split(name.rsplit("_K").second, '_')) {
    if (word.empty() || !isUpper(word.front())) {
      if (isInArray)
        readConstants(word, arrays.back());
      continue;
    }
    // An aggregate puts a letter and a count before its first item.
    word = word.drop_until([](char c) { return c == 'A'; });
    size_t rank = 0;
    isInArray = word.consume_front("A") && !word.consumeInteger(10, rank) &&
                rank <= Type::maxRank;
    if (isInArray)
      arrays.push_back(getUnknownExtents(rank));
  }
  return arrays;
}

/// A launch can compare an array only with parameters that stay arguments.
static void dropViewsOfAbsorbedExtents(
    MutableArrayRef<std::optional<ArrayParameter>> arrays) {
  BitVector absorbed(arrays.size());
  for (auto [pointer, array] : enumerate(arrays))
    if (array && array->kind == ArrayParameter::Described)
      absorbed.set(pointer + 1, pointer + 1 + 2 * array->extents.sizes.size());
  auto isAbsorbed = [&](const Uniform &extent) {
    return extent.value && absorbed[*extent.value->parameter];
  };
  for (std::optional<ArrayParameter> &array : arrays)
    if (array && array->kind == ArrayParameter::Viewed &&
        (any_of(array->extents.sizes, isAbsorbed) ||
         any_of(array->extents.strides, isAbsorbed)))
      array->kind = ArrayParameter::Plain;
}

std::vector<std::optional<ArrayParameter>>
tileir::findArrays(const Kernel &kernel) {
  ArrayFinder finder(kernel);
  std::vector<std::optional<ArrayParameter>> arrays(
      kernel.body.arguments.size());
  SmallVector<KnownExtents> named = findArraysInName(kernel.name);
  SmallVector<size_t> pointers;
  copy_if(seq(arrays.size()), std::back_inserter(pointers),
          [&](size_t position) { return finder.isPointer(position); });

  bool describesArrays = false, hasBarePointers = false;
  for (auto [number, pointer] : enumerate(pointers)) {
    std::optional<ArrayParameter> &array = arrays[pointer];
    if (named.size() == pointers.size())
      array = finder.describe(pointer, named[number]);
    if (!array)
      array = finder.inferFromUses(pointer);
    describesArrays |= array && array->kind == ArrayParameter::Described;
    hasBarePointers |=
        pointer + 1 == arrays.size() || finder.isPointer(pointer + 1);
  }
  for (size_t pointer : pointers) {
    std::optional<ArrayParameter> &array = arrays[pointer];
    if (!array && (describesArrays || !hasBarePointers))
      array = finder.inferFromNeighbours(pointer);
    if (!array)
      array.emplace();
    array->alignment = finder.getAlignment(pointer);
  }
  dropViewsOfAbsorbedExtents(arrays);
  return arrays;
}
