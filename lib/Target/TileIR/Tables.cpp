//===- Tables.cpp - What ops refer to by number ---------------------------===//

#include "Tables.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace tilering::tileir;

/// Of types and of attributes. This also ends a cycle.
static constexpr unsigned maxNesting = 8;
static constexpr uint64_t maxTileElements = 1 << 24;
static constexpr unsigned maxCallDepth = 256;
/// Many ops may refer to one string, and each use takes time for its length.
static constexpr size_t maxStringBytes = 1 << 14;

StringRef Tables::readString(Cursor &cursor) {
  size_t index = cursor.readBelow(strings.size(), "string");
  if (cursor.hasFailed())
    return {};
  Cursor entry = strings[index];
  StringRef text = Cursor(entry).readRest();
  const UTF8 *start = text.bytes_begin();
  entry.require(text.size() <= maxStringBytes,
                "a string has more than " + Twine(maxStringBytes) + " bytes");
  entry.require(isLegalUTF8String(&start, text.bytes_end()),
                "a string is not UTF-8");
  return text;
}

StringRef Tables::readConstant(Cursor &cursor) {
  size_t index = cursor.readBelow(constants.size(), "constant");
  if (cursor.hasFailed())
    return {};
  Cursor entry = constants[index];
  return entry.readBytes(entry.readNumber());
}

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

void Tables::setTypes(Cursor section) {
  typeEntries = section.readTable(4);
  types.resize(typeEntries.size());
}

const Type *Tables::readType(Cursor &cursor, unsigned depth) {
  static const Type placeholder;
  size_t index = cursor.readBelow(types.size(), "type");
  if (!cursor.require(depth < maxNesting, "a type holds itself"))
    return &placeholder;
  if (!types[index])
    types[index] =
        &program.types.emplace_back(decodeType(typeEntries[index], depth + 1));
  return types[index];
}

static SmallVector<int64_t, 4> readTileShape(Cursor &entry, unsigned bytes) {
  SmallVector<int64_t, 4> shape = entry.readList(bytes);
  uint64_t elements = 1;
  for (int64_t extent : shape) {
    entry.require(extent > 0, "a tile has an extent of " + Twine(extent));
    elements = SaturatingMultiply<uint64_t>(elements, extent);
  }
  entry.require(shape.size() <= Type::maxRank && elements <= maxTileElements,
                "a tile has more than " + Twine(Type::maxRank) +
                    " dimensions or " + Twine(maxTileElements) + " elements");
  return shape;
}

void Tables::decodeViewWithTiles(Cursor &entry, Type &type, unsigned depth) {
  bool hasFlags = version >= 3;
  bool isPadded = hasFlags && entry.readBelow(2, "set of flags");
  type.shape = readTileShape(entry, 4);
  type.strides =
      type.kind == Type::StridedView ? entry.readList(4) : type.shape;
  type.element = readType(entry, depth);
  size_t rank = type.shape.size();
  auto dims = to_vector<4>(seq<int64_t>(rank));
  if (type.kind == Type::GatherScatterView) {
    type.listedDim = entry.readBelow(rank, "dimension");
    type.dimMap = dims;
    type.strides.assign(rank, 1);
  } else {
    type.dimMap = entry.readList(4);
  }
  if (!hasFlags)
    isPadded = entry.readBelow(2, "set of flags");
  if (isPadded)
    type.padding = static_cast<Type::Padding>(entry.readBelow(5, "padding"));

  if (!entry.require(type.element->kind == Type::TensorView &&
                         type.element->shape.size() == rank,
                     "a view needs a tensor view of its own rank"))
    return;
  entry.require(type.dimMap.size() == rank &&
                    std::ranges::is_permutation(type.dimMap, dims),
                "a view must map each dimension once");
  entry.require(type.strides.size() == rank &&
                    all_of(type.strides, [](int64_t step) { return step > 0; }),
                "a view needs a positive step for each dimension");
  entry.require(type.padding <= Type::Padding::Zero ||
                    type.getNumber()->isFloat(),
                "a view of integers can be padded only with zero");
}

Type Tables::decodeType(Cursor entry, unsigned depth) {
  uint64_t tag = entry.readNumber();
  entry.require(tag <= Type::I4 || tag == Type::F8E5M3FNU,
                "there is no kind of type " + Twine(tag));
  Type type{static_cast<Type::Kind>(tag)};
  switch (type.kind) {
  case Type::Pointer:
  case Type::TensorView: {
    bool hasAttribute = version >= 4 && entry.readBelow(2, "set of flags");
    type.element = readType(entry, depth);
    entry.require(type.element->getWidth(), "memory must hold numbers");
    if (type.kind == Type::TensorView) {
      type.shape = entry.readList(8);
      type.strides = entry.readList(8);
    }
    auto isValid = [](int64_t number) {
      return number >= 0 || number == Type::dynamic;
    };
    entry.require(type.shape.size() <= Type::maxRank &&
                      type.shape.size() == type.strides.size() &&
                      all_of(type.shape, isValid) &&
                      all_of(type.strides, isValid),
                  "a tensor view has wrong sizes or strides");
    if (hasAttribute)
      entry.readBelow(1, "kind of pointer");
    break;
  }
  case Type::Tile:
    type.element = readType(entry, depth);
    entry.require(type.element->getWidth() ||
                      type.element->kind == Type::Pointer,
                  "a tile must hold numbers or pointers");
    type.shape = readTileShape(entry, 8);
    break;
  case Type::PartitionView:
  case Type::GatherScatterView:
  case Type::StridedView:
    decodeViewWithTiles(entry, type, depth);
    break;
  case Type::Function:
    type.parameters.resize(entry.readCount());
    for (const Type *&parameter : type.parameters)
      parameter = readType(entry, depth);
    for (size_t results = entry.readCount(); results > 0; --results)
      readType(entry, depth);
    break;
  default:
    break;
  }
  entry.requireEnd("a type");
  return type;
}

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

