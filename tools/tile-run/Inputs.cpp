//===- Inputs.cpp - Kernel arguments from the command line ----------------===//

#include "Inputs.h"

#include "Files.h"
#include "Npy.h"
#include "tilering/Runtime/Error.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <algorithm>

using namespace llvm;
using namespace tilering;

/// Leaves room for the header of the largest array.
static constexpr uint64_t maxNpyBytes = maxArrayBytes + (1U << 20U);

/// Integers have no sign in MLIR, so both readings of the bits are accepted.
static Expected<uint64_t> parseInteger(StringRef word, ElementType type) {
  unsigned width = 8 * getByteWidth(type);
  if (int64_t value = 0; !word.getAsInteger(10, value) && isIntN(width, value))
    return value;
  if (uint64_t value = 0;
      !word.getAsInteger(10, value) && isUIntN(width, value))
    return value;
  return makeError("expected an integer that fits {0}, but got '{1}'",
                   stringifyElementType(type), word);
}

static Expected<uint64_t> parseFloat(StringRef word, ElementType type) {
  APFloat value(getSemantics(type));
  std::optional<APFloat::opStatus> status = expectedToOptional(
      value.convertFromString(word, APFloat::rmNearestTiesToEven));
  // A type without infinities reads one as a NaN.
  bool isLostInfinity = value.isNaN() && word.contains_insensitive("inf");
  if (!status || (*status & APFloat::opOverflow) || isLostInfinity)
    return makeError("expected a number that fits {0}, but got '{1}'",
                     stringifyElementType(type), word);
  return value.bitcastToAPInt().getZExtValue();
}

namespace {
/// What a word such as "64x64xf16" says.
struct Shape {
  ElementType type;
  Extents sizes;
};

/// What is known of an array before its word is read.
struct Expectation {
  Error checkRank(ArrayRef<int64_t> sizes) const {
    if (!rank || sizes.size() == *rank)
      return Error::success();
    return makeError("the rank must be {0}, but is {1}", *rank, sizes.size());
  }

  std::optional<ElementType> type;
  std::optional<size_t> rank;
};
} // namespace

static Expected<Shape> parseShape(StringRef word, const Expectation &expected) {
  Extents sizes;
  StringRef rest = word;
  bool isMalformed = false;
  while (!isMalformed && !rest.empty() && isDigit(rest.front()))
    isMalformed = rest.consumeInteger(10, sizes.emplace_back()) ||
                  !rest.consume_front("x");
  std::optional<ElementType> type = symbolizeElementType(rest);
  if (isMalformed || !type)
    return makeError(
        "expected a .npy file or a shape such as 64x64x{0}, but got '{1}'",
        stringifyElementType(expected.type.value_or(ElementType::F32)), word);
  if (expected.type && *type != *expected.type)
    return makeError("the type must be {0}, but is {1}",
                     stringifyElementType(*expected.type), rest);
  if (Error error = expected.checkRank(sizes))
    return error;
  return Shape{*type, std::move(sizes)};
}

static Expected<HostArray> readNpy(StringRef path,
                                   std::optional<ElementType> type) {
  auto file = readFile(path, maxNpyBytes);
  if (!file)
    return file.takeError();
  Expected<HostArray> array = parseNpy((*file)->getBuffer(), type);
  if (!array)
    return createFileError(path, array.takeError());
  return array;
}

/// Splits "a.npy[1:]" into "a.npy" and "1:".
static std::pair<StringRef, std::optional<StringRef>>
splitSlice(StringRef word) {
  if (!word.ends_with(']') || !word.contains('['))
    return {word, std::nullopt};
  auto [base, ranges] = word.drop_back().rsplit('[');
  return {base, ranges};
}

static Expected<ArrayInput> readArray(const Expectation &expected,
                                      StringRef path,
                                      std::optional<StringRef> ranges) {
  Expected<HostArray> data = readNpy(path, expected.type);
  if (!data)
    return data.takeError();
  if (Error error = expected.checkRank(data->sizes))
    return error;
  if (!ranges)
    return ArrayInput{std::move(*data)};
  Expected<Slice> slice = Slice::parse(*ranges, data->sizes);
  if (!slice)
    return slice.takeError();
  return ArrayInput{slice->extractFrom(*data), *slice};
}

/// Reads a file or draws random data, either of which may be sliced.
static Expected<ArrayInput> parseArray(const Expectation &expected,
                                       StringRef word, uint64_t seed,
                                       size_t position) {
  auto [base, ranges] = splitSlice(word);
  if (base.ends_with(".npy"))
    return readArray(expected, base, ranges);

  Expected<Shape> shape = parseShape(base, expected);
  if (!shape)
    return shape.takeError();
  ArrayInput input;
  if (ranges)
    if (Error error = Slice::parse(*ranges, shape->sizes).moveInto(input.slice))
      return error;
  if (Error error =
          HostArray::create(shape->type,
                            input.slice ? input.slice->sizes : shape->sizes)
              .moveInto(input.data))
    return error;
  input.data.randomize(seed, position);
  return input;
}

/// Reads a shape, which may be sliced, and the data that the array ends with.
static Expected<ArrayInput> parsePartlyFilled(const Expectation &expected,
                                              StringRef shapeWord,
                                              StringRef dataWord, uint64_t seed,
                                              size_t position) {
  auto [base, ranges] = splitSlice(shapeWord);
  Expected<Shape> shape = parseShape(base, expected);
  if (!shape)
    return shape.takeError();
  Expected<Slice> slice = ranges ? Slice::parse(*ranges, shape->sizes)
                                 : Slice::getWhole(shape->sizes);
  if (!slice)
    return slice.takeError();
  Expected<ArrayInput> input =
      parseArray({shape->type, shape->sizes.size()}, dataWord, seed, position);
  if (!input)
    return input.takeError();
  HostArray &data = input->data;
  if (!std::ranges::equal(data.sizes, slice->sizes, std::less_equal()))
    return makeError("the data must fit sizes [{0}], but has [{1}]",
                     iterator_range(slice->sizes), iterator_range(data.sizes));
  return ArrayInput{std::move(data), std::move(*slice)};
}

static Expected<Input> parseInput(const Argument &argument, StringRef word,
                                  uint64_t seed, size_t position) {
  if (!argument.isArray)
    return isFloat(argument.type) ? parseFloat(word, argument.type)
                                  : parseInteger(word, argument.type);

  Expectation expected;
  if (!argument.isOpaque)
    expected = {argument.type, argument.sizes.size()};
  // A path may have an equals sign too, but not right after a type.
  auto [shape, data] = word.split('=');
  if (data.empty() ||
      !symbolizeElementType(splitSlice(shape).first.rsplit('x').second))
    return parseArray(expected, word, seed, position);
  return parsePartlyFilled(expected, shape, data, seed, position);
}

Expected<std::vector<Input>> tilering::parseInputs(ArrayRef<Argument> arguments,
                                                   ArrayRef<std::string> words,
                                                   uint64_t seed) {
  if (words.size() != arguments.size()) {
    SmallVector<StringRef> names;
    for (const Argument &argument : arguments)
      names.push_back(argument.name);
    return makeError("the number of arguments must be {0} ({1}), but is {2}",
                     arguments.size(), join(names, ", "), words.size());
  }
  std::vector<Input> inputs;
  for (auto [position, argument, word] : enumerate(arguments, words))
    if (Error error =
            parseInput(argument, StringRef(word).trim(), seed, position)
                .moveInto(inputs.emplace_back()))
      return locate(describeArgument(arguments, position), std::move(error));
  return inputs;
}
