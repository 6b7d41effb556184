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

static Expected<Extents> parseShape(StringRef word, ElementType expected) {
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
        stringifyElementType(expected), word);
  if (*type != expected)
    return makeError("the type must be {0}, but is {1}",
                     stringifyElementType(expected), rest);
  return sizes;
}

static Expected<HostArray> readNpy(StringRef path, ElementType type) {
  auto file = readFile(path, maxNpyBytes);
  if (!file)
    return file.takeError();
  Expected<HostArray> array = parseNpy((*file)->getBuffer(), type);
  if (!array)
    return createFileError(path, array.takeError());
  return array;
}

static Error checkRank(const Argument &argument, ArrayRef<int64_t> sizes) {
  if (sizes.size() == argument.sizes.size())
    return Error::success();
  return makeError("the rank must be {0}, but is {1}", argument.sizes.size(),
                   sizes.size());
}

/// Splits "a.npy[1:]" into "a.npy" and "1:".
static std::pair<StringRef, std::optional<StringRef>>
splitSlice(StringRef word) {
  if (!word.ends_with(']') || !word.contains('['))
    return {word, std::nullopt};
  auto [base, ranges] = word.drop_back().rsplit('[');
  return {base, ranges};
}

/// Reads a file or draws random data, either of which may be sliced.
static Expected<ArrayInput> parseArray(const Argument &argument, StringRef word,
                                       uint64_t seed, size_t position) {
  auto [base, ranges] = splitSlice(word);
  bool isFile = base.ends_with(".npy");
  ArrayInput input;
  HostArray &data = input.data;
  if (Error error = isFile
                        ? readNpy(base, argument.type).moveInto(data)
                        : parseShape(base, argument.type).moveInto(data.sizes))
    return error;
  if (Error error = checkRank(argument, data.sizes))
    return error;
  if (ranges)
    if (Error error = Slice::parse(*ranges, data.sizes).moveInto(input.slice))
      return error;

  if (isFile) {
    if (input.slice)
      data = input.slice->extractFrom(data);
    return input;
  }
  if (Error error =
          HostArray::create(argument.type,
                            input.slice ? input.slice->sizes : data.sizes)
              .moveInto(data))
    return error;
  data.randomize(seed, position);
  return input;
}

/// Reads a shape, which may be sliced, for an array that ends with `data`.
static Expected<ArrayInput> parsePartlyFilled(const Argument &argument,
                                              StringRef word, HostArray data) {
  auto [base, ranges] = splitSlice(word);
  Expected<Extents> sizes = parseShape(base, argument.type);
  if (!sizes)
    return sizes.takeError();
  if (Error error = checkRank(argument, *sizes))
    return error;
  Expected<Slice> slice =
      ranges ? Slice::parse(*ranges, *sizes) : Slice::getWhole(*sizes);
  if (!slice)
    return slice.takeError();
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

  // A path may have an equals sign too, but not right after a type.
  auto [shape, data] = word.split('=');
  if (data.empty() ||
      !symbolizeElementType(splitSlice(shape).first.rsplit('x').second))
    return parseArray(argument, word, seed, position);
  Expected<ArrayInput> input = parseArray(argument, data, seed, position);
  if (!input)
    return input.takeError();
  return parsePartlyFilled(argument, shape, std::move(input->data));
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
