//===- Parameters.cpp - Which parameters make up an array -----------------===//

#include "Parameters.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace tilering;
using namespace tilering::tileir;
using enum Opcode;

namespace {
/// The extents under which some op sees a pointer.
struct Sighting {
  Extents extents;
  /// If not, the sizes may be those of a slice.
  bool isWhole;
  bool isView;
};

/// What a kernel does with one parameter.
struct Usage {
  bool isUsed = false;
  bool isAssumedNonNegative = false;
  bool scalesAnOffset = false;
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

  /// Returns the array, if the parameters after `pointer` can describe one of
  /// that rank.
  std::optional<ArrayParameter> describe(size_t pointer, size_t rank) const;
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
    sightings.push_back({getViewExtents(op), address.terms.empty(), true});
  else if (std::optional<IndexedAccess> access = matchIndexedAccess(op))
    sightings.push_back({access->extents, true, false});
  for (const Address::Term &term : address.terms)
    if (term.stride && term.stride->isParameter())
      usages[*term.stride->value->parameter].scalesAnOffset = true;
}

void ArrayFinder::survey(const Block &block, bool alwaysRuns) {
  for (const Op *op : block.ops) {
    Values operands = {op->mask, op->padding};
    llvm::append_range(operands, concat<const Value *const>(
                                     op->operands, op->indices, op->strides));
    for (const Value *operand : operands)
      if (operand && operand->parameter)
        usages[*operand->parameter].isUsed = true;
    if (op->is(Assume))
      noteFact(*op, alwaysRuns);
    if (is_contained({AtomicCas, AtomicRmw, LoadPtr, MakeTensorView, StorePtr},
                     op->info->opcode))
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
  return 2 * rank <= countIntegersAfter(pointer) &&
         areAt(sighting.extents.strides, pointer + 1 + rank) &&
         (!sighting.isWhole || areAt(sighting.extents.sizes, pointer + 1));
}

std::optional<ArrayParameter> ArrayFinder::describe(size_t pointer,
                                                    size_t rank) const {
  if (2 * rank > countIntegersAfter(pointer))
    return std::nullopt;
  ArrayParameter array{ArrayParameter::Described};
  for (size_t dim : seq(rank)) {
    array.extents.sizes.push_back({parameters[pointer + 1 + dim]});
    array.extents.strides.push_back({parameters[pointer + 1 + rank + dim]});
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
      return describe(pointer, sighting.extents.sizes.size());
  auto isKnownToLaunch = [](const Uniform &extent) {
    return !extent.value || extent.isParameter();
  };
  for (const auto &[extents, isWhole, isView] : sightings)
    if (isView && isWhole && all_of(extents.sizes, isKnownToLaunch) &&
        all_of(extents.strides, isKnownToLaunch))
      return ArrayParameter{ArrayParameter::Viewed, extents};
  return std::nullopt;
}

/// cuTile Python assumes of each size that it uses that it is not negative.
std::optional<ArrayParameter>
ArrayFinder::inferFromNeighbours(size_t pointer) const {
  auto mayBeSize = [](const Usage &usage) {
    return !usage.isUsed || usage.isAssumedNonNegative;
  };
  auto mayBeStride = [&](const Usage &usage) {
    return mayBeSize(usage) || usage.scalesAnOffset;
  };
  ArrayRef<Usage> rest = ArrayRef(usages).drop_front(pointer + 1);
  for (size_t rank = countIntegersAfter(pointer) / 2; rank > 0; --rank)
    if (all_of(rest.take_front(rank), mayBeSize) &&
        all_of(rest.slice(rank, rank), mayBeStride))
      return describe(pointer, rank);
  return std::nullopt;
}

/// By default, cuTile Python ends a kernel's name with its signature, in which
/// `_A2f16` is an array of rank 2. Returns the ranks in order.
static SmallVector<size_t> findRanksInName(StringRef name) {
  SmallVector<size_t> ranks;
  for (StringRef word : split(name.rsplit("_K").second, '_')) {
    // An aggregate puts a letter and a count before its first item.
    word = word.drop_until([](char c) { return c == 'A'; });
    if (uint8_t rank = 0;
        word.consume_front("A") && !word.consumeInteger(10, rank))
      ranks.push_back(rank);
  }
  return ranks;
}

std::vector<std::optional<ArrayParameter>>
tileir::findArrays(const Kernel &kernel) {
  ArrayFinder finder(kernel);
  std::vector<std::optional<ArrayParameter>> arrays(
      kernel.body.arguments.size());
  SmallVector<size_t> pointers, ranks = findRanksInName(kernel.name);
  copy_if(seq(arrays.size()), std::back_inserter(pointers),
          [&](size_t position) { return finder.isPointer(position); });

  bool describesArrays = false, hasBarePointers = false;
  for (auto [number, pointer] : enumerate(pointers)) {
    std::optional<ArrayParameter> &array = arrays[pointer];
    if (ranks.size() == pointers.size())
      array = finder.describe(pointer, ranks[number]);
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
  return arrays;
}