Attribute Tables::readDictionary(Cursor &cursor, unsigned depth) {
  Attribute dictionary;
  for (size_t left = cursor.readCount(); left > 0 && !cursor.hasFailed();
       --left) {
    StringRef name = readString(cursor);
    cursor.require(!name.empty(), "an entry of a dictionary has no name");
    dictionary.items.push_back(readAttribute(cursor, depth + 1));
    dictionary.items.back().name = name;
  }
  return dictionary;
}

Attribute Tables::readAttribute(Cursor &cursor, unsigned depth) {
  uint64_t tag = cursor.readNumber();
  cursor.require(depth < maxNesting, "attributes are nested too deeply");
  if (!cursor.require(tag >= Attribute::Integer && tag <= Attribute::Bounded,
                      "there is no kind of attribute " + Twine(tag)))
    return {};
  Attribute attribute{static_cast<Attribute::Kind>(tag)};
  switch (attribute.kind) {
  case Attribute::Integer:
    if (readType(cursor)->kind == Type::I1)
      attribute.kind = Attribute::Bool;
    attribute.number = cursor.readNumber();
    break;
  case Attribute::Float:
    attribute.number = readType(cursor)->getWidth() <= 8 ? cursor.readFixed(1)
                                                         : cursor.readSigned();
    break;
  case Attribute::Bool:
    attribute.number = cursor.readFixed(1) != 0;
    break;
  case Attribute::TypeName:
    readType(cursor);
    break;
  case Attribute::String:
    attribute.text = readString(cursor);
    break;
  case Attribute::Array:
    for (size_t left = cursor.readCount(); left > 0 && !cursor.hasFailed();
         --left)
      attribute.items.push_back(readAttribute(cursor, depth + 1));
    break;
  case Attribute::Elements:
    readType(cursor);
    readConstant(cursor);
    break;
  case Attribute::DivisibleBy:
    attribute.number = cursor.readNumber();
    cursor.require(isPowerOf2_64(attribute.number) &&
                       attribute.number <= INT64_MAX,
                   "a divisor is not a power of two");
    [[fallthrough]];
  case Attribute::Bounded: {
    uint64_t flags = cursor.readBelow(4, "set of flags");
    if (flags & 1)
      attribute.first = cursor.readSigned();
    if (flags & 2)
      attribute.second = cursor.readSigned();
    break;
  }
  case Attribute::SameElements:
    cursor.readList(8);
    break;
  case Attribute::Dictionary:
  case Attribute::Hints:
    return readDictionary(cursor, depth);
  }
  return attribute;
}

//===----------------------------------------------------------------------===//
// Debug information
//===----------------------------------------------------------------------===//

void Tables::setDebugInfo(Cursor section) {
  auto readArray = [&](SmallVectorImpl<uint64_t> &array, unsigned bytes) {
    array.resize(section.readCount(bytes));
    section.align(bytes);
    for (uint64_t &item : array)
      item = section.readFixed(bytes);
  };
  readArray(placeListStarts, 4);
  readArray(placeLists, 8);
  placeListStarts.push_back(placeLists.size());
  section.require(is_sorted(placeListStarts),
                  "the lists of locations are out of order");
  debugEntries = section.readTable(4);
  places.resize(debugEntries.size());
}

ArrayRef<uint64_t> Tables::readPlaceList(Cursor &cursor) {
  // Lists count from 1. A file may keep these numbers, and drop the section.
  if (placeListStarts.empty()) {
    cursor.readNumber();
    return {};
  }
  size_t number = cursor.readBelow(placeListStarts.size(), "list of locations");
  if (number == 0)
    return {};
  uint64_t start = placeListStarts[number - 1];
  return ArrayRef(placeLists).slice(start, placeListStarts[number] - start);
}

const Place *Tables::getPlace(uint64_t attribute, Cursor &user,
                              unsigned depth) {
  // The other kinds describe scopes, which line tables do not need.
  constexpr uint64_t locationTag = 4, callTag = 6;
  auto requireDepth = [&](unsigned frames) {
    return user.require(frames <= maxCallDepth, "a location has more than " +
                                                    Twine(maxCallDepth) +
                                                    " calls");
  };
  if (attribute == 0 || !requireDepth(depth) ||
      !user.require(attribute <= places.size(),
                    "there is no debug attribute " + Twine(attribute)))
    return nullptr;
  if (std::optional<const Place *> known = places[attribute - 1])
    return *known;

  Cursor entry = debugEntries[attribute - 1];
  Place place;
  uint64_t tag = entry.readNumber();
  if (tag == locationTag) {
    entry.readNumber(); // The scope.
    place.file = readString(entry);
    place.line = entry.readBelow(INT32_MAX, "line");
    place.column = entry.readBelow(INT32_MAX, "column");
  } else if (tag == callTag) {
    place.callee = getPlace(entry.readNumber(), entry, depth + 1);
    place.caller = getPlace(entry.readNumber(), entry, depth + 1);
    if (!place.callee || !place.caller)
      return *(places[attribute - 1] =
                   place.callee ? place.callee : place.caller);
    place.frames = place.callee->frames + place.caller->frames;
    requireDepth(place.frames);
  } else {
    return nullptr;
  }
  return *(places[attribute - 1] = &program.places.emplace_back(place));
}
